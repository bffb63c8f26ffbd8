//! Splits a stream into the debug adapter's messages, and decodes their arguments.
//!
//! No request is carried out, since one could start a program or connect to a port.

#![no_main]
#![allow(dead_code)]

#[path = "../../debugger/src/dap/framing.rs"]
mod framing;
#[path = "../../debugger/src/dap/message.rs"]
mod message;
#[path = "../../debugger/src/dap/payload.rs"]
mod payload;
/// Those modules look for `printable` here.
use moonstep_debugger as text;

use std::io::BufWriter;

use dap::requests::*;
use framing::{MAX_REQUEST_BYTES, Messages, write_frame};
use message::Message;

fn decode(message: Message) {
    let Message::Request(request) = message else {
        return;
    };
    macro_rules! decode_as {
        ($($arguments:ty),*) => { $(let _ = request.decode::<$arguments>();)* };
    }
    decode_as!(
        payload::SetBreakpoints,
        payload::BreakpointLocationsArguments,
        payload::SourceArguments,
        InitializeArguments,
        EvaluateArguments,
        SetExceptionBreakpointsArguments,
        StackTraceArguments,
        VariablesArguments
    );
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    Messages::new(input, MAX_REQUEST_BYTES).for_each(decode);

    // Whatever a frame holds, it is one message, and the next frame is still found.
    let mut stream = BufWriter::new(Vec::new());
    for json in [input, br#"{"type":"event","event":"last"}"#] {
        write_frame(&mut stream, json).expect("a vector takes any bytes");
    }
    let mut messages = Messages::new(&**stream.get_ref(), MAX_REQUEST_BYTES);
    decode(messages.next().expect("the first frame is a message"));
    assert!(matches!(messages.next(), Some(Message::Event { name, .. }) if name == "last"));
});
