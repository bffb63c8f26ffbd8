//! Lua's operators, with their metamethods. Operands and results are in slots, since a metamethod
//! can collect.

use std::io::Write;

use moonstep_compiler::arithmetic::{self, ArithmeticError};
use moonstep_compiler::number::Number;
use moonstep_compiler::{BinaryOperator, Comparison};

use super::{Context, Kind, Value};
use crate::engine::error::{Error, Result};
use crate::engine::machine::Machine;
use crate::engine::object::Metamethod;
use crate::engine::runtime::{Compared, Resolved};
use crate::engine::value::Raw;

impl Context {
    /// Calls the first value with the rest, and pushes one result.
    fn call_raw(&mut self, values: &[Raw]) -> Result<()> {
        let function = self.count();
        values
            .iter()
            .try_for_each(|&value| self.machine().push(value))?;
        self.call_for_one(function)
    }

    /// Replaces the key in the last slot with `object[key]`.
    #[inline]
    pub(crate) fn index(&mut self, object: usize) -> Result<()> {
        let (object, key) = (self.slot(object).0, self.pop().0);
        match self.machine().resolve_get(object, key)? {
            Resolved::Done(value) => self.machine().push(value),
            Resolved::Call { handler, object } => self.call_raw(&[handler, object, key]),
        }
    }

    /// Pushes `object[key]`, and returns its slot.
    #[inline]
    pub(crate) fn push_item(&mut self, object: usize, key: i64) -> Result<usize> {
        let slot = self.with_room(move |context| context.push(key))?;
        self.index(object).map(|()| slot)
    }

    /// Pushes `object[name]`, and returns its slot.
    pub(crate) fn push_field(&mut self, object: usize, name: impl AsRef<[u8]>) -> Result<usize> {
        let slot = self.with_room(|context| context.push(context.new_string(name.as_ref())?))?;
        self.index(object).map(|()| slot)
    }

    /// Pops a value and then a key, and does `object[key] = value`.
    #[inline]
    pub(crate) fn assign(&mut self, object: usize) -> Result<()> {
        let (table, value, key) = (self.slot(object).0, self.pop().0, self.pop().0);
        if self.machine().tell_of_diversion(table, key, value) {
            return self.assign_diverted(object, key, value);
        }
        self.assign_raw(table, key, value)
    }

    /// An assignment whose end the follower is told of.
    #[cold]
    #[inline(never)]
    fn assign_diverted(&mut self, object: usize, key: Raw, value: Raw) -> Result<()> {
        let serial = self.slot(object).serial().unwrap_or_default();
        self.outside().followers.diverting.borrow_mut().push(serial);
        let outcome = self.assign_raw(self.slot(object).0, key, value);
        self.outside().followers.diverting.borrow_mut().pop();
        outcome?;
        let object = self.slot(object).0;
        self.machine().end_diversion(object);
        Ok(())
    }

    #[inline(always)]
    fn assign_raw(&mut self, object: Raw, key: Raw, value: Raw) -> Result<()> {
        let set = move |machine: &mut Machine| machine.resolve_set(object, key, value);
        let resolved = match set(self.machine()) {
            Err(Error::OutOfMemory) => self.machine().with_room_for(vec![key, value], set),
            resolved => resolved,
        };
        if let Resolved::Call { handler, object } = resolved? {
            self.call_raw(&[handler, object, key, value])?;
            self.pop();
        }
        Ok(())
    }

    /// `#object`, which must be an integer.
    #[inline]
    pub(crate) fn length(&mut self, object: usize) -> Result<i64> {
        let object = self.slot(object).0;
        match self.machine().resolve_length(object) {
            Some(Resolved::Done(length)) => Ok(length),
            Some(Resolved::Call { handler, .. }) => {
                self.call_raw(&[handler, object, object])?;
                self.to_integer(self.pop())?
                    .ok_or_else(|| self.error("object length is not an integer"))
            }
            None => Err(self.machine().type_error(object, "get length of", None)),
        }
    }

    /// Compares the values in two slots.
    #[inline]
    pub(crate) fn compare(
        &mut self,
        comparison: Comparison,
        left: usize,
        right: usize,
    ) -> Result<bool> {
        let (left, right) = (self.slot(left).0, self.slot(right).0);
        match self.machine().resolve_comparison(comparison, left, right)? {
            Compared::Done(holds) => Ok(holds),
            Compared::Call { call, holds_if } => self
                .call_raw(&call)
                .map(|()| self.pop().is_truthy() == holds_if),
        }
    }

    /// An operator on two numbers, with the errors that it gives in Lua code.
    pub(crate) fn calculate(
        &self,
        operator: BinaryOperator,
        left: Number,
        right: Number,
    ) -> Result<Number> {
        arithmetic::apply(operator, left, right)
            .map_err(|error: ArithmeticError| self.machine().arithmetic_error(error))
    }

    /// A value's type, or the `__name` that its metatable gives it.
    pub fn type_name<'a>(&'a self, value: Value<'a>) -> &'a [u8] {
        self.machine().given_type_name(value.0)
    }

    /// Appends what `tostring` gives for a value that has no `__tostring`.
    pub fn write_plainly(&self, out: &mut Vec<u8>, value: Value) {
        match value.kind() {
            Kind::Nil => out.extend_from_slice(b"nil"),
            Kind::Boolean(value) => out.extend_from_slice(if value { b"true" } else { b"false" }),
            Kind::Integer(value) => crate::text::write_integer(out, value),
            Kind::Float(value) => crate::text::write_float(out, value),
            Kind::String(string) => out.extend_from_slice(string.bytes()),
            _ => {
                out.extend_from_slice(self.machine().given_type_name(value.0));
                out.extend_from_slice(b": ");
                Self::write_identity(out, value);
            }
        }
    }

    /// Appends what `%p` gives.
    pub(crate) fn write_identity(out: &mut Vec<u8>, value: Value) {
        match value.serial() {
            Some(serial) => write!(out, "{serial:#014x}").expect("a vector takes any bytes"),
            None => out.extend_from_slice(b"(null)"),
        }
    }

    /// Replaces the value in a slot with the string that `tostring` gives.
    pub(crate) fn stringify(&mut self, slot: usize) -> Result<()> {
        let handler = self.metamethod(self.slot(slot), Metamethod::ToString).0;
        if !handler.is_nil() {
            self.call_raw(&[handler, self.slot(slot).0])?;
            let result = self.pop();
            if !result.is_text() {
                return Err(self.error("'__tostring' must return a string"));
            }
            self.set_slot(slot, result);
        }
        if self.slot(slot).as_string().is_none() {
            let mut buffer = self.buffer();
            self.write_plainly(&mut buffer, self.slot(slot));
            self.set_slot(slot, self.string_with_room(buffer)?);
        }
        Ok(())
    }
}
