//! Checking a native function's arguments. Slots count from 0, though messages count from 1.

use moonstep_compiler::OriginKind;
use moonstep_compiler::number::Number;

use super::{Context, Function, Kind, Str, Table, Thread, Value};
use crate::engine::error::{Error, Result};

impl Context {
    /// `bad argument #N to 'name' (problem)`.
    #[cold]
    #[inline(never)]
    pub(crate) fn argument_error(&self, slot: usize, problem: impl AsRef<[u8]>) -> Error {
        self.worded_argument_error(slot, problem.as_ref())
    }

    fn worded_argument_error(&self, slot: usize, problem: &[u8]) -> Error {
        let running = self
            .activations(self.running_thread())
            .next()
            .expect("a function is running");
        let origin = running.origin();
        let is_method = origin
            .as_ref()
            .is_some_and(|origin| origin.kind == OriginKind::Method);
        let name = origin
            .map(|origin| origin.name)
            .or_else(|| self.library_name(running.function()));
        let name = name.as_deref().unwrap_or(b"?");
        self.error(match slot + 1 - usize::from(is_method) {
            0 => [b"calling '", name, b"' on bad self (", problem, b")"].concat(),
            number => [
                format!("bad argument #{number} to '").as_bytes(),
                name,
                b"' (",
                problem,
                b")",
            ]
            .concat(),
        })
    }

    /// `bad argument #N to 'name' (EXPECTED expected, got TYPE)`.
    #[cold]
    #[inline(never)]
    pub(crate) fn argument_type_error(&self, slot: usize, expected: &str) -> Error {
        let got = match self.slot(slot).kind() {
            _ if slot >= self.count() => b"no value",
            Kind::LightUserData(_) => &b"light userdata"[..],
            _ => self.type_name(self.slot(slot)),
        };
        self.argument_error(
            slot,
            [expected.as_bytes(), b" expected, got ", got].concat(),
        )
    }

    /// An argument of any type, nil too, that must be there.
    #[inline(always)]
    pub(crate) fn any(&self, slot: usize) -> Result<Value<'_>> {
        if slot < self.count() {
            Ok(self.slot(slot))
        } else {
            Err(self.argument_error(slot, "value expected"))
        }
    }

    /// A table or nil, which must be there.
    #[inline(always)]
    pub(crate) fn table_or_nil(&self, slot: usize) -> Result<Option<Table<'_>>> {
        let table = self.slot(slot).as_table();
        if table.is_none() && (slot >= self.count() || !self.slot(slot).is_nil()) {
            return Err(self.argument_type_error(slot, "nil or table"));
        }
        Ok(table)
    }

    /// Nothing if the argument is nil or missing, and otherwise what `check` makes of it.
    #[inline(always)]
    pub(crate) fn optional<'a, T>(
        &'a self,
        slot: usize,
        check: impl FnOnce(&'a Self, usize) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.slot(slot).is_nil() {
            Ok(None)
        } else {
            check(self, slot).map(Some)
        }
    }

    #[inline(always)]
    pub(crate) fn integer(&self, slot: usize) -> Result<i64> {
        self.slot(slot)
            .as_integer()
            .map_or_else(|| self.converted_integer(slot), Ok)
    }

    #[inline(always)]
    pub(crate) fn integer_or(&self, slot: usize, default: i64) -> Result<i64> {
        Ok(self.optional(slot, Self::integer)?.unwrap_or(default))
    }

    #[cold]
    #[inline(never)]
    fn converted_integer(&self, slot: usize) -> Result<i64> {
        self.number(slot)?;
        self.slot(slot)
            .to_integer()
            .ok_or_else(|| self.argument_error(slot, "number has no integer representation"))
    }

    /// A number, or a string that spells one.
    #[inline(always)]
    pub(crate) fn number(&self, slot: usize) -> Result<Number> {
        if self.slot(slot).as_number().is_none() {
            self.convert_to_number(slot)?;
        }
        Ok(self.slot(slot).as_number().unwrap_or(Number::Integer(0)))
    }

    #[cold]
    #[inline(never)]
    fn convert_to_number(&self, slot: usize) -> Result<()> {
        let number = self
            .to_number(self.slot(slot))?
            .ok_or_else(|| self.argument_type_error(slot, "number"))?;
        self.set_slot(slot, number);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn float(&self, slot: usize) -> Result<f64> {
        self.number(slot).map(Number::to_float)
    }

    /// A string. A number becomes one, in its slot too.
    #[inline(always)]
    pub(crate) fn string(&self, slot: usize) -> Result<Str<'_>> {
        self.slot(slot)
            .as_string()
            .map_or_else(|| self.converted_string(slot), Ok)
    }

    #[inline(always)]
    pub(crate) fn bytes(&self, slot: usize) -> Result<&[u8]> {
        self.string(slot).map(Str::bytes)
    }

    #[cold]
    #[inline(never)]
    fn converted_string(&self, slot: usize) -> Result<Str<'_>> {
        let number = self
            .slot(slot)
            .as_number()
            .ok_or_else(|| self.argument_type_error(slot, "string"))?;
        (self.machine())
            .with_loan(|machine| {
                Self::of(machine)
                    .number_to_string(number)
                    .map(|string| string.0)
            })
            .map(Str::new)
            .inspect(|&string| self.set_slot(slot, string))
    }

    /// What goes with the string in this slot, or with `default` if there is none.
    #[inline]
    pub(crate) fn choice<T: Copy>(
        &self,
        slot: usize,
        default: Option<&str>,
        choices: &[(&str, T)],
    ) -> Result<T> {
        let name = match default.filter(|_| self.slot(slot).is_nil()) {
            Some(default) => default.as_bytes(),
            None => self.bytes(slot)?,
        };
        let found = choices.iter().find(|(choice, _)| choice.as_bytes() == name);
        found
            .map(|&(_, value)| value)
            .ok_or_else(|| self.argument_error(slot, [b"invalid option '", name, b"'"].concat()))
    }

    #[inline(always)]
    pub(crate) fn table(&self, slot: usize) -> Result<Table<'_>> {
        self.slot(slot)
            .as_table()
            .ok_or_else(|| self.argument_type_error(slot, "table"))
    }

    #[inline(always)]
    pub(crate) fn function(&self, slot: usize) -> Result<Function<'_>> {
        self.slot(slot)
            .as_function()
            .ok_or_else(|| self.argument_type_error(slot, "function"))
    }

    #[inline(always)]
    pub(crate) fn thread(&self, slot: usize) -> Result<Thread<'_>> {
        self.slot(slot)
            .as_thread()
            .ok_or_else(|| self.argument_type_error(slot, "thread"))
    }
}
