//! A sweep's report, for a person to read.

use moonstep_debugger::journal::{self, Comparison};
use moonstep_debugger::sweep::{Failure, Findings, Report, Sweep, Verdict, quoted};
use moonstep_debugger::{clip, printable};
use unicode_width::UnicodeWidthStr;

/// The most characters of an input or an output in the table.
const MAX_CELL: usize = 40;

pub fn lines(sweep: &Sweep, report: &Report) -> Vec<String> {
    let mut lines = table(&report.findings);
    lines.push(String::new());
    lines.push(format!("{} (seed {})", report.counts(), report.seed));
    lines.extend(report.notes.iter().map(|note| format!("note: {note}")));
    if let Some(failure) = &report.findings.failure {
        lines.extend(explain(sweep, failure));
    }
    if let Some(conclusion) = report.conclusion(sweep) {
        lines.extend([String::new(), conclusion]);
    }
    lines
}

fn shortened(text: &str) -> String {
    let mut text = text.to_owned();
    clip(&mut text, MAX_CELL);
    text
}

fn table(findings: &Findings) -> Vec<String> {
    let heading = ["input", "verdict", "changes", "outcome"].map(String::from);
    let runs = findings.runs.iter().map(|row| {
        let last_line = row.output.lines().rfind(|line| !line.trim().is_empty());
        let outcome = match last_line.filter(|_| row.verdict == Verdict::Passed) {
            Some(line) if row.exit_code == Some(0) => format!("printed: {}", shortened(line)),
            _ => row.outcome.clone(),
        };
        let input = shortened(&quoted(&row.input));
        [
            input,
            row.verdict.to_string(),
            row.changes.to_string(),
            outcome,
        ]
    });
    let not_run = (findings.not_run.iter())
        .map(|input| [&shortened(&quoted(input)), "not run", "", ""].map(String::from));
    let rows: Vec<_> = [heading].into_iter().chain(runs).chain(not_run).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max();
    let [first, second, third] = [0, 1, 2].map(|column| width(column).unwrap_or(0));
    let lines = rows.iter().map(|[input, verdict, changes, outcome]| {
        // A format would pad by characters, and some take two columns.
        let padding = " ".repeat(first - input.width());
        let line = format!("{input}{padding}  {verdict:second$}  {changes:>third$}  {outcome}");
        line.trim_end().to_owned()
    });
    lines.collect()
}

fn explain(sweep: &Sweep, failure: &Failure) -> Vec<String> {
    let (mut lines, input) = (Vec::new(), quoted(&failure.input));
    let compared = (failure.diagnosis.comparison.as_ref()).zip(failure.passing_input.as_ref());
    if let Some((
        Comparison {
            parting,
            path_parting,
            ..
        },
        other,
    )) = compared
    {
        for (parting, verb) in [(parting, "parts"), (path_parting, "takes another path")] {
            let Some(parting) = parting else { continue };
            let (other, number) = (quoted(other), parting.number);
            lines.push(String::new());
            lines.push(format!(
                "`{input}` {verb} from `{other}` at change {number}:"
            ));
            for (side, change) in [("failing", &parting.failing), ("passing", &parting.passing)] {
                let change = change
                    .as_ref()
                    .map_or("(none)".to_owned(), ToString::to_string);
                lines.push(format!("  {side}  {change}"));
            }
            lines.extend(parting.remark().map(|remark| format!("  {remark}")));
        }
    }
    let lead = &failure.leading_to;
    if !lead.changes.is_empty() {
        lines.push(String::new());
        lines.push(format!("Its last changes up to {}:", lead.goal));
        lines.extend(lead.changes.iter().map(|change| format!("  {change}")));
        let path = journal::path(&sweep.project, &failure.run_id);
        let path = path.strip_prefix(".").unwrap_or(&path).display();
        lines.push(format!("Its journal is {}", printable(path.to_string())));
    }
    lines
}
