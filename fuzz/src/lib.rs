//! What the fuzz targets share: a state that reaches nothing outside itself, and always ends.

use moonstep_vm::StdLib;
use moonstep_vm::host::{Capture, SystemHost};
use moonstep_vm::runner::{Failure, Limits, Options, Outcome, Runner, Source};

/// The byte between the fields of an input.
const SEPARATOR: u8 = b'\t';
const MAX_FIELDS: usize = 16;

/// Runs a chunk. One input in eight runs with a collection at every safe point.
pub fn run(chunk: &[u8], arguments: &[&[u8]]) -> Outcome {
    let length = chunk.len() + arguments.concat().len();
    let is_stressed = length.is_multiple_of(8);
    let output = Capture::new();
    let host = SystemHost::new()
        .with_seed(1)
        .with_empty_stdin()
        .with_stdout(&output)
        .with_stderr(&output);
    let options = Options {
        libraries: (StdLib::SANDBOX | StdLib::DEBUG | StdLib::BINARY_CHUNKS)
            - (StdLib::IO | StdLib::OS | StdLib::PACKAGE),
        limits: Limits {
            memory: Some(4 << 20),
            fuel: Some(if is_stressed { 500 } else { 10_000 }),
            time: None,
        },
        collects_at_every_safe_point: is_stressed,
        ..Options::default()
    };
    let source = Source::Text {
        name: b"=fuzz",
        text: chunk,
    };
    Runner::new(Box::new(host), options)?.run(source, arguments)
}

/// Runs a script on the fields of `input`, and panics if one of its assertions fails.
pub fn check(script: &str, input: &[u8]) {
    let fields: Vec<_> = input
        .splitn(MAX_FIELDS, |&byte| byte == SEPARATOR)
        .collect();
    match run(script.as_bytes(), &fields) {
        Ok(()) | Err(Failure::Halted(_)) => {}
        Err(Failure::Error(message)) if message.starts_with(b"not enough memory") => {}
        Err(Failure::Error(message)) => panic!("{}", message.escape_ascii()),
        Err(Failure::Load(error)) => panic!("{}", error.message.escape_ascii()),
    }
}
