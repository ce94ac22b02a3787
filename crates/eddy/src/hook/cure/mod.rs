//! What ended an error before, for a command that has just failed with it.

mod text;
mod trust;

use camino::Utf8Path;
use eddy_briefing::Marks;
use eddy_recall::work::Question;
use eddy_recall::{Filter, Memory};
use eddy_shell::{CommandLine, Verdict};
use trajectory_format::{Body, Command, Step};

use self::trust::Failure;
use crate::error::Result;
use crate::handle::Eddy;

/// How many of the newest cases are considered.
const MAX_CASES: usize = 3;

impl Eddy {
    /// The cure for the first of these commands that failed, if one is known and is news.
    pub(super) fn cure_for(
        &self,
        commands: &[Step],
        session: &str,
        sub_agent: Option<&str>,
        folder: &Utf8Path,
    ) -> Result<Option<String>> {
        let Some(run) = commands.iter().find_map(failed) else { return Ok(None) };
        let Some(mut memory) = Memory::open_as_is(self.settings_as_is())? else { return Ok(None) };
        let project = memory.archive().project_of(folder)?;
        let filter = Filter::project(project.clone());
        let question = Question { filter, limit: MAX_CASES, ..Question::new(&run.output) };
        let cases = memory.cures(&question)?;

        let archive = memory.archive();
        let failure = Failure::new(run, project.checkout(), &cases);
        // A conversation knows its own cures, and meets the same error again when one fell short.
        for case in cases.iter().filter(|case| sub_agent.is_some() || case.summary.id != session) {
            let earlier = archive.steps(&case.summary, [case.failure.step])?.pop();
            let Some((_, Step { body: Body::Command(earlier), .. })) = earlier else { continue };
            if failure.is_cured_by(case, &earlier)
                && let Some(text) = text::of(case, &archive.short_id(&case.summary)?, &self.zone())
            {
                let name = format!("cure {} {}", sub_agent.unwrap_or_default(), case.line);
                let is_news = Marks::new(&self.config().data_dir, session).set(&name);
                return Ok(is_news.then_some(text));
            }
        }
        Ok(None)
    }
}

/// The command, if it failed. Some agents tell their hooks no exit code.
fn failed(step: &Step) -> Option<&Command> {
    let Body::Command(run) = &step.body else { return None };
    let has_failed = match Verdict::of(step)? {
        Verdict::Failed => true,
        Verdict::Unknown if run.exit_code.is_none() => {
            !CommandLine::parse(&run.command).only_looks() && eddy_shell::shows_error(&run.output)
        }
        _ => false,
    };
    has_failed.then_some(run)
}
