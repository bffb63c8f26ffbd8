//! The core of the Moonstep debugger. It knows no terminal and no protocol.
//!
//! A [`Debugger`] attaches a [`Frontend`] to a Lua state. At each stop the front end is handed the
//! [`Stopped`] program, which takes commands and answers with plain, bounded data, until the front
//! end says how to [`Resume`]. The [`Session`] holds the breakpoints and settings, which can be
//! changed at a stop or between runs. Every string in an answer is one line of printable text, but
//! for the user's own text in a [`Request`] or a [`Display`], which needs [`printable`].
//!
//! ```
//! use moonstep_debugger::{Debugger, Frontend, Move, Resume, Stop, Stopped};
//! use moonstep_vm::runner::{Runner, Options, Source};
//! use moonstep_vm::{host::SystemHost};
//!
//! struct Tracer(Vec<u32>);
//!
//! impl Frontend for Tracer {
//!     fn stopped(&mut self, stop: &Stop, _: &mut Stopped) -> Resume {
//!         self.0.push(stop.location.line);
//!         Resume::Move(Move::Over)
//!     }
//! }
//!
//! let mut lua = Runner::new(Box::new(SystemHost::new()), Options::default()).unwrap();
//! let debugger = Debugger::attach(&mut lua, Tracer(Vec::new()));
//! debugger.stop_on_entry();
//! let text = b"local a = 1\n\nlocal b = a";
//! lua.run(Source::Text { name: b"=demo", text }, &[]).unwrap();
//! assert_eq!(debugger.frontend().0, [1, 3]);
//! ```

#![cfg_attr(unix, forbid(unsafe_code))]

/// Compiles and runs the book's examples.
#[cfg(all(doctest, feature = "dap", target_os = "linux"))]
#[doc = include_str!("../../book/src/embedding.md")]
struct EmbeddingPage;

mod bounded_file;
mod breakpoints;
mod chunks;
mod columns;
#[cfg(feature = "dap")]
pub mod dap;
mod debugger;
mod error;
mod evaluation;
mod fields;
mod frontend;
mod ids;
pub mod journal;
pub mod launch;
mod lock;
#[cfg(feature = "mcp")]
pub mod mcp;
mod platform;
mod position;
mod project;
mod reactions;
mod run;
pub mod saved;
mod session;
mod source;
pub mod source_map;
mod stack;
mod step;
mod stop;
mod stopped;
pub mod sweep;
mod text;
mod timeline;
mod tracker;
mod values;
mod watch_target;
mod watches;
mod words;
pub mod worker;

pub use breakpoints::{Breakpoint, HitCount, Request, Status, Target};
pub use debugger::Debugger;
pub use error::Error;
pub use evaluation::{Code, DEFAULT_BUDGET};
pub use frontend::{Frontend, Wake};
pub use ids::{BreakpointId, CoroutineNumber, DisplayId};
pub use position::Position;
pub use run::Run;
pub use session::{Catch, Display, Session};
pub use source::{Location, Source, SourceLine};
pub use stack::coroutines::Coroutine;
pub use stack::frames::Frame;
pub use step::Move;
pub use stop::{Cause, Ending, Reason, Stop, Write};
pub use stopped::{Disassembled, Displayed, Resume, Slot, Stopped};
pub use text::{clip, escaped, printable};
pub use timeline::{Back, DEFAULT_HISTORY_BUDGET, History, Travel};
pub use values::completion::{Completions, complete_globals};
pub use values::entries::Page;
pub use values::path::Path;
pub use values::variables::{Size, Variable};
pub use words::split_words;
