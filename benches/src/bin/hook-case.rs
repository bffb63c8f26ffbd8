//! Runs one workload in one of the hook's cases, or one of the debugger's scenarios as `plain` or
//! `debugged`, once, for a profiler to watch.

use anyhow::{Context, Result, bail};
use moonstep_benches::hook::{Bench, Case, WORKLOADS};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [workload, case] = &arguments[..] else {
        bail!("usage: hook-case WORKLOAD CASE");
    };
    #[cfg(feature = "hook")]
    if let Some(scenario) = moonstep_benches::debugging::SCENARIOS
        .iter()
        .find(|known| known.name == workload)
    {
        return scenario.run(case != "plain");
    }
    let workload = (WORKLOADS.iter().find(|known| known.name == workload))
        .with_context(|| format!("the workloads are {:?}", WORKLOADS.map(|known| known.name)))?;
    let case = (Case::ALL.into_iter().find(|known| known.name() == case))
        .with_context(|| format!("the cases are {:?}", Case::ALL.map(Case::name)))?;
    Bench::new(workload, case)?.run()
}
