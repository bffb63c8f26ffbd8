use moonstep_vm::{Error, ErrorKind, Thread, ThreadStatus};

use crate::{both, eval};

#[test]
fn values_pass_both_ways_until_it_returns() {
    both(|lua| {
        let body = eval(
            &lua,
            "function(a, b) local c = coroutine.yield(a + b, 'more') return c * 2 end",
        )?;
        let thread = lua.create_thread(body)?;
        assert_eq!(thread.status()?, ThreadStatus::Resumable);
        assert_eq!(thread.resume::<(i32, String)>((1, 2))?, (3, "more".into()));
        assert_eq!(thread.status()?, ThreadStatus::Resumable);
        assert_eq!(thread.resume::<i32>(21)?, 42);
        assert_eq!(thread.status()?, ThreadStatus::Finished);
        assert_eq!(
            thread.resume::<()>(()).unwrap_err().message(),
            "cannot resume dead coroutine"
        );
        Ok(())
    });
}

#[test]
fn an_error_has_the_coroutines_traceback() {
    both(|lua| {
        let thread: Thread = eval(
            &lua,
            "local function inner() error('no') end
            return coroutine.create(function() coroutine.yield() inner() end)",
        )?;
        thread.resume::<()>(())?;
        let error = thread.resume::<()>(()).unwrap_err();
        assert_eq!(error.message(), "test:1: no");
        assert!(
            error.traceback().unwrap().contains("upvalue 'inner'"),
            "{error}"
        );
        assert_eq!(thread.status()?, ThreadStatus::Error);

        let failing = lua.create_function(|_, ()| Err::<(), _>(Error::external("outside")))?;
        let error = lua.create_thread(failing)?.resume::<()>(()).unwrap_err();
        assert_eq!(
            (error.kind(), error.message()),
            (ErrorKind::External, "outside")
        );
        Ok(())
    });
}

#[test]
fn a_running_thread_can_be_neither_resumed_nor_closed() {
    both(|lua| {
        let meddle = lua.create_function(|_, thread: Thread| {
            assert_eq!(thread.status()?, ThreadStatus::Running);
            let errors = [thread.resume::<()>(()), thread.close()];
            Ok(errors.map(|error| error.unwrap_err().message().to_owned()))
        })?;
        lua.globals().set("meddle", meddle)?;
        let expected = [
            "cannot resume non-suspended coroutine",
            "cannot close a running coroutine",
        ];
        for code in [
            "meddle(coroutine.running())",
            "coroutine.wrap(meddle)(coroutine.running())",
            "coroutine.wrap(function() return meddle(coroutine.running()) end)()",
        ] {
            assert_eq!(eval::<Vec<String>>(&lua, code)?, expected);
        }
        Ok(())
    });
}

#[test]
fn closing_runs_the_pending_close_methods() {
    both(|lua| {
        let thread: Thread = eval(
            &lua,
            "coroutine.create(function()
            local _ <close> = setmetatable({}, {__close = function() closed = true end})
            coroutine.yield()
        end)",
        )?;
        thread.resume::<()>(())?;
        thread.close()?;
        assert!(lua.globals().get::<bool>("closed")?);
        assert_eq!(thread.status()?, ThreadStatus::Finished);
        Ok(())
    });
}
