//! The variables and the time zone that a script sees.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::process::Command;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::host::platform::local_time_zone;
use crate::host::{GREGORIAN_CYCLE_SECONDS, Zone, os_text, until_nul};

/// When daylight saving starts and ends if `TZ` names it and does not say, as C libraries have it.
const DEFAULT_RULE: &[u8] = b",M3.2.0,M11.1.0";

/// The process's own, with some changes.
#[derive(Default)]
pub struct Environment {
    /// None removes a variable.
    changes: BTreeMap<String, Option<String>>,
    time_zone: Option<TimeZone>,
}

impl Environment {
    pub fn new(changes: BTreeMap<String, Option<String>>) -> Self {
        Self {
            changes,
            time_zone: None,
        }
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
        let zone = self.time_zone.take();
        let zone = zone.unwrap_or_else(|| zone_of(self.variable(b"TZ")));
        let rule = self.time_zone.insert(zone).to_offset_info(moment);
        Zone {
            offset: rule.offset().seconds(),
            is_daylight_saving: rule.dst().is_dst(),
            abbreviation: rule.abbreviation().to_owned(),
        }
    }
}

/// The zone for a value of `TZ`.
fn zone_of(setting: Option<Vec<u8>>) -> TimeZone {
    let Some(setting) = setting else {
        return local_time_zone();
    };
    let read = |text: &[u8]| TimeZone::try_system_with_tz_env(Some(text));
    let zone = read(&setting).or_else(|_| read(&[&setting, DEFAULT_RULE].concat()));
    zone.unwrap_or(TimeZone::UTC)
}
