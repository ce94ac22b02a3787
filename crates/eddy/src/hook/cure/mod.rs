//! What ended an error before, for a command that has just failed with it.

mod text;
mod trust;

use camino::Utf8Path;
use eddy_archive::Archive;
use eddy_briefing::Marks;
use eddy_recall::work::{Case, Question};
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
        let is_told = |case: &Case| sub_agent.is_some() || case.summary.id != session;
        // Each case costs the reading of a conversation, and the newest mostly settles it.
        for limit in [1, MAX_CASES] {
            let question = Question { filter: filter.clone(), limit, ..Question::new(&run.output) };
            let cases = memory.cures(&question)?;
            if cases.is_empty() {
                break;
            }
            let may_be_fleeting = limit < MAX_CASES || cases.iter().any(passed_by_itself);
            let failure = Failure { run, checkout: project.checkout(), may_be_fleeting };
            // A conversation knows its own cures, and meets an error again when one fell short.
            for case in cases.iter().filter(|case| is_told(case)) {
                if let Some(text) = self.cure_in(case, &failure, memory.archive())? {
                    let name = format!("cure {} {}", sub_agent.unwrap_or_default(), case.line);
                    let is_news = Marks::new(&self.config().data_dir, session).set(&name);
                    return Ok(is_news.then_some(text));
                }
            }
        }
        Ok(None)
    }

    fn cure_in(&self, case: &Case, failure: &Failure, archive: &Archive) -> Result<Option<String>> {
        Ok(match archive.steps(&case.summary, [case.failure.step])?.pop() {
            Some((_, Step { body: Body::Command(earlier), .. }))
                if failure.is_cured_by(case, &earlier) =>
            {
                text::of(case, &archive.short_id(&case.summary)?, &self.zone())
            }
            _ => None,
        })
    }
}

fn passed_by_itself(case: &Case) -> bool {
    case.cure.is_empty() && !case.changed_command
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
