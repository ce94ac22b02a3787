//! `dismiss`: takes a line out of the brief.

use eddy::Project;
use eddy_briefing::Fact;

use super::{Call, PROJECT, Parameter, Tool};
use crate::answer::Answer;
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "dismiss",
    description: "Remove a wrong or outdated line of the brief.",
    required: Some(Parameter::text("item", "Its ID#N")),
    optional: &[PROJECT],
    writes: true,
    answer,
};

fn answer(call: Call<'_>) -> Result<String, Refusal> {
    let project = call.one_project()?;
    let fact = named(&call, project, call.arguments.required("item")?)?;
    call.eddy.briefer(call.memory.archive()).dismiss(project, &fact, call.eddy.now())?;
    let mut answer = Answer::default();
    answer.push(&format!("Dismissed: {fact}"));
    Ok(answer.finish(""))
}

/// The one line that `item` names. An agent must not take out a rule along with a neighbour that
/// cites the same step.
pub(super) fn named(call: &Call<'_>, project: &Project, item: &str) -> Result<Fact, Refusal> {
    let (citation, words) = item.split_once(' ').unwrap_or((item, ""));
    let mut facts = call.eddy.team_brief(call.memory, project)?.cited(citation, words)?;
    match facts.len() {
        1 => Ok(facts.remove(0)),
        count => Err(Refusal(format!(
            "{count} lines match. After the ID#N, add words that only one has."
        ))),
    }
}
