//! The tables of ratios.

use std::iter::once;

use moonstep_benches::table;

use crate::measure::Cost;
use crate::plan::Plan;
use moonstep_benches::printable;

/// `costs` has a row for each run, with a cost for each interpreter.
pub fn render(plan: &Plan, costs: &[Vec<Cost>]) -> String {
    let time = ratios(plan, costs, "ms", |cost| cost.time.as_secs_f64() * 1000.0);
    let memory = ratios(plan, costs, "MiB", |cost| {
        cost.peak_bytes as f64 / f64::from(1 << 20)
    });
    format!(
        "CPU time, best of {}\n\n{time}\n\nPeak memory\n\n{memory}\n",
        plan.rounds
    )
}

/// The baseline's figure for each run, and the others' as ratios to it.
fn ratios(plan: &Plan, costs: &[Vec<Cost>], unit: &str, figure: fn(&Cost) -> f64) -> String {
    let others = 1..plan.interpreters.len();
    let label = |index: usize| printable(&plan.interpreters[index].label);
    let ratio = |row: &[Cost], index: usize| figure(&row[index]) / figure(&row[0]);
    let line = |name: &str, baseline: String, ratio_of: &dyn Fn(usize) -> f64| {
        let ratios = others
            .clone()
            .map(|index| format!("{:.3}", ratio_of(index)));
        [printable(name), baseline]
            .into_iter()
            .chain(ratios)
            .collect()
    };

    let header = ["program".into(), format!("{} ({unit})", label(0))];
    let rows = plan.runs.iter().zip(costs).map(|(run, row)| {
        line(&run.name, format!("{:.1}", figure(&row[0])), &|index| {
            ratio(row, index)
        })
    });
    let means = line("geometric mean", String::new(), &|index| {
        let logarithms = costs.iter().map(|row| ratio(row, index).ln());
        (logarithms.sum::<f64>() / costs.len() as f64).exp()
    });
    table(
        header
            .into_iter()
            .chain(others.clone().map(label))
            .collect(),
        rows.chain(once(means)).collect(),
    )
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::plan::{Contestant, Run};

    #[test]
    fn ratios_are_to_the_first_and_means_are_geometric() {
        let interpreter = |label: &str| Contestant {
            label: label.into(),
            interpreter: Default::default(),
        };
        let run = |name: &str| Run {
            name: name.into(),
            arguments: Vec::new(),
        };
        let cost = |milliseconds, mebibytes: u64| Cost {
            time: Duration::from_millis(milliseconds),
            peak_bytes: mebibytes << 20,
        };
        let plan = Plan {
            folder: ".".into(),
            interpreters: vec![interpreter("old"), interpreter("new")],
            runs: vec![run("a"), run("b")],
            rounds: 3.try_into().unwrap(),
            checks_output: false,
            chart: None,
        };
        let costs = [
            vec![cost(100, 2), cost(25, 4)],
            vec![cost(40, 1), cost(40, 8)],
        ];
        let expected = "\
CPU time, best of 3

| program        | old (ms) |   new |
|----------------|----------|-------|
| a              |    100.0 | 0.250 |
| b              |     40.0 | 1.000 |
| geometric mean |          | 0.500 |

Peak memory

| program        | old (MiB) |   new |
|----------------|-----------|-------|
| a              |       2.0 | 2.000 |
| b              |       1.0 | 8.000 |
| geometric mean |           | 4.000 |
";
        assert_eq!(render(&plan, &costs), expected);
    }
}
