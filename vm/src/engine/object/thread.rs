//! Threads: a stack of values, an array of frames, and the variables that are open on the stack.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Deref;

use super::{Gc, Header, Kind, TableObject, Upvalue};
use crate::engine::api::Continuation;
use crate::engine::error::Result;
use crate::engine::heap::Heap;
use crate::engine::interpreter::{Pc, Stub};
use crate::engine::value::{Raw, SLOT_SIZE, Slot};

/// One activation: of a Lua function, of a native one, or of a [`Stub`].
#[repr(C)]
pub struct Frame {
    /// The instruction that is running. The dispatch loop saves it before it leaves the frame.
    pub pc: Cell<Pc>,
    /// The first register or argument. A function's own value is in the slot below.
    pub base: Cell<Slot>,
    /// How many extra arguments lie below a Lua function's value; in a stub, a number to remember.
    pub extra: Cell<u32>,
    /// How many functions have given this frame away by a tail call, and [`Frame::FLAGGED`].
    pub tail_calls: Cell<u32>,
    /// Set only in a [`Stub::Continue`].
    pub continuation: Cell<MaybeUninit<Continuation>>,
}

impl Frame {
    /// Marks a Lua activation as one that the hook has seen before. Like the count beside it, a new activation clears it.
    pub const FLAGGED: u32 = 1 << 31;
}

/// The address of a frame. Whoever makes one keeps it within its thread's array, and drops it
/// before the array can move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct FramePointer(*mut Frame);

impl FramePointer {
    #[inline(always)]
    pub fn add(self, frames: usize) -> Self {
        Self(self.0.wrapping_add(frames))
    }

    #[inline(always)]
    pub fn above(self) -> Self {
        self.add(1)
    }

    #[inline(always)]
    pub fn below(self) -> Self {
        Self(self.0.wrapping_sub(1))
    }

    #[inline]
    pub fn since(self, start: Self) -> usize {
        (self.0.addr() - start.0.addr()) / size_of::<Frame>()
    }

    pub fn address(self) -> *mut u8 {
        self.0.cast()
    }

    /// Starts an activation here.
    #[inline(always)]
    pub fn begin(self, base: Slot) {
        self.base.set(base);
        self.extra.set(0);
        self.tail_calls.set(0);
    }

    /// Copies `count` frames from here to `to`.
    pub fn move_to(self, to: Self, count: usize) {
        // SAFETY: both ranges are within their arrays (see the type).
        unsafe { std::ptr::copy(self.0, to.0, count) }
    }
}

impl Deref for FramePointer {
    type Target = Frame;

    #[inline(always)]
    fn deref(&self) -> &Frame {
        // SAFETY: the pointer is within its array, and frames change only through their cells.
        unsafe { &*self.0 }
    }
}

/// What a thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Not started, or stopped in a yield.
    Suspended,
    /// It has control.
    Running,
    /// Waiting for a coroutine that it resumed.
    Normal,
    /// It has returned, failed or been closed.
    Dead,
}

/// What the resumer of a coroutine wants from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeStyle {
    /// A status, then values or the error.
    Resume,
    /// Values; an error closes the coroutine and is raised again.
    Wrap,
    /// To close its variables and die.
    Close,
}

/// What a script's hook is called for.
#[derive(Clone, Copy, Default)]
pub struct HookEvents {
    pub calls: bool,
    pub returns: bool,
    pub lines: bool,
    /// After every so many instructions, if this is positive.
    pub interval: i32,
}

impl HookEvents {
    #[inline]
    pub fn any(self) -> bool {
        self.calls | self.returns | self.lines | (self.interval > 0)
    }
}

/// The state of the hook that a script has set on a thread.
#[derive(Default)]
pub struct ScriptHook {
    pub events: Cell<HookEvents>,
    /// The instructions since the last count event.
    pub elapsed: Cell<i32>,
    /// Whether the thread has a [`Stub::Hook`].
    pub is_running: Cell<bool>,
}

#[repr(C)]
pub struct ThreadObject {
    pub header: Header,
    pub stack: Cell<Slot>,
    pub stack_size: Cell<usize>,
    pub frames: Cell<FramePointer>,
    pub frame_capacity: Cell<usize>,
    /// The newest frame. The machine holds this and `top` for the running thread.
    pub frame: Cell<FramePointer>,
    pub top: Cell<Slot>,
    /// The highest open upvalue.
    pub open_upvalues: Cell<Option<Gc<Upvalue>>>,
    /// The offset in the stack just past the newest to-be-closed variable, or 0.
    pub to_close_end: Cell<u32>,
    /// The same for the others, the oldest first.
    pub to_close: Cell<Option<Gc<TableObject>>>,
    /// No upvalue or to-be-closed variable is open from this slot up.
    pub open_end: Cell<Slot>,
    pub resumer: Cell<Option<Gc<ThreadObject>>>,
    /// The error that killed the thread, until the thread is closed.
    pub error: Cell<Option<Raw>>,
    /// The machine's native depth at the resume. The thread can yield only from there.
    pub native_depth: Cell<u16>,
    /// How many resumers wait beneath it.
    pub resume_depth: Cell<u16>,
    pub protected_depth: Cell<u16>,
    /// How many of its frames are a [`Stub::Watch`].
    pub watches: Cell<u8>,
    pub status: Cell<Status>,
    pub style: Cell<ResumeStyle>,
    pub hook: ScriptHook,
}

const INITIAL_STACK_SIZE: usize = 32;
const INITIAL_FRAME_CAPACITY: usize = 8;

impl Heap {
    /// A suspended thread, with only its bottom frame and an empty stack.
    pub fn thread(&mut self) -> Result<Gc<ThreadObject>> {
        let stack = Slot::at(
            self.pages
                .allocate(INITIAL_STACK_SIZE * SLOT_SIZE)?
                .as_ptr(),
        );
        stack.clear_until(stack.add(INITIAL_STACK_SIZE));
        let frames = self.frames(INITIAL_FRAME_CAPACITY)?;
        frames.begin(stack);
        frames.pc.set(Stub::Bottom.pc());
        let cell = self.pages.allocate(size_of::<ThreadObject>())?;
        let thread = ThreadObject {
            header: Header::new(Kind::Thread, &mut self.serial),
            stack: Cell::new(stack),
            stack_size: Cell::new(INITIAL_STACK_SIZE),
            frames: Cell::new(frames),
            frame_capacity: Cell::new(INITIAL_FRAME_CAPACITY),
            frame: Cell::new(frames),
            top: Cell::new(stack),
            open_upvalues: Cell::new(None),
            to_close: Cell::new(None),
            to_close_end: Cell::new(0),
            open_end: Cell::new(stack),
            resumer: Cell::new(None),
            error: Cell::new(None),
            native_depth: Cell::new(0),
            resume_depth: Cell::new(0),
            protected_depth: Cell::new(0),
            watches: Cell::new(0),
            status: Cell::new(Status::Suspended),
            style: Cell::new(ResumeStyle::Resume),
            hook: ScriptHook::default(),
        };
        let thread = Gc::place(cell, thread);
        self.threads.push(thread)?;
        Ok(thread)
    }

    fn frames(&mut self, capacity: usize) -> Result<FramePointer> {
        Ok(FramePointer(
            self.pages
                .allocate(ThreadObject::frames_size(capacity))?
                .as_ptr()
                .cast(),
        ))
    }

    /// Moves a thread's frames to an array for `capacity` of them.
    pub fn resize_frames(&mut self, thread: Gc<ThreadObject>, capacity: usize) -> Result<()> {
        let (old, new) = (thread.frames.get(), self.frames(capacity)?);
        let newest = thread.frame.get().since(old);
        old.move_to(new, newest + 1);
        let old_capacity = thread.frame_capacity.replace(capacity);
        self.pages
            .release(old.address(), ThreadObject::frames_size(old_capacity));
        thread.frames.set(new);
        thread.frame.set(new.add(newest));
        self.remember(thread);
        Ok(())
    }

    /// Moves a thread's values to a stack of `size` slots, and all its pointers with them.
    pub fn resize_stack(&mut self, thread: Gc<ThreadObject>, size: usize) -> Result<()> {
        let (old, old_size) = (thread.stack.get(), thread.stack_size.get());
        let new = self
            .pages
            .reallocate(old.address(), old_size * SLOT_SIZE, size * SLOT_SIZE)?;
        let new = Slot::at(new.as_ptr());
        new.add(old_size).clear_until(new.add(size));
        let moved = |slot: Slot| new.add(slot.since(old));
        thread
            .all_frames()
            .for_each(|frame| frame.base.set(moved(frame.base.get())));
        thread
            .all_open_upvalues()
            .for_each(|upvalue| upvalue.relocate(moved(upvalue.slot())));
        thread.top.set(moved(thread.top.get()));
        thread.open_end.set(moved(thread.open_end.get()));
        thread.stack.set(new);
        thread.stack_size.set(size);
        self.remember(thread);
        Ok(())
    }
}

impl ThreadObject {
    /// How many returns a hook can watch in one thread. Each array has this many spare frames,
    /// so that watching allocates nothing, and so does not move the next collection.
    pub const MAX_WATCHES: usize = 2;

    pub fn frames_size(capacity: usize) -> usize {
        (capacity + Self::MAX_WATCHES) * size_of::<Frame>()
    }

    #[inline(always)]
    pub fn stack_end(&self) -> Slot {
        self.stack.get().add(self.stack_size.get())
    }

    /// The last frame that may be used.
    #[inline(always)]
    pub fn last_frame(&self) -> FramePointer {
        self.frames
            .get()
            .add(self.frame_capacity.get() + usize::from(self.watches.get()) - 1)
    }

    /// The frames from `newest` down to the bottom one.
    pub fn frames_from(&self, newest: FramePointer) -> impl Iterator<Item = FramePointer> + use<> {
        let bottom = self.frames.get();
        (0..=newest.since(bottom))
            .rev()
            .map(move |index| bottom.add(index))
    }

    fn all_frames(&self) -> impl Iterator<Item = FramePointer> {
        self.frames_from(self.frame.get())
    }

    /// The open upvalues, highest first. Each may be closed as soon as it is yielded.
    pub fn all_open_upvalues(&self) -> impl Iterator<Item = Gc<Upvalue>> + use<> {
        std::iter::successors(self.open_upvalues.get(), |upvalue| upvalue.next_open())
    }
}
