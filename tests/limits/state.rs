//! Runs scripts in this process, on the native stack that a Rust thread gets by default.

use std::thread;

use moonstep_vm::host::{Capture, SystemHost};
use moonstep_vm::runner::{Limits, Options, Outcome, Runner, Source};

pub fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(2 << 20);
        builder.spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

pub fn new_state(options: Options) -> (Runner, Capture) {
    let output = Capture::new();
    let host = SystemHost::new().with_seed(1).with_empty_stdin();
    let host = Box::new(host.with_stdout(&output).with_stderr(&output));
    (Runner::new(host, options).unwrap(), output)
}

pub fn run(lua: &mut Runner, code: &str) -> Outcome {
    let (name, text) = (&b"=test"[..], code.as_bytes());
    lua.run(Source::Text { name, text }, &[])
}

/// How a script and its last finalizers end, and what they print.
pub fn run_within(limits: Limits, code: &str) -> (Outcome, String) {
    on_small_stack(|| {
        let (mut lua, output) = new_state(Options {
            limits,
            ..Options::default()
        });
        let outcome = run(&mut lua, code).and(lua.close());
        (outcome, String::from_utf8(output.take()).unwrap())
    })
}
