//! The places that a generic body can take an operand from.

use super::Opcode;
use crate::engine::interpreter::state::State;
use crate::engine::value::{Raw, Slot, Tag};

/// The parts of a value are loaded apart, so that a body loads only what its branch needs.
pub trait Source {
    fn tag(state: &State) -> Tag;
    fn payload(state: &State) -> u64;

    #[inline(always)]
    fn float(state: &State) -> f64 {
        f64::from_bits(Self::payload(state))
    }

    #[inline(always)]
    fn integer(state: &State) -> i64 {
        Self::payload(state) as i64
    }

    #[inline(always)]
    fn value(state: &State) -> Raw {
        Raw {
            payload: Self::payload(state),
            tag: Self::tag(state),
        }
    }
}

macro_rules! slot_sources {
    ($($(#[$doc:meta])* $name:ident($state:ident) = $slot:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl Source for $name {
            #[inline(always)]
            fn tag($state: &State) -> Tag { $slot.tag() }
            #[inline(always)]
            fn payload($state: &State) -> u64 { $slot.payload() }
            #[inline(always)]
            fn float($state: &State) -> f64 { $slot.float() }
        }
    )*};
}

slot_sources! {
    /// Register `a`.
    A(state) = state.a();
    /// Register `b`.
    B(state) = state.b();
    /// Register `c`.
    C(state) = state.c();
    /// The upvalue at offset `b` of the running closure.
    UpvalueB(state) = state.closure().upvalue_at_offset(state.pc.b()).slot();
}

/// A register that the op before has just set to the result of an operator.
pub struct Last<Register>(std::marker::PhantomData<Register>);

impl<Register: Source> Source for Last<Register> {
    #[inline(always)]
    fn tag(state: &State) -> Tag {
        Register::tag(state)
    }

    #[inline(always)]
    fn payload(state: &State) -> u64 {
        Register::payload(state)
    }

    #[inline(always)]
    fn float(state: &State) -> f64 {
        // SAFETY: the register holds a float, and only an op that passed it on leads here.
        let float = unsafe { state.last_float.assume_init() };
        debug_assert_eq!(float.to_bits(), Register::payload(state));
        float
    }
}

macro_rules! constant_sources {
    ($($(#[$doc:meta])* $name:ident($state:pat) = $tag:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl Source for $name {
            #[inline(always)]
            fn tag($state: &State) -> Tag { $tag }
            #[inline(always)]
            fn payload(state: &State) -> u64 { state.pc.constant() }
        }
    )*};
}

constant_sources! {
    /// The op's constant, an integer.
    Integer(_) = Tag::Integer;
    /// The op's constant, a float.
    Float(_) = Tag::Float;
    /// The op's constant, a short string.
    Field(_) = Tag::ShortString;
    /// The op's constant, a number whose tag is in `c`.
    Number(state) = if state.pc.c() == Tag::Integer as i32 { Tag::Integer } else { Tag::Float };
}

/// The op's constant, an integer from 0 to 63, by which a shift needs no tests.
pub struct Bits;

impl Source for Bits {
    #[inline(always)]
    fn tag(_: &State) -> Tag {
        Tag::Integer
    }

    #[inline(always)]
    fn payload(state: &State) -> u64 {
        state.pc.constant() % 64
    }
}

/// Where the table of a field access is, and the opcodes that take over on a miss.
pub trait Holder: Source {
    const GET_SEARCH: Opcode;
    const ADD: Opcode;
    const SET_SEARCH: Opcode;
}

impl Holder for B {
    const GET_SEARCH: Opcode = Opcode::GetFieldSearch;
    const ADD: Opcode = Opcode::AddField;
    const SET_SEARCH: Opcode = Opcode::SetFieldSearch;
}

impl Holder for UpvalueB {
    const GET_SEARCH: Opcode = Opcode::GetUpvalueFieldSearch;
    const ADD: Opcode = Opcode::AddUpvalueField;
    const SET_SEARCH: Opcode = Opcode::SetUpvalueFieldSearch;
}

/// Where the key of an indexing is, and the opcodes that take over on a miss.
pub trait Key: Source {
    const GET_ENTRY: Opcode;
    const GET_SEARCH: Opcode;
    const SET_ENTRY: Opcode;

    /// Whether a store to this item of a list must be left to `SET_ENTRY`.
    #[inline(always)]
    fn is_followed(_state: &State) -> bool {
        false
    }
}

impl Key for C {
    const GET_ENTRY: Opcode = Opcode::GetIndexEntry;
    const GET_SEARCH: Opcode = Opcode::GetIndexSearch;
    const SET_ENTRY: Opcode = Opcode::SetIndexEntry;
}

/// Register `c`, where that is known to have a short string.
pub struct Name;

impl Source for Name {
    #[inline(always)]
    fn tag(_state: &State) -> Tag {
        Tag::ShortString
    }

    #[inline(always)]
    fn payload(state: &State) -> u64 {
        C::payload(state)
    }
}

impl Key for Integer {
    const GET_ENTRY: Opcode = Opcode::GetIntegerEntry;
    const GET_SEARCH: Opcode = Opcode::GetIntegerSearch;
    const SET_ENTRY: Opcode = Opcode::SetIntegerEntry;
}

/// How far the values that start at register `a` reach.
pub trait Extent {
    const IS_OPEN: bool;

    #[inline(always)]
    fn end(state: &State) -> Slot {
        if Self::IS_OPEN {
            state.machine().top
        } else {
            state.b()
        }
    }
}

/// Up to register `b`.
pub struct Fixed;
/// Up to the top of the stack.
pub struct Open;

impl Extent for Fixed {
    const IS_OPEN: bool = false;
}

impl Extent for Open {
    const IS_OPEN: bool = true;
}
