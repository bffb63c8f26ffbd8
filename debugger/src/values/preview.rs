//! Showing values. It runs no Lua code, and takes bounded time and room whatever the value.

use moonstep_compiler::is_name;
use moonstep_vm::inspect::{Context, Function, Kind, Status, Table, Value};
use smallvec::SmallVec;
use unicode_width::UnicodeWidthStr;

use super::layout::{Outline, lay_out};
use super::order::compare_keys;
use crate::stack::frames::defined_name;
use crate::text::{into_text, printable, push_quoted, quote};

/// The most values shown of one list, such as `...` or a function's results.
pub(crate) const MAX_VALUES: usize = 100;

/// How much of a value is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Limits {
    /// How many tables may be open, one within the other.
    depth: usize,
    /// The most entries of one table.
    entries: usize,
    /// No entry starts after this many bytes, and no string has more characters.
    length: usize,
}

impl Limits {
    /// For one value among many.
    pub const BRIEF: Self = Self::new(2, 10, 120);
    /// For a journal's rows, of which there are many. Its floats are as `tostring` has them.
    pub const GLANCE: Self = Self::new(1, 6, 80);
    /// For a value that was asked for.
    pub const FULL: Self = Self::new(4, 100, 2000);
    /// For a value that is copied to use elsewhere.
    pub const WHOLE: Self = Self::new(16, 10_000, 1 << 20);

    const fn new(depth: usize, entries: usize, length: usize) -> Self {
        Self {
            depth,
            entries,
            length,
        }
    }

    pub fn show(self, context: &Context, value: Value) -> String {
        self.show_in(String::new(), context, value).0
    }

    /// The same in the room of a string that is no longer needed. It also says whether the text is
    /// exact: all of a flat table of booleans, integers and strings that has no metatable.
    pub fn show_in(self, mut room: String, context: &Context, value: Value) -> (String, bool) {
        room.clear();
        let mut preview = self.preview(room.into_bytes(), context);
        preview.value(value);
        (into_text(preview.out), preview.is_exact)
    }

    /// The same text as [`show`](Self::show), in lines of `width` columns where that can be.
    pub fn show_lines(self, context: &Context, value: Value, width: usize) -> Vec<String> {
        let mut preview = self.preview(Vec::new(), context);
        preview.outlines = Some(Vec::new());
        preview.value(value);
        lay_out(
            &into_text(preview.out),
            &preview.outlines.unwrap_or_default(),
            width,
        )
    }

    /// A key as a constructor spells it: `name` or `[1]`.
    pub fn show_key(self, context: &Context, key: Value) -> String {
        let mut preview = self.preview(Vec::new(), context);
        preview.key(key);
        into_text(preview.out)
    }

    #[inline]
    fn preview(self, mut out: Vec<u8>, context: &Context) -> Preview<'_> {
        out.reserve(56);
        Preview {
            context,
            limits: self,
            open: SmallVec::new(),
            outlines: None,
            is_exact: false,
            out,
        }
    }

    pub fn show_string(self, bytes: &[u8]) -> String {
        quote(bytes, self.length)
    }

    /// Shows each value. If there are too many, the last item says how many more.
    pub fn show_all<'a>(
        self,
        context: &Context,
        values: impl Iterator<Item = Value<'a>>,
    ) -> Vec<String> {
        show_each(values, |value| self.show(context, value))
    }

    /// The same as a list with commas: on one line if that fits `width`, or else on several.
    pub fn show_list<'a>(
        self,
        context: &Context,
        values: impl Iterator<Item = Value<'a>>,
        width: usize,
    ) -> Vec<String> {
        let shown = show_each(values, |value| {
            self.show_lines(context, value, width).join("\n")
        });
        let line = shown.join(", ");
        let fits = !line.contains('\n') && line.width() <= width;
        let text = if fits { line } else { shown.join(",\n") };
        text.lines().map(String::from).collect()
    }
}

fn show_each<'a>(
    mut values: impl Iterator<Item = Value<'a>>,
    show: impl Fn(Value<'a>) -> String,
) -> Vec<String> {
    let mut shown: Vec<_> = values.by_ref().take(MAX_VALUES).map(show).collect();
    if let rest @ 1.. = values.count() {
        shown.push(format!("... ({rest} more)"));
    }
    shown
}

/// A string without quotes, as a log shows it, or a preview of any other value.
pub(crate) fn show_unquoted(context: &Context, value: Value) -> String {
    match value.as_string() {
        Some(text) => printable(text.bytes()),
        None => Limits::BRIEF.show(context, value),
    }
}

/// The same for an error. A float has the digits of the message that the program ends with.
pub(crate) fn show_message(context: &Context, error: Value) -> String {
    match error.kind() {
        Kind::Float(_) => Limits::GLANCE.show(context, error),
        _ => show_unquoted(context, error),
    }
}

/// Holds the entries of a glance with no allocation, since a journal takes two for each row.
type Few<T> = SmallVec<[T; 8]>;

struct Preview<'a> {
    context: &'a Context,
    limits: Limits,
    /// The tables that are being shown, the outermost first.
    open: Few<Value<'a>>,
    /// The tables that show any entries, if the text is to be laid out.
    outlines: Option<Vec<Outline>>,
    /// See [`Limits::show_in`].
    is_exact: bool,
    out: Vec<u8>,
}

impl<'a> Preview<'a> {
    #[inline(always)]
    fn push(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    fn value(&mut self, value: Value<'a>) {
        match value.kind() {
            Kind::String(string) => {
                self.is_exact &= string.bytes().len() <= self.limits.length;
                push_quoted(&mut self.out, string.bytes(), self.limits.length);
            }
            Kind::Float(float) if float.is_finite() && self.limits != Limits::GLANCE => {
                self.float(float)
            }
            kind @ (Kind::Nil | Kind::Boolean(_) | Kind::Integer(_) | Kind::Float(_)) => {
                self.is_exact &= matches!(kind, Kind::Boolean(_) | Kind::Integer(_));
                self.context.write_plainly(&mut self.out, value);
            }
            _ => self.object(value),
        }
    }

    /// As `tostring` has it, unless those digits stand for another number.
    #[inline(never)]
    fn float(&mut self, float: f64) {
        let start = self.out.len();
        self.is_exact = false;
        self.context.write_plainly(&mut self.out, float.into());
        if str::from_utf8(&self.out[start..]).is_ok_and(|text| text.parse() != Ok(float)) {
            self.out.truncate(start);
            self.push(&format!("{float:?}"));
        }
    }

    fn object(&mut self, value: Value<'a>) {
        self.is_exact = false;
        match value.kind() {
            Kind::Table(_) if value == self.context.globals().into() && !self.expands_globals() => {
                self.push("_G")
            }
            Kind::Table(_) if self.open.contains(&value) => self.push("<cycle>"),
            Kind::Table(table) => self.table(table),
            Kind::Function(function) => self.function(function),
            Kind::Thread(thread) => {
                self.plain(value);
                self.push(match thread.status() {
                    Status::Suspended => " (suspended)",
                    Status::Running => " (running)",
                    Status::Normal => " (normal)",
                    Status::Dead => " (dead)",
                });
            }
            _ => self.plain(value),
        }
    }

    /// The globals are in nearly every function's upvalues, and tell nothing there.
    fn expands_globals(&self) -> bool {
        self.open.is_empty() && self.limits == Limits::FULL
    }

    fn plain(&mut self, value: Value) {
        let mut text = Vec::new();
        self.context.write_plainly(&mut text, value);
        // Rows are compared between runs, and objects' numbers differ there.
        if self.limits == Limits::GLANCE && value.serial().is_some() {
            let colon = text.iter().rposition(|&byte| byte == b':');
            text.truncate(colon.unwrap_or(text.len()));
        }
        self.push(&printable(text));
    }

    fn function(&mut self, function: Function) {
        let text = if let Some(code) = function.code() {
            let name = defined_name(&code).map_or_else(String::new, |name| name + " ");
            let source = printable(code.chunk().short_name());
            format!("function {name}<{source}:{}>", code.proto().first_line)
        } else if let Some(name) = self.context.library_name(function) {
            format!("function {} <native>", printable(name))
        } else {
            "function <native>".to_owned()
        };
        self.push(&text);
    }

    /// Shows the list part in order, and then the other entries by key.
    fn table(&mut self, table: Table<'a>) {
        let room = if self.open.len() < self.limits.depth {
            self.limits.entries
        } else {
            0
        };
        // One entry more than there is room for tells that there are more.
        let mut items = (1..table.length() as i64 + 1).map(|index| table.get_integer(index));
        let mut listed = 0;
        while listed <= room && items.next().is_some_and(|item| !item.is_nil()) {
            listed += 1;
        }
        let mut fields = Few::new();
        let past_holes = (listed as i64 + 2..).zip(items).filter(|it| !it.1.is_nil());
        for (index, item) in past_holes.take(room + 1 - listed) {
            fields.push((index.into(), item));
        }
        for field in table.fields().take(room + 1 - listed - fields.len()) {
            fields.push(field);
        }
        fields.sort_by(|left, right| compare_keys(left.0, right.0));

        self.is_exact = self.open.is_empty() && table.metatable().is_none();
        self.open.push(table.into());
        let is_outlined = self.outlines.is_some() && room > 0;
        let (start, mut spans, mut is_plain_list) = (self.out.len(), Vec::new(), true);
        self.out.push(b'{');
        for index in 0..listed + fields.len() {
            let (key, value) = match index.checked_sub(listed).map(|index| fields[index]) {
                Some((key, value)) => (Some(key), value),
                None => (None, table.get_integer(index as i64 + 1)),
            };
            if index > 0 {
                self.push(", ");
            }
            let entry_start = self.out.len();
            let is_cut = index == room || self.out.len() > self.limits.length;
            if is_cut {
                self.is_exact = false;
                self.push("...");
                if index > 0 && key.is_none() {
                    self.push(&format!(" ({} items)", table.length()));
                }
            } else {
                if let Some(key) = key {
                    self.key(key);
                    self.push(" = ");
                }
                self.value(value);
                is_plain_list &= key.is_none() && value.as_table().is_none();
            }
            if is_outlined {
                spans.push(entry_start..self.out.len());
            }
            if is_cut {
                break;
            }
        }
        self.out.push(b'}');
        if let Some(outlines) = self.outlines.as_mut().filter(|_| !spans.is_empty()) {
            outlines.push(Outline {
                whole: start..self.out.len(),
                entries: spans,
                is_plain_list,
            });
        }
        self.open.pop();
    }

    #[inline(always)]
    fn key(&mut self, key: Value<'a>) {
        let name = key.as_string().map(|key| key.bytes());
        if let Some(name) = name.filter(|name| name.len() <= self.limits.length && is_name(name)) {
            self.out.extend_from_slice(name);
        } else {
            self.out.push(b'[');
            self.value(key);
            self.out.push(b']');
        }
    }
}
