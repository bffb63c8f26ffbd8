//! Reads `cases.txt`, whose first lines give its format.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/latency");

/// The most breakpoints that the agent tools take, and more than anyone would type.
pub const FEW: usize = 50;

/// A program in two sizes, and what is done with it.
pub struct Scene {
    pub name: String,
    pub sizes: [usize; 2],
    /// The sizes in words.
    pub input: String,
    rows: Vec<String>,
}

pub struct Step {
    /// Empty if the step only prepares for others.
    pub feature: String,
    pub verb: String,
    pub rest: String,
    pub expected: String,
    pub count: usize,
    /// In milliseconds.
    pub limit: f64,
}

pub fn read() -> Result<Vec<Scene>> {
    let text = fs::read_to_string(Path::new(FOLDER).join("cases.txt"))?;
    let scene = |text: &str| {
        let mut lines = text.lines().filter(|line| !line.is_empty());
        let header = lines.next().unwrap_or_default();
        let [name, small, large, input] = header.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            bail!("'{header}' does not start a scene");
        };
        Ok(Scene {
            name: name.to_owned(),
            sizes: [small.parse()?, large.parse()?],
            input: input.to_owned(),
            rows: lines.map(str::to_owned).collect(),
        })
    };
    text.split("\n= ").skip(1).map(scene).collect()
}

impl Scene {
    pub fn steps(&self, size: usize) -> Result<Vec<Step>> {
        let step = |row: &String| {
            let row = row.replace("$N", &size.to_string());
            let mut cells = row.split('|').map(str::trim);
            let mut cell = || cells.next().unwrap_or_default();
            let (feature, (verb, rest), expected) = (cell(), first_word(cell()), cell());
            let [count, limit] = [cell(), cell()].map(|cell| (!cell.is_empty()).then_some(cell));
            Ok(Step {
                feature: feature.to_owned(),
                verb: verb.to_owned(),
                rest: rest.to_owned(),
                expected: expected.to_owned(),
                count: count.map_or(Ok(1), str::parse)?,
                limit: limit.map_or(Ok(f64::INFINITY), str::parse)?,
            })
        };
        self.rows.iter().map(step).collect()
    }
}

/// The first word, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

/// What the `COUNT JSON` of a `break` stands for, or only the last few of those.
pub fn breakpoints(rest: &str, are_few: bool) -> Result<Vec<Value>> {
    let (count, pattern) = first_word(rest);
    let count: usize = count.parse()?;
    let skipped = if are_few {
        count.saturating_sub(FEW)
    } else {
        0
    };
    let breakpoint = |number: usize| pattern.replace("$I", &number.to_string()).parse();
    let breakpoints: Result<_, _> = (skipped + 1..=count).map(breakpoint).collect();
    breakpoints.context("a breakpoint is not JSON")
}
