//! Breakpoints, which a client always sets a whole list at a time.

use std::collections::HashMap;

use super::client::{Client, Entry, List};
use super::data_ids::{NOT_OF_THIS_STOP, Setting, Within, read_data_id};
use crate::dap::message::{self, Answer, Failure, body};
use crate::dap::payload::{self, BreakpointEvent, Breakpoints, SetBreakpoints, Wish};
use crate::{Breakpoint, BreakpointId, Request, Session, Source, Status, Target};

impl Client {
    /// A breakpoint that is asked for again is left as it is, with its count of hits.
    pub(super) fn set_breakpoints(
        &mut self,
        request: &message::Request,
        mut setting: Setting,
    ) -> Answer {
        let arguments: SetBreakpoints = request.decode()?;
        let list = match request.command() {
            "setFunctionBreakpoints" => List::Functions,
            "setDataBreakpoints" => List::Data,
            _ => {
                let source = arguments.source.unwrap_or_default();
                match source.reference() {
                    Some(reference) => List::Referenced(reference),
                    None => List::Lines(self.dialect.find_source(&source, setting.session())?),
                }
            }
        };
        let mut old: HashMap<Wish, Vec<BreakpointId>> = HashMap::new();
        for (id, entry) in self.lists.0.extract_if(|_, entry| entry.list == list) {
            old.entry(entry.wish).or_default().push(id);
        }

        let mut breakpoints = Vec::new();
        for wanted in arguments.breakpoints.unwrap_or_default() {
            let (number, line) = (wanted.id, wanted.wish.line);
            // A data breakpoint outlives its `dataId`, so an edit must not set it afresh.
            let key = match list {
                List::Data => Wish {
                    data_id: wanted.wish.data_id.clone(),
                    ..Wish::default()
                },
                _ => wanted.wish.clone(),
            };
            let known = old.get_mut(&key).and_then(Vec::pop);
            let set = match known {
                Some(id) => revise(id, &wanted.wish, setting.session()),
                None => self.add(&list, &wanted.wish, &mut setting),
            };
            if let Some(id) = set.as_ref().map(|it| it.id).ok().or(known) {
                let column = self.column_of(id, setting.session());
                let entry = Entry {
                    list: list.clone(),
                    wish: key,
                    number,
                    column,
                };
                self.lists.0.insert(id, entry);
            }
            breakpoints.push(match set {
                Ok(breakpoint) => self.describe(&breakpoint),
                Err(failure) => payload::Breakpoint {
                    id: number,
                    line,
                    ..payload::Breakpoint::unverified("failed", failure.explanation())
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
        setting: &mut Setting,
    ) -> Result<Breakpoint, Failure> {
        let mut within = Within::Top;
        let target = match list {
            List::Lines(source) => self.line_in(source.clone(), wish, setting.session())?,
            &List::Referenced(reference) => {
                let source = self.dialect.look_up(reference, setting.session());
                let source = source.unwrap_or_else(|| Source::with_digest(reference));
                self.line_in(source, wish, setting.session())?
            }
            List::Functions => {
                let name = wish.name.as_deref().ok_or("it has no name")?;
                Target::Function(name.trim().to_owned())
            }
            List::Data => {
                let id = wish.data_id.as_deref().and_then(read_data_id);
                let expression;
                (within, expression) = id.ok_or(NOT_OF_THIS_STOP)?;
                Target::Watch(expression.to_owned())
            }
        };
        setting.add(request_for(target, wish)?, within, &mut self.references)
    }

    fn line_in(&self, source: Source, wish: &Wish, session: &Session) -> Result<Target, Failure> {
        let line = self.dialect.read_line(wish.line.ok_or("it has no line")?);
        let read = |column| self.dialect.read_column(session, &source, line, column);
        let column = wish.column.map(read);
        Ok(Target::Line {
            source,
            line,
            column,
        })
    }

    /// The statement that a column belongs to is the last that starts there or before.
    fn column_of(&self, id: BreakpointId, session: &Session) -> Option<u32> {
        let target = &session.breakpoint(id).ok()?.request.target;
        let &Target::Line {
            ref source,
            line,
            column: Some(column),
        } = target
        else {
            return None;
        };
        let places = session.stop_positions(source, line..=line);
        let place = places
            .iter()
            .rfind(|place| place.column <= column)
            .or(places.first())?;
        Some(self.dialect.write_column(session, source, *place))
    }

    fn describe(&self, breakpoint: &Breakpoint) -> payload::Breakpoint {
        let entry = self.lists.0.get(&breakpoint.id);
        let (line, column) = entry.map_or((None, None), |it| (it.wish.line, it.column));
        let is_of_line = matches!(breakpoint.request.target, Target::Line { .. });
        let (verified, unverified) = (
            payload::Breakpoint::verified(),
            payload::Breakpoint::unverified,
        );
        let shown = match &breakpoint.status {
            _ if !breakpoint.request.is_enabled => unverified("failed", "its last edit failed"),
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
            // A watch in the global scope is armed before the program can write to it.
            Status::Pending if matches!(breakpoint.request.target, Target::Watch(_)) => verified,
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
}

fn request_for(target: Target, wish: &Wish) -> Result<Request, Failure> {
    if wish
        .access_type
        .as_ref()
        .is_some_and(|kind| kind != "write")
    {
        return Err("only writes can be watched".into());
    }
    // Editors send a field that the user has emptied.
    let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    Ok(Request {
        condition: given(&wish.condition),
        hit_count: given(&wish.hit_condition)
            .map(|it| it.parse())
            .transpose()?,
        log_message: wish.log_message.clone().filter(|text| !text.is_empty()),
        ..Request::new(target)
    })
}

/// After a bad edit a breakpoint is disabled, and a good one brings it back.
fn revise(id: BreakpointId, wish: &Wish, session: &mut Session) -> Result<Breakpoint, Failure> {
    let old = session.breakpoint(id)?.clone();
    let revised = request_for(old.request.target.clone(), wish).and_then(|request| {
        if request == old.request {
            return Ok(old);
        }
        Ok(session.change_breakpoint(id, |old| *old = request)?)
    });
    if revised.is_err() {
        session.change_breakpoint(id, |request| request.is_enabled = false)?;
    }
    revised
}
