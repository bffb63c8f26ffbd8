//! The clocks, and the local time zone.

#![allow(unsafe_code)]

use std::time::Duration;

use jiff::tz::TimeZone;
use rustix::time::{ClockId, clock_gettime};

/// The time in whole seconds, which the system has at hand without reading a clock.
#[allow(clippy::useless_conversion, reason = "the type differs among systems")]
pub fn time() -> i64 {
    // SAFETY: given no pointer, the call writes nothing.
    unsafe { libc::time(std::ptr::null_mut()) }.into()
}

pub fn monotonic_time() -> Duration {
    time_on(ClockId::Monotonic)
}

pub fn processor_time() -> Duration {
    time_on(ClockId::ProcessCPUTime)
}

fn time_on(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}

/// The zone when `TZ` is not set. Asking `jiff` lists the system's whole database of zones, which
/// takes longer than most scripts.
pub fn local_time_zone() -> TimeZone {
    let rules = std::fs::read("/etc/localtime").unwrap_or_default();
    TimeZone::tzif("Local", &rules).unwrap_or(TimeZone::UTC)
}
