//! Breaking a value's one line into several, so that they fit a width.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

/// Where a table is in a preview.
pub(crate) struct Outline {
    /// With its braces.
    pub whole: Range<usize>,
    /// Each with its key, and without its comma.
    pub entries: Vec<Range<usize>>,
    /// Whether no entry has a key or is a table, so that several may share a line.
    pub is_plain_list: bool,
}

const INDENT: &str = "  ";

/// Opens each table that is too wide, the outermost first. Keys and other values are never broken.
/// `tables` are in the order of their ends.
pub(crate) fn lay_out(text: &str, tables: &[Outline], width: usize) -> Vec<String> {
    let mut layout = Layout {
        text,
        tables,
        width,
        lines: Vec::new(),
    };
    layout.entry(0..text.len(), "", "");
    layout.lines
}

struct Layout<'a> {
    text: &'a str,
    tables: &'a [Outline],
    width: usize,
    lines: Vec<String>,
}

impl Layout<'_> {
    fn entry(&mut self, entry: Range<usize>, indent: &str, comma: &str) {
        let line = format!("{indent}{}{comma}", &self.text[entry.clone()]);
        let found = (self.tables).binary_search_by_key(&entry.end, |table| table.whole.end);
        let table = found.ok().map(|index| &self.tables[index]);
        let Some(table) = table.filter(|_| line.width() > self.width) else {
            return self.lines.push(line);
        };
        let opening = &self.text[entry.start..=table.whole.start];
        self.lines.push(format!("{indent}{opening}"));
        let inner = format!("{indent}{INDENT}");
        for (index, entry) in table.entries.iter().enumerate() {
            let is_last = index + 1 == table.entries.len();
            self.entry(entry.clone(), &inner, if is_last { "" } else { "," });
            if table.is_plain_list && index > 0 {
                self.join_last_lines();
            }
        }
        self.lines.push(format!("{indent}}}{comma}"));
    }

    /// Does nothing if they would not fit.
    fn join_last_lines(&mut self) {
        if let [.., before, last] = &mut self.lines[..] {
            let joined = format!("{before} {}", last.trim_start());
            if joined.width() <= self.width {
                *before = joined;
                self.lines.pop();
            }
        }
    }
}
