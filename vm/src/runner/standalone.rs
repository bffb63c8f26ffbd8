//! What a stand-alone interpreter needs of a state, beyond running chunks.

use std::cell::RefMut;
use std::sync::Arc;

use moonstep_compiler::Proto;

use super::{Failure, Outcome, Runner, Source};
use crate::host::Host;

impl Runner {
    /// The state's host, for input and output that must keep their order with the script's.
    pub fn host(&mut self) -> RefMut<'_, dyn Host> {
        RefMut::map(self.program.context().host(), Box::as_mut)
    }

    /// Like [`start`](Self::start), with the items of the global `arg` as the chunk's `...`.
    pub fn start_script(&mut self, source: Source) -> Outcome {
        self.load(source)?;
        let context = self.program.context();
        let pushed = match context.field(context.globals(), "arg").as_table() {
            Some(words) => (1..=words.length() as i64)
                .try_for_each(|key| context.push(words.get_integer(key)).map(drop)),
            None => Err(context.bare_error("'arg' is not a table")),
        };
        self.begin(pushed)
    }

    /// The code of a chunk, which is not run.
    pub fn compile(&mut self, source: Source) -> Result<Arc<Proto>, Failure> {
        self.load(source)?;
        let code = self
            .program
            .context()
            .last()
            .as_function()
            .and_then(|main| main.code());
        Ok(Arc::clone(code.expect("a chunk is a Lua function").proto()))
    }

    /// What `tostring` gives for a global, unless it is nil.
    pub fn global_as_text(&mut self, name: &str) -> Result<Option<Vec<u8>>, Failure> {
        self.prepare(|context| {
            let slot = context.push(context.field(context.globals(), name))?;
            if context.last().is_nil() {
                return Ok(None);
            }
            context.stringify(slot)?;
            Ok(Some(context.bytes(slot)?.to_vec()))
        })
    }
}
