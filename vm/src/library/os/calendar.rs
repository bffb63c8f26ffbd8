//! Conversion between times and dates, for every year that C's `struct tm` can hold.
//!
//! The calendar repeats exactly, weekdays included, every 400 years. So a date is kept as its true
//! year beside its twin in the cycle that starts in 2000, which is within the range of `jiff`.

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

use crate::host::{GREGORIAN_CYCLE_SECONDS, Zone};

const CYCLE_YEARS: i64 = 400;
const CYCLE_START_YEAR: i64 = 2000;
const CYCLE_START: DateTime = date(CYCLE_START_YEAR as i16, 1, 1).at(0, 0, 0, 0);
const CYCLE_START_TIME: i64 = 946_684_800;

/// C counts years from this one, in an `int`.
pub(super) const YEAR_BASE: i64 = 1900;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
const WEEK: i64 = 7 * DAY;

/// How far each way to look for a zone's daylight saving offset, or its standard one: seven years.
const SEARCH_WEEKS: i64 = 7 * 53;

/// A time as the clocks of some zone show it.
pub(super) struct Date {
    pub year: i64,
    /// The same day and time in the years 2000 to 2399.
    pub twin: DateTime,
    pub zone: Zone,
}

impl Date {
    /// The date at `time` in `zone`, unless its year is out of range.
    pub fn at(time: i64, zone: Zone) -> Option<Self> {
        let seconds = time.checked_add(i64::from(zone.offset) - CYCLE_START_TIME)?;
        let twin =
            CYCLE_START + SignedDuration::from_secs(seconds.rem_euclid(GREGORIAN_CYCLE_SECONDS));
        let year =
            i64::from(twin.year()) + seconds.div_euclid(GREGORIAN_CYCLE_SECONDS) * CYCLE_YEARS;
        i32::try_from(year - YEAR_BASE)
            .is_ok()
            .then_some(Self { year, twin, zone })
    }
}

/// The fields given to `os.time`. Each is about the size of an `int`, and may be outside its usual
/// range: month 13 is January of the next year.
pub(super) struct Fields {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    /// Whether the fields are in daylight saving time, if the script says.
    pub is_daylight_saving: Option<bool>,
}

impl Fields {
    /// The time at which the clocks of a zone show these fields.
    pub fn to_time(&self, mut zone_at: impl FnMut(i64) -> Zone) -> i64 {
        let clock = self.to_time_in_utc();
        let time_by = |zone: &Zone| clock - i64::from(zone.offset);

        // The offset depends on the time, so guess and correct. The guesses alternate only in the
        // hour that clocks skip, and then the later one is meant.
        let guess = time_by(&zone_at(clock));
        let corrected = time_by(&zone_at(guess));
        let time = if corrected == guess {
            guess
        } else {
            corrected.max(time_by(&zone_at(corrected)))
        };

        let Some(wanted) = self.is_daylight_saving else {
            return time;
        };
        let distances = (0..=SEARCH_WEEKS).flat_map(|weeks| [-weeks * WEEK, weeks * WEEK]);
        let nearest = distances
            .map(|distance| zone_at(time + distance))
            .find(|zone| zone.is_daylight_saving == wanted);
        match nearest {
            Some(zone) => time_by(&zone),
            None if wanted => time - HOUR,
            None => time + HOUR,
        }
    }

    fn to_time_in_utc(&self) -> i64 {
        let years = self.year + (self.month - 1).div_euclid(12) - CYCLE_START_YEAR;
        let month = (self.month - 1).rem_euclid(12) + 1;
        let twin = date(
            (CYCLE_START_YEAR + years.rem_euclid(CYCLE_YEARS)) as i16,
            month as i8,
            1,
        );
        let month_start = CYCLE_START_TIME
            + years.div_euclid(CYCLE_YEARS) * GREGORIAN_CYCLE_SECONDS
            + twin.duration_since(CYCLE_START.date()).as_secs();
        month_start + (self.day - 1) * DAY + self.hour * HOUR + self.minute * 60 + self.second
    }
}
