//! `string.dump`.

use crate::engine::{Context, Result, Return};

pub fn dump(context: &mut Context) -> Result<Return> {
    let strips = context.slot(1).is_truthy();
    let Some(code) = context.function(0)?.code() else {
        return Err(context.error_at(1, b"unable to dump given function"));
    };
    let chunk = context
        .dump(&code, strips)?
        .map_err(|message| context.bare_error(message))?;
    context.return_buffer(chunk)
}
