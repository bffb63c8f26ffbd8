//! The tokens of Lua.

use logos::Logos;

use super::scan::{self, Fault, State};

/// The lexer holds the value of a name, number or string, so that a token is one byte.
#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(utf8 = false, extras = State, error = Fault)]
#[logos(skip r"[ \t\x0B\x0C]+")]
#[logos(skip(r"\n\r?|\r\n?", scan::next_line))]
#[logos(skip("--", scan::comment))]
pub enum Token {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex(r"\.?[0-9]", scan::numeral)]
    Number,
    #[regex(r#"["']"#, scan::quoted_string)]
    #[regex(r"\[=*\[|\[=+", scan::long_string)]
    String,

    #[token("and")] And,
    #[token("break")] Break,
    #[token("do")] Do,
    #[token("else")] Else,
    #[token("elseif")] Elseif,
    #[token("end")] End,
    #[token("false")] False,
    #[token("for")] For,
    #[token("function")] Function,
    #[token("goto")] Goto,
    #[token("if")] If,
    #[token("in")] In,
    #[token("local")] Local,
    #[token("nil")] Nil,
    #[token("not")] Not,
    #[token("or")] Or,
    #[token("repeat")] Repeat,
    #[token("return")] Return,
    #[token("then")] Then,
    #[token("true")] True,
    #[token("until")] Until,
    #[token("while")] While,

    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("//")] DoubleSlash,
    #[token("%")] Percent,
    #[token("^")] Caret,
    #[token("#")] Hash,
    #[token("&")] Ampersand,
    #[token("~")] Tilde,
    #[token("|")] Bar,
    #[token("<<")] ShiftLeft,
    #[token(">>")] ShiftRight,
    #[token("==")] Equal,
    #[token("~=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessOrEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterOrEqual,
    #[token("=")] Assign,
    #[token("(")] OpenParenthesis,
    #[token(")")] CloseParenthesis,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("::")] DoubleColon,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token(",")] Comma,
    #[token(".")] Dot,
    #[token("..")] Concat,
    #[token("...")] Ellipsis,

    /// A byte that starts no token.
    Stray,
    EndOfSource,
}

impl scan::Tokens for Token {}

impl Token {
    /// How a message names a token that the grammar can demand, or that opens a pair.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Do => "'do'",
            Self::End => "'end'",
            Self::For => "'for'",
            Self::Function => "'function'",
            Self::If => "'if'",
            Self::In => "'in'",
            Self::Repeat => "'repeat'",
            Self::Then => "'then'",
            Self::Until => "'until'",
            Self::While => "'while'",
            Self::Greater => "'>'",
            Self::Assign => "'='",
            Self::OpenParenthesis => "'('",
            Self::CloseParenthesis => "')'",
            Self::OpenBrace => "'{'",
            Self::CloseBrace => "'}'",
            Self::CloseBracket => "']'",
            Self::DoubleColon => "'::'",
            Self::Comma => "','",
            Self::EndOfSource => "<eof>",
            _ => "symbol",
        }
    }

    /// Whether a block cannot go on past this token.
    pub fn ends_block(self) -> bool {
        matches!(
            self,
            Self::End | Self::Else | Self::Elseif | Self::Until | Self::EndOfSource
        )
    }
}
