//! `brief`: where a project stands.

use eddy::{Filter, Project};

use super::{Call, PROJECT, Tool};
use crate::answer::{Answer, TEXT_BYTES, heading, size};
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "brief",
    description: "Where this project stands: last work, the user's rules, what is open. \
        Call first.",
    required: None,
    optional: &[PROJECT],
    writes: false,
    answer,
};

/// How many projects are offered to choose from.
const MAX_PROJECTS: usize = 8;

fn answer(call: Call<'_>) -> Result<String, Refusal> {
    if let Some(project) = &call.scope.project {
        return brief(&call, project);
    }
    let mut projects: Vec<Project> = Vec::new();
    let all = call.memory.archive().projects(&[])?;
    let dialogues = Filter { dialogues_only: true, ..Filter::default() };
    let latest = call.memory.archive().list_where(&dialogues, MAX_PROJECTS, |summary| {
        let root = all.root_of(summary, None);
        let is_new = root.is_some_and(|root| projects.iter().all(|known| known.root() != root));
        if is_new {
            projects.extend(all.of(summary, None));
        }
        Ok(is_new)
    })?;
    let mut answer = Answer::default();
    match &projects[..] {
        [] => answer.push("No project is remembered yet."),
        [only] => return brief(&call, only),
        _ => answer.push("Call again with the workspace's path as `project`. The latest of each:"),
    }
    for summary in &latest {
        answer.try_push(&heading(call.memory, summary, &call.eddy.zone())?);
    }
    Ok(answer.finish(""))
}

fn brief(call: &Call<'_>, project: &Project) -> Result<String, Refusal> {
    const BYTES: usize = TEXT_BYTES + eddy_quote::FRAME_BYTES;
    let brief = call.eddy.brief(call.memory, project)?;
    if brief.is_empty() {
        return Ok(Answer::default().finish(&call.scope.nothing("Nothing is remembered yet")));
    }
    // It counts its bytes before JSON has escaped them.
    let mut room = BYTES;
    loop {
        let text = brief.text(room);
        if size(&text) <= BYTES || room == 0 {
            return Ok(text);
        }
        room = room.min(text.len()) * BYTES / size(&text);
    }
}
