//! Counts the machine instructions of each of the hook's cases, under valgrind's callgrind.
//!
//! ```text
//! cargo run --release -p moonstep-benches --bin hook-instructions
//! ```
//!
//! It has Cargo build `hook-case` with and without hook support. A count is of the whole process.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use moonstep_benches::hook::{Case, WORKLOADS, Workload};
use moonstep_benches::table;
use tempfile::NamedTempFile;

const RUNNER: &str = "target.'cfg(all())'.runner = 'valgrind --quiet --tool=callgrind \
                      --callgrind-out-file=%q{MOONSTEP_PROFILE}'";

fn count(workload: &Workload, case: Case) -> Result<u64> {
    let profile = NamedTempFile::new()?;
    let status = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("MOONSTEP_PROFILE", profile.path())
        .args(["run", "--quiet", "--release", "--config", RUNNER])
        .args(["--package", env!("CARGO_PKG_NAME"), "--bin", "hook-case"])
        .args((!case.needs_hook_support()).then_some("--no-default-features"))
        .args(["--", workload.name, case.name()])
        .status()
        .context("cannot start cargo")?;
    ensure!(
        status.success(),
        "{} failed under valgrind as {}",
        workload.name,
        case.name()
    );
    let profile = fs::read_to_string(profile)?;
    let total = profile
        .lines()
        .find_map(|line| line.strip_prefix("totals:"));
    Ok(total.context("callgrind wrote no total")?.trim().parse()?)
}

fn main() -> Result<()> {
    let mut rows = Vec::new();
    for workload in &WORKLOADS {
        let mut baseline = None;
        for case in Case::ALL {
            let instructions = count(workload, case)?;
            let ratio = instructions as f64 / *baseline.get_or_insert(instructions) as f64;
            rows.push(vec![
                format!("{}/{}", workload.name, case.name()),
                instructions.to_string(),
                format!("{ratio:.4}"),
            ]);
        }
    }
    let header = ["case", "instructions", "against compiled_out"];
    println!("{}", table(header.map(String::from).into(), rows));
    Ok(())
}
