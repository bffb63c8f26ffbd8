//! The ratios of CPU time as a bar chart, in SVG.

use html_escape::encode_text;

use crate::measure::Cost;
use crate::plan::Plan;

const COLOURS: [&str; 4] = ["#b8bec8", "#3b5bdb", "#2f9e44", "#e8590c"];
/// Where the bars start, and how long one is that takes the baseline's time.
const LEFT: f64 = 130.0;
const UNIT: f64 = 480.0;
const BAR: usize = 11;
const TOP: usize = 34;

/// `costs` has a row for each run, with a cost for each interpreter.
pub fn render(plan: &Plan, costs: &[Vec<Cost>]) -> String {
    let text = |x: f64, y: usize, anchor: &str, words: &str| {
        let words = encode_text(words);
        format!(r#"<text x="{x:.0}" y="{y}" text-anchor="{anchor}">{words}</text>"#)
    };
    let bar = |x: f64, y: usize, width: f64, index: usize| {
        let (colour, height) = (COLOURS[index % COLOURS.len()], BAR - 1);
        format!(
            r#"<rect x="{x:.0}" y="{y}" width="{width:.0}" height="{height}" fill="{colour}"/>"#
        )
    };
    let (baseline, others) = (&plan.interpreters[0], &plan.interpreters[1..]);
    let group = BAR * (others.len() + 1);
    let (line, bottom) = (LEFT + UNIT, TOP + group * plan.runs.len());
    let width = line + 70.0;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom}" font-family="sans-serif" font-size="11">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        format!(
            r#"<path d="M{line} {}V{bottom}" stroke="black"/>"#,
            TOP - BAR
        ),
        text(line, 18, "middle", &format!("{} = 1", baseline.label)),
    ];
    for (index, other) in others.iter().enumerate() {
        let x = LEFT + 110.0 * index as f64;
        parts.extend([
            bar(x, 9, 10.0, index),
            text(x + 14.0, 18, "start", &other.label),
        ]);
    }
    for ((run, row), top) in plan.runs.iter().zip(costs).zip((TOP..).step_by(group)) {
        parts.push(text(LEFT - 8.0, top + group / 2, "end", &run.name));
        for (index, cost) in row[1..].iter().enumerate() {
            let (ratio, y) = (cost.time.div_duration_f64(row[0].time), top + index * BAR);
            let length = UNIT * ratio.min(1.05);
            let figure = text(
                LEFT + length + 4.0,
                y + BAR - 2,
                "start",
                &format!("{ratio:.2}"),
            );
            parts.extend([bar(LEFT, y, length, index), figure]);
        }
    }
    parts.join("\n") + "\n</svg>\n"
}
