//! What it takes to compile one function on its own: its text, and the variables around it.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::proto::{Definition, Form, Name, Position};

/// What the parser compiles.
pub struct Unit {
    pub definition: Definition,
    /// The line that the function counts as defined on.
    pub first_line: u32,
    /// Its first upvalues, in order, whether or not it uses them.
    pub upvalues: SmallVec<[Name; 1]>,
    /// More variables around it, which become upvalues once it uses them.
    pub outside: Vec<Name>,
    pub is_stripped: bool,
}

impl Unit {
    /// A main chunk.
    pub fn main(source: Arc<[u8]>, outside: &[Name]) -> Self {
        let outside = outside.iter().filter(|name| ***name != *crate::ENVIRONMENT);
        Self {
            definition: Definition {
                range: 0..source.len().try_into().unwrap_or(u32::MAX),
                source,
                start: Position::START,
                form: Form::Main,
                constants: Box::default(),
            },
            first_line: 0,
            upvalues: [const { Name::inline(crate::ENVIRONMENT) }].into(),
            outside: outside.cloned().collect(),
            is_stripped: false,
        }
    }
}
