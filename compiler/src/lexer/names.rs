//! Telling a name from other text, without a lexer.

/// By byte. A journal asks for each key of each table that it shows.
const IS_IN_NAMES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Whether Lua reads all of `text` as one name.
#[inline]
pub fn is_name(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit())
        && text.iter().all(|&byte| IS_IN_NAMES[usize::from(byte)])
        && !is_keyword(text)
}

/// [`Token`](super::Token) lists them too, but a lexer takes far longer to set up than this to run.
#[inline]
#[rustfmt::skip]
fn is_keyword(text: &[u8]) -> bool {
    matches!(
        text,
        b"and" | b"break" | b"do" | b"else" | b"elseif" | b"end" | b"false" | b"for" | b"function"
            | b"goto" | b"if" | b"in" | b"local" | b"nil" | b"not" | b"or" | b"repeat" | b"return"
            | b"then" | b"true" | b"until" | b"while"
    )
}
