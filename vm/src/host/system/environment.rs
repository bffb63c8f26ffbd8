//! The variables and the time zone that a script sees.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::process::Command;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::host::platform::local_time_zone;
use crate::host::{GREGORIAN_CYCLE_SECONDS, Zone, os_text, until_nul};

/// The process's own, with some changes.
#[derive(Default)]
pub struct Environment {
    /// None removes a variable.
    changes: BTreeMap<String, Option<String>>,
    time_zone: Option<TimeZone>,
}

impl Environment {
    pub fn new(changes: BTreeMap<String, Option<String>>) -> Self {
        let time_zone = changes.get("TZ").and_then(Option::as_ref).map(|name| {
            let zone = TimeZone::get(name.trim_start_matches(':'));
            (zone.or_else(|_| TimeZone::posix(name))).unwrap_or(TimeZone::UTC)
        });
        Self { changes, time_zone }
    }

    pub fn variable(&self, name: &[u8]) -> Option<Vec<u8>> {
        let name = until_nul(name);
        let is_named =
            |known: &[u8]| known == name || (cfg!(windows) && known.eq_ignore_ascii_case(name));
        match self.changes.iter().find(|(it, _)| is_named(it.as_bytes())) {
            Some((_, changed)) => changed.clone().map(String::into_bytes),
            None => env::var_os(os_text(name)).map(OsString::into_encoded_bytes),
        }
    }

    pub fn pass_to(&self, command: &mut Command) {
        for (name, value) in &self.changes {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }

    pub fn zone(&mut self, time: i64) -> Zone {
        // Beyond the range of `jiff`, a zone's last rule repeats with the calendar.
        let last_cycle = Timestamp::MAX.as_second() - GREGORIAN_CYCLE_SECONDS;
        let time = if time > last_cycle {
            last_cycle + (time - last_cycle) % GREGORIAN_CYCLE_SECONDS
        } else {
            time
        };
        let moment = Timestamp::from_second(time).unwrap_or(Timestamp::MIN);
        let rule = self
            .time_zone
            .get_or_insert_with(local_time_zone)
            .to_offset_info(moment);
        Zone {
            offset: rule.offset().seconds(),
            is_daylight_saving: rule.dst().is_dst(),
            abbreviation: rule.abbreviation().to_owned(),
        }
    }
}
