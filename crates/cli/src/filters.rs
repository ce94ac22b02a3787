//! The flags that narrow an answer to some conversations.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use eddy_recall::{Agent, Filter, Kind, Memory, Project};
use jiff::civil::{Date, DateTime};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

use crate::context::Context;

#[derive(clap::Args, Default)]
pub struct Filters {
    /// Only this project: a folder's name, or a path such as `.`
    #[arg(long, short, value_name = "NAME|DIR")]
    pub project: Option<String>,
    /// Only these agents
    #[arg(long, short, value_delimiter = ',', ignore_case = true, value_parser = agent())]
    pub agent: Vec<Agent>,
    /// From this time on: 2026-03-14, 2026-03, yesterday, 7d, 2w, 3mo or RFC 3339
    #[arg(long, value_name = "WHEN", value_parser = since)]
    pub since: Option<Timestamp>,
    /// Up to this time; a day or month counts in full
    #[arg(long, value_name = "WHEN", value_parser = until)]
    pub until: Option<Timestamp>,
}

impl Filters {
    pub fn to_filter(&self, context: &Context) -> Result<Filter> {
        Ok(Filter {
            project: self.project.as_deref().map(|text| context.project_named(text)).transpose()?,
            agents: self.agent.clone(),
            since: self.since,
            until: self.until,
            dialogues_only: false,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.project.is_none()
            && self.agent.is_empty()
            && self.since.is_none()
            && self.until.is_none()
    }
}

/// The flag of the commands that are about one project.
#[derive(clap::Args)]
pub struct WhichProject {
    /// The project's folder or name, in place of the current folder
    #[arg(long, short, global = true, value_name = "DIR")]
    project: Option<String>,
}

impl WhichProject {
    pub fn find(&self, context: &Context, memory: &Memory) -> Result<Project> {
        Ok(context.eddy.project(memory, self.project.as_deref())?)
    }
}

fn agent() -> impl TypedValueParser<Value = Agent> {
    let known = eddy_recall::all_agents().into_iter().map(|agent| agent.name().to_owned());
    PossibleValuesParser::new(known).map(|name| Agent::from(name.as_str()))
}

pub fn kind() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name))
        .try_map(|name| Kind::named(&name).ok_or("unknown kind"))
}

fn since(text: &str) -> Result<Timestamp, &'static str> {
    period(text, &ZonedDateTime::now()).map(|(start, _)| start).ok_or(EXPECTED)
}

pub fn until(text: &str) -> Result<Timestamp, &'static str> {
    period(text, &ZonedDateTime::now()).map(|(_, end)| end).ok_or(EXPECTED)
}

const EXPECTED: &str = "give a date such as 2026-03-14 or 2026-03, `today`, `yesterday`, or an age such as 12h, 7d, 2w or 3mo";

/// The first and last instant of what `text` names.
fn period(text: &str, now: &ZonedDateTime) -> Option<(Timestamp, Timestamp)> {
    let text = text.trim();
    let local = |time: DateTime| now.time_zone().to_timestamp(time).ok();
    let whole = |first: Date, length: Span| {
        let end =
            local(first.checked_add(length).ok()?.into())?.checked_sub(1.microsecond()).ok()?;
        Some((local(first.into())?, end))
    };
    let instant = match (text.to_lowercase().as_str(), text.len()) {
        ("today", _) => return whole(now.date(), 1.day()),
        ("yesterday", _) => return whole(now.date().yesterday().ok()?, 1.day()),
        (_, 4) if let Ok(first) = format!("{text}-01-01").parse() => return whole(first, 1.year()),
        (_, 7) if let Ok(first) = format!("{text}-01").parse() => return whole(first, 1.month()),
        (_, 10) if let Ok(day) = text.parse() => return whole(day, 1.day()),
        (age, _) if let Ok(age) = age.parse::<Span>() => {
            now.checked_sub(age.abs()).ok()?.timestamp()
        }
        _ => text.parse().ok().or_else(|| local(text.parse().ok()?))?,
    };
    Some((instant, instant))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_in_the_local_zone_and_days_count_in_full() {
        let now: ZonedDateTime = "2026-03-14T10:00+02:00[+02:00]".parse().unwrap();
        let read = |text| period(text, &now).map(|(start, end)| format!("{start:.0} {end:.0}"));
        assert_eq!(read("2026-02").unwrap(), "2026-01-31T22:00:00Z 2026-02-28T21:59:59Z");
        assert_eq!(read("Yesterday").unwrap(), "2026-03-12T22:00:00Z 2026-03-13T21:59:59Z");
        assert_eq!(read("2 weeks ago").unwrap(), "2026-02-28T08:00:00Z 2026-02-28T08:00:00Z");
        assert_eq!(
            read("2026-03-01T00:00:00Z").unwrap(),
            "2026-03-01T00:00:00Z 2026-03-01T00:00:00Z"
        );
        assert_eq!(read("01/02/2026"), None);
    }
}
