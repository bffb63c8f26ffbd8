//! All the state of one Lua program.

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::api::{Hook, Panic, Reach, Reads, Roots};
use super::error::{Halt, Result};
use super::heap::{Heap, Pace};
use super::interpreter::Stub;
use super::names::Names;
use super::object::{
    Closure, FramePointer, Gc, Metamethod, Role, Status, StringObject, TableObject, ThreadObject,
    flags,
};
use super::runtime::{Clock, Followers, Following, Sieve, Strangers, Tracing, Write, WriteWatch};
use super::value::{Raw, Slot, Tag};
use crate::host::Host;
use crate::text::pattern::PatternCache;

/// A clone of this, with a copy of the heap's memory, is a checkpoint. So any state that a script
/// can observe belongs here, and anything that must not go back in time belongs in [`Outside`].
///
/// What the dispatch loop touches comes first, within reach of short offsets.
#[derive(Clone)]
#[repr(C)]
pub struct Machine {
    /// The running thread's newest frame.
    pub frame: FramePointer,
    /// The end of a native function's slots, or of an open list of values. While a Lua function
    /// runs it is otherwise stale, but still within the stack.
    pub top: Slot,
    pub last_frame: FramePointer,
    pub stack_end: Slot,
    pub thread: Gc<ThreadObject>,
    /// A write to an object with one of these flags takes the slow path.
    pub barrier: u8,
    /// The same, and while a key is followed, a flag that every table has.
    pub key_barrier: u8,
    /// An object with one of these flags may not be written to, nor called if it is native.
    pub foreign: u8,
    /// A call of a native function with one of these flags takes the slow path.
    pub call_barrier: u8,
    /// Whether `writes` has any that the hook has not begun to hear of.
    pub has_writes: bool,
    pub clock: Clock,
    /// By tag, the metatables of the values that have none of their own.
    pub type_metatables: [Option<Gc<TableObject>>; Tag::COUNT],
    pub names: Names,
    pub heap: Heap,
    pub main_thread: Gc<ThreadObject>,
    pub globals: Gc<TableObject>,
    /// The standard library's own table, which no script can reach.
    pub registry: Gc<TableObject>,
    /// The one that `debug.getregistry` has made for scripts, which `registry` keeps alive.
    pub scripts_registry: Option<Gc<TableObject>>,
    /// The value of the error that is being raised.
    pub error: Raw,
    /// Whether the hook has been told of that error.
    pub is_error_reported: bool,
    pub is_in_hook: bool,
    /// Whether the hook was called from the middle of native code, which holds values.
    pub is_in_native_work: bool,
    /// In a read-only evaluation, the program's running thread, which the main thread poses as.
    pub stands_for: Option<Gc<ThreadObject>>,
    pub writes: Vec<Write>,
    /// The error that the hook is being told of, or nil.
    pub error_in_hook: Raw,
    /// Why the run is halting.
    pub halt: Halt,
    /// How many dispatch loops are active, one within the other.
    pub native_depth: u16,
    pub is_finalizing: bool,
    pub are_warnings_on: bool,
    pub tracing: Tracing,
    pub following: Following,
    pub sieve: Sieve,
    pub allows_system: bool,
    pub allows_binary_chunks: bool,
    /// The state of `math.random`.
    pub random: [u64; 4],
    pub seed: u64,
    /// Spare room for building strings.
    pub scratch: Vec<u8>,
    /// The bytes in the buffers of native functions that are waiting for a callback.
    pub held_bytes: usize,
    /// Values that must outlive a collection, though they are not on the stack.
    pub pinned: Vec<Raw>,
    /// The message of the error that is being raised, if there was no room to make it a string.
    pub unmade_message: Option<Vec<u8>>,
    pub outside: Rc<Outside>,
}

pub struct Outside {
    pub host: RefCell<Box<dyn Host>>,
    /// Taken out while it runs, so that it is not called for the code that it evaluates.
    pub hook: Cell<Option<Box<dyn Hook>>>,
    pub patterns: RefCell<PatternCache>,
    /// What a host program's handles keep alive. A machine that has any takes no checkpoints.
    pub roots: Rc<Roots>,
    /// The panic in the host's code that the run is halting for.
    pub panic: Cell<Option<Panic>>,
    /// Set by another thread to have the hook called.
    pub wake: OnceCell<Arc<AtomicBool>>,
    pub write_watches: RefCell<Vec<WriteWatch>>,
    pub followers: Followers,
    pub strangers: RefCell<Strangers>,
    /// What a read-only call has read, while the sources of a field are sought.
    pub reads: RefCell<Option<Reads>>,
    /// What some pure functions read, by their serial numbers.
    pub reaches: RefCell<Vec<(u64, Reach)>>,
    /// The hash of the name and the serial of each function that the library put in a global.
    pub standard_functions: OnceCell<Vec<(u32, u64)>>,
    /// The heap of the last read-only evaluation, for the next.
    pub spare_heap: Cell<Option<Box<Heap>>>,
    /// When the run times out. There is none while the hook runs.
    pub deadline: Cell<Option<Instant>>,
}

impl Machine {
    pub fn new(mut host: Box<dyn Host>, collects_at_every_safe_point: bool) -> Result<Self> {
        // No script can see a hash, so the key need not repeat, and nobody can learn it from the seed.
        let key = RandomState::new().hash_one(());
        let mut heap = Heap::new(key, Pace::new(collects_at_every_safe_point));
        let thread = Self::new_main_thread(&mut heap)?;
        Ok(Self {
            frame: thread.frame.get(),
            top: thread.top.get(),
            last_frame: thread.last_frame(),
            stack_end: thread.stack_end(),

            thread,
            type_metatables: [None; _],
            clock: Clock::default(),
            names: Names::new(&mut heap)?,
            main_thread: thread,
            globals: heap.table(0, 64)?,
            registry: heap.table(0, 8)?,
            scripts_registry: None,
            heap,
            error: Raw::NIL,
            is_error_reported: false,
            is_in_hook: false,
            is_in_native_work: false,
            stands_for: None,
            writes: Vec::new(),
            has_writes: false,
            barrier: flags::UNCHANGED | flags::WATCHED,
            key_barrier: flags::UNCHANGED | flags::WATCHED,
            foreign: 0,
            call_barrier: 0,
            tracing: Tracing::default(),
            following: Following::default(),
            sieve: Sieve::default(),
            error_in_hook: Raw::NIL,
            halt: Halt::Abandoned,
            native_depth: 0,
            is_finalizing: false,
            are_warnings_on: false,
            allows_system: true,
            allows_binary_chunks: true,
            random: [0; 4],
            seed: host.seed(),
            scratch: Vec::new(),
            held_bytes: 0,
            pinned: Vec::new(),
            unmade_message: None,
            outside: Rc::new(Outside {
                host: RefCell::new(host),
                hook: Cell::new(None),
                patterns: RefCell::new(PatternCache::new()),
                roots: Rc::default(),
                panic: Cell::new(None),
                wake: OnceCell::new(),
                write_watches: RefCell::default(),
                followers: Followers::default(),
                strangers: RefCell::default(),
                reads: RefCell::default(),
                reaches: RefCell::default(),
                standard_functions: OnceCell::new(),
                spare_heap: Cell::new(None),
                deadline: Cell::new(None),
            }),
        })
    }

    /// A running thread with one native frame, which stands for the host program.
    pub fn new_main_thread(heap: &mut Heap) -> Result<Gc<ThreadObject>> {
        let thread = heap.thread()?;
        thread.status.set(Status::Running);
        let program = heap.native(
            |context| context.return_none(),
            Role::Ordinary,
            std::iter::empty(),
        )?;
        thread.stack.get().set(program.into());
        let frame = thread.frames.get().above();
        frame.begin(thread.stack.get().add(1));
        frame.pc.set(Stub::Native.pc());
        thread.frame.set(frame);
        thread.top.set(frame.base.get());
        Ok(thread)
    }

    /// The function of the Lua frame that starts at `base`.
    #[inline(always)]
    pub fn closure_at(base: Slot) -> Gc<Closure> {
        debug_assert_eq!(base.sub(1).tag(), Tag::Closure);
        // SAFETY: a call leaves its function below the frame, and nothing writes there until the
        // function returns.
        unsafe { Gc::from_bits(base.sub(1).payload()) }
    }

    #[inline(always)]
    pub fn metatable_of(&self, value: Raw) -> Option<Gc<TableObject>> {
        match (value.as_table(), value.as_user_data()) {
            (Some(table), _) => table.metatable.get(),
            (_, Some(data)) => data.metatable.get(),
            _ => self.type_metatables[value.tag as usize],
        }
    }

    /// A value's metamethod, or nil.
    #[inline(always)]
    pub fn metamethod(&self, value: Raw, metamethod: Metamethod) -> Raw {
        match self.metatable_of(value) {
            Some(table) => table.get_field(self.names.metamethod(metamethod)),
            None => Raw::NIL,
        }
    }

    #[inline(always)]
    pub fn string(&mut self, bytes: &[u8]) -> Result<Gc<StringObject>> {
        match bytes {
            [] => Ok(self.names.empty),
            &[byte] => Ok(self.names.byte(byte)),
            _ => self.heap.string(bytes),
        }
    }
}
