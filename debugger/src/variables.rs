//! Variables, and the pages of the tables that they hold.

use std::ops::Range;

use moonstep_compiler::{Constant, Storage};
use moonstep_vm::{Context, FunctionCode, Table, Value};

use crate::frames::Level;
use crate::preview::{Limits, compare_keys};
use crate::text::printable;

/// The most entries in one page.
const MAX_PAGE: usize = 1000;
/// The most keys that are put in order. More would take a noticeable time.
const MAX_SORTED: usize = 20_000;

/// A local variable, an upvalue, `...`, or an entry of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name, or its key as a constructor spells it.
    pub name: String,
    /// A preview of its value.
    pub value: String,
    /// The name of the value's type.
    pub kind: &'static str,
    /// Whether a later variable of the same name hides it.
    pub is_shadowed: bool,
    /// The way to its entries, if it is a table or `...`.
    pub path: Option<Path>,
}

/// The way from a frame to a table, for [`Stopped::entries`](crate::Stopped::entries). It keeps
/// nothing alive, and means that table until the program changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub(crate) root: Root,
    /// Positions among the entries of one table after another.
    pub(crate) positions: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    Register(u8),
    Upvalue(usize),
    Varargs,
    Expression(Vec<u8>),
}

/// Some of a table's entries: those of its list, and then the others, by key unless they are many.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// How many the table has.
    pub total: usize,
    /// Those that were asked for, up to a thousand.
    pub entries: Vec<Variable>,
}

impl Path {
    /// The value of a read-only expression.
    pub fn expression(text: impl Into<Vec<u8>>) -> Self {
        Root::Expression(text.into()).into()
    }

    fn child(&self, position: usize) -> Self {
        Self {
            root: self.root.clone(),
            positions: [&self.positions[..], &[position]].concat(),
        }
    }
}

impl From<Root> for Path {
    fn from(root: Root) -> Self {
        Self {
            root,
            positions: Vec::new(),
        }
    }
}

impl Variable {
    pub(crate) fn new(context: &Context, name: String, value: Value, path: Path) -> Self {
        Self {
            name,
            value: Limits::BRIEF.show(context, value),
            kind: value.lua_type().name(),
            is_shadowed: false,
            path: value.as_table().map(|_| path),
        }
    }
}

type Entry<'a> = (Value<'a>, Value<'a>);

/// The entries of a table or of `...`, in the order that they are shown.
pub(crate) struct Entries<'a>(Box<dyn Iterator<Item = Entry<'a>> + 'a>);

impl<'a> Entries<'a> {
    pub fn of_table(table: Table<'a>) -> Self {
        let list = (1..).map(move |index| (index.into(), table.get_integer(index)));
        let length = list
            .clone()
            .take_while(|(_, item): &Entry| !item.is_nil())
            .count();
        let is_listed = move |key: Value| {
            key.as_integer()
                .is_some_and(|key| (1..=length as i64).contains(&key))
        };
        let mut others = table
            .pairs()
            .filter(move |&(key, _)| !is_listed(key))
            .fuse();
        let mut first: Vec<_> = others.by_ref().take(MAX_SORTED + 1).collect();
        if first.len() <= MAX_SORTED {
            first.sort_by(|left, right| compare_keys(left.0, right.0));
        }
        Self(Box::new(list.take(length).chain(first).chain(others)))
    }

    pub fn of_values(values: impl Iterator<Item = Value<'a>> + 'a) -> Self {
        Self(Box::new((1_i64..).map(Value::from).zip(values)))
    }

    pub fn value_at(mut self, position: usize) -> Value<'a> {
        self.0.nth(position).map(|(_, value)| value).into()
    }

    /// `range` counts only the entries that are wanted.
    pub fn page(
        self,
        context: &Context,
        path: &Path,
        range: Range<usize>,
        is_wanted: impl Fn(Value, Value) -> bool,
    ) -> Page {
        let mut page = Page {
            total: 0,
            entries: Vec::new(),
        };
        for (position, (key, value)) in self
            .0
            .enumerate()
            .filter(|&(_, (key, value))| is_wanted(key, value))
        {
            if range.contains(&page.total) && page.entries.len() < MAX_PAGE {
                let name = Limits::BRIEF.show_key(context, key);
                page.entries
                    .push(Variable::new(context, name, value, path.child(position)));
            }
            page.total += 1;
        }
        page
    }
}

/// Whether a global is one that every state starts with.
pub(crate) fn is_standard(key: Value, value: Value) -> bool {
    const NAMES: &str = "_G _VERSION assert collectgarbage coroutine debug dofile error getmetatable io ipairs \
        load loadfile math next os package pairs pcall print rawequal rawget rawlen rawset require select \
        setmetatable string table tonumber tostring type utf8 warn xpcall";
    let is_scripts = value
        .as_function()
        .is_some_and(|function| function.code().is_some());
    !is_scripts
        && key
            .as_string()
            .is_some_and(|key| NAMES.split(' ').any(|name| name.as_bytes() == key.bytes()))
}

pub(crate) fn locals(context: &Context, level: Level, code: &FunctionCode) -> Vec<Variable> {
    let live: Vec<_> = level.live_locals(code).collect();
    let named = live.iter().enumerate().map(|(index, local)| {
        let name = printable(&*local.name);
        let variable = match local.storage {
            Storage::Register(register) => Variable::new(
                context,
                name,
                level.activation.register(register).into(),
                Root::Register(register).into(),
            ),
            Storage::Constant(ref constant) => folded(context, name, constant),
        };
        Variable {
            is_shadowed: live[index + 1..]
                .iter()
                .any(|later| later.name == local.name),
            ..variable
        }
    });
    let varargs = code
        .proto()
        .is_vararg
        .then(|| Limits::BRIEF.show_all(context, level.activation.varargs()));
    let varargs = varargs
        .filter(|values| !values.is_empty())
        .map(|values| Variable {
            name: "...".to_owned(),
            value: values.join(", "),
            kind: "...",
            is_shadowed: false,
            path: Some(Root::Varargs.into()),
        });
    named.chain(varargs).collect()
}

fn folded(context: &Context, name: String, constant: &Constant) -> Variable {
    let plain = |value: Value| (Limits::BRIEF.show(context, value), value.lua_type().name());
    let (value, kind) = match *constant {
        Constant::Nil => plain(Value::NIL),
        Constant::Boolean(value) => plain(value.into()),
        Constant::Integer(value) => plain(value.into()),
        Constant::Float(value) => plain(value.into()),
        Constant::String(ref bytes) => (Limits::BRIEF.show_string(bytes), "string"),
    };
    Variable {
        name,
        value,
        kind,
        is_shadowed: false,
        path: None,
    }
}

pub(crate) fn upvalues(context: &Context, level: Level, code: &FunctionCode) -> Vec<Variable> {
    let upvalues = code
        .proto()
        .upvalues
        .iter()
        .zip(level.activation.function().upvalues());
    let variables = upvalues
        .enumerate()
        .map(|(index, (upvalue, value))| Variable {
            is_shadowed: level
                .live_locals(code)
                .any(|local| local.name == upvalue.name),
            ..Variable::new(
                context,
                printable(&*upvalue.name),
                value,
                Root::Upvalue(index).into(),
            )
        });
    variables.collect()
}
