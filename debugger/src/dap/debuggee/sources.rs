//! The set of loaded sources, which a client lists once and then follows by events.
//!
//! A file is announced as it loads. A program may make and drop any number of other chunks, so
//! those, and all that have gone, are announced when the client can look: at a stop, or as it asks.

use std::collections::HashSet;

use serde_json::json;

use super::client::Client;
use crate::dap::message::{Answer, body};
use crate::dap::payload::{self, SourceArguments};
use crate::{Session, Source};

impl Client {
    pub fn announce_file(&mut self, source: &Source) {
        if source.path().is_some_and(|path| path.is_file()) {
            self.announce_source(source);
        }
    }

    fn announce_source(&mut self, source: &Source) {
        if !self.announced.sources.contains_key(source) {
            let shown = self.dialect.write_source(source);
            self.send_source_event("new", &shown);
            self.announced.sources.insert(source.clone(), shown);
        }
    }

    fn send_source_event(&self, reason: &str, source: &payload::Source) {
        let event = json!({"reason": reason, "source": source});
        self.outbox.event("loadedSource", body(event));
    }

    /// Tells the client of all that has come or gone.
    pub(super) fn review_sources(&mut self, session: &Session) {
        let census = Some(session.views.census());
        if std::mem::replace(&mut self.announced.census, census) == census {
            return;
        }
        let loaded = session.sources();
        let kept: HashSet<_> = loaded.iter().collect();
        let gone = (self.announced.sources).extract_if(|source, _| !kept.contains(source));
        for (_, shown) in Vec::from_iter(gone) {
            self.send_source_event("removed", &shown);
            self.dialect.forget(&shown);
        }
        loaded.iter().for_each(|it| self.announce_source(it));
    }

    pub(super) fn loaded_sources(&mut self, session: &Session) -> Answer {
        self.review_sources(session);
        let sources = session.sources().into_iter();
        let sources: Vec<_> = sources.map(|it| self.dialect.write_source(&it)).collect();
        Ok(body(json!({"sources": sources})))
    }

    pub(super) fn source(&mut self, arguments: SourceArguments, session: &Session) -> Answer {
        let mut source = arguments.source.unwrap_or_default();
        if source.reference().is_none() {
            source.source_reference = arguments.source_reference;
        }
        let source = self.dialect.find_source(&source, session)?;
        let content = session.with_text(&source, |text| String::from_utf8_lossy(text).into_owned());
        Ok(body(json!({"content": content?})))
    }
}
