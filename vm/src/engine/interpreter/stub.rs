//! Frames that say what to do when a call returns.
//!
//! Metamethods, `pcall` and the like do not recurse in Rust. They put a function and its
//! arguments at the top of the stack, and push a frame whose code is two ops: call the function at
//! the frame's base, then finish. Returning to a stub is no different from returning to a Lua
//! function, and a coroutine can yield through one.

use super::op::{ALL_RESULTS, Op, Pc, RESULTS_IN_PLACE};
use super::opcodes::Opcode;

/// Defines the stubs, each with its count of results and the opcode that finishes it.
macro_rules! stubs {
    ($($(#[$doc:meta])* $name:ident($results:expr, $finish:ident),)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Stub { $($(#[$doc])* $name),* }

        const ALL: [Stub; [$(Stub::$name),*].len()] = [$(Stub::$name),*];

        static CODE: [[Op; 2]; ALL.len()] =
            [$([Op::new(Opcode::CallOpen, $results), Op::new(Opcode::$finish, 0)]),*];
    };
}

stubs! {
    /// Not run: it marks the frame of a native function.
    Native(0, Finish),
    /// The first frame of every thread. It catches a coroutine's errors.
    Bottom(ALL_RESULTS, Finish),
    /// Leaves the dispatch loop, for the Rust code that started it.
    Exit(ALL_RESULTS, Leave),
    /// An `Exit` that an error has passed.
    Exited(0, Finish),
    /// Goes on with a native function's continuation. If the frame forbids yields, it remembers the
    /// thread's native depth, plus 1.
    Continue(ALL_RESULTS, Finish),
    /// Catches errors, and puts a status before the results.
    Protected(ALL_RESULTS, Finish),
    /// A `Protected` with a message handler, which is in the slot below.
    Handled(ALL_RESULTS, Finish),
    /// The `Handled` around the whole program. An error that gets here is uncaught.
    Outermost(ALL_RESULTS, Finish),
    /// The `Protected` around a finalizer.
    Finalizer(0, Finish),
    /// A message handler, for the error in the slot below. It forbids yields, as a `Continue` may.
    Handler(1, Finish),
    /// A `__close` on the way to whoever catches the error, which is in the slot below.
    Unwinding(0, Finish),
    /// A metamethod whose result goes to the instruction's register.
    Store(1, FinishStore),
    /// A metamethod whose result is not used.
    Discard(0, FinishDiscard),
    /// A `__newindex` for the followed key.
    Diverted(0, FinishDiverted),
    /// A comparison's metamethod. The frame remembers on which result to jump.
    Branch(1, FinishBranch),
    /// A `__concat`. The frame remembers how many values are left.
    Concat(1, Finish),
    /// A `__close` at the end of a scope.
    Close(0, FinishClose),
    /// A `__close` before a return. The frame remembers the top of the stack.
    CloseAndReturn(0, Finish),
    /// Not run: it stands beneath the `Exit` that calls a script's hook. The frame remembers the
    /// number of the first value that is being handed over, and in `tail_calls` their count.
    Hook(0, Finish),
    /// Slipped in beneath a function, to tell the hook when that returns. The frame remembers
    /// whether a safe point waits for it.
    Watch(RESULTS_IN_PLACE, Finish),
}

static LOWER: Op = Op::new(Opcode::Lower, 0);

impl Stub {
    /// The op that makes the stub's call.
    #[inline(always)]
    pub fn pc(self) -> Pc {
        Pc(CODE
            .as_ptr()
            .wrapping_add(self as usize)
            .cast::<Op>()
            .cast_mut())
    }

    /// Whether an error stops unwinding here.
    pub fn catches(self) -> bool {
        matches!(self, Self::Bottom | Self::Protected | Self::Finalizer) || self.has_handler()
    }

    pub fn has_handler(self) -> bool {
        matches!(self, Self::Handled | Self::Outermost)
    }
}

impl Pc {
    /// The entry of every function that has not been lowered.
    pub(super) fn unlowered() -> Self {
        Self((&raw const LOWER).cast_mut())
    }

    /// The stub that this is in, unless it is in a Lua function.
    #[inline(always)]
    pub fn stub(self) -> Option<Stub> {
        ALL.get(self.0.addr().wrapping_sub(CODE.as_ptr().addr()) / size_of::<[Op; 2]>())
            .copied()
    }
}
