//! What the built-in modules do to other processes, and the limits on what waits for the system.

use std::fs;

use crate::support::{Outcome, Scratch};

#[test]
fn a_lock_keeps_other_processes_from_its_bytes() {
    let other = "print(require('lfs').lock(io.open('data', 'r+'), arg[1], arg[2], 1))";
    let main = "local lfs, file = require 'lfs', io.open('data', 'r+')
        local function try(words) os.execute(arg[-1] .. ' other.lua ' .. words) end
        lfs.lock(file, 'w', 0, 2) try 'r 1' try 'w 2'
        lfs.lock(file, 'r') try 'r 1' try 'w 9'
        lfs.unlock(file) try 'w 1'";
    let refused = "nil\tResource temporarily unavailable";
    Scratch::new()
        .with("data", "abc")
        .with("other.lua", other)
        .with("main.lua", main)
        .run(&["main.lua"])
        .prints(&format!("{refused}\ntrue\ntrue\n{refused}\ntrue\n"));
}

#[test]
fn forgotten_listings_do_not_use_up_descriptors() {
    let program = "for _ = 1, 500 do require('lfs').dir('.') end print('done')";
    let line = format!("ulimit -n 20; \"$0\" -e \"{program}\"");
    Scratch::new().shell(&line).prints("done\n");
}

#[test]
fn a_sandbox_has_no_built_in_modules() {
    let program = "print((pcall(require, 'lfs')), (pcall(require, 'system.core')))";
    let outcome = Scratch::new().run(&["--sandbox", "-e", program]);
    outcome.prints("false\tfalse\n");
}

/// Runs a script whose standard input and output are FIFOs that nobody serves, as is `idle`.
fn run_stuck(scratch: &Scratch, program: &str) -> Outcome {
    fs::write(scratch.path().join("main.lua"), program).unwrap();
    let outcome = scratch.shell("mkfifo in out idle; \"$0\" --timeout 0.2 main.lua 0<>in 1<>out");
    assert!(
        outcome.code == Some(1) && outcome.stderr.contains("time"),
        "{program}: {outcome:?}"
    );
    outcome
}

#[test]
fn a_time_out_ends_every_wait_and_writes_out_the_files() {
    let waits = [
        "io.read()",
        "io.read('n')",
        "io.read(1 << 20)",
        "dofile()",
        "io.open('idle'):read('a')",
        "io.open('idle', 'w')",
        "io.write(('x'):rep(1 << 20))",
        "print(('x'):rep(1 << 20))",
        "for _ = 1, 80 do io.write(('x'):rep(1000)) end",
        "require('system.core').sleep(1e9)",
        "os.execute('sleep 1000')",
        "io.popen('sleep 1000'):close()",
        "local pipe <close> = io.popen('sleep 1000')",
        "io.popen('sleep 1000', 'w'):write(('x'):rep(1 << 20))",
        "io.popen('yes \"\"'):read('n')",
    ];
    std::thread::scope(|scope| {
        for wait in waits {
            scope.spawn(move || {
                let scratch = Scratch::new();
                let writing = "file = io.open('log', 'w'):write('kept')";
                run_stuck(&scratch, &format!("{writing} pcall(function() {wait} end)"));
                assert_eq!(scratch.read("log"), "kept", "{wait}");
            });
        }
    });
}

/// A survivor would hold standard error open, and so the outcome back, until it had written.
#[test]
fn a_time_out_leaves_no_command_running() {
    let command = "'(sleep 20; echo survived >&2) | cat; true'";
    for program in [
        format!("os.execute({command})"),
        format!("pipe = io.popen({command}) while true do end"),
        format!("io.popen({command}):read()"),
    ] {
        let outcome = run_stuck(&Scratch::new(), &program);
        assert!(!outcome.stderr.contains("survived"), "{program}");
    }
}

#[test]
fn a_distant_time_out_changes_nothing() {
    let program = "local pipe = io.popen('wc -c', 'w')
        pipe:write(('x'):rep(300000)) print(pipe:close())
        os.execute('mkfifo fifo; (sleep 0.05; echo late >fifo) &') print(io.open('fifo'):read())
        for _ = 1, 2 do io.open('log', 'a'):write('a'):close() end print(io.open('log'):read())
        print(os.execute('exit 3'))";
    let outcome = Scratch::new().run(&["--timeout", "1000", "-e", program]);
    outcome.prints("300000\ntrue\texit\t0\nlate\naa\nnil\texit\t3\n");
}

#[test]
fn an_endless_file_meets_the_memory_limit() {
    let program = "local file = io.open('/dev/zero')
        for _, format in ipairs { 'a', 'l', 'L', 1 << 40 } do print(pcall(file.read, file, format)) end
        print(pcall(io.lines('/dev/zero')))
        print(pcall(dofile, '/dev/zero'))
        print(#file:read(1 << 20))";
    let outcome = Scratch::new().run(&["--max-memory", "4M", "-e", program]);
    outcome.prints(&("false\tnot enough memory\n".repeat(6) + "1048576\n"));
}

#[test]
fn garbage_does_not_keep_a_file_from_being_read() {
    let program = "collectgarbage('stop')
        local file = io.open('/dev/zero')
        for _ = 1, 5 do print(#file:read(3 << 20)) end";
    let outcome = Scratch::new().run(&["--max-memory", "8M", "-e", program]);
    outcome.prints(&"3145728\n".repeat(5));
}
