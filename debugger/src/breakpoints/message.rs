//! Reading a log point's message.

use crate::evaluation::Compiled;
use crate::{Error, printable};

/// The most bytes in a message. Finding the end of an expression may compile it many times.
const MAX_LENGTH: usize = 4096;

pub(super) enum Part<'a> {
    Text(&'a str),
    Expression(&'a str),
}

pub(super) fn parse(mut message: &str) -> Result<Vec<Part<'_>>, Error> {
    if message.len() > MAX_LENGTH {
        return Err(Error::Invalid(format!(
            "a log message has at most {MAX_LENGTH} bytes"
        )));
    }
    let mut parts = Vec::new();
    while let Some((text, rest)) = message.split_once('{') {
        if let Some(text) = text.strip_suffix('\\') {
            parts.extend([Part::Text(text), Part::Text("{")]);
            message = rest;
        } else {
            let length = expression_length(rest)?;
            parts.extend([Part::Text(text), Part::Expression(&rest[..length])]);
            message = &rest[length + 1..];
        }
    }
    parts.push(Part::Text(message));
    Ok(parts)
}

/// It ends at the first `}` before which it compiles, so it may hold tables and strings.
fn expression_length(text: &str) -> Result<usize, Error> {
    let mut first_error = None;
    for (length, _) in text.match_indices('}') {
        match Compiled::check_expression(&text[..length]) {
            Ok(()) => return Ok(length),
            Err(error) => first_error
                .get_or_insert_with(|| format!("in {{{}}}: {error}", printable(&text[..length]))),
        };
    }
    Err(Error::Syntax(first_error.unwrap_or_else(|| {
        "a '{' is not closed; \\{ is a plain brace".to_owned()
    })))
}
