//! What the benchmark commands share.

pub mod client;
#[cfg(feature = "hook")]
pub mod debugging;
pub mod generator;
pub mod hook;
pub mod interpreter;
#[cfg(feature = "hook")]
pub mod journal;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use comfy_table::{CellAlignment, Table, presets};

/// Lays out a Markdown table whose first column is names and whose others are figures.
pub fn table(header: Vec<String>, rows: Vec<Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN);
    table.set_header(header).add_rows(rows);
    for column in table.column_iter_mut().skip(1) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table.to_string()
}

/// How many instructions a profile that callgrind wrote has in all.
pub fn total_instructions(profile: &Path) -> Result<u64> {
    let profile = fs::read_to_string(profile)?;
    let total = profile
        .lines()
        .find_map(|line| line.strip_prefix("totals:"));
    Ok(total.context("callgrind wrote no total")?.trim().parse()?)
}

/// Reports a command's error, if it had one.
pub fn exit_code(command: &str, outcome: Result<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{command}: {}", printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

/// Escapes control characters, since a message may quote whatever a program wrote.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
