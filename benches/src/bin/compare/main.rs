//! Compares the CPU time and peak memory of Lua interpreters on a folder of programs.

mod chart;
mod measure;
mod plan;
mod report;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use measure::{Cost, measure};
use plan::{Plan, Run, USAGE};

/// What one run costs on each interpreter. They take turns, so that a slow spell falls on them all.
fn take_turns(plan: &Plan, run: &Run) -> Result<Vec<Cost>> {
    let mut costs = Vec::new();
    let mut baseline = None;
    for contestant in &plan.interpreters {
        let (cost, output) = measure(&contestant.interpreter, run, &plan.folder)
            .with_context(|| format!("{} failed on {}", run.name, contestant.label))?;
        costs.push(cost);
        match &baseline {
            None => baseline = Some(output),
            Some(expected) => ensure!(
                !plan.checks_output || output.equals(expected)?,
                "{} prints something else on {} than on {}",
                run.name,
                contestant.label,
                plan.interpreters[0].label
            ),
        }
    }
    Ok(costs)
}

fn compare() -> Result<()> {
    let Some(plan) = Plan::from_command_line()? else {
        return Ok(io::stdout().write_all(USAGE.as_bytes())?);
    };
    let mut best = vec![vec![Cost::WORST; plan.interpreters.len()]; plan.runs.len()];
    for round in 1..=plan.rounds.get() {
        eprintln!("round {round} of {}", plan.rounds);
        for (run, best) in plan.runs.iter().zip(&mut best) {
            for (best, cost) in best.iter_mut().zip(take_turns(&plan, run)?) {
                *best = best.least(cost);
            }
        }
    }
    io::stdout().write_all(report::render(&plan, &best).as_bytes())?;
    if let Some(path) = &plan.chart {
        std::fs::write(path, chart::render(&plan, &best))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    moonstep_benches::exit_code("compare", compare())
}
