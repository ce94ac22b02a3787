//! The words of dates, figures and of the answers of `blame` and `fix`, for a terminal and a model alike.

use std::fmt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use trajectory_format::{Change, Usage};

/// What an edit did to its file.
pub fn verb(change: Change) -> &'static str {
    match change {
        Change::Created => "create",
        Change::Deleted => "delete",
        _ => "edit",
    }
}

/// "1 conversation", "2 conversations".
pub fn count(number: impl fmt::Display, noun: &str) -> String {
    match (number.to_string().as_str(), noun.strip_suffix('y')) {
        ("1", _) => format!("1 {noun}"),
        (_, Some(stem)) if !stem.ends_with(['a', 'e', 'o']) => format!("{number} {stem}ies"),
        _ => format!("{number} {noun}s"),
    }
}

/// "950", "12.3k", "4.5M".
pub fn short_number(number: u64) -> String {
    let units = [(1e12, 'T'), (1e9, 'G'), (1e6, 'M'), (1e3, 'k')];
    // What would round to 1000.0 of one unit takes the next.
    match units.into_iter().find(|(size, _)| number as f64 >= size * 0.999_95) {
        Some((size, unit)) => format!("{:.1}{unit}", number as f64 / size),
        None => number.to_string(),
    }
}

/// "1.2k in, 300 out, 4.5M read from the cache". Empty if no tokens were counted.
pub fn tokens(usage: Usage) -> String {
    let counts = [
        (usage.input_tokens, "in"),
        (usage.output_tokens, "out"),
        (usage.cache_read_tokens, "read from the cache"),
        (usage.cache_write_tokens, "written to the cache"),
    ];
    let counts = counts.into_iter().filter(|(number, _)| *number > 0);
    let counts = counts.map(|(number, what)| format!("{} {what}", short_number(number)));
    counts.collect::<Vec<_>>().join(", ")
}

/// The date in `zone`.
pub fn date(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time).date().to_string()
}

/// The date and time in `zone`, to the minute.
pub fn date_and_time(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time).strftime("%F %R").to_string()
}
