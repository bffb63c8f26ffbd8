//! Functions and userdata that own a Rust value, and panics in the host's code.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::rc::Rc;

use super::{Context, Function, Return, UserData, Value};
use crate::engine::error::{Error, Halt, Result};
use crate::engine::machine::Machine;
use crate::engine::object::Role;

/// What a panic carries.
pub type Panic = Box<dyn Any + Send>;

/// About what the allocator and the list of owners add to a value's own size.
const OWNER_OVERHEAD: usize = 64;

/// The native function of every closure of type `F`.
fn call_closure<F: Fn(&mut Context) -> Result<Return>>(context: &mut Context) -> Result<Return> {
    let native = context.base().sub(1).get().as_native();
    let closure = native.and_then(|native| native.owned.get());
    let closure = closure.expect("a closure is running").cast::<F>();
    // SAFETY: `new_closure` pairs this function with an `F`, which lives as long as its object.
    // That stays in the slot below the frame until the function returns.
    (unsafe { closure.as_ref() })(context)
}

impl Context {
    /// A native function that calls `closure`, and drops it once collected.
    pub(crate) fn new_closure<F>(&self, closure: Rc<F>) -> Result<Function<'_>>
    where
        F: Fn(&mut Context) -> Result<Return> + 'static,
    {
        let (heap, size) = (&mut self.machine().heap, size_of::<F>() + OWNER_OVERHEAD);
        heap.pages.check_limit(size)?;
        let native = heap.native(call_closure::<F>, Role::Ordinary, std::iter::empty())?;
        native.owned.set(Some(NonNull::from(&*closure).cast()));
        heap.add_owner(native.into(), closure, size)?;
        Ok(Function::new(native.into()))
    }

    /// A userdata with one user value, which drops `value` once collected. It is charged `size`.
    pub(crate) fn new_owner(&self, value: Rc<dyn Any>, size: usize) -> Result<UserData<'_>> {
        let (heap, size) = (&mut self.machine().heap, size + OWNER_OVERHEAD);
        heap.pages.check_limit(size)?;
        // Given a file's metatable, it passes for a closed file.
        let data = heap.user_data(u64::MAX)?;
        data.owned.set(NonNull::new(Rc::as_ptr(&value).cast_mut()));
        heap.add_owner(data.into(), value, size)?;
        Ok(UserData::new(data))
    }

    /// A userdata's user value. Only those that a host program has made have one.
    pub fn user_value<'a>(&'a self, data: UserData<'a>) -> Option<Value<'a>> {
        let has_one = data.0.owned.get().is_some();
        has_one.then(|| Value::new(data.0.user_value.get()))
    }

    /// Sets a userdata's user value, and says whether it has one.
    pub(crate) fn set_user_value<'a>(
        &'a self,
        data: UserData<'a>,
        value: Value<'a>,
    ) -> Result<bool> {
        let has_one = data.0.owned.get().is_some();
        if has_one {
            self.machine().before_change(data.0)?;
            data.0.user_value.set(value.0);
        }
        Ok(has_one)
    }

    /// Ends the run, so that the panic can go on in the Rust code that started it.
    pub(crate) fn halt_for_panic(&self, panic: Panic) -> Error {
        self.machine().halt_for_panic(panic)
    }

    /// The panic that the run has halted for, if any.
    pub(crate) fn take_panic(&self) -> Option<Panic> {
        self.outside().panic.take()
    }
}

impl UserData<'_> {
    /// The Rust value that it owns, if that is a `T`.
    #[inline]
    pub(crate) fn owned<T: Any>(self) -> Option<Rc<T>> {
        let value = self.0.owned.get()?;
        // SAFETY: the heap holds the value for as long as the object lives.
        unsafe { value.as_ref() }.is::<T>().then(|| {
            let value = value.cast::<T>().as_ptr();
            // SAFETY: the pointer is that of the heap's own `Rc`, whose type was just checked.
            unsafe {
                Rc::increment_strong_count(value);
                Rc::from_raw(value)
            }
        })
    }
}

/// Drops every value even if some panic, and returns the first panic.
pub(super) fn drop_each<T>(values: impl IntoIterator<Item = T>) -> Option<Panic> {
    let drop_one = |value| catch_unwind(AssertUnwindSafe(|| drop(value))).err();
    let panics = values.into_iter().filter_map(drop_one);
    panics.reduce(|first, _| first)
}

impl Machine {
    fn halt_for_panic(&mut self, panic: Panic) -> Error {
        // An evaluation that a debugger started just fails, and the program stays stopped.
        if !self.is_in_hook {
            self.outside.panic.set(Some(panic));
        }
        self.halt(Halt::Abandoned)
    }

    /// Drops the Rust values of the objects that the last collection freed.
    pub(in crate::engine) fn drop_orphans(&mut self) -> Result<()> {
        let panic = drop_each(std::mem::take(&mut self.heap.orphans));
        panic.map_or(Ok(()), |panic| Err(self.halt_for_panic(panic)))
    }
}
