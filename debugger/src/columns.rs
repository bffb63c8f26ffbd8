//! Between the bytes of a line and the UTF-16 units in which editors count.

/// How many bytes of `line` its first `units` take. Half a character does not count.
pub(crate) fn bytes_in(line: &[u8], mut units: usize) -> usize {
    let text = one_for_one(line);
    let beyond = text.char_indices().find(|(_, character)| {
        let rest = units.checked_sub(character.len_utf16());
        units = rest.unwrap_or(0);
        rest.is_none()
    });
    beyond.map_or(text.len(), |(offset, _)| offset)
}

#[cfg(feature = "dap")]
pub(crate) fn units_in(bytes: &[u8]) -> usize {
    one_for_one(bytes).encode_utf16().count()
}

/// Text with a `?` for each byte that is not UTF-8, so that its offsets are those of the bytes.
fn one_for_one(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    let pieces = chunks.map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()));
    pieces.collect()
}
