//! `moonstep -i`, fed from a file.

use crate::support::Scratch;

/// What a session writes to standard output after the version, and to standard error.
fn session(input: &str) -> (String, String) {
    let outcome = Scratch::new().run_with_input(&["-i"], input);
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    (
        outcome.stdout.split_once('\n').unwrap().1.to_owned(),
        outcome.stderr,
    )
}

#[test]
fn expressions_are_printed_and_statements_may_span_lines() {
    let (stdout, stderr) = session("x =\n6\nx * 7, nil\n");
    assert_eq!(
        (&*stdout, &*stderr),
        ("> x =\n>> 6\n> x * 7, nil\n42\tnil\n> \n", "")
    );
}

#[test]
fn a_semicolon_hides_the_results_of_a_call() {
    assert_eq!(
        session("type(1);\n=type(1);\n").0,
        "> type(1);\n> =type(1);\nnumber\n> \n"
    );
}

#[test]
fn an_error_does_not_end_the_session() {
    let (stdout, stderr) = session("x x\nerror('no')\n_PROMPT = '$ '\nf(\n");
    assert_eq!(
        stdout,
        "> x x\n> error('no')\n> _PROMPT = '$ '\n$ f(\n>> $ \n"
    );
    assert!(
        stderr.starts_with("stdin:1: syntax error near 'x'\nstdin:1: no\nstack traceback:\n"),
        "{stderr}"
    );
    assert!(
        stderr.ends_with("stdin:1: unexpected symbol near <eof>\n"),
        "{stderr}"
    );
}

#[test]
fn a_statement_reads_the_lines_after_it() {
    assert_eq!(session("io.read()\ndata\n").0, "> io.read()\ndata\n> \n");
}

#[test]
fn print_and_the_prompt_are_found_as_any_global_is() {
    let setting =
        "_ENV = setmetatable(_G, { __index = { print = print, _PROMPT = '$ ' } }) print = nil";
    let (stdout, stderr) = session(&format!("{setting}\n1 + 1\n"));
    assert_eq!(stdout, format!("> {setting}\n$ 1 + 1\n2\n$ \n"));
    assert_eq!(stderr, "");
    assert_eq!(
        session("print = nil\n1\n").1,
        "error calling 'print' (attempt to call a nil value)\n"
    );
}

#[test]
fn strict_globals_leave_the_default_prompt() {
    let setting = "setmetatable(_G, { __index = function() error('undeclared') end });";
    let (stdout, stderr) = session(&format!("{setting}\n1 + 1\n"));
    assert_eq!(stdout, format!("> {setting}\n> 1 + 1\n2\n> \n"));
    assert_eq!(stderr, "");
}
