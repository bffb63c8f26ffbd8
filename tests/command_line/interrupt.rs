//! Ctrl-C in a run with no prompt.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};

use crate::support::Scratch;

const SIGINT: i32 = 2;

/// Sends Ctrl-C's signal each time the program prints `ready`, until it ends.
fn interrupt(program: &str) -> (ExitStatus, String) {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["-e", program]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut stdout = String::new();
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        match &*line.unwrap() {
            "ready" => scratch
                .shell(&format!("kill -INT {}", child.id()))
                .prints(""),
            line => stdout += line,
        }
    }
    (child.wait().unwrap(), stdout)
}

#[test]
fn it_is_an_error_that_loses_no_output() {
    let (status, stdout) = interrupt("print('ready') io.write('pending') while true do end");
    assert_eq!((status.code(), &*stdout), (Some(1), "pending"));
}

#[test]
fn the_first_can_be_caught_and_the_second_ends_the_process() {
    let (status, stdout) = interrupt(
        "while true do print(pcall(function() print('ready') while true do end end)) end",
    );
    assert_eq!(
        (status.signal(), &*stdout),
        (Some(SIGINT), "false\tinterrupted!")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn os_execute_leaves_the_keyboards_signals_to_its_command() {
    let program = "print(os.execute('kill -INT $PPID; kill -QUIT $PPID'))
        print(os.execute('kill -INT $$'))
        print(os.execute('ulimit -c 0; kill -QUIT $$'))
        io.popen('kill -QUIT $PPID'):close()";
    let scratch = Scratch::new().with("main.lua", program);
    // A test runner in the background has these ignored, and so would the command.
    let outcome = scratch.shell(r#"ulimit -c 0; exec env --default-signal "$0" main.lua"#);
    assert_eq!(
        (outcome.code, &*outcome.stdout),
        (None, "true\texit\t0\nnil\tsignal\t2\nnil\tsignal\t3\n")
    );
}

/// A signal that another thread takes sets the flag and ends no system call, just as one does that
/// comes right before the call.
#[test]
#[cfg(all(target_os = "linux", feature = "dap"))]
fn one_that_misses_a_wait_still_ends_it() {
    let waits = [
        "io.read()",
        "require('system').sleep(1000)",
        "io.open('fifo')",
        "io.popen('read line'):close()",
        "io.open('fifo', 'r+'):write(('x'):rep(1 << 20))",
    ];
    let children = waits.map(|wait| {
        let program = format!("io.stderr:write('ready\\n') {wait}");
        let scratch = Scratch::new().with("main.lua", program);
        scratch.shell("mkfifo fifo").prints("");
        // The listener is the other thread.
        let mut command = scratch.command(&["--listen", "0", "main.lua"]);
        command.stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        assert_eq!(lines.nth(1).unwrap().unwrap(), "ready");
        let signal = format!(
            "cd /proc/{0}/task; until grep -q '^State:.S' {0}/status; do :; done
            kill -INT $(ls | grep -vx {0} | head -1)",
            child.id()
        );
        scratch.shell(&signal).prints("");
        (child, lines, scratch)
    });
    for (mut child, mut lines, _scratch) in children {
        assert_eq!(lines.next().unwrap().unwrap(), "moonstep: interrupted!");
        child.kill().and_then(|()| child.wait()).unwrap();
    }
}
