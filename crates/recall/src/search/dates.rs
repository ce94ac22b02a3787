//! Finds the month or year that a question names, as in "what did we do about auth in March".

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

/// A month of any year, a year, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Period {
    /// Counted from 0.
    month: Option<u32>,
    year: Option<u32>,
}

impl Period {
    /// `month` is twelve times the year, plus the month counted from 0.
    pub fn contains(self, month: u32) -> bool {
        self.month.is_none_or(|own| own == month % 12)
            && self.year.is_none_or(|own| own == month / 12)
    }

    pub fn is_whole_year(self) -> bool {
        self.month.is_none()
    }
}

pub(super) fn period(text: &str) -> Option<Period> {
    let all: Vec<_> = words(text).map(|word| text[word].to_ascii_lowercase()).collect();
    let is_number = |place: usize| {
        all.get(place).is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()))
    };
    let led_in = |place: usize| place > 0 && LEAD_INS.contains(&all[place - 1].as_str());
    let year_at =
        |place: usize| all.get(place)?.parse().ok().filter(|year| (2000..2100).contains(year));

    let named = all.iter().enumerate().find_map(|(place, word)| {
        let month = MONTHS.iter().position(|month| {
            month == word || (matches!(word.len(), 3 | 4) && month.starts_with(word.as_str()))
        })?;
        let could_be_another_word = word.len() <= 4 || word == "march";
        let dated = led_in(place) || is_number(place + 1) || is_number(place.wrapping_sub(1));
        (dated || !could_be_another_word).then_some((place, month as u32))
    });
    match named {
        Some((place, month)) => {
            Some(Period { month: Some(month), year: year_at(place + 1).or(year_at(place + 2)) })
        }
        None => (0..all.len())
            .filter(|&place| led_in(place))
            .find_map(year_at)
            .map(|year| Period { month: None, year: Some(year) }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn months_are_told_from_other_words() {
        let found = |text| period(text).map(|period| (period.month, period.year));
        assert_eq!(found("what did we do about auth in March"), Some((Some(2), None)));
        assert_eq!(found("the outage of May 3, 2026"), Some((Some(4), Some(2026))));
        assert_eq!(found("migrations in 2025"), Some((None, Some(2025))));
        assert_eq!(found("the build may fail with -march=native on port 2048"), None);
    }
}
