//! `require("moonstep")`: what a script can ask of a debugger.

use crate::engine::{Context, Result, Return};

/// The module's loader.
pub fn load(context: &mut Context) -> Result<Return> {
    context.with_room(|context| {
        let module = context.new_table(0, 1)?;
        super::add_functions(context, module, &[("breakpoint", breakpoint)])?;
        context.return_one(module)
    })
}

fn breakpoint(context: &mut Context) -> Result<Return> {
    context.request_stop()?;
    context.return_none()
}
