//! The commands that say where to stop.

use std::path::Path;

use moonstep_debugger::{Breakpoint, BreakpointId, Catch, Request, Source, Target};

use super::{Program, Repl, Result};
use crate::interactive::command::{Break, Place};
use crate::interactive::show;

impl Repl {
    pub(super) fn obey_break(&mut self, command: Break, program: &mut Program) -> Result {
        match command {
            Break::Add {
                place,
                condition,
                is_temporary,
            } => {
                let request = Request {
                    condition,
                    is_temporary,
                    ..self.request(place, program)?
                };
                self.add(request, program)?;
            }
            Break::Log { place, message } => {
                let request = Request {
                    log_message: Some(message),
                    ..self.request(place, program)?
                };
                self.add(request, program)?;
            }
            Break::Condition(id, condition) => {
                self.change(id, program, |request| request.condition = condition)?
            }
            Break::Hits(id, count) => {
                let count = count.map(|text| text.parse()).transpose()?;
                self.change(id, program, |request| request.hit_count = count)?;
            }
            Break::Enable(id, is_enabled) => {
                self.change(id, program, |request| request.is_enabled = is_enabled)?
            }
            Break::Delete(id) => {
                let kind = show::kind(&program.session().breakpoint(id)?.request);
                program.session().delete_breakpoint(id)?;
                self.console.say(&format!("deleted {kind} {id}"));
            }
            Break::DeleteAll => {
                let breakpoints = program.session().breakpoints().iter();
                let ids: Vec<_> = breakpoints.map(|breakpoint| breakpoint.id).collect();
                if ids.is_empty() {
                    self.console.say("no breakpoints");
                }
                ids.into_iter()
                    .try_for_each(|id| self.obey_break(Break::Delete(id), program))?;
            }
            Break::List => self.say_all(
                program.session().breakpoints().iter().map(show::breakpoint),
                "no breakpoints",
            ),
            Break::Catch(catch) => {
                if let Some(catch) = catch {
                    program.session().set_catch(catch);
                    self.has_chosen_catch = true;
                }
                self.console.say(match program.session().catch() {
                    Catch::None => "no errors stop the program",
                    Catch::Uncaught => "uncaught errors stop the program",
                    Catch::All => "all errors stop the program",
                });
            }
            Break::Forget => {
                self.restore(program.session());
                let count = self
                    .keeper
                    .as_mut()
                    .ok_or("breakpoints are saved only on a terminal")?
                    .forget()?;
                self.console.say(&format!("saved entries dropped: {count}"));
            }
        }
        Ok(())
    }

    fn request(&self, place: Place, program: &mut Program) -> Result<Request> {
        Ok(Request::new(match place {
            Place::Line(line) => Target::Line {
                source: self.source(line.file, program)?,
                line: line.number,
                column: line.column,
            },
            Place::Function(name) => Target::Function(name),
            Place::Writes(expression) => Target::Watch(expression),
        }))
    }

    /// The source that the user means: by default the selected frame's, or else the script. If
    /// there is no such file, the name may be the end of one loaded file's path.
    pub(super) fn source(&self, file: Option<String>, program: &mut Program) -> Result<Source> {
        let current = match program {
            Program::Stopped(program) => program.source(self.selected).map_err(Into::into),
            Program::Absent(_) => self
                .launch
                .file()
                .map(Source::file)
                .ok_or("there is no script yet; give FILE:LINE".into()),
        };
        let file = match (file, current) {
            (None, current) => return current,
            (Some(file), Ok(current)) if current.name() == file => return Ok(current),
            (Some(file), _) => file,
        };
        let mut loaded = program.session().file_names("");
        loaded.retain(|name| !Path::new(&file).exists() && Path::new(name).ends_with(&file));
        match &loaded[..] {
            [] => Ok(Source::file(file)),
            [name] => Ok(Source::file(name)),
            [first, second, ..] => Err(format!("'{file}' could be {first} or {second}").into()),
        }
    }

    fn add(&mut self, request: Request, program: &mut Program) -> Result {
        let added = match program {
            Program::Stopped(program) => program.add_breakpoint_in(self.selected, request)?,
            Program::Absent(session) => session.add_breakpoint(request)?,
        };
        self.show_breakpoint(&added);
        if let Target::Line { source, .. } = &added.request.target
            && program.session().is_edited(source)
        {
            let name = source.name();
            let meaning = if self.is_stopped {
                "this is a line of the old text, which .list shows"
            } else {
                "this is a line of the new text from the next .run on"
            };
            (self.console).warn(&format!(
                "{name} has changed since it was loaded; {meaning}"
            ));
        }
        program.session().tell(self);
        Ok(())
    }

    fn change(
        &mut self,
        id: BreakpointId,
        program: &mut Program,
        change: impl FnOnce(&mut Request),
    ) -> Result {
        let changed = program.session().change_breakpoint(id, change)?;
        self.show_breakpoint(&changed);
        Ok(())
    }

    pub(super) fn show_breakpoint(&mut self, breakpoint: &Breakpoint) {
        self.shown_statuses
            .insert(breakpoint.id, breakpoint.status.clone());
        self.console.say(&show::breakpoint(breakpoint));
    }
}
