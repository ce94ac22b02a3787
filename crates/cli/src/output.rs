//! Printing. History goes through [`quote`] before it gets here.

use std::fmt::{self, Write as _};
use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::LazyLock;

use anstyle::Style;
use anyhow::Result;
use camino::Utf8PathBuf;
use eddy::{Listed, Memory, Summary};
pub use eddy_view::words::count;
use eddy_view::{Mark, Tone, words};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::failure::failure;
pub use crate::style::{BAD, BOLD, DIM, GOOD, ID, WARN};

/// A longer list of conversations or files is cut short.
pub const LISTED: usize = 20;

/// Text for people, built up line by line. Styles are dropped where colour is not wanted.
#[derive(Default)]
pub struct Page(String);

/// Adds a formatted line to a [`Page`].
macro_rules! say {
    ($page:expr) => { $page.line(format_args!("")) };
    ($page:expr, $($format:tt)*) => { $page.line(format_args!($($format)*)) };
}
pub(crate) use say;

impl Page {
    pub fn line(&mut self, line: fmt::Arguments<'_>) {
        writeln!(self.0, "{line}").expect("a string takes any text");
    }

    /// History of any number of lines, indented.
    pub fn block(&mut self, text: &str, indent: usize, style: Style) {
        for line in eddy_quote::plain(text).trim_end().lines() {
            self.indented(line, indent, style);
        }
    }

    /// A unified diff, indented and coloured.
    pub fn diff(&mut self, diff: &str, indent: usize) {
        for (tone, line) in eddy_view::diff_lines(&eddy_quote::plain(diff)) {
            self.indented(line, indent, style(tone));
        }
    }

    /// A conversation on one line: id, title, agent, project and date.
    pub fn conversation(&mut self, memory: &Memory, summary: &Summary) -> Result<()> {
        let id = eddy_quote::one_line(&memory.archive().short_id(summary)?);
        let title = if summary.title.is_empty() {
            "(untitled)".to_owned()
        } else {
            eddy_quote::line(&summary.title, 72)
        };
        let project =
            summary.project.as_deref().map(|project| eddy_quote::line(folder_name(project), 40));
        let facts = [Some(summary.agent.to_string()), project, summary.updated.map(date)];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        say!(self, "{ID}{id}{ID:#}  {BOLD}{title}{BOLD:#}  {DIM}{facts}{DIM:#}");
        Ok(())
    }

    /// A conversation, and below it the first `limit` of its sub-agents.
    pub fn listed(&mut self, memory: &Memory, listed: &Listed, limit: usize) -> Result<()> {
        self.conversation(memory, &listed.summary)?;
        for sub_agent in listed.sub_agents.iter().take(limit) {
            self.sub_agent(memory, sub_agent)?;
        }
        if let more @ 1.. = listed.sub_agents.len().saturating_sub(limit) {
            let other = if limit == 0 { "sub-agent" } else { "more sub-agent" };
            say!(self, "  {DIM}and {}, which `show` lists{DIM:#}", count(more, other));
        }
        Ok(())
    }

    /// A sub-agent on one line, to go under its parent.
    pub fn sub_agent(&mut self, memory: &Memory, summary: &Summary) -> Result<()> {
        let id = eddy_quote::one_line(&memory.archive().short_id(summary)?);
        let title = eddy_quote::line(&summary.title, 60);
        say!(self, "  {DIM}sub-agent{DIM:#} {ID}{id}{ID:#}  {title}");
        Ok(())
    }

    pub fn print(&self) -> Result<()> {
        text(&self.0)
    }

    /// One line that is already plain text.
    pub fn indented(&mut self, line: &str, indent: usize, style: Style) {
        match line.trim_end() {
            "" => say!(self),
            line => say!(self, "{:indent$}{style}{line}{style:#}", ""),
        }
    }
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Prints styled text in one write.
pub fn text(styled: &str) -> Result<()> {
    raw(&adapted(styled)?)
}

/// Styled text, without its styles where standard output takes no colour.
pub fn adapted(styled: &str) -> Result<Vec<u8>> {
    let mut adapted =
        anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stdout()));
    adapted.write_all(styled.as_bytes())?;
    Ok(adapted.into_inner())
}

pub fn raw(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    Ok(out.write_all(bytes).and_then(|()| out.flush())?)
}

pub fn json(value: &impl Serialize) -> Result<()> {
    raw(to_json(value)?.as_bytes())
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(eddy_view::pretty_json(value)? + "\n")
}

/// Asks a question whose answer is no unless the user types yes, or gave `--yes`.
pub fn confirm(question: &str, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().lock().read_line(&mut answer)?;
    if !io::stdin().is_terminal() {
        writeln!(io::stderr())?;
    }
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(failure("not confirmed, so nothing was changed", "Answer `y`, or add `--yes`.")),
    }
}

/// The system's time zone, which is looked up only if a time is shown.
pub fn local_zone() -> &'static TimeZone {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    &ZONE
}

/// The local date.
pub fn date(time: Timestamp) -> String {
    words::date(time, local_zone())
}

/// The local date and time, to the minute.
pub fn date_and_time(time: Timestamp) -> String {
    words::date_and_time(time, local_zone())
}

pub fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Quiet => DIM,
        Tone::Good => GOOD,
        Tone::Notice => WARN,
        Tone::Bad => BAD,
    }
}

/// A mark in its colour.
pub fn styled(mark: &Mark) -> String {
    let style = style(mark.tone);
    format!("{style}{mark}{style:#}")
}

/// The last name in a path of any system.
pub fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}

pub fn say_paths(page: &mut Page, paths: &[Utf8PathBuf], limit: usize) {
    for path in paths.iter().take(limit) {
        say!(page, "  {}", eddy_quote::one_line(path.as_str()));
    }
    if paths.len() > limit {
        say!(page, "  and {} more, which --json lists", paths.len() - limit);
    }
}

/// Prints a warning, or what leads up to a question, so that standard output holds only the result.
pub fn to_stderr(page: &Page) -> Result<()> {
    Ok(write!(anstream::stderr(), "{page}")?)
}
