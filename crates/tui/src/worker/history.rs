//! The archive and its index as they are by now, under the user's settings.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use camino::Utf8Path;
use eddy::{Eddy, Filter, Highlighter, Memory, Query, Summary};
use eddy_archive::{Archive, Projects};
use trajectory_format::ForeignPath;

use super::messages::{Facets, Listing, Resume, Row, Search};

/// How long a read waits while another process commits. The screen does not wait with it.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(600);

pub struct History {
    eddy: Eddy,
    memory: Memory,
    projects: Projects,
    /// Lets through the conversations of the current folder's project.
    here: Option<Filter>,
}

impl History {
    /// `None` until a catch-up has made the archive usable. If the last one `is_behind`, the index
    /// on disk may be of no use, so the memory is opened in the way that can do without it.
    pub fn open(eddy: &Eddy, is_behind: bool) -> eddy::Result<Option<Self>> {
        // The user may have excluded a project since the browser was started.
        let eddy = eddy.reload()?;
        let memory = if is_behind {
            Some(eddy.memory()?)
        } else {
            Memory::open_as_is_within(eddy.memory_settings(), COMMIT_TIMEOUT)?
        };
        let Some(mut memory) = memory else { return Ok(None) };
        memory.use_model(eddy.model_folder());
        let folder = eddy.current_dir().ok().map(Utf8Path::as_str);
        let projects = memory.archive().projects(folder.as_slice())?;
        let here = folder.map(|folder| Filter::project(projects.around(folder)));
        Ok(Some(Self { eddy, memory, projects, here }))
    }

    pub fn archive(&self) -> &Archive {
        self.memory.archive()
    }

    pub fn has_model(&self) -> bool {
        self.memory.model_folder().is_some()
    }

    /// The best hits, or without words the latest conversations, this project's first.
    pub fn list(&mut self, search: &Search, by_meaning: bool) -> eddy::Result<Listing> {
        let Search { words, filters, limit } = search;
        let named = |text| self.eddy.project_named(&self.memory, text, self.eddy.current_dir()?);
        let filter = Filter {
            project: filters.project.as_deref().map(named).transpose()?,
            agents: filters.agents.clone(),
            since: filters.since,
            until: filters.until,
            ..Filter::default()
        };
        let project = filter.project.as_ref().map(|project| project.name());
        if words.trim().is_empty() {
            let mut rows = self.rows(self.latest(filter)?)?;
            rows.sort_by_key(|row| !row.is_here);
            return Ok(Listing { rows, project, ..Listing::default() });
        }
        let query = Query::new(words).filter(filter).limit(*limit).being_typed();
        let query = if by_meaning { query.by_meaning() } else { query };
        let results = self.eddy.search(&mut self.memory, &query)?;
        let mut rows = self.rows(results.hits.iter().map(|hit| hit.summary.clone()).collect())?;
        let corrections: Vec<_> = results.corrections.into_iter().map(|word| word.used).collect();
        let marked_words = [words.trim(), &corrections.join(" ")].join(" ").trim().to_owned();
        let mut highlighter = Highlighter::of(&marked_words);
        for (row, mut hit) in rows.iter_mut().zip(results.hits) {
            // The conversation opens at the first, which should be a step that shows most of the words.
            hit.matches.sort_by_cached_key(|found| {
                (found.kind.is_none(), Reverse(highlighter.count(&found.snippet)))
            });
            (row.sub_agent, row.matches) = (hit.sub_agent, hit.matches);
        }
        let (more, loosened) = (results.more, results.loosened);
        Ok(Listing { rows, more, corrections, marked_words, loosened, project })
    }

    pub fn facets(&self) -> eddy::Result<Facets> {
        let (all, zone) = (self.latest(Filter::default())?, self.eddy.zone());
        let roots = all.iter().filter_map(|summary| self.projects.root_of(summary, None));
        let days = all.iter().filter_map(|summary| Some(zone.to_datetime(summary.updated?).date()));
        Ok(Facets {
            projects: counted(roots.map(str::to_owned)),
            agents: counted(all.iter().map(|summary| summary.agent.clone())),
            months: counted(days.map(|day| day.first_of_month())),
        })
    }

    /// The command, or why there is none.
    pub fn resume(&self, summary: &Summary) -> eddy::Result<Result<Resume, String>> {
        let summary = &self.archive().main_conversation(summary.clone())?;
        let command = match eddy_agent_logs::resume(&self.archive().head(summary.key)?) {
            Ok(command) => command,
            Err(hint) => {
                let agent = eddy_agent_logs::display_name(&summary.agent);
                return Ok(Err(format!("{agent} has no command that resumes it. {hint}")));
            }
        };
        let Some(recorded) = &summary.project else {
            return Ok(Ok(Resume { command, folder: None }));
        };
        // A worktree may have been removed, or the project renamed. In any other folder, the agent
        // would go to work on the wrong files.
        let folders = [Some(recorded.as_str()), self.projects.root_of(summary, None)];
        let mut folders = folders.into_iter().flatten().map(Utf8Path::new);
        Ok(match folders.find(|folder| folder.is_dir()) {
            Some(folder) => Ok(Resume { command, folder: Some(folder.to_owned()) }),
            None => Err(format!("Its folder is not on this machine: {recorded}")),
        })
    }

    pub fn handoff(&self, summary: &Summary) -> eddy::Result<String> {
        Ok(self.eddy.briefer(self.archive()).handoff(summary, self.eddy.now())?.0)
    }

    fn latest(&self, filter: Filter) -> eddy::Result<Vec<Summary>> {
        let filter = Filter { dialogues_only: true, top_level_only: true, ..filter };
        Ok(self.archive().list(&filter, usize::MAX)?)
    }

    fn rows(&self, summaries: Vec<Summary>) -> eddy::Result<Vec<Row>> {
        let mut here = self.here.as_ref().map(|filter| self.archive().scope(filter));
        let mut rows = Vec::with_capacity(summaries.len());
        for summary in summaries {
            let is_here = here.as_mut().map_or(Ok(false), |here| here.passes(&summary))?;
            let root = self.projects.root_of(&summary, None).unwrap_or_default();
            let project = ForeignPath::new(root).name().to_owned();
            rows.push(Row { summary, project, is_here, sub_agent: None, matches: Vec::new() });
        }
        Ok(rows)
    }
}

/// How often each value occurs, in the order in which they first do.
fn counted<T: Clone + Eq + Hash>(values: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let (mut counts, mut indexes) = (Vec::new(), HashMap::new());
    for value in values {
        let index = *indexes.entry(value.clone()).or_insert(counts.len());
        if index == counts.len() {
            counts.push((value, 0));
        }
        counts[index].1 += 1;
    }
    counts
}
