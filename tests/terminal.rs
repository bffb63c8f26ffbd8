//! The REPL on a real pseudo-terminal.

#![cfg(unix)]

#[expect(dead_code, reason = "other tests use the rest")]
mod support;

use std::fs;

use support::Scratch;
use support::terminal::Terminal;

const SAVED: &str = ".moonstep/breakpoints.json";
const PROGRAM: &str = "\
local account = { balance = 7 }
local function audit(subject)
  return subject.balance
end
audit(account)
print('done')
";

/// A project, whose saved state cannot be that of a folder above it.
fn project(program: &str) -> Scratch {
    Scratch::new().with("main.lua", program).with(".git", "")
}

/// Starts without colour, and gives all that comes before the first prompt.
fn start(scratch: &Scratch, arguments: &[&str]) -> (Terminal, String) {
    let mut terminal = Terminal::start(scratch, arguments, &[("NO_COLOR", "1")]);
    let greeting = terminal.wait_for_prompt();
    (terminal, greeting)
}

fn debug(scratch: &Scratch) -> (Terminal, String) {
    start(scratch, &["debug", "main.lua"])
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text:?}");
}

#[test]
fn a_command_without_its_dot_is_pointed_out() {
    let scratch = project(PROGRAM);
    let (mut terminal, _) = debug(&scratch);
    let hint = |name| format!("that was read as Lua; did you mean .{name}?\n");
    assert_eq!(terminal.ask("bt"), format!("nil\n{}", hint("backtrace")));
    assert_has(&terminal.ask("break 3"), &hint("break"));
    assert_eq!(terminal.ask("n = 5"), "");
    assert_eq!(terminal.ask("n"), "5\n");
    assert_eq!(terminal.ask("other"), "nil\n");
    terminal.ask(".continue");
    assert_has(&terminal.ask("exit"), &hint("quit"));

    let (mut terminal, _) = start(&scratch, &[]);
    assert_eq!(terminal.ask("help"), format!("nil\n{}", hint("help")));
    assert!(terminal.ask("break x.lua:3").ends_with(&hint("break")));
    assert_eq!(terminal.ask("n = 5"), "");
    assert_eq!(terminal.ask("n"), "5\n");
    assert_eq!(terminal.ask("other"), "nil\n");
    let piped = scratch.run_with_input(&["-i"], "help\nbreak x.lua:3\n");
    assert!(!(piped.stdout + &piped.stderr).contains("did you mean"));
}

#[test]
fn tab_completes_commands_files_functions_variables_and_fields() {
    let scratch = project(PROGRAM).with("main\x1b[2J", "");
    let (mut terminal, _) = debug(&scratch);
    assert_eq!(
        terminal.ask(".tb\t mai\t:5"),
        "breakpoint 1 at main.lua:5, temporary\n"
    );
    assert_eq!(
        terminal.ask(".b aud\t if string.le\t('')"),
        "breakpoint 2 at audit (main.lua:3) if string.len('')\n"
    );
    assert_eq!(terminal.ask(".catch a\t"), "all errors stop the program\n");
    assert_has(&terminal.ask(".conti\t"), "(breakpoint 1)");
    assert_eq!(terminal.ask(".p acc\t.bal\t"), "7\n");
    assert_eq!(terminal.ask("1 + acc\t.bal\t"), "8\n");
    terminal.press(".co\t");
    terminal.wait_for("coroutines");
    terminal.interrupt();
    assert_eq!(terminal.finish(), Some(0));
}

#[test]
fn print_breaks_only_the_tables_that_are_too_wide() {
    let program = "t = { list = {}, near = { 1, { x = '{' } }, text = { ('a'):rep(200), {} } }
        for i = 1, 101 do t.list[i] = 100 end\nreturn";
    let scratch = project(program);
    let (mut terminal, _) = debug(&scratch);
    terminal.ask(".until 3");
    assert_eq!(terminal.ask(".p t.near, 2"), "{1, {x = \"{\"}}, 2\n");
    let (row, rest, text) = (" 100,".repeat(39), " 100,".repeat(22), "a".repeat(200));
    let expected = format!(
        "{{\n  list = {{\n   {row}\n   {row}\n   {rest} ... (101 items)\n  }},\n  \
        near = {{1, {{x = \"{{\"}}}},\n  text = {{\n    \"{text}\",\n    {{}}\n  }}\n}},\n2\n"
    );
    assert_eq!(terminal.ask(".p t, 2"), expected);
    assert_eq!(terminal.ask("t, 2"), expected);
    let piped = scratch.run_with_input(&["debug", "main.lua"], ".until 3\n.p t, 2");
    let last = piped.stdout.lines().last().unwrap();
    assert!(last.starts_with("{list = {100, ") && last.ends_with("{}}}, 2"));
}

#[test]
fn print_counts_a_wide_character_as_two_columns() {
    let scratch = project("return");
    let (mut terminal, _) = debug(&scratch);
    // Two of these fit the 200 columns only if characters are counted.
    let text = format!("\"{}\"", "月".repeat(60));
    let list = r"('\u{6708}'):rep(60), ('\u{6708}'):rep(60)";
    assert_eq!(
        terminal.ask(&format!(".p {list}")),
        format!("{text},\n{text}\n")
    );
    assert_eq!(
        terminal.ask(&format!(".p {{{list}}}")),
        format!("{{\n  {text},\n  {text}\n}}\n")
    );
}

#[test]
fn enter_repeats_a_move_and_keys_typed_ahead_are_kept() {
    let scratch = project(PROGRAM);
    let (mut terminal, _) = debug(&scratch);
    assert_eq!(terminal.ask(""), "");
    assert_has(&terminal.ask(".n"), "stopped at main.lua:2 ");
    assert_has(&terminal.ask(""), "stopped at main.lua:5 ");
    terminal.press("for i = 6, 6 do\rprint(i * 111)\rend\r");
    terminal.wait_for("666");
}

#[test]
fn pasted_lua_is_one_chunk_and_pasted_commands_run_in_turn() {
    let scratch = project(PROGRAM);
    let (mut terminal, _) = debug(&scratch);
    let mut paste = |text: &str| terminal.ask(&format!("\x1b[200~{text}\x1b[201~"));
    assert_eq!(paste("local n = 6\nreturn n * 7"), "42\n");
    assert_eq!(paste("n = 1\n.p n\n.p -n\n"), "1\n-1\n");
}

#[test]
fn ctrl_c_pauses_every_time_ends_an_evaluation_and_clears_the_line() {
    let scratch = project(
        "function spin() print('spinning') while true do end end\nwhile true do\n  if not told then told = true print('running') end\nend\n",
    );
    let (mut terminal, _) = debug(&scratch);
    for _ in 0..3 {
        terminal.ask("told = false");
        terminal.enter(".c");
        terminal.wait_for("running");
        assert_has(&terminal.interrupt(), "in main chunk (pause)\n");
    }
    terminal.ask(".budget 1000000000000000");
    for code in ["spin()", "while true do pcall(spin) end"] {
        terminal.enter(code);
        terminal.wait_for("spinning");
        assert_has(&terminal.interrupt(), "interrupted");
    }
    terminal.press("told = 1");
    terminal.interrupt();
    terminal.ask("do told = 2");
    terminal.interrupt();
    assert_eq!(terminal.ask("told"), "true\n");
}

#[test]
fn a_read_goes_on_after_a_pause_with_nothing_lost() {
    for (format, expected) in [
        ("'l'", "1234"),
        ("'n'", "1234"),
        ("3", "123"),
        ("'a'", "1234"),
    ] {
        let program = format!(
            "local child = io.popen('printf 12; cat gate; printf 34')\n\
             child:read(0) print('reading')\nprint('<' .. child:read({format}) .. '>')\n"
        );
        let scratch = project(&program);
        scratch.shell("mkfifo gate").prints("");
        let (mut terminal, _) = debug(&scratch);
        terminal.enter(".c");
        terminal.wait_for("reading");
        assert_has(
            &terminal.interrupt(),
            "stopped at main.lua:3 in main chunk (pause)",
        );
        assert_eq!(terminal.ask("io.type ~= nil"), "true\n");
        scratch.shell(": >gate").prints("");
        assert_has(
            &terminal.ask(".c"),
            &format!("<{expected}>\nexited with code 0\n"),
        );
    }
}

#[test]
fn ctrl_c_ends_an_evaluation_in_any_wait() {
    let scratch = project("local unused\n");
    scratch.shell("mkfifo idle full").prints("");
    let (mut terminal, _) = debug(&scratch);
    // Made ahead, so that Ctrl-C cannot come before the write that fills the pipe.
    terminal.ask("text = ('x'):rep(1 << 20)");
    terminal.ask("full, child = io.open('full', 'r+'), io.popen('cat idle')");
    for wait in [
        "io.open('idle'):read()",
        "io.lines('idle')",
        "dofile('idle')",
        "package.searchpath('idle', '?')",
        "loadfile('full')",
        "child:close()",
        "full:write(text)",
        "full:flush()",
        "full:seek()",
        "full:close()",
        "do local file <close> = full end",
    ] {
        terminal.enter(&format!("print('waiting') {wait}"));
        terminal.wait_for("waiting");
        assert_has(&terminal.interrupt(), "interrupted");
    }
    scratch.shell(": >idle").prints("");
    assert_eq!(terminal.ask("(child:close())"), "true\n");
}

#[test]
fn ctrl_c_ends_the_wait_for_a_script_that_is_a_pipe() {
    let scratch = project(PROGRAM);
    scratch.shell("mkfifo pipe").prints("");
    let mut terminal = Terminal::start(&scratch, &["debug", "pipe"], &[("NO_COLOR", "1")]);
    // This returns once the pipe has its reader.
    let writer = fs::File::create(scratch.path().join("pipe")).unwrap();
    terminal.press("\x03");
    terminal.wait_for("moonstep: interrupted!");
    drop(writer);

    let (mut terminal, _) = debug(&scratch);
    terminal.enter(".run pipe");
    fs::write(scratch.path().join("pipe"), "print(6 * 7)").unwrap();
    assert_has(&terminal.wait_for_prompt(), "42\nexited with code 0\n");
}

#[test]
fn other_waits_go_on_after_a_pause_with_nothing_lost() {
    let (count, release) = ("io.popen('cat gate; wc -c', 'w')", ": >gate");
    for (file, wait, release, expected) in [
        (
            "nil",
            "print(io.open('gate'):read())",
            "echo 12 >gate",
            "12",
        ),
        ("nil", "print(dofile('gate'))", "echo return 12 >gate", "12"),
        (
            count,
            "file:write(('x'):rep(200000), 'y'):close()",
            release,
            "200001",
        ),
        (
            count,
            "for i = 1, 50000 do file:write('xy') end file:close()",
            release,
            "100000",
        ),
        (
            count,
            "print(select(3, file:write('x'):close()))",
            release,
            "1\n0",
        ),
    ] {
        let scratch = project(&format!("local file = {file}\nprint('waiting') {wait}\n"));
        scratch.shell("mkfifo gate").prints("");
        let (mut terminal, _) = debug(&scratch);
        terminal.enter(".c");
        terminal.wait_for("waiting");
        assert_has(&terminal.interrupt(), "main.lua:2 in main chunk (pause)");
        terminal.enter(".c");
        scratch.shell(release).prints("");
        let ending = format!("{expected}\nexited with code 0\n");
        assert_has(&terminal.wait_for_prompt(), &ending);
    }
}

#[test]
fn the_program_shares_the_keyboard() {
    let scratch = project("io.write('name? ')\nprint('hello ' .. io.read())\n");
    let (mut terminal, _) = debug(&scratch);
    terminal.enter(".c");
    terminal.wait_for("name? ");
    assert_has(
        &terminal.interrupt(),
        "\nstopped at main.lua:2 in main chunk (pause)",
    );
    terminal.enter(".c");
    terminal.press("Ada\r");
    assert_has(
        &terminal.wait_for_prompt(),
        "hello Ada\nexited with code 0\n",
    );
}

#[test]
fn the_plain_prompt_is_the_same_repl() {
    let scratch = project(PROGRAM);
    let (mut terminal, greeting) = start(&scratch, &[]);
    assert_has(&greeting, "Lua 5.4");
    for line in ["function halve(n)", "return n / 2", "end"] {
        assert_eq!(terminal.ask(line), "");
    }
    assert_eq!(
        terminal.ask("math.max(1,") + &terminal.ask("hal\t(5))"),
        "2.5\n"
    );
    assert!(
        terminal
            .ask("error('\\27[2J')")
            .starts_with("stdin:1: \\27[2J\nstack traceback:\n")
    );
    terminal.ask(".break halve");
    assert_has(
        &terminal.ask("halve(8)"),
        "stopped at stdin:2 in halve (breakpoint 1)",
    );
    assert_eq!(terminal.ask(".c"), "4.0\n");
    terminal.enter("print('go') while true do end");
    terminal.wait_for("go");
    assert_has(&terminal.interrupt(), "(pause)");
    terminal.ask(".kill");
    terminal.ask(".break main.lua:3");
    assert_has(
        &terminal.ask(".run mai\t"),
        "stopped at main.lua:3 in audit (breakpoint 2)",
    );
    assert_has(&terminal.ask(".c"), "exited with code 0");
    assert_eq!(terminal.finish(), Some(0));
}

#[test]
fn source_is_in_colour_unless_no_color_is_set() {
    let scratch = project("--[[\nlocal\n\n\nif ]]\nlocal s = 'a\x1b[2J'\n");
    let greeting = Terminal::start(&scratch, &["debug", "main.lua"], &[]).wait_for_prompt();
    assert_has(&greeting, "\x1b[2mif ]]\x1b[0m\n");
    assert_has(
        &greeting,
        "\x1b[35mlocal\x1b[0m s = \x1b[32m'a\\27[2J'\x1b[0m\n",
    );
    let (mut terminal, greeting) = debug(&scratch);
    assert!(!(greeting + &terminal.ask(".nonsense")).contains('\x1b'));
}

#[test]
fn breakpoints_displays_and_history_last_from_one_run_to_the_next() {
    let scratch = project(PROGRAM);
    let (mut terminal, _) = debug(&scratch);
    for line in [
        ".b 3 if subject",
        ".hits 1 >=1",
        ".log 6 bye",
        ".disable 2",
        ".b 5",
        ".delete 3",
        ".tbreak 2",
        ".display subject.balance",
        "6 * 7",
    ] {
        terminal.ask(line);
    }
    assert_eq!(terminal.finish(), Some(0));
    assert_has(&scratch.read("home/.local/state/moonstep/history"), "6 * 7");

    let saved = scratch.read(SAVED);
    let piped = scratch.run_with_input(&["debug", "main.lua"], ".breakpoints\n.b 1\n");
    assert_has(&piped.stdout, "no breakpoints");
    assert_eq!(scratch.read(SAVED), saved);

    let scratch = scratch.with("main.lua", format!("-- A new line.\n{PROGRAM}"));
    let (mut terminal, greeting) = debug(&scratch);
    assert_has(
        &greeting,
        "restored breakpoint 1 at main.lua:4 if subject, on hit >=1 (it was line 3 before an edit)\n\
         restored breakpoint 2 at main.lua:7, logs \"bye\", disabled (it was line 6 before an edit)\n\
         restored display 1: subject.balance\n",
    );
    assert_eq!(terminal.ask("\x1b[A"), "42\n");
    assert_has(&terminal.ask(".c"), "1: subject.balance = 7\n");

    let scratch = scratch.with(
        "main.lua",
        format!(
            "\n\n{}",
            PROGRAM.replace("audit(account)\nprint('done')", "return audit(account)")
        ),
    );
    let answer = terminal.ask(".run");
    assert_has(&answer, "stopped at main.lua:5 in audit (breakpoint 3)");
    assert_has(&answer, "its line is gone: print('done')");
    assert_eq!(terminal.ask(".forget"), "saved entries dropped: 1\n");
    assert!(!scratch.read(SAVED).contains("bye"));
}

#[test]
fn a_breakpoint_with_a_column_is_saved_and_keeps_to_its_statement() {
    let line = "x = 1; x = 2; x = 3\n";
    let scratch = project(line);
    let (mut terminal, _) = debug(&scratch);
    terminal.ask(".b 1:8");
    assert_eq!(terminal.finish(), Some(0));

    let (mut terminal, greeting) = debug(&scratch);
    assert_has(&greeting, "restored breakpoint 1 at main.lua:1:8\n");
    assert_has(&terminal.ask(".c"), "(breakpoint 1)");
    assert_eq!(terminal.ask("x"), "1\n");
    let _scratch = scratch.with("main.lua", format!("        {line}"));
    assert_has(&terminal.ask(".run"), "(breakpoint 2)");
    assert_eq!(terminal.ask("x"), "1\n");
}

#[test]
fn a_breakpoint_set_after_an_edit_is_on_the_line_that_was_listed() {
    let scratch = project(PROGRAM);
    let (mut terminal, _) = debug(&scratch);
    let _edited = scratch.with("main.lua", format!("\n\n{PROGRAM}"));
    assert_has(&terminal.ask(".b 3"), "a line of the old text");
    assert_has(&terminal.ask(".run"), "stopped at main.lua:5 in audit");
}

#[test]
fn between_runs_a_line_is_one_of_the_file() {
    let scratch = project(&format!("#!/bin/lua\n{PROGRAM}"));
    let (mut terminal, _) = debug(&scratch);
    terminal.ask(".c");
    assert!(!terminal.ask(".log 2 unedited").contains("warning"));
    let _edited = scratch.with("main.lua", format!("\n\n-- New.\n{PROGRAM}"));
    assert_has(&terminal.ask(".list 3"), "-- New.");
    assert_has(&terminal.ask(".b 6"), "a line of the new text");
    assert_has(&terminal.ask(".run"), "main.lua:6 in audit (breakpoint 2)");
}

#[test]
fn a_breakpoint_outlasts_many_edits_and_comes_back_with_its_line() {
    let mut scratch = project(PROGRAM);
    let (mut terminal, _) = debug(&scratch);
    terminal.ask(".b 3 if subject");
    let rewritten = PROGRAM.replace("subject.balance", "subject.sum");
    let renamed = rewritten.replace("audit", "check");
    let deleted = renamed.replace("  return subject.sum\n", "");
    for (program, expected, reports) in [
        (&rewritten, "stopped at main.lua:3 in audit", 0),
        (&renamed, "stopped at main.lua:3 in check", 0),
        (&deleted, "its line is gone: return subject.sum", 1),
        (&deleted, "exited with code 0", 0),
        (&renamed, "stopped at main.lua:3 in check", 0),
    ] {
        scratch = scratch.with("main.lua", program);
        let answer = terminal.ask(".run");
        assert_has(&answer, expected);
        assert_eq!(answer.matches("not restored").count(), reports);
    }
    assert_eq!(terminal.ask(".forget"), "saved entries dropped: 0\n");
    assert_has(
        &debug(&scratch).1,
        "breakpoint 1 at main.lua:3 if subject\n",
    );
}

#[test]
fn entries_that_have_come_to_be_the_same_are_restored_as_one() {
    let scratch = project(PROGRAM);
    let [_, mut second] = [(); 2].map(|()| {
        let (mut terminal, _) = start(&scratch, &["debug", "-c", ".b 3", "main.lua"]);
        for line in [".cond 1 subject", ".display account"] {
            terminal.ask(line);
        }
        terminal
    });
    assert_eq!(debug(&scratch).1.matches("restored").count(), 2);
    assert_eq!(scratch.read(SAVED).matches("\"id\"").count(), 2);
    second.ask(".hits 1 2");
    assert_has(&debug(&scratch).1, "2 at main.lua:3 if subject, on hit 2\n");
}

#[test]
fn a_configurations_folder_does_not_change_the_project() {
    let launch = r#"{"configurations": [{"type": "moonstep", "name": "a",
        "program": "${workspaceFolder}/main.lua", "cwd": "${workspaceFolder}/inner"}]}"#;
    let scratch = (project(PROGRAM).with("inner/.git", "")).with(".vscode/launch.json", launch);
    let (mut terminal, _) = start(&scratch, &["debug", "--config", "a"]);
    terminal.ask(".b 3");
    terminal.ask(".journal balance");
    assert_has(&scratch.read(SAVED), "main.lua");
    assert!(scratch.path().join(".moonstep/journal").exists());
    assert!(!scratch.path().join("inner/.moonstep").exists());
}

#[test]
fn two_repls_keep_each_others_entries_and_startup_commands_add_none_twice() {
    let scratch = project(PROGRAM);
    let arguments = ["debug", "-c", ".b 3", "-c", ".cond 1 subject", "main.lua"];
    let (mut first, _) = start(&scratch, &arguments);
    let (mut second, _) = start(&scratch, &arguments);
    first.ask(".disable 1");
    second.ask(".hits 1 2");
    first.ask(".b 5");
    second.ask(".b audit");
    assert_has(
        &debug(&scratch).1,
        "restored breakpoint 1 at main.lua:3 if subject, on hit 2, disabled\n\
         restored breakpoint 2 at main.lua:5\nrestored breakpoint 3 at audit\n",
    );
}

#[test]
fn a_damaged_file_is_reported_and_left_alone() {
    let scratch = project(PROGRAM).with(SAVED, "{ damaged");
    fs::write(scratch.path().join("home"), "not a folder").unwrap();
    let (mut terminal, greeting) = debug(&scratch);
    assert_has(&greeting, "error: cannot keep the history");
    assert_has(&greeting, "breakpoints.json");
    assert_has(&terminal.ask(".b 3"), "error: cannot save");
    assert_has(&terminal.ask(".c"), "(breakpoint 1)");
    assert_eq!(scratch.read(SAVED), "{ damaged");
}

#[test]
fn redirected_output_has_neither_the_prompt_nor_the_typing() {
    let scratch = project(PROGRAM);
    let mut terminal = Terminal::redirected(&scratch, &["debug", "main.lua"], "out");
    terminal.wait_for_prompt();
    terminal.ask("20+22");
    assert_eq!(terminal.finish(), Some(0));
    let output = scratch.read("out");
    assert_has(&output, "\n42\n");
    for part in ["\x1b", "(moonstep)", "20+22"] {
        assert!(!output.contains(part), "{output:?}");
    }
}

#[test]
fn ctrl_c_drops_unfinished_code_on_a_dumb_terminal() {
    let scratch = project(PROGRAM);
    let mut terminal = Terminal::start(&scratch, &["debug", "main.lua"], &[("TERM", "dumb")]);
    terminal.wait_for("(moonstep) ");
    terminal.press("if x then\n");
    terminal.wait_for("> ");
    terminal.press("\x03");
    terminal.wait_for("(moonstep) ");
    terminal.press("20+22\n");
    assert_has(&terminal.wait_for("(moonstep) "), "42");
}
