//! UTF-8 as Lua has it: up to six bytes for up to 31 bits, surrogates included.

/// The largest code that can be encoded.
pub(crate) const MAX_CODE: u32 = 0x7fff_ffff;
/// How many bytes that takes.
pub(crate) const MAX_SEQUENCE_LENGTH: usize = 6;

/// Whether `text` has a byte at `position` that cannot start a sequence.
#[inline]
pub(crate) fn continues_at(text: &[u8], position: usize) -> bool {
    text.get(position).is_some_and(|byte| byte & 0xc0 == 0x80)
}

/// The code that `text` starts with, and its length. Unless `lax`, it must be a Unicode scalar.
#[inline]
pub(crate) fn decode(text: &[u8], lax: bool) -> Option<(u32, usize)> {
    /// The least code that needs each length from 2 on.
    const LEAST: [u32; 5] = [0x80, 0x800, 0x1_0000, 0x20_0000, 0x400_0000];
    let first = *text.first()?;
    if first.is_ascii() {
        return Some((first.into(), 1));
    }
    let length = first.leading_ones() as usize;
    let least = *LEAST.get(length.wrapping_sub(2))?;
    let mut code = u32::from(first & 0x7f >> length);
    for position in 1..length {
        if !continues_at(text, position) {
            return None;
        }
        code = code << 6 | u32::from(text[position] & 0x3f);
    }
    (code >= least && (lax || char::from_u32(code).is_some())).then_some((code, length))
}
