//! Breakpoints, which a client always sets a whole list at a time.

use std::collections::HashMap;
use std::process;

use dap::requests::DataBreakpointInfoArguments;
use dap::responses::DataBreakpointInfoResponse;
use dap::types::DataBreakpointAccessType;
use serde_json::json;

use super::client::Client;
use super::references::{References, Thing};
use crate::dap::message::{self, Answer, Failure, body};
use crate::dap::payload::{
    self, BreakpointEvent, BreakpointLocationsArguments, BreakpointNumber, Breakpoints,
    SetBreakpoints, Wish,
};
use crate::{Breakpoint, BreakpointId, Request, Session, Source, Status, Stop, Stopped, Target};

/// Which of a client's lists a request replaces.
#[derive(Clone, PartialEq)]
enum List {
    Lines(Source),
    Functions,
    Data,
}

struct Entry {
    list: List,
    wish: Wish,
    number: Option<BreakpointNumber>,
}

/// The breakpoints that a client has set.
#[derive(Default)]
pub struct Lists(HashMap<BreakpointId, Entry>);

impl Lists {
    pub fn number_of(&self, id: BreakpointId) -> Option<BreakpointNumber> {
        self.0.get(&id)?.number
    }

    pub fn delete_all(self, session: &mut Session) {
        for id in self.0.into_keys() {
            let _ = session.delete_breakpoint(id);
        }
    }
}

/// Where breakpoints are set: at a stop, which gives names a frame, or else just in the session.
pub trait Setting {
    fn session(&mut self) -> &mut Session;

    /// Adds a breakpoint, with its names read in the frame that has this reference.
    fn add(
        &mut self,
        request: Request,
        frame: Option<i64>,
        references: &mut References,
    ) -> Result<Breakpoint, Failure>;
}

const NOT_OF_THIS_STOP: &str = "a data breakpoint can only be set at the stop where it was chosen";

impl Setting for Session {
    fn session(&mut self) -> &mut Session {
        self
    }

    fn add(
        &mut self,
        request: Request,
        frame: Option<i64>,
        _: &mut References,
    ) -> Result<Breakpoint, Failure> {
        match frame {
            Some(_) => Err(NOT_OF_THIS_STOP.into()),
            None => Ok(self.add_breakpoint(request)?),
        }
    }
}

impl Setting for Stopped<'_, '_> {
    fn session(&mut self) -> &mut Session {
        self
    }

    fn add(
        &mut self,
        request: Request,
        frame: Option<i64>,
        references: &mut References,
    ) -> Result<Breakpoint, Failure> {
        let Some(frame) = frame else {
            return Ok(self.add_breakpoint(request)?);
        };
        let (frame, _) = references.get(frame, self).map_err(|_| NOT_OF_THIS_STOP)?;
        Ok(self.add_breakpoint_in(frame.number, request)?)
    }
}

impl Client {
    /// A breakpoint that is asked for again is left as it is, with its count of hits.
    pub(super) fn set_breakpoints(
        &mut self,
        request: &message::Request,
        setting: &mut impl Setting,
    ) -> Answer {
        let arguments: SetBreakpoints = request.decode()?;
        let list = match request.command() {
            "setFunctionBreakpoints" => List::Functions,
            "setDataBreakpoints" => List::Data,
            _ => List::Lines((self.dialect).read_source(&arguments.source.unwrap_or_default())?),
        };
        let mut old: HashMap<Wish, Vec<BreakpointId>> = HashMap::new();
        for (id, entry) in self.lists.0.extract_if(|_, entry| entry.list == list) {
            old.entry(entry.wish).or_default().push(id);
        }

        let mut breakpoints = Vec::new();
        for wanted in arguments.breakpoints.unwrap_or_default() {
            let (number, wish) = (wanted.id, wanted.wish);
            let set = match old.get_mut(&wish).and_then(Vec::pop) {
                Some(id) => Ok(setting.session().breakpoint(id)?.clone()),
                None => self.add(&list, &wish, setting),
            };
            breakpoints.push(match set {
                Ok(breakpoint) => {
                    let list = list.clone();
                    (self.lists.0).insert(breakpoint.id, Entry { list, wish, number });
                    self.describe(&breakpoint)
                }
                Err(failure) => payload::Breakpoint {
                    id: number,
                    line: wish.line,
                    ..unverified("failed", failure.explanation())
                },
            });
        }
        for id in old.into_values().flatten() {
            setting.session().delete_breakpoint(id)?;
        }
        Ok(body(Breakpoints { breakpoints }))
    }

    fn add(
        &mut self,
        list: &List,
        wish: &Wish,
        setting: &mut impl Setting,
    ) -> Result<Breakpoint, Failure> {
        let mut frame = None;
        let target = match list {
            List::Lines(source) => {
                let line = (self.dialect).read_line(wish.line.ok_or("it has no line")?);
                let read =
                    |column| (self.dialect).read_column(setting.session(), source, line, column);
                let (source, column) = (source.clone(), wish.column.map(read));
                Target::Line {
                    source,
                    line,
                    column,
                }
            }
            List::Functions => {
                let name = wish.name.as_deref().ok_or("it has no name")?;
                Target::Function(name.trim().to_owned())
            }
            List::Data => {
                let id = wish.data_id.as_deref().and_then(read_data_id);
                let (reference, expression) = id.ok_or(NOT_OF_THIS_STOP)?;
                frame = Some(reference);
                Target::Watch(expression.to_owned())
            }
        };
        // Editors send a field that the user has emptied.
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let request = Request {
            condition: given(&wish.condition),
            hit_count: given(&wish.hit_condition)
                .map(|it| it.parse())
                .transpose()?,
            log_message: given(&wish.log_message),
            ..Request::new(target)
        };
        setting.add(request, frame, &mut self.references)
    }

    fn describe(&self, breakpoint: &Breakpoint) -> payload::Breakpoint {
        let entry = self.lists.0.get(&breakpoint.id);
        let (line, column) = entry.map_or((None, None), |it| (it.wish.line, it.wish.column));
        let is_of_line = matches!(breakpoint.request.target, Target::Line { .. });
        let verified = payload::Breakpoint {
            verified: true,
            ..payload::Breakpoint::default()
        };
        let shown = match &breakpoint.status {
            Status::Bound(places) if is_of_line => {
                let bound = places.first().map(|it| self.dialect.write_line(it.line));
                payload::Breakpoint {
                    line: bound,
                    column: column.filter(|_| bound == line),
                    ..verified
                }
            }
            Status::Bound(_) | Status::Watching => verified,
            Status::Pending if is_of_line => unverified("pending", "its file is not loaded yet"),
            Status::Pending => unverified("pending", "no such function is loaded yet"),
            Status::Unverified(why) | Status::Gone(why) => unverified("failed", why),
        };
        payload::Breakpoint {
            id: entry.and_then(|entry| entry.number),
            line: shown.line.or(line),
            ..shown
        }
    }

    pub fn announce_breakpoint(&self, breakpoint: &Breakpoint) {
        if self.lists.0.contains_key(&breakpoint.id) {
            let event = BreakpointEvent::changed(self.describe(breakpoint));
            self.outbox.event("breakpoint", body(event));
        }
    }

    /// An editor forgets which breakpoints were unverified as soon as the program ends.
    pub fn name_unused_breakpoints(&self, session: &Session) {
        let all = session.breakpoints().iter();
        let unbound = all.filter(|it| matches!(it.status, Status::Pending | Status::Unverified(_)));
        let names: Vec<_> = unbound.map(|it| it.request.target.to_string()).collect();
        if !names.is_empty() {
            let names = crate::printable(names.join(", "));
            (self.outbox).say(&format!("breakpoints that never bound: {names}"));
        }
    }

    pub(super) fn breakpoint_locations(
        &mut self,
        arguments: BreakpointLocationsArguments,
        session: &Session,
    ) -> Answer {
        let source = self.dialect.read_source(&arguments.source)?;
        let start = (arguments.line, arguments.column.unwrap_or(0));
        let end = (
            arguments.end_line.unwrap_or(arguments.line),
            arguments.end_column.unwrap_or(u32::MAX),
        );
        let lines = self.dialect.read_line(start.0)..=self.dialect.read_line(end.0);
        let positions = session.stop_positions(&source, lines).into_iter();
        let places = positions.map(|position| {
            let column = self.dialect.write_column(session, &source, position);
            (self.dialect.write_line(position.line), column)
        });
        let places = places.filter(|place| (start..=end).contains(place));
        let places = places.map(|(line, column)| json!({"line": line, "column": column}));
        Ok(body(json!({"breakpoints": places.collect::<Vec<_>>()})))
    }

    pub(super) fn data_breakpoint_info(
        &mut self,
        arguments: DataBreakpointInfoArguments,
        stop: &Stop,
        program: &mut Stopped,
    ) -> Answer {
        let named = match arguments.variables_reference.filter(|&number| number != 0) {
            Some(reference) => self.member(reference, &arguments.name, program),
            None => (self.frame_or_top(arguments.frame_id, stop, program))
                .map(|frame| (frame, arguments.name)),
        };
        Ok(body(match named {
            Ok((frame, expression)) => {
                let reference = self.references.add(frame, Thing::Frame)?;
                DataBreakpointInfoResponse {
                    data_id: Some(format!("{} {reference} {expression}", process::id())),
                    description: expression,
                    access_types: Some(vec![DataBreakpointAccessType::Write]),
                    can_persist: Some(false),
                }
            }
            Err(failure) => DataBreakpointInfoResponse {
                description: failure.explanation().to_owned(),
                ..DataBreakpointInfoResponse::default()
            },
        }))
    }
}

/// The reference of a frame, and an expression. The process's number keeps out those of other runs.
fn read_data_id(id: &str) -> Option<(i64, &str)> {
    let rest = id.strip_prefix(&format!("{} ", process::id()))?;
    let (reference, expression) = rest.split_once(' ')?;
    Some((reference.parse().ok()?, expression))
}

fn unverified(reason: &str, message: &str) -> payload::Breakpoint {
    payload::Breakpoint {
        reason: Some(reason.to_owned()),
        message: Some(message.to_owned()),
        ..payload::Breakpoint::default()
    }
}
