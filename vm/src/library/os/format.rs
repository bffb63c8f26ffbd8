//! The formats of `os.date`: those of C99's `strftime` in the C locale.

use super::calendar::Date;
use crate::text::write_integer;

/// The most bytes that one byte of a format can become: `%c` takes 31 in the widest year.
pub(super) const MAX_GROWTH: usize = 16;

const DAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// Expands `format`. On failure, returns the rest of it from just after the offending `%`.
pub(super) fn expand<'format>(
    mut format: &'format [u8],
    date: &Date,
    out: &mut Vec<u8>,
) -> Result<(), &'format [u8]> {
    while let [first, specifier @ ..] = format {
        if *first != b'%' {
            out.push(*first);
            format = specifier;
            continue;
        }
        // `E` and `O` ask for a locale's other calendar and digits, which the C locale lacks.
        let (letter, rest) = match specifier {
            [b'E', letter, rest @ ..] if b"cCxXyY".contains(letter) => (letter, rest),
            [b'O', letter, rest @ ..] if b"deHImMSuUVwWy".contains(letter) => (letter, rest),
            [letter, rest @ ..] => (letter, rest),
            [] => return Err(specifier),
        };
        convert(*letter, date, out).ok_or(specifier)?;
        format = rest;
    }
    Ok(())
}

fn convert(letter: u8, date: &Date, out: &mut Vec<u8>) -> Option<()> {
    let Date { year, twin, zone } = date;
    let day_name = || DAYS[twin.weekday().to_sunday_zero_offset() as usize].as_bytes();
    let month_name = || MONTHS[twin.month() as usize - 1].as_bytes();
    let week_year = || year + i64::from(twin.date().iso_week_date().year() - twin.year());
    // The days before the year's first full week are week 0.
    let week = |days_into_week: i8| (twin.day_of_year() + 6 - i16::from(days_into_week)) / 7;
    match letter {
        b'c' => expand(b"%a %b %e %T %Y", date, out).ok()?,
        b'D' | b'x' => expand(b"%m/%d/%y", date, out).ok()?,
        b'F' => expand(b"%Y-%m-%d", date, out).ok()?,
        b'r' => expand(b"%I:%M:%S %p", date, out).ok()?,
        b'R' => expand(b"%H:%M", date, out).ok()?,
        b'T' | b'X' => expand(b"%H:%M:%S", date, out).ok()?,

        b'Y' => write_integer(out, *year),
        b'C' => write_integer(out, year.div_euclid(100)),
        b'y' => write_two_digits(out, year.rem_euclid(100)),
        b'G' => write_integer(out, week_year()),
        b'g' => write_two_digits(out, week_year().rem_euclid(100)),
        b'm' => write_two_digits(out, twin.month()),
        b'B' => out.extend_from_slice(month_name()),
        b'b' | b'h' => out.extend_from_slice(&month_name()[..3]),

        b'U' => write_two_digits(out, week(twin.weekday().to_sunday_zero_offset())),
        b'W' => write_two_digits(out, week(twin.weekday().to_monday_zero_offset())),
        b'V' => write_two_digits(out, twin.date().iso_week_date().week()),
        b'j' => {
            write_integer(out, (twin.day_of_year() / 100).into());
            write_two_digits(out, twin.day_of_year() % 100);
        }
        b'e' if twin.day() < 10 => out.extend_from_slice(&[b' ', b'0' + twin.day() as u8]),
        b'd' | b'e' => write_two_digits(out, twin.day()),
        b'A' => out.extend_from_slice(day_name()),
        b'a' => out.extend_from_slice(&day_name()[..3]),
        b'u' => write_integer(out, twin.weekday().to_monday_one_offset().into()),
        b'w' => write_integer(out, twin.weekday().to_sunday_zero_offset().into()),

        b'H' => write_two_digits(out, twin.hour()),
        b'I' => write_two_digits(out, (twin.hour() + 11) % 12 + 1),
        b'p' => out.extend_from_slice(if twin.hour() < 12 { b"AM" } else { b"PM" }),
        b'M' => write_two_digits(out, twin.minute()),
        b'S' => write_two_digits(out, twin.second()),
        b'Z' => out.extend_from_slice(zone.abbreviation.as_bytes()),
        b'z' => {
            let minutes = zone.offset.unsigned_abs() / 60;
            out.push(if zone.offset < 0 { b'-' } else { b'+' });
            write_two_digits(out, minutes / 60);
            write_two_digits(out, minutes % 60);
        }

        b'n' => out.push(b'\n'),
        b't' => out.push(b'\t'),
        b'%' => out.push(b'%'),
        _ => return None,
    }
    Some(())
}

fn write_two_digits(out: &mut Vec<u8>, number: impl Into<i64>) {
    let number = number.into() as u8;
    out.extend_from_slice(&[b'0' + number / 10, b'0' + number % 10]);
}
