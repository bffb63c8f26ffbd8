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
#[inline(always)]
pub(crate) fn decode(text: &[u8], lax: bool) -> Option<(u32, usize)> {
    let first = *text.first()?;
    if first.is_ascii() {
        return Some((first.into(), 1));
    }
    // Each arm has the least code that needs its length.
    let (code, length) = match first {
        0xc0..0xe0 => decode_sequence::<2>(text, 0x80),
        0xe0..0xf0 => decode_sequence::<3>(text, 0x800),
        0xf0..0xf8 => decode_sequence::<4>(text, 0x1_0000),
        0xf8..0xfc => decode_sequence::<5>(text, 0x20_0000),
        0xfc..0xfe => decode_sequence::<6>(text, 0x400_0000),
        _ => None,
    }?;
    (lax || char::from_u32(code).is_some()).then_some((code, length))
}

#[inline(always)]
fn decode_sequence<const LENGTH: usize>(text: &[u8], least: u32) -> Option<(u32, usize)> {
    let bytes = text.first_chunk::<LENGTH>()?;
    let mut code = u32::from(bytes[0] & 0x7f >> LENGTH);
    for position in 1..LENGTH {
        if !continues_at(bytes, position) {
            return None;
        }
        code = code << 6 | u32::from(bytes[position] & 0x3f);
    }
    (code >= least).then_some((code, LENGTH))
}
