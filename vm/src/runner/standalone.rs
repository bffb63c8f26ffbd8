//! What a stand-alone interpreter needs of a state, beyond running chunks.

use std::cell::RefMut;
use std::sync::Arc;

use moonstep_compiler::Proto;

use super::{Failure, Outcome, Runner, Source, describe_error, return_message};
use crate::engine::{self, Context, Return};
use crate::host::Host;

impl Runner {
    /// The state's host, for input and output that must keep their order with the script's.
    pub fn host(&mut self) -> RefMut<'_, dyn Host> {
        RefMut::map(self.program.context().host(), Box::as_mut)
    }

    /// Like [`start`](Self::start), with the items of the global `arg` as the chunk's `...`.
    pub fn start_script(&mut self, source: Source) -> Outcome {
        self.load(source)?;
        self.work(push_script_arguments)?;
        self.begin(Ok(()))
    }

    /// Runs a chunk, and passes its results, if it has any, to the global `print`.
    pub fn run_and_print(&mut self, source: Source) -> Outcome {
        self.run(source, &[])?;
        let results = self.program.context().count();
        if results == 1 {
            return Ok(());
        }
        self.work(|context| {
            context.set_slot(0, context.new_function(describe_briefly, &[])?);
            push_global(context, b"print")?;
            (1..results).try_for_each(|slot| context.push(context.slot(slot)).map(drop))?;
            (results..context.count())
                .for_each(|slot| context.set_slot(slot - results + 1, context.slot(slot)));
            context.set_count(results + 1)
        })?;
        self.begin(Ok(()))?;
        self.proceed(u64::MAX).map_err(|failure| match failure {
            Failure::Error(message) => {
                Failure::Error([b"error calling 'print' (", &*message, b")"].concat())
            }
            other => other,
        })
    }

    /// Does `global = require(module)`.
    pub fn require(&mut self, global: &[u8], module: &[u8]) -> Outcome {
        self.prepare(|context| {
            context.push(context.new_function(describe_error, &[])?)?;
            push_global(context, b"require")?;
            context.push(context.new_string(module)?).map(drop)
        })?;
        self.begin(Ok(()))?;
        self.proceed(u64::MAX)?;
        self.work(|context| {
            context.set_count(2)?;
            let environment = context.push(context.global_environment())?;
            context.push(context.new_string(global)?)?;
            context.push(context.slot(1))?;
            context.assign(environment)
        })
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

    /// What `tostring` gives for a global, unless it is nil. The hook hears nothing of this.
    pub fn global_as_text(&mut self, name: &str) -> Result<Option<Vec<u8>>, Failure> {
        self.prepare(|context| {
            context.unheard(|context| {
                let slot = push_global(context, name.as_bytes())?;
                if context.last().is_nil() {
                    return Ok(None);
                }
                context.stringify(slot)?;
                Ok(Some(context.bytes(slot)?.to_vec()))
            })
        })
    }
}

/// A message handler that adds no traceback.
fn describe_briefly(context: &mut Context) -> engine::Result<Return> {
    return_message(context, |_, message| message)
}

/// Pushes a global as Lua code would read it, and returns its slot.
fn push_global(context: &mut Context, name: &[u8]) -> engine::Result<usize> {
    let slot = context.push(context.global_environment())?;
    context.push_field(slot, name)?;
    context.set_slot(slot, context.pop());
    Ok(slot)
}

/// As in the reference, `__len` has a say and `__index` has none.
fn push_script_arguments(context: &mut Context) -> engine::Result<()> {
    let slot = push_global(context, b"arg")?;
    if context.last().as_table().is_none() {
        return Err(context.bare_error("'arg' is not a table"));
    }
    let count = context.length(slot)?.max(0);
    if !context.has_room_for(count as u64) {
        return Err(context.bare_error("stack overflow (too many arguments to script)"));
    }
    let words = context.table(slot)?;
    context.pop();
    context.push_all(count as usize, |index| words.get_integer(index as i64 + 1))
}
