//! What ended an error before, for a command that has just failed with it.

use camino::Utf8Path;
use eddy_briefing::Marks;
use eddy_recall::work::{Case, Detail, Question};
use eddy_recall::{Filter, Memory};
use eddy_shell::Verdict;
use eddy_view::words;
use trajectory_format::{Body, ForeignPath, Step};

use crate::error::Result;
use crate::handle::Eddy;

/// The longest push, with its frame.
const MAX_BYTES: usize = 1000;

/// How many of the newest cases are considered.
const MAX_CASES: usize = 3;

/// The longest error or passing command that is quoted, in characters.
const MAX_LINE: usize = 120;

impl Eddy {
    /// The cure for the first of these commands that failed, if it is known and is news.
    pub(super) fn cure_for(
        &self,
        commands: &[Step],
        session: &str,
        sub_agent: Option<&str>,
        folder: &Utf8Path,
    ) -> Result<Option<String>> {
        let Some(output) = commands.iter().find_map(failed_output) else { return Ok(None) };
        let Some(mut memory) = Memory::open_as_is(self.memory_settings())? else { return Ok(None) };
        let filter = Filter::project(memory.archive().project_of(folder)?);
        let question = Question { filter, limit: MAX_CASES, ..Question::new(output) };
        for case in memory.cures(&question)? {
            let id = memory.archive().short_id(&case.summary)?;
            let Some(text) = self.describe(&case, &id) else { continue };
            let name = format!("cure {} {}", sub_agent.unwrap_or_default(), case.line);
            return Ok(Marks::new(&self.config().data_dir, session).set(&name).then_some(text));
        }
        Ok(None)
    }

    /// `None` unless the whole cure fits: a part of it would claim more than is known.
    fn describe(&self, case: &Case, id: &str) -> Option<String> {
        let Detail::Command { command: passed, .. } = &case.passed.as_ref()?.detail else {
            return None;
        };
        if case.cure.is_empty() || case.omitted > 0 {
            return None;
        }
        let date = case.failure.at.map(|at| format!(" on {}", words::date(at, &self.zone())));
        let mut lines = vec![
            format!(
                "This project had the same error{} [{id}#{}]:",
                date.unwrap_or_default(),
                case.failure.step
            ),
            format!("  {}", eddy_quote::line(&case.line, MAX_LINE)),
            format!("`{}` passed after this:", eddy_quote::line(passed, MAX_LINE)),
        ];
        let project = ForeignPath::new(case.summary.project.as_deref().unwrap_or_default());
        for step in &case.cure {
            match &step.detail {
                Detail::Command { command, .. } => {
                    lines.push(format!("$ {}", command.trim().replace('\n', "\n  ")));
                }
                Detail::Edit { path, diff } => {
                    let relative = ForeignPath::new(path).below(&project);
                    lines.push(format!("edit {}", relative.as_ref().unwrap_or(path)));
                    let changed = eddy_view::diff_lines(diff).map(|(_, line)| line);
                    let changed = changed.filter(|line| line.starts_with(['+', '-']));
                    lines.extend(changed.map(|line| format!("  {line}")));
                }
                Detail::Prompt | Detail::Tool { .. } => {}
            }
        }
        Some(eddy_quote::frame(&lines.join("\n"))).filter(|text| text.len() <= MAX_BYTES)
    }
}

/// What a command printed, if it failed. Some agents tell their hooks no exit code.
fn failed_output(step: &Step) -> Option<&str> {
    let Body::Command(run) = &step.body else { return None };
    let has_failed = match Verdict::of(step)? {
        Verdict::Failed => true,
        Verdict::Unknown if run.exit_code.is_none() => {
            !eddy_shell::CommandLine::parse(&run.command).only_looks()
                && eddy_shell::shows_error(&run.output)
        }
        _ => false,
    };
    has_failed.then_some(&run.output)
}
