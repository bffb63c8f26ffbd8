//! Makes valid, terminating Lua programs from seeds.
//!
//! A program stands alone, and prints a log of what it computes and of the errors that it catches.
//! The log depends on nothing that the manual leaves to an implementation: the order of `pairs`,
//! borders among holes, addresses, the sign of NaN, or when the collector runs.
//!
//! The language of the programs is in `grammar/`, whose notation `rules.rs` describes. Its rules
//! keep these promises:
//!
//! - **Termination.** Each loop counts its passes in a variable that no other rule can see, and
//!   each function with a generated body returns at once after a few calls.
//! - **Size.** A string is cut short before it is stored where a loop could double it.
//! - **Types.** An `int`, `float`, `str` or `list` expression gives that type or fails. A `list`
//!   has no holes. A `map` may, so it never becomes an `any`, whose length may be taken.

mod rules;
mod writer;

/// The functions that every program starts with.
const PRELUDE: &str = include_str!("prelude.lua");

/// The source of the program with this seed.
pub fn program(seed: u64) -> String {
    PRELUDE.to_owned() + &writer::write(seed)
}

#[cfg(test)]
mod tests {
    use moonstep_vm::host::{Capture, SystemHost};
    use moonstep_vm::runner::{Failure, Options, Runner, Source};

    use super::program;

    fn log_of(source: &str, seed: u64, collects_at_every_safe_point: bool) -> Vec<u8> {
        let output = Capture::default();
        let host = SystemHost::new().with_seed(seed).with_stdout(&output);
        let options = Options {
            collects_at_every_safe_point,
            ..Options::default()
        };
        let mut runner = Runner::new(Box::new(host), options).unwrap();
        let (name, text) = (b"=program", source.as_bytes());
        let ending = runner.run(Source::Text { name, text }, &[]);
        assert!(
            matches!(ending, Ok(()) | Err(Failure::Error(_))),
            "{source}"
        );
        runner.close().unwrap();
        output.take()
    }

    #[test]
    fn programs_compile_end_and_do_not_depend_on_hashes_or_collections() {
        let mut printed = 0;
        for seed in 0..12 {
            let source = program(seed);
            let log = log_of(&source, 1, false);
            assert!(log == log_of(&source, 2, true), "seed {seed}");
            printed += log.len();
        }
        assert!(printed > 12_000, "{printed} bytes");
    }
}
