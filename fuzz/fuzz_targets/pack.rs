//! `string.pack`, `unpack` and `packsize`.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| moonstep_fuzz::check(include_str!("pack.lua"), input));
