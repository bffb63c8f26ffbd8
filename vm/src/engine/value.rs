//! The machine's representation of a Lua value.

use moonstep_compiler::Constant;
use moonstep_compiler::number::{Number, float_to_integer};

use super::object::{
    Closure, Gc, Header, Native, Object, StringObject, TableObject, ThreadObject, UserDataObject,
};

/// What a value is. The order matters: false values come first, and objects last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Tag {
    Nil,
    False,
    True,
    Integer,
    Float,
    /// A number that only tells things apart.
    LightUserData,
    /// Interned, so two are equal only if they are the same object.
    ShortString,
    LongString,
    Table,
    Closure,
    Native,
    UserData,
    Thread,
}

/// A value that keeps nothing alive. The payload of nil and the booleans means nothing.
///
/// It is always copied field by field: a 16-byte copy would wait for the two smaller stores
/// that wrote it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Raw {
    pub payload: u64,
    pub tag: Tag,
}

/// Defines the conversions between values and each kind of object that has one tag.
macro_rules! object_conversions {
    ($($tag:ident $object:ident $accessor:ident;)*) => {$(
        impl Raw {
            #[inline(always)]
            pub fn $accessor(self) -> Option<Gc<$object>> {
                // SAFETY: the tag says what the payload points to.
                if self.tag == Tag::$tag { Some(unsafe { Gc::from_bits(self.payload) }) } else { None }
            }
        }

        impl From<Gc<$object>> for Raw {
            #[inline(always)]
            fn from(object: Gc<$object>) -> Self {
                Self { payload: object.bits(), tag: Tag::$tag }
            }
        }
    )*
        impl From<Gc<Header>> for Raw {
            #[inline]
            fn from(header: Gc<Header>) -> Self {
                match header.object() {
                    $(Object::$tag(object) => object.into(),)*
                    Object::Upvalue(_) => unreachable!("an upvalue is no value"),
                }
            }
        }
    };
}

object_conversions! {
    Table TableObject as_table;
    Closure Closure as_closure;
    Native Native as_native;
    UserData UserDataObject as_user_data;
    Thread ThreadObject as_thread;
}

impl From<Gc<StringObject>> for Raw {
    #[inline(always)]
    fn from(string: Gc<StringObject>) -> Self {
        let tag = if string.is_short() {
            Tag::ShortString
        } else {
            Tag::LongString
        };
        Self {
            payload: string.bits(),
            tag,
        }
    }
}

impl From<Number> for Raw {
    #[inline(always)]
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(value) => Self::integer(value),
            Number::Float(value) => Self::float(value),
        }
    }
}

impl Raw {
    pub const NIL: Self = Self {
        payload: 0,
        tag: Tag::Nil,
    };

    #[inline(always)]
    pub const fn boolean(value: bool) -> Self {
        Self {
            payload: 0,
            tag: if value { Tag::True } else { Tag::False },
        }
    }

    #[inline(always)]
    pub const fn integer(value: i64) -> Self {
        Self {
            payload: value as u64,
            tag: Tag::Integer,
        }
    }

    #[inline(always)]
    pub const fn float(value: f64) -> Self {
        Self {
            payload: value.to_bits(),
            tag: Tag::Float,
        }
    }

    pub const fn light_user_data(payload: u64) -> Self {
        Self {
            payload,
            tag: Tag::LightUserData,
        }
    }

    /// A constant's value, or else the bytes of the string that it needs.
    pub fn of_constant(constant: &Constant) -> Result<Self, &[u8]> {
        match *constant {
            Constant::Nil => Ok(Self::NIL),
            Constant::Boolean(value) => Ok(Self::boolean(value)),
            Constant::Integer(value) => Ok(Self::integer(value)),
            Constant::Float(value) => Ok(Self::float(value)),
            Constant::String(ref bytes) => Err(bytes),
        }
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.tag == Tag::Nil
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        self.tag > Tag::False
    }

    #[inline(always)]
    pub fn is_function(self) -> bool {
        matches!(self.tag, Tag::Closure | Tag::Native)
    }

    #[inline(always)]
    pub fn as_integer(self) -> Option<i64> {
        (self.tag == Tag::Integer).then_some(self.payload as i64)
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<Number> {
        match self.tag {
            Tag::Integer => Some(Number::Integer(self.payload as i64)),
            Tag::Float => Some(Number::Float(f64::from_bits(self.payload))),
            _ => None,
        }
    }

    /// The number that this is, or that this string spells.
    #[inline]
    pub fn to_number(self) -> Option<Number> {
        self.as_number()
            .or_else(|| moonstep_compiler::number::parse(self.as_string()?.bytes()))
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<Gc<StringObject>> {
        // SAFETY: the tag says what the payload points to.
        matches!(self.tag, Tag::ShortString | Tag::LongString)
            .then(|| unsafe { Gc::from_bits(self.payload) })
    }

    /// The header of any object but a string.
    #[inline(always)]
    pub fn as_object(self) -> Option<Gc<Header>> {
        // SAFETY: every object but a string starts with a header.
        (self.tag >= Tag::Table).then(|| unsafe { Gc::from_bits(self.payload) })
    }

    /// The one form that all equal keys take in a table.
    #[inline(always)]
    pub fn as_key(self) -> Self {
        match self.tag {
            Tag::Float => {
                float_to_integer(f64::from_bits(self.payload)).map_or(self, Self::integer)
            }
            Tag::Nil | Tag::False | Tag::True => Self {
                payload: 0,
                tag: self.tag,
            },
            _ => self,
        }
    }

    /// Whether it equals just the keys with the same bits: an integer, a short string or an object.
    #[inline(always)]
    pub fn is_plain_key(self) -> bool {
        matches!(self.tag, Tag::Integer | Tag::ShortString) || self.tag >= Tag::Table
    }

    /// Equality without metamethods.
    #[inline]
    pub fn equals(self, other: Self) -> bool {
        let (left, right) = (self.as_key(), other.as_key());
        left.tag == right.tag
            && match left.tag {
                Tag::Float => f64::from_bits(left.payload) == f64::from_bits(right.payload),
                Tag::LongString => left.has_same_bytes(right),
                _ => left.payload == right.payload,
            }
    }

    pub fn has_same_bytes(self, other: Self) -> bool {
        self.as_string()
            .zip(other.as_string())
            .is_some_and(|(left, right)| left == right || left.bytes() == right.bytes())
    }
}

/// The types that `type` tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// `nil`.
    Nil,
    /// `true` or `false`.
    Boolean,
    /// An integer or a float.
    Number,
    /// Any bytes.
    String,
    /// A table.
    Table,
    /// A Lua function or a native one.
    Function,
    /// A full or a light userdata.
    UserData,
    /// A coroutine, or the main thread.
    Thread,
}

impl Type {
    /// Each type's name, in the order of the variants.
    pub(crate) const NAMES: [&str; 8] = [
        "nil", "boolean", "number", "string", "table", "function", "userdata", "thread",
    ];

    /// What `type` calls it.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl Tag {
    pub const COUNT: usize = Self::Thread as usize + 1;

    /// This tag, and the other of its type if there is one. Light userdata stand alone.
    pub fn with_twin(self) -> [Self; 2] {
        match self {
            Self::False | Self::True => [Self::False, Self::True],
            Self::Integer | Self::Float => [Self::Integer, Self::Float],
            Self::ShortString | Self::LongString => [Self::ShortString, Self::LongString],
            Self::Closure | Self::Native => [Self::Closure, Self::Native],
            _ => [self; 2],
        }
    }

    #[inline(always)]
    pub fn lua_type(self) -> Type {
        match self {
            Self::Nil => Type::Nil,
            Self::False | Self::True => Type::Boolean,
            Self::Integer | Self::Float => Type::Number,
            Self::ShortString | Self::LongString => Type::String,
            Self::Table => Type::Table,
            Self::Closure | Self::Native => Type::Function,
            Self::LightUserData | Self::UserData => Type::UserData,
            Self::Thread => Type::Thread,
        }
    }
}

/// The size of a value in memory.
pub const SLOT_SIZE: usize = size_of::<Raw>();

/// The address of a value in a stack, an upvalue or a table's list.
///
/// Whoever makes one keeps it within its buffer, and drops it before the buffer can move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Slot(*mut Raw);

impl Slot {
    /// For an empty buffer.
    pub const NOWHERE: Self = Self(std::ptr::dangling_mut());

    #[inline(always)]
    pub fn at(address: *mut u8) -> Self {
        Self(address.cast())
    }

    #[inline(always)]
    pub fn address(self) -> *mut u8 {
        self.0.cast()
    }

    #[inline(always)]
    pub fn add(self, slots: usize) -> Self {
        Self(self.0.wrapping_add(slots))
    }

    #[inline(always)]
    pub fn sub(self, slots: usize) -> Self {
        Self(self.0.wrapping_sub(slots))
    }

    #[inline(always)]
    pub fn add_bytes(self, bytes: usize) -> Self {
        Self(self.0.wrapping_byte_add(bytes))
    }

    /// The number of slots from `start` up to this one.
    #[inline(always)]
    pub fn since(self, start: Self) -> usize {
        debug_assert!(self >= start);
        (self.0.addr() - start.0.addr()) / SLOT_SIZE
    }

    #[inline(always)]
    pub fn tag(self) -> Tag {
        // SAFETY: a slot is within its buffer (see the type).
        unsafe { (*self.0).tag }
    }

    #[inline(always)]
    pub fn payload(self) -> u64 {
        // SAFETY: a slot is within its buffer.
        unsafe { (*self.0).payload }
    }

    /// The payload, loaded straight into a floating-point register.
    #[inline(always)]
    pub fn float(self) -> f64 {
        // SAFETY: a slot is within its buffer, and starts with its payload.
        unsafe { self.0.cast::<f64>().read() }
    }

    #[inline(always)]
    pub fn get(self) -> Raw {
        Raw {
            payload: self.payload(),
            tag: self.tag(),
        }
    }

    #[inline(always)]
    pub fn set(self, value: Raw) {
        // SAFETY: a slot is within its buffer.
        unsafe {
            (*self.0).payload = value.payload;
            (*self.0).tag = value.tag;
        }
    }

    /// Gives a slot that holds an integer another one.
    #[inline(always)]
    pub fn replace_integer(self, value: i64) {
        debug_assert_eq!(self.tag(), Tag::Integer);
        // SAFETY: a slot is within its buffer, and any payload is an integer.
        unsafe { (*self.0).payload = value as u64 }
    }

    /// Sets the slots from this one up to `end` to nil.
    #[inline(always)]
    pub fn clear_until(mut self, end: Self) {
        while self < end {
            self.set(Raw::NIL);
            self = opaque(self).add(1);
        }
    }

    /// Copies `count` values, first to last, to a place that is lower or does not overlap.
    #[inline(always)]
    pub fn copy_to(mut self, mut to: Self, count: usize) {
        let end = self.add(count);
        while self < end {
            to.set(self.get());
            self = opaque(self).add(1);
            to = to.add(1);
        }
    }

    /// Moves `count` values one slot higher.
    #[inline(always)]
    pub fn shift_up(self, count: usize) {
        let mut to = self.add(count);
        while to > self {
            to.set(to.sub(1).get());
            to = opaque(to).sub(1);
        }
    }

    /// Copies `count` values to anywhere; the better choice for many.
    #[inline]
    pub fn move_to(self, to: Self, count: usize) {
        // SAFETY: both ranges are within their buffers.
        unsafe { std::ptr::copy(self.0, to.0, count) }
    }

    #[inline(always)]
    pub fn values(self, count: usize) -> impl DoubleEndedIterator<Item = Raw> {
        (0..count).map(move |index| self.add(index).get())
    }
}

/// Keeps LLVM from unrolling a loop that seldom runs more than twice.
#[inline(always)]
fn opaque(slot: Slot) -> Slot {
    Slot(super::hints::opaque(slot.0))
}
