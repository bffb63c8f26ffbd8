//! Loads a binary chunk as it is, and with its length and checksum mended, and runs what loads.

#![no_main]

#[allow(dead_code)]
#[path = "../../compiler/tests/compiler/invariants.rs"]
mod invariants;
#[path = "../../compiler/tests/compiler/rules.rs"]
mod rules;

use moonstep_compiler::{Budget, binary};

/// The offsets of the body's length, and of the body.
const LENGTH: usize = 46;
const BODY: usize = 54;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = binary::load(input, Budget::default());
    let Some(body) = input.get(BODY..) else {
        return;
    };
    let fields = [body.len() as u32, crc32fast::hash(body)].map(u32::to_le_bytes);
    let chunk = [&input[..LENGTH], fields.as_flattened(), body].concat();
    if let Ok(loaded) = binary::load(&chunk, Budget::default()) {
        rules::check(&loaded.main);
        invariants::check_dumps(&loaded.main);
        let _ = moonstep_fuzz::run(&chunk, &[b"1"]);
    }
});
