//! What a chunk may not exceed, besides [`MAX_REGISTERS`](crate::MAX_REGISTERS).

/// The most locals in scope at once in one function. It leaves registers for temporaries.
pub const MAX_LOCALS: usize = 200;
/// The most upvalues of one function, so that a byte can count them.
pub const MAX_UPVALUES: usize = 255;
/// How deeply statements and expressions may nest. It bounds the compiler's native stack.
pub const MAX_NESTING: usize = 200;
/// The longest source, in bytes, so that 32 bits can count its lines and instructions.
pub const MAX_SOURCE: usize = 1 << 30;
