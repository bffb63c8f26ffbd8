//! A run in the manner of `lua5.4`: `LUA_INIT`, the options in order, and the script.

use std::process::{self, ExitCode};
use std::thread;
use std::time::{Duration, Instant};

use moonstep_vm::Halt;
use moonstep_vm::host::{self, Host, SystemHost};
use moonstep_vm::runner::{Failure, Options, Outcome, Runner, Source};

use crate::options::{Action, Run};
use crate::terminal;

/// The language comes first, for tools that read it from `lua -v`.
const VERSION: &str = concat!("Lua 5.4 (Moonstep ", env!("CARGO_PKG_VERSION"), ")\n");

/// How long the VM gets to end a run by itself, once its time is up.
const GRACE: Duration = Duration::from_millis(600);

/// A run with no prompt.
pub fn run(options: &Run) -> ExitCode {
    if let Some(time) = options.conditions.limits.time {
        end_process_after(time.saturating_add(GRACE));
    }
    in_new_state(options, Box::new(new_host(options)), |lua| {
        host::catch_next_interrupt();
        run_given(lua, options)
    })
}

/// The VM ends a run between two steps, and one step on enough data can take any time.
fn end_process_after(time: Duration) {
    thread::spawn(move || {
        thread::sleep(time);
        host::write_out_every_file();
        let timed_out = Err(Failure::Halted(Halt::TimedOut));
        let mut host = SystemHost::new();
        // Standard error may be a full pipe.
        host.set_deadline(Some(Instant::now()));
        process::exit(exit_code(&mut host, timed_out).into())
    });
}

/// Makes a state, lets `body` use it, closes it, and gives the process's exit code.
pub fn in_new_state(
    options: &Run,
    host: Box<dyn Host>,
    body: impl FnOnce(&mut Runner) -> Outcome,
) -> ExitCode {
    let mut lua = match new_state(options, host) {
        Ok(lua) => lua,
        Err(failure) => return conclude(&mut SystemHost::new(), Err(failure)),
    };
    let outcome = body(&mut lua);
    let code = conclude(&mut *lua.host(), outcome);
    match lua.close() {
        Ok(()) => code,
        // A finalizer called `os.exit`.
        failure => conclude(&mut SystemHost::new(), failure),
    }
}

/// Reports how a run failed, if it did, and gives the process's exit code.
pub fn conclude(host: &mut dyn Host, outcome: Outcome) -> ExitCode {
    exit_code(host, outcome).into()
}

/// [`conclude`], with the code as a number.
pub fn exit_code(host: &mut dyn Host, outcome: Outcome) -> u8 {
    match outcome {
        Ok(()) => 0,
        // The system keeps only the low byte of a code.
        Err(Failure::Halted(Halt::Exit { code, .. })) => code as u8,
        Err(failure) => {
            terminal::report(host, message(&failure));
            1
        }
    }
}

/// What to tell the user of a failure.
pub fn message(failure: &Failure) -> &[u8] {
    match failure {
        Failure::Halted(Halt::OutOfTicks) => {
            b"out of fuel: the script ran for more ticks than --fuel allows"
        }
        Failure::Halted(Halt::TimedOut) => {
            b"time limit reached: the script ran for longer than --timeout allows"
        }
        Failure::Halted(_) => b"the script was stopped",
        Failure::Load(error) => &error.message,
        Failure::Error(message) => message,
    }
}

/// The real machine, with the seed that the command line gives it.
pub fn new_host(options: &Run) -> SystemHost {
    match options.conditions.seed {
        Some(seed) => SystemHost::new().with_seed(seed),
        None => SystemHost::new(),
    }
}

/// A state on `host`, with the search paths and `arg` that the command line gives it.
pub fn new_state(options: &Run, host: Box<dyn Host>) -> Result<Runner, Failure> {
    let settings = Options {
        libraries: options.conditions.libraries,
        limits: options.conditions.limits,
        ignores_environment: options.ignores_environment,
        ..Options::default()
    };
    let mut lua = Runner::new(host, settings)?;
    lua.set_arguments(&options.words, options.script_index)?;
    Ok(lua)
}

/// Does what comes before the script: `LUA_INIT`, and then `-e`, `-l` and `-W`.
pub fn run_preamble(lua: &mut Runner, options: &Run) -> Outcome {
    if !options.ignores_environment {
        run_init(lua)?;
    }
    for action in &options.actions {
        match action {
            Action::Execute(text) => lua.run(
                Source::Text {
                    name: b"=(command line)",
                    text,
                },
                &[],
            )?,
            Action::Require { global, module } => lua.require(global, module)?,
            Action::TurnWarningsOn => lua.set_warnings(true),
        }
    }
    Ok(())
}

/// Runs all that the command line gives.
pub fn run_given(lua: &mut Runner, options: &Run) -> Outcome {
    if options.shows_version {
        terminal::print(&mut *lua.host(), VERSION.as_bytes());
    }
    run_preamble(lua, options)?;
    if let Some(script) = &options.script {
        lua.start_script(script.source())?;
        lua.proceed(u64::MAX)?;
    }
    if options.runs_stdin {
        lua.run(Source::Stdin, &[])?;
    }
    Ok(())
}

fn run_init(lua: &mut Runner) -> Outcome {
    let found = ["LUA_INIT_5_4", "LUA_INIT"]
        .into_iter()
        .find_map(|name| Some((name, lua.host().variable(name.as_bytes())?)));
    let Some((variable, text)) = found else {
        return Ok(());
    };
    match text.strip_prefix(b"@") {
        Some(path) => lua.run(Source::File(path), &[]),
        None => lua.run(
            Source::Text {
                name: format!("={variable}").as_bytes(),
                text: &text,
            },
            &[],
        ),
    }
}
