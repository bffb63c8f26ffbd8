//! Keeping a project's saved breakpoints and displays in step with the session's.
//!
//! The keeper remembers what it last saved of each one. After a command it saves the differences,
//! and no more, so that it undoes nothing that another debugger has saved meanwhile.

use std::collections::{BTreeMap, HashSet};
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

    /// Adds the saved entries to the session, once. One that it already has is not doubled, and
    /// one that is the same as an earlier entry is dropped.
    pub fn restore(&mut self, session: &mut Session) -> Vec<Notice> {
        let mut notices = Vec::new();
        if std::mem::replace(&mut self.has_restored, true) {
            return notices;
        }
        let Some(saved) = reported(self.store.load(), &mut notices) else {
            return notices;
        };
        let (mut breakpoints, mut displays, mut twins) =
            (HashSet::new(), HashSet::new(), Vec::new());
        for saved in &saved.breakpoints {
            // The line's number is all that two that are gone may have in common.
            if is_gone(saved) || breakpoints.insert((&saved.place, &saved.settings)) {
                notices.push(self.restore_breakpoint(saved, session));
            } else {
                twins.push(saved.id.clone());
            }
        }
        for saved in saved.displays {
            if displays.insert(saved.expression.clone()) {
                notices.push(self.restore_display(saved, session));
            } else {
                twins.push(saved.id);
            }
        }
        let tidied = (self.store.remove_all(&twins)).and_then(|_| self.store.renew());
        reported(tidied, &mut notices);
        notices
    }

    /// Moves the breakpoints whose sources have been edited, before those are loaded again, and
    /// sets those whose lines have come back.
    pub fn follow_edits(&mut self, session: &mut Session) -> Vec<Notice> {
        let mut notices = Vec::new();
        // A file that cannot be read has been reported, or will be at the next change.
        let Some(Ok(saved)) = self.has_restored.then(|| self.store.load()) else {
            return notices;
        };
        for saved in &saved.breakpoints {
            if self.unusable.contains(&saved.id) {
                self.unusable.retain(|id| *id != saved.id);
                let notice = self.restore_breakpoint(saved, session);
                notices.extend(Some(notice).filter(|it| !matches!(it, Notice::NotRestored(_))));
            } else if let Some(id) = self.outdated_by(saved, session)
                && session.delete_breakpoint(id).is_ok()
            {
                self.breakpoints.remove(&id);
                notices.push(Notice::Deleted(id));
                notices.push(self.restore_breakpoint(saved, session));
            }
        }
        reported(self.store.renew(), &mut notices);
        notices
    }

    /// The session's breakpoint for an entry, if that is no longer where the entry is.
    fn outdated_by(&self, saved: &SavedBreakpoint, session: &Session) -> Option<BreakpointId> {
        let mut known = self.breakpoints.iter();
        let (&id, _) = known.find(|(_, (entry, _))| entry.as_ref() == Some(&saved.id))?;
        let place = place_of(&session.breakpoint(id).ok()?.request)?;
        (place != saved.place || is_gone(saved)).then_some(id)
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
    ///
    /// If a program `is_stopped`, a new breakpoint's line is one of the text that it has loaded,
    /// which the file may no longer be. Otherwise it is one of the file, which the next run loads.
    pub fn save(&mut self, session: &Session, is_stopped: bool) -> Vec<Notice> {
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
            let add = || {
                let add =
                    |text: Option<&[u8]>| self.store.add_breakpoint(&place, now.clone(), text);
                let added = match &breakpoint.request.target {
                    Target::Line { source, .. } if is_stopped => {
                        session.with_text(source, |text| add(Some(text))).ok()
                    }
                    _ => None,
                };
                added.unwrap_or_else(|| add(None))
            };
            let entry = match self.breakpoints.get(&breakpoint.id) {
                Some((_, before)) if *before == now => continue,
                Some((Some(entry), before)) => {
                    let updated =
                        (self.store).update_breakpoint(entry, |it| merge(it, before, &now));
                    match reported(updated, &mut notices) {
                        // Another debugger has dropped the entry, but this user still wants it.
                        Some(false) => reported(add(), &mut notices),
                        _ => Some(entry.clone()),
                    }
                }
                _ => reported(add(), &mut notices),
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

fn is_gone(saved: &SavedBreakpoint) -> bool {
    matches!(saved.whereabouts, Whereabouts::Gone(_))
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
