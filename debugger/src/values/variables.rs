//! A frame's variables.

use moonstep_compiler::{Constant, Storage};
use moonstep_vm::inspect::{Context, FunctionCode, Table, Value};

use super::path::{Path, Root};
use super::preview::Limits;
use crate::stack::frames::Level;
use crate::text::printable;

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
    /// An expression that gives it in its frame, if there is one.
    pub expression: Option<String>,
    /// The way to its entries, if it is a table or several values.
    pub path: Option<Path>,
    /// How many those are.
    pub size: Size,
}

/// How many entries a table has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Those of its list, which may have holes.
    pub items: usize,
    /// Its other keys.
    pub fields: usize,
    /// Whether `(metatable)` follows them.
    pub has_metatable: bool,
}

impl Size {
    pub(crate) fn of(table: Table) -> Self {
        Self {
            items: table.length(),
            fields: table.fields().count(),
            has_metatable: table.metatable().is_some(),
        }
    }

    /// All its entries.
    pub fn total(self) -> usize {
        self.items + self.fields + usize::from(self.has_metatable)
    }
}

impl Variable {
    /// `expression` must be one that can be indexed.
    pub(crate) fn new(
        context: &Context,
        name: String,
        value: Value,
        expression: Option<String>,
        path: impl FnOnce() -> Path,
    ) -> Self {
        let table = value.as_table();
        Self {
            name,
            value: Limits::BRIEF.show(context, value),
            kind: value.lua_type().name(),
            is_shadowed: false,
            path: table.map(|_| path().ending_at(context, value).spelled(expression.clone())),
            size: table.map(Size::of).unwrap_or_default(),
            expression,
        }
    }

    /// Any number of values as one variable, whose entries they are.
    pub(crate) fn of_values(
        name: String,
        shown: &[String],
        count: usize,
        root: Option<Root>,
    ) -> Self {
        Self {
            name,
            value: shown.join(", "),
            kind: "...",
            is_shadowed: false,
            expression: None,
            path: root.map(Path::from),
            size: Size {
                items: count,
                ..Size::default()
            },
        }
    }

    pub(crate) fn of_varargs(shown: &[String], count: usize) -> Self {
        Self {
            expression: Some("...".to_owned()),
            ..Self::of_values("...".to_owned(), shown, count, Some(Root::Varargs))
        }
    }

    fn named(context: &Context, name: &str, value: Value, is_shadowed: bool, root: Root) -> Self {
        let expression = (!is_shadowed).then(|| name.to_owned());
        Self {
            is_shadowed,
            ..Self::new(context, printable(name), value, expression, || root.into())
        }
    }
}

pub(crate) fn locals(context: &Context, level: Level, code: &FunctionCode) -> Vec<Variable> {
    let live: Vec<_> = level.live_locals(code).collect();
    let named = live.iter().enumerate().map(|(index, local)| {
        let is_shadowed = live[index + 1..]
            .iter()
            .any(|later| later.name == local.name);
        match local.storage {
            Storage::Register(register) => {
                let value = level.activation.register(register).into();
                Variable::named(
                    context,
                    &local.name,
                    value,
                    is_shadowed,
                    Root::Register(register),
                )
            }
            Storage::Constant(ref constant) => folded(context, &local.name, constant, is_shadowed),
        }
    });
    let count = if code.proto().is_vararg {
        level.activation.varargs().count()
    } else {
        0
    };
    let varargs = (count > 0).then(|| {
        let shown = Limits::BRIEF.show_all(context, level.activation.varargs());
        Variable::of_varargs(&shown, count)
    });
    named.chain(varargs).collect()
}

fn folded(context: &Context, name: &str, constant: &Constant, is_shadowed: bool) -> Variable {
    let plain = |value: Value| (Limits::BRIEF.show(context, value), value.lua_type().name());
    let (value, kind) = match *constant {
        Constant::Nil => plain(Value::NIL),
        Constant::Boolean(value) => plain(value.into()),
        Constant::Integer(value) => plain(value.into()),
        Constant::Float(value) => plain(value.into()),
        Constant::String(ref bytes) => (Limits::BRIEF.show_string(bytes), "string"),
    };
    Variable {
        name: printable(name),
        value,
        kind,
        is_shadowed,
        expression: (!is_shadowed).then(|| name.to_owned()),
        path: None,
        size: Size::default(),
    }
}

pub(crate) fn upvalues(context: &Context, level: Level, code: &FunctionCode) -> Vec<Variable> {
    let upvalues = code
        .proto()
        .upvalues
        .iter()
        .zip(level.activation.function().upvalues());
    let variables = upvalues.enumerate().map(|(index, (upvalue, value))| {
        let is_shadowed = level
            .live_locals(code)
            .any(|local| local.name == upvalue.name);
        Variable::named(
            context,
            &upvalue.name,
            value,
            is_shadowed,
            Root::Upvalue(index),
        )
    });
    variables.collect()
}
