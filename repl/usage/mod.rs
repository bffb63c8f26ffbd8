//! What each subcommand takes. One table drives help and completion, and admits the parsers' options.

mod completion;
mod table;

use std::ffi::OsStr;

use lexopt::{Arg, Error, Parser};

pub use self::completion::{SHELLS, answer};
pub use self::table::*;

/// The plain run, or a subcommand.
pub struct Usage {
    /// The first word, which a plain run does not have.
    name: Option<&'static str>,
    /// What may follow that, in each way of calling it.
    calls: &'static [&'static str],
    /// Its line in the list of subcommands.
    summary: &'static str,
    description: &'static str,
    operand: Operand,
    flags: &'static [&'static [Flag]],
    /// Options that are taken but not offered, such as those for its own child processes.
    unlisted: &'static [&'static str],
}

/// What a word is that is not an option.
enum Operand {
    Nothing,
    /// A script, which takes all the words after it.
    ScriptAndArguments,
    Script,
    Shell,
}

/// An option.
struct Flag {
    names: &'static [&'static str],
    value: Value,
    summary: &'static str,
}

/// What follows an option, and what help calls it.
#[derive(Clone, Copy)]
enum Value {
    Nothing,
    Text(&'static str),
    File,
    OneOf(&'static str, &'static [&'static str]),
}

impl Usage {
    /// That of a command line with this first word.
    pub fn of(word: &OsStr) -> &'static Self {
        let is_named = |usage: &&&Self| usage.name.is_some_and(|name| word == name);
        SUBCOMMANDS.iter().find(is_named).unwrap_or(&&RUN)
    }

    /// The next argument. An option is refused unless the table has it.
    pub fn next<'a>(&self, parser: &'a mut Parser) -> Result<Option<Arg<'a>>, Error> {
        let rest = parser.try_raw_args();
        let word = rest.and_then(|rest| Some(rest.peek()?.display().to_string()));
        let argument = parser.next()?;
        let (name, word) = match argument {
            Some(Arg::Short(letter)) => (format!("-{letter}"), word),
            Some(Arg::Long(name)) => (format!("--{name}"), None),
            _ => return Ok(argument),
        };
        match self.flag(&name) {
            Some(flag) if flag.names.contains(&"--help") => Ok(Some(Arg::Long("help"))),
            None if !self.unlisted.contains(&&*name) => {
                Err(format!("unrecognized option '{}'", word.unwrap_or(name)).into())
            }
            _ => Ok(argument),
        }
    }

    /// What `--help` shows.
    pub fn help(&self) -> String {
        let mut text = format!("{}\n\n{}\n", self.synopsis(), self.description);
        if self.name.is_none() {
            text += "\nCommands, each with its own --help:\n";
            for usage in SUBCOMMANDS {
                text += &row(usage.name.unwrap_or_default(), usage.summary);
            }
        }
        text += "\nOptions:\n";
        for flag in self.flags() {
            let names = flag.names.join(", ");
            text += &match flag.value {
                Value::Nothing => row(&names, flag.summary),
                Value::Text(value) => row(&format!("{names} {value}"), flag.summary),
                Value::File => row(&format!("{names} FILE"), flag.summary),
                Value::OneOf(value, words) => {
                    row(&format!("{names} {value}"), flag.summary) + &row("", &words.join(", "))
                }
            };
        }
        text
    }

    /// What is shown after a mistake. For a plain run that is all the help, as in `lua5.4`.
    pub fn reminder(&self) -> String {
        match self.name {
            Some(name) => format!("{}\nsee 'moonstep {name} --help'", self.synopsis()),
            None => self.help().trim_end().to_owned(),
        }
    }

    fn synopsis(&self) -> String {
        let name = self.name.map_or_else(String::new, |it| format!("{it} "));
        let calls = self.calls.iter().map(|it| format!("moonstep {name}{it}"));
        format!("usage: {}", calls.collect::<Vec<_>>().join("\n       "))
    }

    fn flags(&self) -> impl Iterator<Item = &'static Flag> {
        self.flags.iter().copied().flatten()
    }

    fn flag(&self, name: &str) -> Option<&'static Flag> {
        self.flags().find(|flag| flag.names.contains(&name))
    }
}

fn row(term: &str, meaning: &str) -> String {
    format!("  {term:<19}{meaning}\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command_line::{Command, parse};

    fn usages() -> impl Iterator<Item = &'static Usage> {
        [&RUN].into_iter().chain(SUBCOMMANDS)
    }

    /// Parses some options within the least that their command needs.
    fn parse_within(usage: &Usage, options: &[&str]) -> Result<Command, String> {
        let rest: &[&str] = match (usage.name, &usage.operand) {
            (None, _) if options == ["--wait"] => &["--listen=0", "main.lua"],
            (Some("sweep"), _) => &["--input=a", "main.lua"],
            (_, Operand::Script | Operand::ScriptAndArguments) => &["main.lua"],
            (_, Operand::Shell) => &["bash"],
            (_, Operand::Nothing) => &[],
        };
        let words = [&["moonstep"], usage.name.as_slice(), options, rest].concat();
        parse(words.into_iter().map(Into::into).collect()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_parsers_take_every_option_and_value_of_the_table() {
        for usage in usages() {
            for flag in usage.flags() {
                let values = match flag.value {
                    Value::Nothing => vec![None],
                    Value::Text(_) => vec![Some("1")],
                    Value::File => vec![Some("/dev/null")],
                    Value::OneOf(_, words) => words.iter().copied().map(Some).collect(),
                };
                // What follows `--` is no option.
                for &name in flag.names.iter().filter(|&&name| name != "--") {
                    for value in &values {
                        let options = [&[name], value.as_slice()].concat();
                        match parse_within(usage, &options) {
                            Ok(Command::Help) => assert!(flag.names.contains(&"--help")),
                            Ok(Command::Run(run)) => {
                                assert_eq!(run.words[run.script_index], b"main.lua", "{name}")
                            }
                            Ok(_) => assert!(!flag.names.contains(&"--help")),
                            Err(error) => {
                                assert!(error.starts_with("this build has no"), "{name}: {error}")
                            }
                        }
                    }
                }
            }
        }
    }

    #[test]
    fn the_parsers_refuse_the_options_of_other_commands() {
        let names = || usages().flat_map(Usage::flags).flat_map(|flag| flag.names);
        for usage in usages().filter(|usage| parse_within(usage, &[]).is_ok()) {
            for name in names().filter(|&&name| name != "--" && usage.flag(name).is_none()) {
                let refusal = format!("unrecognized option '{name}'");
                assert_eq!(parse_within(usage, &[name]).err(), Some(refusal));
            }
        }
    }

    #[test]
    fn help_fits_a_terminal() {
        for usage in usages() {
            for line in usage.help().lines() {
                assert!(line.len() <= 80, "{line}");
            }
        }
    }
}
