//! The tables that are passed over for the constructor that made them. Each table knows its site,
//! so these need no mark, and a restore cannot lose one.
//!
//! A site whose code is gone may be given to another constructor. Its tables are then passed over too,
//! so only the ops beside a constructor may count on what it puts in its tables.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::serials::Serials;
use crate::engine::object::{Gc, Horizon, SiteId, TableObject};

/// Those that are being passed over: by site, the horizon that they are beyond.
#[derive(Clone, Default)]
pub struct Births(Rc<[Horizon]>);

impl Births {
    #[inline(always)]
    fn since(&self, site: SiteId) -> Option<Horizon> {
        self.0.get(usize::from(site.0)).copied()
    }

    #[inline(always)]
    pub fn has(&self, table: Gc<TableObject>) -> bool {
        (self.since(table.site)).is_some_and(|since| table.header.is_beyond(since))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_site(&self, site: SiteId) -> bool {
        (self.since(site)).is_some_and(|since| since != Horizon::UNREACHABLE)
    }
}

/// All that ever were.
#[derive(Default)]
pub struct BirthRecord {
    /// By site, the serials from the first of them to the last that is no longer passed over.
    spans: BTreeMap<SiteId, Range<u64>>,
    /// Those that have been [met](Self::meet).
    known: Serials,
}

impl BirthRecord {
    /// Adds a site's tables beyond the horizon, which never moves back. All sites that were added
    /// before start again too, since their ops count on that.
    pub fn add(&mut self, site: SiteId, horizon: Horizon, births: &mut Births) {
        let first = horizon.serial() + 1;
        self.spans.entry(site).or_insert(first..first);
        let mut since = Vec::new();
        for &site in self.spans.keys() {
            since.resize(site.0.into(), Horizon::UNREACHABLE);
            let earlier = births.since(site).filter(|_| births.has_site(site));
            since.push(earlier.unwrap_or(horizon));
        }
        births.0 = since.into();
    }

    /// Notes that no table beyond the horizon is passed over.
    pub fn end(&mut self, horizon: Horizon) {
        (self.spans.values_mut()).for_each(|span| span.end = horizon.serial() + 1);
    }

    /// Says whether a table is or was passed over, the first time that it is met.
    #[inline]
    pub fn meet(&mut self, table: Gc<TableObject>, births: &Births) -> bool {
        let (serial, span) = (table.header.serial(), self.spans.get(&table.site));
        let is_news = (births.has(table) || span.is_some_and(|span| span.contains(&serial)))
            && !self.known.has(serial);
        if is_news {
            self.known.add(serial);
        }
        is_news
    }
}
