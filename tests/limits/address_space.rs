//! A script that exhausts the address space gets an error that it can catch, and can go on.

#![cfg(target_os = "linux")]

use std::process::Command;

/// Runs `hog` under `pcall` in 300 MB of address space, and then allocates afresh.
fn survives(hog: &str) {
    let script = format!(
        "print(pcall(function() {hog} end))
         local fresh = {{}}
         for index = 1, 100000 do fresh[index] = {{}} end
         print(#fresh)"
    );
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -v 300000 && exec "$0" -e "$1""#])
        .args([env!("CARGO_BIN_EXE_moonstep"), &script])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(output.stdout, b"false\tnot enough memory\n100000\n");
}

#[test]
fn a_chain_of_small_tables() {
    survives("local chain; while true do chain = { chain } end");
}

#[test]
fn a_list_of_tables() {
    survives("local list = {}; while true do list[#list + 1] = {} end");
}

#[test]
fn many_short_strings() {
    survives("local list = {}; for index = 1, math.huge do list[index] = 's' .. index end");
}

#[test]
fn a_string_that_doubles() {
    survives("local text = 'x'; while true do text = text .. text end");
}

#[test]
fn a_message_too_long_to_copy() {
    survives("error((' '):rep(120000000))");
}

#[test]
fn a_chunk_too_large_to_compile() {
    survives("error(select(2, load('return {' .. ('{x=1,y=a.b},'):rep(1000000) .. '}')), 0)");
}
