//! A front end that obeys terse commands, and notes in a line each all that it is told.

use std::collections::VecDeque;

use moonstep_debugger::{
    Back, Breakpoint, BreakpointId, Catch, Code, Debugger, Ending, Error, Frontend, Move, Position,
    Reason, Request, Resume, Source, Status, Stop, Stopped, Target, Travel,
};

use crate::harness::{launch, locals};

#[derive(Default)]
pub struct Recorder {
    commands: VecDeque<String>,
    notes: Vec<String>,
    /// Those of all the stops so far.
    positions: Vec<Position>,
}

impl Recorder {
    /// Commands have ` | ` between them. Once they run out, the program is continued.
    pub fn new(commands: &str) -> Self {
        Self {
            commands: commands.split(" | ").map(String::from).collect(),
            ..Self::default()
        }
    }

    pub fn take_notes(&mut self) -> String {
        std::mem::take(&mut self.notes).join(" | ")
    }

    /// `goto #2` is to where the third stop was.
    fn travel(&self, command: &str, frame: usize) -> Option<Travel> {
        let (verb, text) = command.split_once(' ').unwrap_or((command, ""));
        Some(match verb {
            "rs" => Travel::Back(Back::Into),
            "rn" => Travel::Back(Back::Over),
            "ro" => Travel::Back(Back::Out { frame }),
            "rc" => Travel::Back(Back::Continue),
            "goto" => Travel::Goto(match text.strip_prefix('#') {
                Some(index) => self.positions[index.parse::<usize>().unwrap()],
                None => text.parse().unwrap(),
            }),
            "why" => Travel::Why {
                frame,
                expression: text.to_owned(),
            },
            _ => return None,
        })
    }

    fn obey(
        &mut self,
        command: &str,
        frame: &mut usize,
        program: &mut Stopped,
    ) -> Result<Option<Resume>, Error> {
        let (verb, text) = command.split_once(' ').unwrap_or((command, ""));
        if let Some(travel) = self.travel(command, *frame) {
            return program.travel(travel).map(Some);
        }
        let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
        let mut change = |change: &dyn Fn(&mut Request)| {
            program
                .change_breakpoint(first.parse().unwrap(), change)
                .map(drop)
        };
        let go = |kind| Ok(Some(Resume::Move(kind)));
        match verb {
            "s" => return go(Move::Into),
            "n" => return go(Move::Over),
            "o" => return go(Move::Out { frame: *frame }),
            "c" => return go(Move::Continue),
            "until" => return go(program.until(*frame, text.parse().unwrap())?),
            "abandon" => return Ok(Some(Resume::Abandon)),
            "if" => {
                change(&|request| request.condition = (!rest.is_empty()).then(|| rest.to_owned()))?
            }
            "log" => change(&|request| request.log_message = Some(rest.to_owned()))?,
            "once" => change(&|request| request.is_temporary = true)?,
            "on" | "off" => change(&|request| request.is_enabled = verb == "on")?,
            "hits" => {
                let count = rest.parse()?;
                change(&|request| request.hit_count = Some(count))?;
            }
            "b" => {
                drop(program.add_breakpoint_in(
                    *frame,
                    Request::new(target(text, program.source(*frame)?)),
                )?)
            }
            "watch" => drop(
                program.add_breakpoint_in(*frame, Request::new(Target::Watch(text.to_owned())))?,
            ),
            "delete" => program.delete_breakpoint(text.parse().unwrap())?,
            "catch" => program.set_catch(if text == "all" {
                Catch::All
            } else {
                Catch::None
            }),
            "budget" => program.set_budget(text.parse().unwrap())?,
            "skip" => program.add_skip(text)?,
            "unskip" => program.remove_skip(text)?,
            "display" => drop(program.add_display(text)?),
            "undisplay" => program.delete_display(text.parse().unwrap())?,
            "frame" => *frame = text.parse().unwrap(),
            "coroutine" => *frame = program.select_coroutine(text.parse().unwrap())?.number,
            _ => self.notes.push(look(verb, text, *frame, program)?),
        }
        Ok(None)
    }
}

fn look(verb: &str, text: &str, frame: usize, program: &mut Stopped) -> Result<String, Error> {
    let joined = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
    Ok(match verb {
        "p" => program
            .evaluate(frame, Code::Line(text.as_bytes()))?
            .join(", "),
        "look" => program.inspect(frame, text.as_bytes())?.value,
        "locals" => locals(program, frame),
        "status" => status(program.breakpoint(text.parse().unwrap())?),
        "count" => program.breakpoint(text.parse().unwrap())?.hits.to_string(),
        "complete" => program.complete(frame, text).candidates.join(" "),
        "list" => {
            let line = program.frame(frame)?.location.unwrap().line;
            program.list(frame, line..=line)?[0].text.trim().to_owned()
        }
        "bt" => joined(
            &mut program
                .frames(0..9)
                .into_iter()
                .map(|frame| base_name(&frame.description)),
        ),
        "slots" => joined(
            &mut program
                .slots(frame)?
                .into_iter()
                .filter_map(|slot| Some(format!("{}={}", slot.name?, slot.value))),
        ),
        "globals" => joined(
            &mut program
                .globals(frame, 0..9)?
                .entries
                .into_iter()
                .map(|entry| format!("{}={}", entry.name, entry.value)),
        ),
        "coroutines" => joined(&mut program.coroutines(0..9).into_iter().map(|each| {
            let line = each.frame.map_or(0, |frame| frame.location.unwrap().line);
            format!(
                "{}{} {:?} {line}",
                if each.is_selected { "*" } else { "" },
                each.number,
                each.status
            )
        })),
        _ => panic!("there is no command '{verb}'"),
    })
}

/// `LINE`, `LINE:COLUMN`, `FILE@LINE` or a function.
pub fn target(text: &str, own: Source) -> Target {
    let (source, place) = text
        .split_once('@')
        .map_or((own, text), |(file, place)| (Source::file(file), place));
    let (line, column) = place
        .split_once(':')
        .map_or((place, None), |(line, column)| (line, column.parse().ok()));
    line.parse()
        .map_or(Target::Function(text.to_owned()), |line| Target::Line {
            source,
            line,
            column,
        })
}

fn base_name(text: &str) -> String {
    text.rsplit('/')
        .next()
        .unwrap()
        .trim_start_matches("test:")
        .to_owned()
}

fn status(breakpoint: &Breakpoint) -> String {
    let status = match &breakpoint.status {
        Status::Bound(places) => {
            let places: Vec<_> = places
                .iter()
                .map(|place| base_name(&place.to_string()))
                .collect();
            format!("at {}", places.join(" "))
        }
        Status::Unverified(why) | Status::Gone(why) => why.clone(),
        other => format!("{other:?}"),
    };
    format!("#{} {status}", breakpoint.id)
}

impl Frontend for Recorder {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        assert!(self.notes.len() < 1000, "the stops do not end");
        let why = match (&stop.reason, &stop.ending) {
            (_, Some(Ending::Returned(values))) => format!("({})", values.join(",")),
            (_, Some(Ending::Unwound(error))) => format!("[{error}]"),
            (Reason::Step | Reason::Entry, _) => String::new(),
            (Reason::Breakpoint(ids), _) => ids.iter().map(|id| format!("#{id}")).collect(),
            (Reason::ConditionFailed(id, error), _) => format!("#{id} !{error}"),
            (Reason::Watch(write), _) => {
                format!(" {}: {} -> {}", write.expression, write.old, write.new)
            }
            (Reason::Cause(cause), _) => {
                let (old, by) = (cause.old.as_deref(), if cause.is_users { "!" } else { "" });
                let cleared = if cause.is_cleared { " cleared" } else { "" };
                format!(" {} => {}{by}{cleared}", old.unwrap_or("new"), cause.new)
            }
            (Reason::Stayed(error), _) => format!(" !{error}"),
            (other, _) => format!(" {other:?}"),
        };
        self.positions.push(stop.position);
        let past = if stop.is_past { "<" } else { "" };
        self.notes.push(format!(
            "{past}{}{why}",
            base_name(&stop.location.to_string())
        ));
        let mut frame = stop.frame;
        for display in program.displayed(frame) {
            self.notes.push(format!(
                "{}={}",
                display.expression,
                display.value.unwrap_or_else(|error| format!("!{error}"))
            ));
        }
        while let Some(command) = self.commands.pop_front() {
            match self.obey(&command, &mut frame, program) {
                Ok(Some(resume)) => return resume,
                Ok(None) => {}
                Err(error) => self.notes.push(format!("!{error}")),
            }
        }
        Resume::Move(Move::Continue)
    }

    fn breakpoint_changed(&mut self, breakpoint: &Breakpoint) {
        self.notes.push(status(breakpoint));
    }

    fn logged(&mut self, _: BreakpointId, message: &str) {
        self.notes.push(format!("log {message}"));
    }

    fn warned(&mut self, message: &str) {
        self.notes.push(format!("warning {}", base_name(message)));
    }
}

/// Asserts all that the front end is told, from the entry stop on, with and without a collection
/// at every safe point. A stop is its line and why, after `<` if it is in the past. Travels that are
/// left at the end start from there. Returns the program's output.
#[track_caller]
pub fn assert_session(program: &str, commands: &str, expected: &str) -> String {
    let [output, _] = [false, true].map(|is_stressed| {
        let debugger = Debugger::new(Recorder::new(commands));
        let (mut run, output) = launch(&debugger, program, is_stressed);
        drop((run.proceed(), run.close()));
        loop {
            let command = debugger.frontend().commands.pop_front();
            let travel = command.and_then(|command| debugger.frontend().travel(&command, 0));
            let Some(travel) = travel else { break };
            debugger.frontend().notes.push("end".to_owned());
            if let Err(error) = run.travel(travel) {
                debugger.frontend().notes.push(format!("!{error}"));
            }
        }
        assert_eq!(
            debugger.frontend().take_notes(),
            expected,
            "stressed: {is_stressed}"
        );
        String::from_utf8(output.take()).unwrap()
    });
    output
}
