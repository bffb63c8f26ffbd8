//! Code that a VM may trust, though others have handled it.

use std::ops::Deref;
use std::sync::Arc;

use crate::proto::Proto;

/// A main function just as the compiler made it.
///
/// The one owner of a [`Proto`] can change it, and the VM checks no bytecode. So it takes code from
/// others only in this form.
///
/// ```compile_fail,E0596
/// let mut main = moonstep_compiler::compile_in_scope(b"return 1", &[]).unwrap();
/// main.instructions.clear();
/// ```
#[derive(Clone, Debug)]
pub struct Sealed(pub(crate) Arc<Proto>);

impl Sealed {
    /// Breaks the seal.
    pub fn into_proto(self) -> Arc<Proto> {
        self.0
    }
}

impl Deref for Sealed {
    type Target = Proto;

    fn deref(&self) -> &Proto {
        &self.0
    }
}
