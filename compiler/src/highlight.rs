//! What the lexer makes of a text, for showing it in colour.

use std::ops::Range;

use crate::lexer::{Lexer, Token};

/// What a stretch of source is. Names, operators and white space are none of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A reserved word that is not a value.
    Keyword,
    /// A numeral, `nil`, `true` or `false`.
    Constant,
    /// A short or long string.
    String,
    /// One or more comments, and the space between them.
    Comment,
}

/// The stretches of `source` that have a kind, in order. The source need not compile, and may end
/// inside a string or a comment.
///
/// ```
/// use moonstep_compiler::highlight::{Kind, spans};
///
/// assert_eq!(spans(b"return x, 1"), [(0..6, Kind::Keyword), (10..11, Kind::Constant)]);
/// ```
pub fn spans(source: &[u8]) -> Vec<(Range<usize>, Kind)> {
    let mut lexer = Lexer::new(source);
    let mut spans = Vec::new();
    let mut passed = 0;
    loop {
        let token = lexer.advance().ok().map(|()| lexer.current.token);
        let span = lexer.span();
        // The lexer skips only white space and comments.
        let skipped = &source[passed..span.start];
        if let Some(dash) = skipped.iter().position(|&byte| byte == b'-') {
            let end = passed + skipped.trim_ascii_end().len();
            spans.push((passed + dash..end, Kind::Comment));
        }
        passed = span.end;
        let kind = match (token, &source[span.clone()]) {
            (Some(Token::EndOfSource), _) => return spans,
            (Some(Token::Name | Token::Stray), _) => continue,
            (Some(Token::Number | Token::Nil | Token::True | Token::False), _) => Kind::Constant,
            (Some(Token::String), _) | (None, [b'"' | b'\'' | b'[', ..]) => Kind::String,
            (None, [b'-', ..]) => Kind::Comment,
            (Some(_), [b'a'..=b'z', ..]) => Kind::Keyword,
            _ => continue,
        };
        spans.push((span, kind));
    }
}

#[cfg(test)]
mod tests {
    fn marked(source: &str) -> String {
        let spans = super::spans(source.as_bytes()).into_iter();
        let parts = spans.map(|(span, kind)| format!("{kind:?}<{}>", &source[span]));
        parts.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn keywords_count_only_outside_strings_and_comments() {
        assert_eq!(
            marked("if ends - 1 then --[[ if\n]] x = 'if' .. [[\nnil]] or nil -- é\n"),
            "Keyword<if> Constant<1> Keyword<then> Comment<--[[ if\n]]> String<'if'> \
             String<[[\nnil]]> Keyword<or> Constant<nil> Comment<-- é>"
        );
    }

    #[test]
    fn malformed_source_is_marked_as_far_as_it_goes() {
        assert_eq!(
            marked("é 3x 'a\ndo --[[ b"),
            "String<'a> Keyword<do> Comment<--[[ b>"
        );
        assert_eq!(marked("x = [==[ a ]]"), "String<[==[ a ]]>");
    }
}
