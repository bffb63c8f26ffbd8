//! Counts the machine instructions of each of the hook's cases and the debugger's scenarios, under
//! valgrind's callgrind.
//!
//! ```text
//! cargo run --release -p moonstep-benches --bin hook-instructions
//! ```
//!
//! It has Cargo build `hook-case` with and without hook support. A count is of the whole process.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use moonstep_benches::hook::{Case, WORKLOADS};
use moonstep_benches::{table, total_instructions};
use tempfile::NamedTempFile;

const RUNNER: &str = "target.'cfg(all())'.runner = 'valgrind --quiet --tool=callgrind \
                      --callgrind-out-file=%q{MOONSTEP_PROFILE}'";

fn count(workload: &str, case: &str, needs_hook_support: bool) -> Result<u64> {
    let profile = NamedTempFile::new()?;
    let status = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("MOONSTEP_PROFILE", profile.path())
        .args(["run", "--quiet", "--release", "--config", RUNNER])
        .args(["--package", env!("CARGO_PKG_NAME"), "--bin", "hook-case"])
        .args((!needs_hook_support).then_some("--no-default-features"))
        .args(["--", workload, case])
        .status()
        .context("cannot start cargo")?;
    ensure!(
        status.success(),
        "{workload} failed under valgrind as {case}"
    );
    total_instructions(profile.path())
}

/// Counts each of a workload's cases, and gives it as a row, against the first.
fn rows<'a>(
    workload: &str,
    cases: impl IntoIterator<Item = (&'a str, bool)>,
) -> Result<Vec<Vec<String>>> {
    let mut baseline = None;
    let row = |(case, needs_hook_support)| {
        let instructions = count(workload, case, needs_hook_support)?;
        let ratio = instructions as f64 / *baseline.get_or_insert(instructions) as f64;
        Ok(vec![
            format!("{workload}/{case}"),
            instructions.to_string(),
            format!("{ratio:.4}"),
        ])
    };
    cases.into_iter().map(row).collect()
}

fn main() -> Result<()> {
    let mut all = Vec::new();
    for workload in &WORKLOADS {
        all.extend(rows(
            workload.name,
            Case::ALL.map(|case| (case.name(), case.needs_hook_support())),
        )?);
    }
    #[cfg(feature = "hook")]
    for scenario in &moonstep_benches::debugging::SCENARIOS {
        all.extend(rows(scenario.name, [("plain", true), ("debugged", true)])?);
    }
    let header = ["case", "instructions", "against the first"];
    println!("{}", table(header.map(String::from).into(), all));
    Ok(())
}
