//! Finds the time that a question names, as in "what did we do about auth in March".

use jiff::ToSpan;
use jiff::civil::Date;

use crate::index::words::words;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Words that make the next one a date.
const LEAD_INS: [&str; 10] =
    ["in", "of", "during", "since", "last", "early", "late", "mid", "from", "on"];

/// A day or a month, of one year or of any; or a whole year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Period {
    year: Option<i16>,
    month: Option<i8>,
    day: Option<i8>,
}

impl Period {
    /// What the score of a conversation held on `date` is multiplied by. The narrower the period
    /// that it falls in, the more. Things are also talked about some days after they happened.
    pub fn favour(self, date: Date) -> f32 {
        let in_month = |date: Date| {
            self.year.is_none_or(|year| year == date.year())
                && self.month.is_none_or(|month| month == date.month())
        };
        let lately = |days: i64| date.saturating_sub(days.days());
        let on_day = |days| in_month(lately(days)) && self.day == Some(lately(days).day());
        match self.month {
            None if in_month(date) => 1.3,
            None => 1.0,
            Some(_) if self.day.is_some() && (-1..=7).any(on_day) => 4.0,
            Some(_) if in_month(date) => 2.5,
            Some(_) => 1.0,
        }
    }
}

/// A date in pasted text says when that was printed, and asks for nothing. Text counts as pasted
/// if it has several lines, or a time with seconds.
pub(super) fn period(text: &str) -> Option<Period> {
    if text.trim().contains('\n') || has_time(text, b"0:00:00") {
        return None;
    }
    let all: Vec<_> = words(text).map(|word| text[word].to_ascii_lowercase()).collect();
    let led_in = |place: usize| place > 0 && LEAD_INS.contains(&all[place - 1].as_str());
    let year_at =
        |place: usize| all.get(place)?.parse().ok().filter(|year| (2000..2100).contains(year));
    let day_at = |place: usize| {
        let digits = all.get(place)?.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
        digits.parse().ok().filter(|day| (1..=31).contains(day))
    };

    let named_month = all.iter().enumerate().find_map(|(place, word)| {
        let names = |month: &&str| {
            month == word || (matches!(word.len(), 3 | 4) && month.starts_with(word.as_str()))
        };
        let month = (1..).zip(MONTHS).find(|(_, month)| names(month))?.0;
        let day = day_at(place + 1).or(day_at(place.wrapping_sub(1)));
        let year = year_at(place + 1).or(year_at(place + 2));
        let could_be_another_word = word.len() <= 4 || word == "march";
        let is_date = !could_be_another_word || led_in(place) || day.is_some() || year.is_some();
        // `ls` and `git log` print minutes, and a person would say "on March 12 at 10:00".
        let is_asked = led_in(place) || led_in(place.saturating_sub(1)) || !has_time(text, b"0:00");
        (is_date && is_asked).then_some(Period { year, month: Some(month), day })
    });
    let named_year = || (0..all.len()).filter(|&place| led_in(place)).find_map(year_at);
    named_month.or_else(|| Some(Period { year: Some(named_year()?), month: None, day: None }))
}

/// Whether some of `text` has this shape, in which `0` stands for any digit.
fn has_time(text: &str, shape: &[u8]) -> bool {
    let fits =
        |(&byte, &wanted): (&u8, &u8)| byte == wanted || (wanted == b'0' && byte.is_ascii_digit());
    text.as_bytes().windows(shape.len()).any(|part| part.iter().zip(shape).all(fits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_told_from_other_words() {
        let found = |text| period(text).map(|period| (period.year, period.month, period.day));
        assert_eq!(found("what did we do about auth in March"), Some((None, Some(3), None)));
        assert_eq!(found("the outage of May 3rd, 2026"), Some((Some(2026), Some(5), Some(3))));
        assert_eq!(found("migrations in 2025"), Some((Some(2025), None, None)));
        assert_eq!(found("the build may fail with -march=native on port 2048"), None);
        assert_eq!(found("the crash on 12 March at 10:30"), Some((None, Some(3), Some(12))));
    }

    #[test]
    fn a_timestamp_is_no_request() {
        for pasted in [
            "Mar 12 10:00:01 web sshd[42]: connection reset",
            "[12/Mar/2026:10:00:01 +0000] GET /health 502",
            "certificate expired on Thu, 12 March 2026 09:15:00 GMT",
            "-rw-r--r-- 1 root root 0 Mar 12 10:00 app.log",
            "Release of March 2026\nerror: no such tag",
        ] {
            assert_eq!(period(pasted), None, "{pasted}");
        }
    }
}
