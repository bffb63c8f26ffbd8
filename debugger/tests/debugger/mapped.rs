//! Debugging generated Lua in its original source.

use std::fs;

use moonstep_debugger::Debugger;
use moonstep_vm::runner::Source;

use crate::harness::new_state;
use crate::recorder::Recorder;

const PROJECT: &str = "tests/fixtures/typescript";

fn notes(script: &str, commands: &str, reads_maps: bool) -> String {
    let [plain, stressed] = [false, true].map(|is_stressed| {
        let (mut lua, _) = new_state(is_stressed);
        let text = format!("package.path = '{PROJECT}/out/sibling/?.lua'");
        lua.run(
            Source::Text {
                name: b"=path",
                text: text.as_bytes(),
            },
            &[],
        )
        .unwrap();
        let debugger = Debugger::attach(&mut lua, Recorder::new(&commands.replace('~', PROJECT)));
        debugger.session().set_source_maps(reads_maps);
        debugger.stop_on_entry();
        lua.run(Source::File(script.as_bytes()), &[]).unwrap();
        debugger.frontend().take_notes()
    });
    assert_eq!(plain, stressed);
    plain
}

#[track_caller]
fn assert_project(commands: &str, expected: &str) {
    assert_eq!(
        notes(&format!("{PROJECT}/out/sibling/main.lua"), commands, true),
        expected
    );
}

#[test]
fn steps_go_by_original_lines() {
    assert_project(
        "n | n | n | n | n | n | n | list",
        "main.ts:1 | main.ts:9 | main.ts:10 | main.ts:11 | main.ts:12 | main.ts:13 | main.ts:11 | main.ts:12 | const balance = account.deposit(payment.amount);",
    );
    assert_project(
        "until 12 | s | s | s | s",
        "main.ts:1 | main.ts:12 | account.ts:8 | account.ts:11 | account.ts:12 | main.ts:12(10)",
    );
    assert_project(
        "skip lualib_bundle.lua | until 17 | s | s",
        "main.ts:1 | main.ts:17 | main.ts:18 | main.ts:18(20)",
    );
    assert_project(
        "skip account.ts | until 12 | s",
        "main.ts:1 | main.ts:12 | main.ts:13",
    );
}

#[test]
fn breakpoints_bind_in_the_original() {
    assert_project(
        "b ~/src/lib/account.ts@11 | if 1 amount > 10 | c | list | bt",
        "main.ts:1 | #1 at account.ts:11 | account.ts:11#1 | this.balance += amount; | account.ts:11: in method 'deposit', main.ts:12: in main chunk, [C]: in ?",
    );
    assert_project(
        "b Account.deposit | once 1",
        "main.ts:1 | #1 at account.ts:8 | account.ts:8#1",
    );
    assert_project("b ~/out/sibling/main.lua@21", "main.ts:1 | main.ts:20#1");
}

#[test]
fn a_line_with_no_mapping_near_it_stays_unverified() {
    assert_project(
        "b 3 | b 8 | b 15 | b 99 | status 1 | status 2 | status 3 | status 4 | off 2 | off 3",
        "main.ts:1 | #1 no code was generated from this line, or near it | #2 at main.ts:9 | #3 at main.ts:13 | #4 no code was generated from this line, or near it",
    );
}

#[test]
fn maps_can_be_turned_off() {
    assert_eq!(
        notes(&format!("{PROJECT}/out/sibling/main.lua"), "n", false),
        "main.lua:1 | main.lua:2"
    );
}

#[test]
fn a_bad_map_gets_one_line_and_the_lua_is_debugged() {
    let directory = tempfile::tempdir().unwrap();
    let script = directory.path().join("a.lua").to_str().unwrap().to_owned();
    fs::write(
        &script,
        format!("if again then return end\nagain = true dofile({script:?})"),
    )
    .unwrap();
    fs::write(format!("{script}.map"), "{").unwrap();
    let notes = notes(&script, "n", true);
    assert!(
        notes.starts_with("warning a.lua.map: ") && notes.ends_with(" | a.lua:1 | a.lua:2"),
        "{notes}"
    );
}

#[test]
fn a_bundle_is_entered_at_its_first_original_line() {
    let directory = tempfile::tempdir().unwrap();
    let script = directory.path().join("a.lua").to_str().unwrap().to_owned();
    fs::write(
        &script,
        "local function module()\nx = 1\nx = 2\nend\nmodule()\nx = 3",
    )
    .unwrap();
    let map = r#"{"version": 3, "sources": ["a.ts"], "sourcesContent": ["\nfirst\nsecond"], "names": [], "mappings": ";AACA;AACA"}"#;
    fs::write(format!("{script}.map"), map).unwrap();
    assert_eq!(
        notes(&script, "list | n | n", true),
        "a.ts:2 | first | a.ts:3"
    );
    assert_eq!(
        notes(
            &script,
            &format!("b {script}@5 | b {script}@6 | c | list"),
            true
        ),
        "a.ts:2 | a.lua:6#2 | x = 3"
    );
}

#[test]
fn a_later_line_of_a_statement_moves_up_even_if_no_instruction_is_there() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name).to_str().unwrap().to_owned();
    fs::write(path("a.lua"), "local x = 0\nassert(1,    x)\nx = 2").unwrap();
    fs::write(path("a.ts"), "let x = 0\nassert(1,\n  x)\nx = 2").unwrap();
    let map = r#"{"version": 3, "sources": ["a.ts"], "names": [], "mappings": "AAAA;AACA,aACA,CADA;AAEA"}"#;
    fs::write(path("a.lua.map"), map).unwrap();
    let commands = format!("b {}@3 | status 1 | off 1", path("a.ts"));
    assert_eq!(
        notes(&path("a.lua"), &commands, true),
        "a.ts:1 | #1 at a.ts:2"
    );
}
