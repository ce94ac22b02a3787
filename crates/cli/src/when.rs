//! Reads the times that `--since` and `--until` take.

use jiff::civil::{Date, DateTime};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

const EXPECTED: &str = "give a date such as 2026-03-14 or 2026-03, `today`, `yesterday`, or an age such as 12h, 7d, 2w or 3mo";

/// The first instant of what `text` names.
pub fn start(text: &str) -> Result<Timestamp, &'static str> {
    period(text, &ZonedDateTime::now()).map(|(start, _)| start)
}

/// The last instant of what `text` names.
pub fn end(text: &str) -> Result<Timestamp, &'static str> {
    period(text, &ZonedDateTime::now()).map(|(_, end)| end)
}

fn period(text: &str, now: &ZonedDateTime) -> Result<(Timestamp, Timestamp), &'static str> {
    let text = text.trim().to_lowercase();
    if let Ok(age) = text.parse::<Span>() {
        refuse_ambiguous(&text)?;
        let instant = now.checked_sub(age.abs()).map_err(|_| EXPECTED)?.timestamp();
        return Ok((instant, instant));
    }
    calendar_period(&text, now).ok_or(EXPECTED)
}

/// `forget --until` removes everything if an age is read as shorter than it was meant.
fn refuse_ambiguous(age: &str) -> Result<(), &'static str> {
    if age.contains(':') {
        return Err("this could be an age or a time of day; write 12h30min or 2026-03-14T12:30");
    }
    if age.starts_with('+') {
        return Err("an age counts back from now; leave out the `+`");
    }
    // An ISO 8601 duration such as P6M says by its form which unit is meant.
    if age.trim_start_matches('-').starts_with('p') {
        return Ok(());
    }
    let mut after_hours = false;
    for unit in age.split(|c: char| !c.is_alphabetic()).filter(|unit| !unit.is_empty()) {
        if matches!(unit, "m" | "ms") && !after_hours {
            return Err("`m` could mean minutes or months; write `min` or `mo`");
        }
        after_hours = unit.starts_with('h');
    }
    Ok(())
}

/// A year, month or day counts in full, in the local zone.
fn calendar_period(text: &str, now: &ZonedDateTime) -> Option<(Timestamp, Timestamp)> {
    let local = |time: DateTime| now.time_zone().to_timestamp(time).ok();
    let (first, length): (Date, Span) = match (text, text.len()) {
        ("today", _) => (now.date(), 1.day()),
        ("yesterday", _) => (now.date().yesterday().ok()?, 1.day()),
        // A number such as 3650 is more likely days than a year.
        (_, 4) if let Ok(year @ 1970..2100) = text.parse() => {
            (Date::new(year, 1, 1).ok()?, 1.year())
        }
        (_, 7) if let Ok(first) = format!("{text}-01").parse() => (first, 1.month()),
        (_, 8 | 10) if let Ok(day) = text.parse() => (day, 1.day()),
        _ => {
            let instant = text.parse().ok().or_else(|| local(text.parse().ok()?))?;
            return Some((instant, instant));
        }
    };
    let end = local(first.checked_add(length).ok()?.into())?.checked_sub(1.microsecond()).ok()?;
    Some((local(first.into())?, end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, &'static str> {
        let now: ZonedDateTime = "2026-03-14T10:00+02:00[+02:00]".parse().unwrap();
        period(text, &now).map(|(start, end)| format!("{start:.0} {end:.0}"))
    }

    #[test]
    fn times_are_read_in_the_local_zone_and_days_count_in_full() {
        for (text, expected) in [
            ("2025", "2024-12-31T22:00:00Z 2025-12-31T21:59:59Z"),
            ("2026-02", "2026-01-31T22:00:00Z 2026-02-28T21:59:59Z"),
            ("Yesterday", "2026-03-12T22:00:00Z 2026-03-13T21:59:59Z"),
            ("20260313", "2026-03-12T22:00:00Z 2026-03-13T21:59:59Z"),
            ("2 weeks ago", "2026-02-28T08:00:00Z 2026-02-28T08:00:00Z"),
            ("2026-03-01T00:00:00Z", "2026-03-01T00:00:00Z 2026-03-01T00:00:00Z"),
            ("2026-03-01T12:30", "2026-03-01T10:30:00Z 2026-03-01T10:30:00Z"),
        ] {
            assert_eq!(read(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn an_age_that_could_be_read_in_two_ways_is_refused() {
        for text in ["6m", "6M", "6 m ago", "-6m", "1y6m", "6ms"] {
            assert!(read(text).unwrap_err().contains("minutes or months"), "{text}");
        }
        for text in ["6", "3650", "+6d", "12:30", "12:30:00", "01/02/2026", ""] {
            assert!(read(text).is_err(), "{text}");
        }
        for (text, start) in [
            ("6mo", "2025-09-14T08:00"),
            ("P6M", "2025-09-14T08:00"),
            ("6min", "2026-03-14T07:54"),
            ("1h30m", "2026-03-14T06:30"),
        ] {
            assert!(read(text).unwrap().starts_with(start), "{text}");
        }
    }
}
