//! A line of arguments, as the user writes it.

/// Stands in for a backslash that is no escape. Unicode keeps it out of all text.
const STAND_IN: &str = "\u{ffff}";

/// Splits a line as a shell would. On Windows a backslash is a part of a path, and escapes nothing.
pub fn split_words(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    if !cfg!(windows) {
        return shell_words::split(line);
    }
    let words = shell_words::split(&line.replace('\\', STAND_IN))?;
    Ok(words.iter().map(|it| it.replace(STAND_IN, "\\")).collect())
}
