//! The formats of `os.date`: those of C99's `strftime` in the C locale.

use super::calendar::Date;

/// The most bytes that one byte of a format can become: `%c` takes 31 in the widest year.
pub(super) const MAX_GROWTH: usize = 16;

/// Expands `format`. On failure, returns the rest of it from just after the offending `%`.
pub(super) fn expand<'format>(
    mut format: &'format [u8],
    date: &Date,
    out: &mut Vec<u8>,
) -> Result<(), &'format [u8]> {
    while let Some(percent) = memchr::memchr(b'%', format) {
        out.extend_from_slice(&format[..percent]);
        let specifier = &format[percent + 1..];
        // `E` and `O` ask for a locale's other calendar and digits, which the C locale lacks.
        let (letter, rest) = match specifier {
            [b'E', letter, rest @ ..] if b"cCxXyY".contains(letter) => (letter, rest),
            [b'O', letter, rest @ ..] if b"deHImMSuUVwWy".contains(letter) => (letter, rest),
            [letter, rest @ ..] => (letter, rest),
            [] => return Err(specifier),
        };
        out.extend_from_slice(convert(*letter, date).ok_or(specifier)?.as_bytes());
        format = rest;
    }
    out.extend_from_slice(format);
    Ok(())
}

fn convert(letter: u8, date: &Date) -> Option<String> {
    let Date { year, twin, zone } = date;
    let week_year = || year + i64::from(twin.date().iso_week_date().year() - twin.year());
    Some(match letter {
        b'Y' => year.to_string(),
        b'C' => year.div_euclid(100).to_string(),
        b'y' => format!("{:02}", year.rem_euclid(100)),
        b'G' => week_year().to_string(),
        b'g' => format!("{:02}", week_year().rem_euclid(100)),
        b'F' => format!("{year}-{}", twin.strftime("%m-%d")),
        b'D' | b'x' => format!("{}/{}", twin.strftime("%m/%d"), convert(b'y', date)?),
        b'c' => format!("{} {year}", twin.strftime("%a %b %e %T")),
        b'r' => twin.strftime("%I:%M:%S %p").to_string(),
        b'X' => twin.strftime("%T").to_string(),
        b'Z' => zone.abbreviation.clone(),
        b'z' => {
            let sign = if zone.offset < 0 { '-' } else { '+' };
            let minutes = zone.offset.unsigned_abs() / 60;
            format!("{sign}{:02}{:02}", minutes / 60, minutes % 60)
        }
        _ if b"aAbBdehHIjmMnpRStTuUVwW%".contains(&letter) => {
            twin.strftime(&[b'%', letter]).to_string()
        }
        _ => return None,
    })
}
