//! Compiles source, checks the code and its binary chunks, and runs it.

#![no_main]

#[path = "../../compiler/tests/compiler/invariants.rs"]
mod invariants;
#[path = "../../compiler/tests/compiler/rules.rs"]
mod rules;

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    moonstep_compiler::highlight::spans(source);
    invariants::check_start(source, source.len() * 3 / 4);
    if let Ok(main) = moonstep_compiler::compile(source) {
        rules::check(&main);
        invariants::check_dumps(&main);
        let _ = moonstep_fuzz::run(source, &[b"1"]);
    }
});
