//! `--help`, and completion in a shell.

use std::os::unix::fs::symlink;

use crate::run;
use crate::support::{BINARY, Scratch};

#[test]
fn each_subcommand_has_its_own_help() {
    for name in ["debug", "sweep", "disasm", "completions"] {
        let help = run(&[name, "--help"]).stdout;
        assert!(help.starts_with(&format!("usage: moonstep {name} ")));
        run(&[name, "-h"]).prints(&help);
        let mistake = run(&[name, "--wrong"]);
        mistake.fails_with("moonstep: unrecognized option '--wrong'");
        let advice = format!("see 'moonstep {name} --help'\n");
        assert!(mistake.stderr.ends_with(&advice), "{mistake:?}");
    }
}

#[test]
fn help_after_a_script_is_the_scripts() {
    Scratch::new()
        .with("completions", "print(...)")
        .run(&["./completions", "--help", "-h"])
        .prints("--help\t-h\n");
    run(&["-h"]).fails_with("moonstep: unrecognized option '-h'");
}

#[test]
fn completions_need_a_known_shell() {
    let wanted = "moonstep: 'completions' needs bash, zsh or fish";
    run(&["completions"]).fails_with(wanted);
    run(&["completions", "csh"]).fails_with(&format!("{wanted}, not 'csh'"));
}

#[test]
fn bash_completes_subcommands_files_and_values() {
    let script = r#"eval "$(moonstep completions bash)"
        try() {
          COMP_LINE="moonstep $1" COMP_POINT=99
          _moonstep moonstep "$2"
          printf '%s,' "${COMPREPLY[@]}"
        }
        try de de; try 'debug --co' --co; try 'sweep --until=f' f"#;
    let scratch = Scratch::new().with("try", script).with("demo 1.lua", "");
    symlink(BINARY, scratch.path().join("moonstep")).unwrap();
    scratch
        .shell(r#"PATH="$PWD:$PATH" bash try"#)
        .prints("debug,demo 1.lua,--config,firstFailure,");
}
