//! Exports and statistics of the archived conversations.

use camino::Utf8Path;
use eddy_agent_logs::display_name;
use eddy_recall::{Filter, Memory, Summary};
use eddy_view::{Activity, Counter, Export, Exported, Format, Options, Stats};
use jiff::Timestamp;
use trajectory_format::Kind;

use crate::error::Result;
use crate::handle::Eddy;

impl Eddy {
    /// The user's time zone and the agents' names, for showing conversations.
    pub fn view_options(&self) -> Options {
        Options::new(self.zone(), display_name)
    }

    /// Writes a file for each of the conversations into `folder`. With none, it writes nothing.
    pub fn export(
        &self,
        memory: &Memory,
        conversations: &[Summary],
        format: Format,
        folder: &Utf8Path,
    ) -> Result<Exported> {
        if conversations.is_empty() {
            return Ok(Exported::default());
        }
        let options = self.view_options();
        let mut export = Export::start(folder, format, &options)?;
        for summary in conversations {
            export.add(&memory.archive().load(summary)?)?;
        }
        Ok(export.finish()?)
    }

    /// Adds up the dialogues that pass `filter`. Of one that reaches beyond the filter's times,
    /// only the prompts and calls within them count.
    pub fn stats(&self, memory: &Memory, filter: &Filter) -> Result<Stats> {
        let dialogues = memory
            .archive()
            .list(&Filter { dialogues_only: true, ..filter.clone() }, usize::MAX)?;
        let originals = memory.archive().originals()?;
        let projects = memory.archive().projects(&[])?;
        let mut counter = Counter::new(self.zone(), filter.since, filter.until);
        for summary in dialogues.iter().rev() {
            // Loading a conversation is slow, and its steps' times seldom matter.
            let prompts = match counter.counts_alike(summary.started, summary.updated) {
                true => vec![summary.started; summary.prompts as usize],
                false => prompt_times(memory, summary)?,
            };
            counter.add(Activity {
                agent: summary.agent.clone(),
                project: projects.root_of(summary, None).map(str::to_owned),
                updated: summary.updated,
                prompts,
                calls: memory.archive().calls(summary)?,
                is_only_in_eddy: !originals.contains_key(&summary.key),
            });
        }
        Ok(counter.finish())
    }
}

fn prompt_times(memory: &Memory, summary: &Summary) -> Result<Vec<Option<Timestamp>>> {
    let steps = memory.archive().load(summary)?.steps;
    let prompts = steps.iter().filter(|step| step.stands() && step.kind() == Kind::Prompt);
    Ok(prompts.map(|step| step.at.or(summary.started)).collect())
}
