//! Colour. Text that is painted here must already be printable.

use std::fmt::Write;
use std::io;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use moonstep_compiler::highlight::{Kind, spans};

pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const NAME: Style = AnsiColor::Cyan.on_default();
pub const ARROW: Style = AnsiColor::Yellow.on_default().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();

/// Whether one stream takes colour, by what it is and by `NO_COLOR`, `CLICOLOR` and `TERM`.
#[derive(Clone, Copy)]
pub struct Palette {
    has_colour: bool,
}

impl Palette {
    pub fn of_stdout() -> Self {
        Self::by(AutoStream::choice(&io::stdout()))
    }

    pub fn of_stderr() -> Self {
        Self::by(AutoStream::choice(&io::stderr()))
    }

    fn by(choice: ColorChoice) -> Self {
        Self {
            has_colour: choice != ColorChoice::Never,
        }
    }

    pub fn has_colour(self) -> bool {
        self.has_colour
    }

    /// Styles each line by itself, so that the result can be split into lines.
    pub fn paint(self, style: Style, text: &str) -> String {
        if !self.has_colour {
            return text.to_owned();
        }
        let lines = text.split('\n').map(|line| match line {
            "" => String::new(),
            line => format!("{style}{line}{style:#}"),
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// Highlights Lua source, or a value, which is shown in the same syntax.
    pub fn lua(self, source: &str) -> String {
        if !self.has_colour {
            return source.to_owned();
        }
        let mut painted = String::new();
        let mut passed = 0;
        for (span, kind) in spans(source.as_bytes()) {
            let style = match kind {
                Kind::Keyword => AnsiColor::Magenta.on_default(),
                Kind::Constant => AnsiColor::Yellow.on_default(),
                Kind::String => AnsiColor::Green.on_default(),
                Kind::Comment => FAINT,
            };
            if let Some((before, token)) =
                source.get(passed..span.start).zip(source.get(span.clone()))
            {
                // Writing to a string cannot fail.
                let _ = write!(painted, "{before}{}", self.paint(style, token));
                passed = span.end;
            }
        }
        painted + &source[passed..]
    }
}
