//! Tab in a shell. Each shell's script only passes the line to `moonstep completions --line`.

use super::{Operand, SUBCOMMANDS, Usage, Value};

/// Each shell, and its script.
pub const SHELLS: [(&str, &str); 3] = [
    ("bash", include_str!("moonstep.bash")),
    ("zsh", include_str!("moonstep.zsh")),
    ("fish", include_str!("moonstep.fish")),
];

#[derive(Default)]
struct Offer {
    /// Whole words, each with what it means.
    words: Vec<(String, &'static str)>,
    has_files: bool,
}

/// What can finish a command line that is typed as far as the cursor. The first line is `files` if
/// the shell should add those, and else `words`. Each other line is a word, a tab and its meaning.
pub fn answer(line: &str) -> String {
    let words = split(line);
    let [_, before @ .., word] = &words[..] else {
        return "files\n".to_owned();
    };
    let offer = offer(before, word);
    let mut text = String::from(if offer.has_files {
        "files\n"
    } else {
        "words\n"
    });
    for (whole, meaning) in offer.words.iter().filter(|it| it.0.starts_with(word)) {
        text += &format!("{whole}\t{meaning}\n");
    }
    text
}

/// The last word is the one at the cursor, which may be empty or within an open quote. There are
/// none if the cursor is in a comment.
fn split(line: &str) -> Vec<String> {
    const CURSOR: char = '\0';
    let with_cursor = |quote| shell_words::split(&format!("{line}{CURSOR}{quote}")).ok();
    let words = ["", "'", "\""].into_iter().find_map(with_cursor);
    let mut words = words.unwrap_or_default();
    if words.last_mut().and_then(String::pop) != Some(CURSOR) {
        words.clear();
    }
    words
}

fn offer(before: &[String], word: &str) -> Offer {
    let usage = Usage::of(before.first().map_or("", String::as_str).as_ref());
    let value_of = |name: &str| usage.flag(name).map_or(Value::Nothing, |flag| flag.value);
    let mut rest = before.iter().skip(usage.name.iter().count());
    let mut has_operand = false;
    while let Some(earlier) = rest.next() {
        match value_of(earlier) {
            Value::Nothing if earlier == "--" => return Offer::of_value(Value::File, ""),
            Value::Nothing => has_operand |= earlier == "-" || !earlier.starts_with('-'),
            value if rest.next().is_none() => return Offer::of_value(value, ""),
            _ => {}
        }
        if has_operand && matches!(usage.operand, Operand::ScriptAndArguments) {
            return Offer::of_value(Value::File, "");
        }
    }
    if let Some((name, _)) = word.split_once('=').filter(|_| word.starts_with("--")) {
        return Offer::of_value(value_of(name), &format!("{name}="));
    }
    if word.starts_with('-') || has_operand {
        return Offer::of_flags(usage);
    }
    let subcommands = SUBCOMMANDS.iter().filter(|_| before.is_empty());
    match usage.operand {
        Operand::Nothing => Offer::of_flags(usage),
        Operand::Shell => Offer::of_words(SHELLS.map(|(name, _)| (name.to_owned(), ""))),
        Operand::Script | Operand::ScriptAndArguments => Offer {
            has_files: true,
            ..Offer::of_words(subcommands.filter_map(|it| Some((it.name?.to_owned(), it.summary))))
        },
    }
}

impl Offer {
    fn of_words(words: impl IntoIterator<Item = (String, &'static str)>) -> Self {
        Self {
            words: words.into_iter().collect(),
            has_files: false,
        }
    }

    fn of_flags(usage: &Usage) -> Self {
        Self::of_words(usage.flags().flat_map(|flag| {
            let names = flag.names.iter().filter(|&&name| name != "--");
            names.map(|&name| (name.to_owned(), flag.summary))
        }))
    }

    fn of_value(value: Value, prefix: &str) -> Self {
        match value {
            Value::OneOf(_, words) => {
                Self::of_words(words.iter().map(|word| (format!("{prefix}{word}"), "")))
            }
            _ => Self {
                has_files: matches!(value, Value::File),
                ..Self::default()
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::answer;

    #[test]
    fn each_place_in_a_line_has_its_own_offer() {
        for (line, expected) in [
            ("d", "files debug dap disasm"),
            ("-E d", "files"),
            ("--s", "words --seed --sandbox"),
            ("--seed ", "words"),
            ("-e 'x = 1' --li", "words --listen"),
            ("-e 'x = ", "words"),
            ("--seed=1 main.lua --s", "files"),
            ("- --s", "files"),
            ("-- --s", "files"),
            ("debug ", "files"),
            ("debug # d", "files"),
            ("debug -x ", "files"),
            ("debug --stdin=", "files"),
            ("debug -c .next --c", "words --config"),
            ("debug main.lua --c", "files"),
            ("dap --p", "words --port"),
            (
                "sweep main.lua --input '-a b' --j",
                "words --journal --json",
            ),
            ("sweep --until ", "words all firstFailure"),
            ("sweep --failing=e", "words --failing=exitCode"),
            ("disasm main.lua ", "words -h --help"),
            ("completions ", "words bash zsh fish"),
        ] {
            let answer = answer(&format!("moonstep {line}"));
            let words: Vec<_> = answer
                .lines()
                .flat_map(|it| it.split('\t').next())
                .collect();
            assert_eq!(words.join(" "), expected, "{line}");
        }
    }
}
