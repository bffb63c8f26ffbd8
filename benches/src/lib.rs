//! What the benchmark commands share.

#[cfg(feature = "hook")]
pub mod debugging;
pub mod hook;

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
