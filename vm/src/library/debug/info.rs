//! `debug.getinfo` and `debug.traceback`.

use super::subject;
use crate::engine::{Activation, Context, Function, Result, Return, Table, Value};

pub fn traceback(context: &mut Context) -> Result<Return> {
    let (thread, slot) = subject(context);
    let message = context.slot(slot);
    if !message.is_nil() && !message.is_text() {
        return context.return_one(message);
    }
    let is_running = Value::from(thread) == context.running_thread().into();
    let level =
        usize::try_from(context.integer_or(slot + 1, is_running.into())?).unwrap_or(usize::MAX);
    let mut text = context.buffer();
    if let Some(message) = context.optional(slot, Context::bytes)? {
        context.append(&mut text, message)?;
        context.append(&mut text, b"\n")?;
    }
    context.append(&mut text, &context.traceback(thread, None, level))?;
    context.return_buffer(text)
}

pub fn getinfo(context: &Context) -> Result<Return> {
    let (thread, slot) = subject(context);
    let options = context
        .optional(slot + 1, Context::bytes)?
        .unwrap_or(b"flnSrtu");
    if options.starts_with(b">") {
        return Err(context.argument_error(slot + 1, "invalid option '>'"));
    }
    let (function, activation) = match context.slot(slot).as_function() {
        Some(function) => (function, None),
        None => {
            let level = usize::try_from(context.integer(slot)?).ok();
            let Some(activation) = level.and_then(|level| context.activations(thread).nth(level))
            else {
                return context.return_one(Value::NIL);
            };
            (activation.function(), Some(activation))
        }
    };
    let info = Info {
        context,
        table: context.new_table(0, 16)?,
        function,
        activation,
    };
    for option in options {
        match option {
            b'S' => info.add_source(),
            b'l' => info.set(
                "currentline",
                activation.and_then(Activation::line).map_or(-1, i64::from),
            ),
            b'u' => info.add_signature(),
            b'n' => info.add_name(),
            b'r' => info.add_transfer(),
            b't' => info.set(
                "istailcall",
                activation.is_some_and(Activation::is_tail_call),
            ),
            b'L' => info.add_active_lines(),
            b'f' => info.set("func", function),
            _ => Err(context.argument_error(slot + 1, "invalid option")),
        }?;
    }
    context.return_one(info.table)
}

/// The table that `getinfo` is filling.
struct Info<'a> {
    context: &'a Context,
    table: Table<'a>,
    function: Function<'a>,
    activation: Option<Activation<'a>>,
}

impl<'a> Info<'a> {
    fn set(&self, name: &str, value: impl Into<Value<'a>>) -> Result<()> {
        self.context.set_field(self.table, name, value)
    }

    fn set_text(&self, name: &str, text: impl AsRef<[u8]>) -> Result<()> {
        self.set(name, self.context.new_string(text)?)
    }

    fn add_source(&self) -> Result<()> {
        let code = self.function.code();
        let (source, short_source, first, last) =
            code.as_ref()
                .map_or((&b"=[C]"[..], &b"[C]"[..], -1, -1), |code| {
                    (
                        code.chunk().name(),
                        code.chunk().short_name(),
                        code.proto().first_line.into(),
                        code.proto().last_line.into(),
                    )
                });
        self.set_text("source", source)?;
        self.set_text("short_src", short_source)?;
        self.set("linedefined", first)?;
        self.set("lastlinedefined", last)?;
        self.set_text(
            "what",
            match first {
                -1i64 => "C",
                0 => "main",
                _ => "Lua",
            },
        )
    }

    fn add_signature(&self) -> Result<()> {
        let code = self.function.code();
        self.set("nups", self.function.upvalues().count() as i64)?;
        self.set(
            "nparams",
            code.as_ref()
                .map_or(0, |code| i64::from(code.proto().parameters)),
        )?;
        self.set("isvararg", code.is_none_or(|code| code.proto().is_vararg))
    }

    fn add_transfer(&self) -> Result<()> {
        let (first, count) = self
            .activation
            .map_or((0, 0), |activation| self.context.transferred(activation));
        self.set("ftransfer", i64::from(first))?;
        self.set("ntransfer", i64::from(count))
    }

    fn add_name(&self) -> Result<()> {
        let Some(origin) = self.activation.and_then(Activation::origin) else {
            return self.set_text("namewhat", "");
        };
        self.set_text("name", origin.name)?;
        self.set_text("namewhat", origin.kind.as_str())
    }

    fn add_active_lines(&self) -> Result<()> {
        let Some(code) = self.function.code() else {
            return Ok(());
        };
        let lines = self.context.new_table(0, 0)?;
        for line in code.proto().active_lines() {
            self.context.set_integer(lines, line.into(), true)?;
        }
        self.set("activelines", lines)
    }
}
