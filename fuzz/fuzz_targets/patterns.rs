//! `find`, `match`, `gmatch` and `gsub`.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| moonstep_fuzz::check(
    include_str!("patterns.lua"),
    input
));
