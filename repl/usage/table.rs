//! The subcommands and their options.

use super::Value::{File, Nothing, OneOf, Text};
use super::{Flag, Operand, Usage};

/// A row is the names, the value if there is one, and the summary.
macro_rules! flags {
    ($($($name:literal)|+ $(= $value:expr)?, $summary:literal;)*) => {
        &[$(Flag { names: &[$($name),+], value: [$($value,)? Nothing][0], summary: $summary }),*]
    };
}

const CONDITIONS: &[Flag] = flags! {
    "--seed" = Text("N"), "seed the run, so that math.random repeats";
    "--sandbox", "allow no files, processes, debug library or binary chunks";
    "--max-memory" = Text("SIZE"), "refuse memory past SIZE, such as 64M";
    "--fuel" = Text("TICKS"), "end the run after this many calls and turns of loops";
};

const TIMEOUT: &[Flag] = flags! {
    "--timeout" = Text("SECONDS"), "end the run after this long; time at a stop does not count";
};

const HELP: &[Flag] = flags! {
    "-h" | "--help", "show this help";
};

pub const SUBCOMMANDS: [&Usage; 6] = [&DEBUG, &DAP, &SWEEP, &MCP, &DISASM, &COMPLETIONS];

pub const RUN: Usage = Usage {
    name: None,
    calls: &["[OPTIONS] [SCRIPT | -] [ARGS]", "COMMAND ..."],
    summary: "",
    description: "\
Runs a Lua 5.4 script, or standard input for '-'. With no script, runs piped
input, or opens a prompt on a terminal; type .help there for the debugger.",
    operand: Operand::ScriptAndArguments,
    flags: &[
        flags! {
            "-e" = Text("STAT"), "run the statement STAT";
            "-l" = Text("[NAME=]MOD"), "require the module MOD into the global MOD, or NAME";
            "-i", "open a prompt after running the script";
            "-v" | "--version", "show the version";
            "-E", "ignore LUA_INIT, LUA_PATH and LUA_CPATH";
            "-W", "turn warnings on";
            "--listen" = Text("PORT"), "let an editor attach to the script on this local port";
            "--wait", "with --listen, start once an editor has attached";
        },
        CONDITIONS,
        TIMEOUT,
        flags! {
            "--help", "show this help";
            "--", "end the options";
        },
    ],
    unlisted: &[],
};

pub const DEBUG: Usage = Usage {
    name: Some("debug"),
    calls: &[
        "[OPTIONS] SCRIPT [ARGS]",
        "[OPTIONS] --config NAME [FILE [ARGS]]",
    ],
    summary: "debug a script, stopped before its first statement",
    description: "\
Stops before the script's first statement, and takes commands; .help lists them.
With --config, FILE is the configuration's ${file}.",
    operand: Operand::ScriptAndArguments,
    flags: &[
        flags! {
            "-c" = Text("CMD"), "run this command first, such as '.break 12'";
            "-x" = File, "run the commands in FILE first";
            "--config" = Text("NAME"), "take the script and its settings from .vscode/launch.json";
            "--stdin" = File, "give the script FILE as its standard input";
            "--no-history", "do not record the run, so that it cannot go back";
        },
        CONDITIONS,
        TIMEOUT,
        HELP,
    ],
    unlisted: &[],
};

pub const DAP: Usage = Usage {
    name: Some("dap"),
    calls: &["[OPTIONS]"],
    summary: "be an editor's debug adapter",
    description: "\
Speaks the Debug Adapter Protocol on standard input and output. The seed, the
sandbox and the limits are for each program that the editor launches.",
    operand: Operand::Nothing,
    flags: &[
        flags! {
            "--port" = Text("N"), "listen on this local port instead; 0 picks a free one";
        },
        CONDITIONS,
        TIMEOUT,
        HELP,
    ],
    unlisted: &["--debuggee"],
};

pub const SWEEP: Usage = Usage {
    name: Some("sweep"),
    calls: &["SCRIPT --input 'ARGS'... [OPTIONS]"],
    summary: "run once for each input, and find where failing runs part",
    description: "\
Runs the script once for each input, with one seed, and says which runs fail.
With --journal, it finds the change at which they part from those that pass.",
    operand: Operand::Script,
    flags: &[
        flags! {
            "--input" = Text("'ARGS'"), "run with these arguments; give one for each run";
            "--inputs" = File, "the same for each line of FILE";
            "--journal" = Text("FIELD"), "record every change to FIELD, such as count or Shelf.count";
            "--check" = Text("EXPR"), "mark a change unless EXPR holds, such as 'after >= 0'";
            "--site-cap" = Text("N"), "keep at most N changes for each line";
            "--hypothesis" = Text("TEXT"), "keep this note in the journals";
            "--failing" = OneOf("RULE", &["uncaught", "anySymptom", "exitCode", "changeCheck"]),
                "choose what makes a run fail";
            "--until" = OneOf("WHEN", &["all", "firstFailure"]), "choose when the sweep ends";
            "--stdin" = File, "give each run FILE as its standard input";
            "--json", "write the report as JSON";
            "--timeout" = Text("SECONDS"), "end the whole sweep after this long (30)";
        },
        CONDITIONS,
        HELP,
    ],
    unlisted: &["--change-check", "--worker"],
};

pub const MCP: Usage = Usage {
    name: Some("mcp"),
    calls: &["[OPTIONS]"],
    summary: "be a coding agent's debugger",
    description: "\
Speaks the Model Context Protocol on standard input and output. The seed, the
sandbox and the limits are for each program that the agent launches.",
    operand: Operand::Nothing,
    flags: &[
        flags! {
            "--idle" = Text("SECONDS"), "end a run that has had no call for this long (900)";
        },
        CONDITIONS,
        TIMEOUT,
        HELP,
    ],
    unlisted: &["--worker"],
};

pub const DISASM: Usage = Usage {
    name: Some("disasm"),
    calls: &["SCRIPT"],
    summary: "show a script's bytecode",
    description: "\
Shows the bytecode of a script, or of standard input for '-', with its lines and
live ranges. It runs nothing.",
    operand: Operand::Script,
    flags: &[HELP],
    unlisted: &[],
};

pub const COMPLETIONS: Usage = Usage {
    name: Some("completions"),
    calls: &["bash|zsh|fish"],
    summary: "write the script that completes this command in a shell",
    description: "\
Writes the script with which Tab completes moonstep's commands and options.
To load it, add a line to the shell's start-up file:

  ~/.bashrc                   eval \"$(moonstep completions bash)\"
  ~/.zshrc, after compinit    eval \"$(moonstep completions zsh)\"
  ~/.config/fish/config.fish  moonstep completions fish | source",
    operand: Operand::Shell,
    flags: &[HELP],
    unlisted: &["--line"],
};
