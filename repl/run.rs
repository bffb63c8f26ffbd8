//! A run in the manner of `lua5.4`: `LUA_INIT`, the options in order, the script, and the prompt.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use moonstep_vm::host::{self, Host, SystemHost};
use moonstep_vm::{Failure, Halt, Lua, Options, Outcome, Source};

use crate::options::{Action, Run};
use crate::{prompt, terminal};

/// The language comes first, for tools that read it from `lua -v`.
const VERSION: &str = concat!("Lua 5.4 (Moonstep ", env!("CARGO_PKG_VERSION"), ")\n");

pub fn run(options: &Run) -> ExitCode {
    let mut lua = match new_state(options, Box::new(new_host(options))) {
        Ok(lua) => lua,
        Err(failure) => return conclude(&mut SystemHost::new(), Err(failure)),
    };
    host::catch_next_interrupt();
    let outcome = run_in(&mut lua, options);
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
    let message: &[u8] = match &outcome {
        Ok(()) => return 0,
        // The system keeps only the low byte of a code.
        Err(Failure::Halted(Halt::Exit { code, .. })) => return *code as u8,
        Err(Failure::Halted(Halt::OutOfTicks)) => b"the script ran out of ticks",
        Err(Failure::Halted(Halt::Abandoned | Halt::Refused(_) | Halt::Paused)) => {
            b"the script was stopped"
        }
        Err(Failure::Load(error)) => &error.message,
        Err(Failure::Error(message)) => message,
    };
    terminal::report(host, message);
    1
}

/// The real machine, with the seed that the command line gives it.
pub fn new_host(options: &Run) -> SystemHost {
    match options.seed {
        Some(seed) => SystemHost::new().with_seed(seed),
        None => SystemHost::new(),
    }
}

/// A state on `host`, with the search paths and `arg` that the command line gives it.
pub fn new_state(options: &Run, host: Box<dyn Host>) -> Result<Lua, Failure> {
    let settings = Options {
        ignores_environment: options.ignores_environment,
        ..Options::default()
    };
    let mut lua = Lua::new(host, settings)?;
    lua.set_arguments(&options.words, options.script_index)?;
    Ok(lua)
}

/// Does what comes before the script: `LUA_INIT`, and then `-e`, `-l` and `-W`.
pub fn run_preamble(lua: &mut Lua, options: &Run) -> Outcome {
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

fn run_in(lua: &mut Lua, options: &Run) -> Outcome {
    if options.shows_version {
        show_version(lua);
    }
    run_preamble(lua, options)?;
    if let Some(script) = &options.script {
        lua.start_script(script.source())?;
        lua.proceed(u64::MAX)?;
    }
    let has_statement = options
        .actions
        .iter()
        .any(|action| matches!(action, Action::Execute(_)));
    if options.is_interactive {
        prompt::run(lua)
    } else if options.script.is_some() || has_statement || options.shows_version {
        Ok(())
    } else if io::stdin().is_terminal() {
        show_version(lua);
        prompt::run(lua)
    } else {
        lua.run(Source::Stdin, &[])
    }
}

fn run_init(lua: &mut Lua) -> Outcome {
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

fn show_version(lua: &mut Lua) {
    terminal::print(&mut *lua.host(), VERSION.as_bytes());
}
