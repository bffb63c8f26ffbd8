//! Keeping a project's saved breakpoints and displays in step with the session's.
//!
//! The keeper remembers what it last saved of each one. After a command it saves the differences,
//! and no more, so that it undoes nothing that another debugger has saved meanwhile.

use std::collections::BTreeMap;
use std::env;

use super::{EntryId, Place, SavedBreakpoint, SavedDisplay, Settings, Store, Whereabouts};
use crate::{
    Breakpoint, BreakpointId, Display, DisplayId, Error, Request, Session, Source, Target,
    printable,
};

/// What a keeper has done or failed to do, for the user to hear of.
#[derive(Debug)]
pub enum Notice {
    /// The session has a saved breakpoint.
    Restored {
        /// As it is now.
        breakpoint: Box<Breakpoint>,
        /// Its line before an edit, if that has moved it.
        moved_from: Option<u32>,
    },
    /// The session has a saved display.
    RestoredDisplay(Display),
    /// This entry cannot be used, and stays saved until it is [forgotten](Keeper::forget).
    NotRestored(String),
    /// A breakpoint's source has changed. The next notice says what has become of it.
    Deleted(BreakpointId),
    /// The file could not be read or written.
    Failed(super::Error),
}

/// Keeps one session's breakpoints and displays in a [`Store`].
pub struct Keeper {
    store: Store,
    has_restored: bool,
    /// An entry has no id if it could not be saved.
    breakpoints: BTreeMap<BreakpointId, (Option<EntryId>, Settings)>,
    displays: BTreeMap<DisplayId, Option<EntryId>>,
    /// The entries that could not be restored.
    unusable: Vec<EntryId>,
}

impl Keeper {
    /// It saves nothing until it has [restored](Self::restore).
    pub fn new(store: Store) -> Self {
        Self {
            store,
            has_restored: false,
            breakpoints: BTreeMap::new(),
            displays: BTreeMap::new(),
            unusable: Vec::new(),
        }
    }

    /// Adds the saved entries to the session, once. One that it already has is not doubled.
    pub fn restore(&mut self, session: &mut Session) -> Vec<Notice> {
        let mut notices = Vec::new();
        if std::mem::replace(&mut self.has_restored, true) {
            return notices;
        }
        let saved = reported(self.store.load(), &mut notices).unwrap_or_default();
        for breakpoint in &saved.breakpoints {
            notices.push(self.restore_breakpoint(breakpoint, session));
        }
        for display in saved.displays {
            notices.push(self.restore_display(display, session));
        }
        notices.extend(self.save(session));
        notices
    }

    /// Moves the breakpoints whose sources have been edited, before those are loaded again.
    pub fn follow_edits(&mut self, session: &mut Session) -> Vec<Notice> {
        let mut notices = Vec::new();
        // A file that cannot be read has been reported, or will be at the next change.
        for saved in self.store.load().unwrap_or_default().breakpoints {
            let mut known = self.breakpoints.iter();
            let Some((&id, _)) = known.find(|(_, (entry, _))| entry.as_ref() == Some(&saved.id))
            else {
                continue;
            };
            let place = session
                .breakpoint(id)
                .ok()
                .and_then(|breakpoint| place_of(&breakpoint.request));
            if (place.as_ref() != Some(&saved.place)
                || matches!(saved.whereabouts, Whereabouts::Gone(_)))
                && session.delete_breakpoint(id).is_ok()
            {
                self.breakpoints.remove(&id);
                notices.push(Notice::Deleted(id));
                notices.push(self.restore_breakpoint(&saved, session));
            }
        }
        notices
    }

    fn restore_breakpoint(&mut self, saved: &SavedBreakpoint, session: &mut Session) -> Notice {
        let restored = request_of(saved).and_then(|request| {
            let mut unsaved = session
                .breakpoints()
                .iter()
                .filter(|known| !self.breakpoints.contains_key(&known.id));
            match unsaved.find(|known| known.request == request) {
                Some(known) => Ok(known.clone()),
                None => session.add_breakpoint(request),
            }
        });
        let problem = match (restored, &saved.whereabouts) {
            (Ok(breakpoint), whereabouts) => {
                let moved_from = match *whereabouts {
                    Whereabouts::Moved { from } => Some(from),
                    _ => None,
                };
                self.breakpoints.insert(
                    breakpoint.id,
                    (Some(saved.id.clone()), settings_of(&breakpoint.request)),
                );
                return Notice::Restored {
                    breakpoint: Box::new(breakpoint),
                    moved_from,
                };
            }
            (Err(_), Whereabouts::Gone(_)) => String::new(),
            (Err(error), _) => format!(": {error}"),
        };
        self.give_up(&saved.id, format!("breakpoint at {saved}{problem}"))
    }

    fn restore_display(&mut self, saved: SavedDisplay, session: &mut Session) -> Notice {
        let mut unsaved = session
            .displays()
            .iter()
            .filter(|known| !self.displays.contains_key(&known.id));
        let known = unsaved
            .find(|known| known.expression == saved.expression)
            .cloned();
        let expression = printable(&saved.expression);
        match known.map_or_else(|| session.add_display(&saved.expression), Ok) {
            Ok(display) => {
                self.displays.insert(display.id, Some(saved.id));
                Notice::RestoredDisplay(display)
            }
            Err(error) => self.give_up(&saved.id, format!("display {expression}: {error}")),
        }
    }

    fn give_up(&mut self, id: &EntryId, description: String) -> Notice {
        self.unusable.push(id.clone());
        Notice::NotRestored(description)
    }

    /// Drops the entries that could not be restored, and says how many there were.
    pub fn forget(&mut self) -> Result<usize, super::Error> {
        self.store.remove_all(&self.unusable)?;
        Ok(std::mem::take(&mut self.unusable).len())
    }

    /// Saves what has changed. Each change is tried once, and reported if it fails.
    pub fn save(&mut self, session: &Session) -> Vec<Notice> {
        let mut notices = Vec::new();
        if !self.has_restored {
            return notices;
        }
        let breakpoints = self
            .breakpoints
            .extract_if(.., |&id, _| session.breakpoint(id).is_err());
        let is_displayed = |id| {
            session
                .displays()
                .binary_search_by_key(&id, |display| display.id)
                .is_ok()
        };
        let displays = self.displays.extract_if(.., |&id, _| !is_displayed(id));
        let deleted = breakpoints
            .map(|(_, (entry, _))| entry)
            .chain(displays.map(|(_, entry)| entry));
        let deleted: Vec<_> = deleted.flatten().collect();
        reported(self.store.remove_all(&deleted), &mut notices);
        for breakpoint in session.breakpoints() {
            let Some(place) = place_of(&breakpoint.request) else {
                continue;
            };
            let now = settings_of(&breakpoint.request);
            let entry = match self.breakpoints.get(&breakpoint.id) {
                Some((_, before)) if *before == now => continue,
                Some((Some(entry), before)) => {
                    reported(
                        self.store
                            .update_breakpoint(entry, |saved| merge(saved, before, &now)),
                        &mut notices,
                    );
                    Some(entry.clone())
                }
                _ => {
                    let add =
                        |text: Option<&[u8]>| self.store.add_breakpoint(&place, now.clone(), text);
                    // The line is one of the text that was loaded, which the file may no longer be.
                    let added = match &breakpoint.request.target {
                        Target::Line { source, .. } => {
                            session.with_text(source, |text| add(Some(text))).ok()
                        }
                        _ => None,
                    };
                    reported(added.unwrap_or_else(|| add(None)), &mut notices)
                }
            };
            self.breakpoints.insert(breakpoint.id, (entry, now));
        }
        for display in session.displays() {
            let add = || reported(self.store.add_display(&display.expression), &mut notices);
            self.displays.entry(display.id).or_insert_with(add);
        }
        notices
    }
}

fn reported<T>(outcome: Result<T, super::Error>, notices: &mut Vec<Notice>) -> Option<T> {
    outcome
        .map_err(|error| notices.push(Notice::Failed(error)))
        .ok()
}

/// Gives `saved` the fields that differ between `before` and `now`.
fn merge(saved: &mut Settings, before: &Settings, now: &Settings) {
    fn field<T: Clone + PartialEq>(saved: &mut T, before: &T, now: &T) {
        if before != now {
            saved.clone_from(now);
        }
    }
    field(&mut saved.condition, &before.condition, &now.condition);
    field(&mut saved.hit_count, &before.hit_count, &now.hit_count);
    field(
        &mut saved.log_message,
        &before.log_message,
        &now.log_message,
    );
    field(&mut saved.enabled, &before.enabled, &now.enabled);
}

/// Where a request is saved as being, if it is of a kind that is saved.
fn place_of(request: &Request) -> Option<Place> {
    match &request.target {
        _ if request.is_temporary => None,
        Target::Line {
            source,
            line,
            column,
        } => Some(Place::Line {
            file: source.path()?.into(),
            line: *line,
            column: *column,
        }),
        Target::Function(name) => Some(Place::Function(name.clone())),
        _ => None,
    }
}

fn settings_of(request: &Request) -> Settings {
    Settings {
        condition: request.condition.clone(),
        hit_count: request.hit_count.map(|count| count.to_string()),
        log_message: request.log_message.clone(),
        enabled: request.is_enabled,
    }
}

fn request_of(saved: &SavedBreakpoint) -> Result<Request, Error> {
    let plain = match (&saved.place, &saved.whereabouts) {
        (_, Whereabouts::Gone(reason)) => return Err(Error::Invalid(reason.clone())),
        (Place::Function(name), _) => Request::new(Target::Function(name.clone())),
        (Place::Line { file, line, column }, _) => {
            let near = env::current_dir()
                .ok()
                .and_then(|folder| file.strip_prefix(folder).ok());
            Request::new(Target::Line {
                source: Source::file(near.unwrap_or(file)),
                line: *line,
                column: *column,
            })
        }
    };
    let settings = saved.settings.clone();
    Ok(Request {
        condition: settings.condition,
        hit_count: settings.hit_count.map(|text| text.parse()).transpose()?,
        log_message: settings.log_message,
        is_enabled: settings.enabled,
        ..plain
    })
}
