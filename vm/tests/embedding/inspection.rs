//! What `inspect` refuses, so that safe code cannot corrupt a machine through it.

use std::cell::RefCell;
use std::rc::Rc;

use moonstep_compiler::{Name, compile_in_scope};
use moonstep_vm::host::SystemHost;
use moonstep_vm::inspect::{
    Binding, Context, EvaluationError, Event, FrameAddress, Hook, Paused, Snippet, Value, Verdict,
    WatchId,
};
use moonstep_vm::runner::{Options, Runner, Source};

type Evaluated = Result<(), EvaluationError>;

const REFUSED: Evaluated = Err(EvaluationError::CannotStart);

/// Code whose upvalues are `_ENV` and, if it uses that, `it`.
fn snippet(code: &str) -> Snippet<'static> {
    let main = compile_in_scope(code.as_bytes(), &[Name::from("it")]).unwrap();
    Snippet { main, name: b"=it" }
}

fn runner() -> Runner {
    Runner::new(Box::new(SystemHost::new()), Options::default()).unwrap()
}

fn run(lua: &mut Runner, code: &str) {
    let (name, text) = (b"=test", code.as_bytes());
    lua.run(Source::Text { name, text }, &[]).unwrap();
}

fn look_at<'a>(context: &'a Context, value: Value<'a>) -> Evaluated {
    let upvalues = [Value::NIL, value];
    context.look(snippet("return it"), &upvalues, 100, |outcome, _| outcome)
}

struct AtStop<F>(F, Rc<RefCell<Vec<Evaluated>>>);

impl<F: FnMut(&mut Paused) -> Evaluated> Hook for AtStop<F> {
    fn event(&mut self, event: Event, paused: &mut Paused) -> Verdict {
        if let Event::Requested = event {
            self.1.borrow_mut().push((self.0)(paused));
        }
        Verdict::GoOn
    }
}

/// Runs a program to its end, with `action` at its one call of `stop`.
fn at_stop(program: &str, action: impl FnMut(&mut Paused) -> Evaluated + 'static) -> Evaluated {
    let (mut lua, outcomes) = (runner(), Rc::default());
    run(&mut lua, "stop = require('moonstep').breakpoint");
    lua.set_hook(Some(Box::new(AtStop(action, Rc::clone(&outcomes)))));
    run(&mut lua, program);
    let [outcome] = outcomes.take().try_into().unwrap();
    outcome
}

/// Evaluates code in which `it` is a register of the function that has called `stop`.
fn with_register(program: &str, register: u8, code: &'static str) -> Evaluated {
    at_stop(program, move |paused| {
        let thread = paused.running_thread().id();
        let caller = FrameAddress { thread, level: 1 };
        let bindings = [Binding::Globals, Binding::Register(caller, register)];
        paused.evaluate(snippet(code), &bindings, caller, 1000.into())
    })
}

#[test]
fn a_look_takes_only_the_programs_own_values() {
    const VALUES: [&str; 4] = ["{}", "('a'):rep(30)", "('b'):rep(9000)", "function() end"];
    let (mut lua, mut other) = (runner(), runner());
    let code = format!("values = {{ string.len, {} }}", VALUES.join(", "));
    run(&mut lua, &code.replace("'a'", "'c'"));
    run(&mut other, &code);
    let (context, other) = (lua.idle_context().unwrap(), other.idle_context().unwrap());
    for (owner, expected) in [(context, Ok(())), (other, REFUSED)] {
        let values = owner.field(owner.globals(), "values").as_table().unwrap();
        let outcomes = values.pairs().map(|(_, value)| look_at(context, value));
        assert_eq!(outcomes.collect::<Vec<_>>(), [expected; 5]);
    }
    for value in VALUES {
        let maker = snippet(&format!("return {value}"));
        context.look(maker, &[Value::NIL], 1000, |outcome, made| {
            assert_eq!((outcome, look_at(context, made)), (Ok(()), REFUSED));
        });
    }
}

#[test]
fn another_programs_table_is_not_watched_nor_its_running_thread_walked() {
    let outcome = at_stop("stop() collectgarbage()", |paused| {
        let mut other = runner();
        let other = other.idle_context().unwrap();
        assert!(!paused.watch_field(WatchId(0), other.globals(), 1.into()));
        assert!(paused.watch_field(WatchId(0), paused.globals(), 1.into()));
        assert_eq!(paused.activations(other.running_thread()).count(), 0);
        Ok(())
    });
    assert_eq!(outcome, Ok(()));
}

#[test]
fn an_evaluation_cannot_change_what_the_machine_relies_on() {
    let assign = |program, register| with_register(program, register, "it = 'changed'");
    assert_eq!(
        assign("local a = 1 stop() assert(a == 'changed')", 0),
        Ok(())
    );
    for (program, register) in [
        ("local a = 1 stop()", 1),
        ("for index = 1, 1 do stop() end", 0),
        ("for key in pairs({ 1 }) do stop() end", 3),
        ("local built = { stop(), last = 1 }", 0),
    ] {
        assert_eq!(assign(program, register), REFUSED, "{program}");
    }
}

#[test]
fn a_function_that_outlives_an_evaluation_shares_no_temporary() {
    // The register that holds the length is later that of a running function.
    let program = "do local sum = #_VERSION + (stop() or 0) end
        local result = (function() later() return assert(debug.getinfo(1).func) end)()
        assert(type(result) == 'function')";
    let outcome = with_register(program, 0, "function later() it = 8 end");
    assert_eq!(outcome, Ok(()));
}
