//! Prompts over time, as bars.

use jiff::civil::Date;
use jiff::{Span, ToSpan};

/// The shortest period is taken that gives no more bars than this.
const MAX_BARS: usize = 100;

/// A short history is padded with the days before it.
const MIN_DAYS: i64 = 27;

/// The height of the tallest bar, in the drawing's units.
const FULL_HEIGHT: usize = 100;

pub(super) struct Chart {
    pub period: &'static str,
    pub bars: Vec<Bar>,
    pub first: Date,
    pub last: Date,
    pub most: usize,
}

pub(super) struct Bar {
    pub start: Date,
    pub prompts: usize,
    pub height: usize,
}

impl Chart {
    /// `None` without any prompts.
    pub fn of(prompt_days: &[Date]) -> Option<Self> {
        let last = *prompt_days.iter().max()?;
        let first = last.saturating_sub(MIN_DAYS.days()).min(*prompt_days.iter().min()?);
        let monday = first.saturating_sub(first.weekday().to_monday_zero_offset().days());
        let periods: [(_, _, Span); 4] = [
            ("day", first, 1.day()),
            ("week", monday, 1.week()),
            ("month", first.first_of_month(), 1.month()),
            ("year", first.first_of_year(), 1.year()),
        ];
        let (period, starts) = periods.into_iter().find_map(|(period, start, length)| {
            let starts: Vec<_> = start.series(length).take_while(|&day| day <= last).collect();
            (starts.len() <= MAX_BARS || period == "year").then_some((period, starts))
        })?;

        let mut counts = vec![0_usize; starts.len()];
        for day in prompt_days {
            counts[starts.partition_point(|start| start <= day) - 1] += 1;
        }
        let most = *counts.iter().max()?;
        let bar = |(start, prompts): (Date, usize)| Bar {
            start,
            prompts,
            height: (prompts * FULL_HEIGHT).div_ceil(most).max(2),
        };
        Some(Self {
            period,
            bars: starts.into_iter().zip(counts).map(bar).collect(),
            first,
            last,
            most,
        })
    }
}
