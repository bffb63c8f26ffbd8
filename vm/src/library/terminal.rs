//! `require("term.core")`: the one native function of lua-term.

use super::add_functions;
use super::io::file_argument;
use crate::engine::{Context, Result, Return};

/// The module's loader.
pub fn load(context: &mut Context) -> Result<Return> {
    let module = context.new_table(0, 1)?;
    add_functions(context, module, &[("isatty", isatty)])?;
    context.return_one(module)
}

fn isatty(context: &mut Context) -> Result<Return> {
    // The original looks at its last argument, so `term:isatty(file)` works too.
    let file = file_argument(context, context.count().saturating_sub(1))?;
    let is_terminal = file.is_some_and(|file| context.host().is_terminal(file));
    context.return_one(is_terminal)
}
