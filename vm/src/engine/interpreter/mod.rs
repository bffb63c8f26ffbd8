//! The dispatch loop, and the form of code that it runs.
//!
//! A function is lowered, when first called, to one [`Op`](op::Op) for each instruction. An
//! opcode's *body* handles the common cases with no call and no failure. For anything else it
//! names a *slow path* in `runtime`, which completes the instruction and says where to go on.

mod chain;
mod code;
mod dispatch;
mod exits;
mod followed;
mod guard;
mod link;
mod lower;
mod op;
mod opcodes;
mod passing;
mod retired;
mod state;
mod stub;
mod wary;

pub use code::{Chunk, Code, CodeId, FunctionCode};
pub use dispatch::run;
pub use guard::{Guard, GuardInput};
pub use link::Mark;
pub use op::{Pc, RESULTS_IN_PLACE};
pub use opcodes::Opcode;
pub use retired::RetiredChunks;
pub use state::{SlowPath, Step};
pub use stub::Stub;
