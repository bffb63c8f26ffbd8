//! Reads the grammar.
//!
//! A line `== name` starts a group of rules, one a line. Those after a line `==` are chosen only
//! while there is depth to spare, so the ones before it must not lead back to the group. A rule
//! may start with a weight, as in `3* `, and goes on in the lines below it that are indented. Lines
//! that start with `--` are comments.
//!
//! A rule is Lua text. Outside double quotes, these have a meaning:
//!
//! | Notation | Meaning |
//! |---|---|
//! | `$name` | A rule of that group |
//! | `$block` | Some of `declaration` and `statement`, in a scope of their own |
//! | `?type`, `!type` | A variable in scope, or one that may be assigned. Without one, the rule is not chosen |
//! | `@1` to `@9` | A new name, the same all through the rule |
//! | `` `let type text` `` | Makes `text` a variable for the rest of the rule, or of the block in a `declaration` |
//! | `` `var type text` `` | The same, and it may be assigned |
//! | `` `forget` `` | Ends the scope of the rule's variables |
//! | `function` | Also hides `...`, loops and labels for the rest of the rule |
//! | `` `repeat least most name` `` | Many rules of that group, whose variables stay in scope |
//! | A space | A space or a new line |

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

const FILES: [&str; 5] = [
    include_str!("grammar/literals.txt"),
    include_str!("grammar/expressions.txt"),
    include_str!("grammar/statements.txt"),
    include_str!("grammar/control.txt"),
    include_str!("grammar/library.txt"),
];

/// The groups by name.
pub static GRAMMAR: LazyLock<HashMap<&str, Group>> = LazyLock::new(read_grammar);

#[derive(Default)]
pub struct Group {
    /// A rule stands here as many times as its weight.
    pub rules: Vec<Rule>,
    /// Where the rules that need depth start, if there are any.
    pub first_deep: Option<usize>,
}

pub type Rule = Vec<Piece>;

#[derive(Clone)]
pub enum Piece {
    Text(&'static str),
    Space,
    Group(&'static str),
    Block,
    Variable(Access),
    Name(usize),
    Declare(Access, Rule),
    Forget,
    Repeat(RangeInclusive<usize>, &'static str),
}

/// What a variable offers, or what a rule wants of one.
#[derive(Clone, Copy)]
pub struct Access {
    pub kind: &'static str,
    pub assigns: bool,
}

fn read_grammar() -> HashMap<&'static str, Group> {
    let mut groups = HashMap::<_, Group>::new();
    let mut name = "";
    let mut lines = FILES.iter().flat_map(|file| file.lines()).peekable();
    while let Some(line) = lines.next() {
        if let Some(next) = line.strip_prefix("== ") {
            name = next;
        } else if !line.is_empty() && !line.starts_with("--") {
            let group = groups.entry(name).or_default();
            if line == "==" {
                group.first_deep = Some(group.rules.len());
                continue;
            }
            let (weight, text) = line
                .split_once("* ")
                .and_then(|(weight, text)| Some((weight.parse().ok()?, text)))
                .unwrap_or((1, line));
            let mut rule = read_rule(text);
            while let Some(more) = lines.next_if(|line| line.starts_with(' ')) {
                rule.push(Piece::Text("\n"));
                rule.extend(read_rule(more.trim_start()));
            }
            group.rules.extend(std::iter::repeat_n(rule, weight));
        }
    }
    groups
}

fn read_rule(mut text: &'static str) -> Rule {
    let mut rule = Vec::new();
    while !text.is_empty() {
        let (piece, length) = read_piece(text);
        rule.push(piece);
        text = &text[length..];
    }
    rule
}

/// The first piece of `text`, and its length.
fn read_piece(text: &'static str) -> (Piece, usize) {
    let rest = &text[1..];
    let until = |ends: fn(char) -> bool| &rest[..rest.find(ends).unwrap_or(rest.len())];
    let word = until(|letter| !letter.is_ascii_lowercase() && letter != '_');
    match text.as_bytes()[0] {
        b' ' => (Piece::Space, 1),
        b'$' if word == "block" => (Piece::Block, 1 + word.len()),
        b'$' => (Piece::Group(word), 1 + word.len()),
        sign @ (b'?' | b'!') => {
            let (kind, assigns) = (word, sign == b'!');
            (Piece::Variable(Access { kind, assigns }), 1 + word.len())
        }
        b'@' => (Piece::Name(usize::from(rest.as_bytes()[0] - b'1')), 2),
        b'`' => {
            let directive = until(|letter| letter == '`');
            (read_directive(directive), 2 + directive.len())
        }
        b'"' => {
            let length = 2 + until(|letter| letter == '"').len();
            (Piece::Text(&text[..length]), length)
        }
        _ => {
            let length = 1 + until(|letter| " $?!@`\"".contains(letter)).len();
            (Piece::Text(&text[..length]), length)
        }
    }
}

fn read_directive(directive: &'static str) -> Piece {
    let count = |text: &str| text.parse().expect("a count is a number");
    match directive.split(' ').collect::<Vec<_>>()[..] {
        ["forget"] => Piece::Forget,
        [verb @ ("let" | "var"), kind, text] => {
            let assigns = verb == "var";
            Piece::Declare(Access { kind, assigns }, read_rule(text))
        }
        ["repeat", least, most, group] => Piece::Repeat(count(least)..=count(most), group),
        _ => panic!("the grammar has no directive `{directive}`"),
    }
}
