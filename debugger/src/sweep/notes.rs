//! What a sweep and the journals of its runs warn of, each kind of thing once.

use std::cmp::Reverse;

use super::trial::{Trial, Verdict, quoted};
use crate::text::clip;

const MAX_NOTES: usize = 10;
/// The most characters of an input that a note repeats.
const INPUT_LENGTH: usize = 60;

/// What notes on the same matter have in common.
fn matter(note: &str) -> String {
    let start = note.split([':', ';', ',']).next().unwrap_or(note);
    start.replace(|it: char| it.is_ascii_digit(), "")
}

/// Where several runs have a note, it is that of the first that the check could not judge, or else of
/// the one that is diagnosed.
fn of_journals(subject: Option<&Trial>, trials: &[&Trial]) -> Vec<String> {
    let is_subject = |trial: &Trial| subject.is_some_and(|it| std::ptr::eq(it, trial));
    // A field that one input never writes may still be the right one.
    let is_written = trials.iter().any(|trial| !trial.is_idle);
    let mut sources = trials.to_vec();
    sources.retain(|trial| !(is_written && trial.is_idle));
    sources.sort_by_key(|trial| Reverse((trial.row.unjudged > 0, is_subject(trial))));

    let mut matters: Vec<(String, &Trial, &str, usize)> = Vec::new();
    for trial in sources {
        for note in &trial.notes {
            let matter = matter(note);
            let known = matters.iter().position(|it| it.0 == matter);
            match known {
                Some(index) => matters[index].3 += 1,
                None if matters.len() < MAX_NOTES => matters.push((matter, trial, note, 1)),
                None => {}
            }
        }
    }
    let notes = matters.into_iter().map(|(_, trial, note, runs)| {
        let mut input = quoted(&trial.row.input);
        clip(&mut input, INPUT_LENGTH);
        match runs {
            _ if !is_written || trials.len() == 1 => note.to_owned(),
            1 => format!("input `{input}`: {note}"),
            _ => format!("input `{input}` (and {} more): {note}", runs - 1),
        }
    });
    notes.collect()
}

pub(super) fn gather(subject: Option<&Trial>, trials: &[&Trial]) -> Vec<String> {
    let mut notes = of_journals(subject, trials);
    let is_left_out = |it: &&&Trial| it.row.verdict == Verdict::Passed && it.record.is_none();
    let left_out = trials.iter().filter(is_left_out).count();
    if subject.is_some() && left_out > 0 {
        notes.push(format!(
            "{left_out} passing runs were not compared: their journals did not fit in memory, or could not be read"
        ));
    }
    let cut_short = trials.iter().filter(|trial| trial.is_cut_short).count();
    if cut_short > 0 {
        notes.push(format!(
            "runs take turns to write files, and {cut_short} had to be ended before the time limit so that the others had a turn"
        ));
    }
    notes
}
