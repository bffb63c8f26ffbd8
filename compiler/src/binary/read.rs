//! From a chunk's bytes to its contents. Nothing is allocated for a size that the bytes only claim.

use super::{Contents, FORMS, LUA_HEADER, SIGNATURE, VERSION, tag};
use crate::budget::Budget;
use crate::error::{CompileError, Result};
use crate::limits::{MAX_LOCALS, MAX_NESTING};
use crate::proto::{Constant, Definition, Name, Position, copy_bytes};
use crate::unit::Unit;

/// The most constants that can be in scope around a function.
const MAX_CONSTANTS: usize = MAX_LOCALS * MAX_NESTING;

fn refuse<T>(reason: &str) -> Result<T> {
    Err(CompileError::bad_binary(reason).into())
}

/// Also gives what is left of the budget while the contents are held.
pub(super) fn read<'a, 'b>(
    chunk: &'a [u8],
    budget: Budget<'b>,
) -> Result<(Contents<'a>, Budget<'b>)> {
    let body = checked_body(chunk)?;
    let budget = budget.without(body.len())?;
    let mut reader = Reader {
        rest: body,
        at_end: || CompileError::bad_binary("a field is longer than the chunk"),
    };
    let contents = reader.contents()?;
    if !reader.rest.is_empty() {
        return refuse("its fields end too early");
    }
    Ok((contents, budget))
}

fn checked_body(chunk: &[u8]) -> Result<&[u8]> {
    let mut reader = Reader {
        rest: chunk,
        at_end: CompileError::truncated,
    };
    let (mark, layout) = LUA_HEADER.split_at(b"\x1bLua".len());
    reader.expect(mark, "not a binary chunk")?;
    let foreign = "it is bytecode for another Lua; load its source instead";
    reader.expect(layout, foreign)?;
    reader.expect(SIGNATURE, foreign)?;
    match reader.byte()? {
        VERSION => {}
        version => {
            return refuse(&format!(
                "it is version {version}, and this release of Moonstep reads version {VERSION}"
            ));
        }
    }
    let (length, checksum) = (reader.number()?, reader.number()?);
    let body = reader.take(length as usize)?;
    if crc32fast::hash(body) != checksum {
        return refuse("corrupted chunk");
    }
    Ok(body)
}

struct Reader<'a> {
    rest: &'a [u8],
    /// The error for running out of bytes.
    at_end: fn() -> CompileError,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        Ok(self.rest.split_off(..length).ok_or_else(self.at_end)?)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("that many were taken"))
    }

    fn expect(&mut self, expected: &[u8], reason: &str) -> Result {
        if self.rest.iter().zip(expected).any(|(is, due)| is != due) {
            return refuse(reason);
        }
        self.take(expected.len()).map(drop)
    }

    fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn number(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn string(&mut self) -> Result<&'a [u8]> {
        let length = self.number()?;
        self.take(length as usize)
    }

    /// Names reach messages and the debugger, which count on their being plain.
    fn name(&mut self) -> Result<Name> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.:".contains(&byte);
        match str::from_utf8(self.string()?) {
            Ok(name) if name.bytes().all(is_plain) => Ok(name.into()),
            _ => refuse("a name is malformed"),
        }
    }

    fn constant(&mut self) -> Result<Constant> {
        Ok(match self.byte()? {
            tag::NIL => Constant::Nil,
            tag::FALSE => Constant::Boolean(false),
            tag::TRUE => Constant::Boolean(true),
            tag::INTEGER => Constant::Integer(i64::from_le_bytes(self.array()?)),
            tag::FLOAT => Constant::Float(f64::from_le_bytes(self.array()?)),
            tag::STRING => Constant::String(copy_bytes(self.string()?)),
            _ => return refuse("a constant is of no known type"),
        })
    }

    fn contents(&mut self) -> Result<Contents<'a>> {
        let (Some(&form), is_stripped @ (0 | 1)) =
            (FORMS.get(usize::from(self.byte()?)), self.byte()?)
        else {
            return refuse("its function is of no known kind");
        };
        let chunk_name = self.string()?;
        let function_name = Some(self.name()?).filter(|name| !name.is_empty());
        let first_line = self.number()?;
        let (line, column) = (self.number()?, self.number()?);
        let upvalues = (0..self.byte()?).map(|_| self.name());
        let upvalues = upvalues.collect::<Result<_>>()?;
        let count = self.number()?;
        if count as usize > MAX_CONSTANTS {
            return refuse("it has too many constants");
        }
        let constants = (0..count).map(|_| Ok((self.name()?, self.constant()?)));
        let constants = constants.collect::<Result<_>>()?;
        let text = self.string()?;
        let definition = Definition {
            source: text.into(),
            range: 0..text.len() as u32,
            start: Position { line, column },
            form,
            constants,
        };
        Ok(Contents {
            chunk_name,
            function_name,
            unit: Unit {
                definition,
                first_line,
                upvalues,
                outside: Vec::new(),
                is_stripped: is_stripped == 1,
            },
        })
    }
}
