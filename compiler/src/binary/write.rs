//! From a chunk's contents to its bytes.

use super::{Contents, FORMS, LUA_HEADER, SIGNATURE, VERSION, tag};
use crate::budget::Budget;
use crate::error::{CompileError, Result};
use crate::proto::Constant;

pub(super) fn write(contents: &Contents, budget: Budget) -> Result<Vec<u8>> {
    // Constants may share one long string, so the size is known only by adding it up.
    let mut length = 0;
    body(contents, &mut Writer(|bytes: &[u8]| length += bytes.len()));
    budget.check(length, length)?;
    let length = u32::try_from(length).map_err(|_| CompileError::too_long())?;

    let header: [&[u8]; _] = [LUA_HEADER, SIGNATURE, &[VERSION], &length.to_le_bytes()];
    let mut chunk = header.concat();
    let checksum = chunk.len()..chunk.len() + size_of::<u32>();
    chunk.reserve_exact(checksum.len() + length as usize);
    chunk.resize(checksum.end, 0);
    body(contents, &mut Writer(|bytes: &[u8]| chunk.extend(bytes)));
    let sum = crc32fast::hash(&chunk[checksum.end..]);
    chunk[checksum].copy_from_slice(&sum.to_le_bytes());
    Ok(chunk)
}

fn body(contents: &Contents, out: &mut Writer<impl FnMut(&[u8])>) {
    let (unit, definition) = (&contents.unit, &contents.unit.definition);
    let form = FORMS.iter().position(|&form| form == definition.form);
    out.byte(form.expect("every form is listed") as u8);
    out.byte(unit.is_stripped.into());
    out.string(contents.chunk_name);
    out.string(contents.function_name.as_deref().unwrap_or_default());
    out.number(unit.first_line);
    out.number(definition.start.line);
    out.number(definition.start.column);
    out.byte(unit.upvalues.len() as u8);
    unit.upvalues.iter().for_each(|name| out.string(&**name));
    out.number(definition.constants.len() as u32);
    for (name, value) in &definition.constants {
        out.string(&**name);
        out.constant(value);
    }
    out.string(definition.text());
}

struct Writer<Sink>(Sink);

impl<Sink: FnMut(&[u8])> Writer<Sink> {
    fn byte(&mut self, byte: u8) {
        self.0(&[byte]);
    }

    fn number(&mut self, number: u32) {
        self.0(&number.to_le_bytes());
    }

    fn string(&mut self, string: impl AsRef<[u8]>) {
        self.number(string.as_ref().len() as u32);
        self.0(string.as_ref());
    }

    fn constant(&mut self, constant: &Constant) {
        match constant {
            Constant::Nil => self.byte(tag::NIL),
            Constant::Boolean(false) => self.byte(tag::FALSE),
            Constant::Boolean(true) => self.byte(tag::TRUE),
            Constant::Integer(integer) => {
                self.byte(tag::INTEGER);
                self.0(&integer.to_le_bytes());
            }
            Constant::Float(float) => {
                self.byte(tag::FLOAT);
                self.0(&float.to_le_bytes());
            }
            Constant::String(string) => {
                self.byte(tag::STRING);
                self.string(string);
            }
        }
    }
}
