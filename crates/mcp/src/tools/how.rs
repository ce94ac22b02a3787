//! `how`: the command lines that passed.

use eddy::work::Recipe;

use super::{Call, OFFSET, PROJECT, Parameter, Tool};
use crate::answer::{Answer, block, date, id, line};
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "how",
    description: "Shell commands that passed here before. \
        Use before guessing how to build, test or deploy.",
    required: Some(Parameter::text("query", "The task, such as 'run unit tests'")),
    optional: &[PROJECT, OFFSET],
    writes: false,
    answer,
};

fn answer(call: Call<'_>) -> Result<String, Refusal> {
    let question = call.question("query", 8)?;
    let recipes = call.memory.how(&question)?;
    let mut answer = Answer::default();
    if recipes.commands.is_empty() {
        return Ok(
            answer.finish(&call.scope.nothing("No command that fits these words has passed"))
        );
    }
    answer.push(&format!("Commands that passed {}.", call.scope.place()));
    let entries = recipes.commands.iter().map(|recipe| entry(&call, recipe));
    Ok(answer.list(&entries.collect::<Result<Vec<_>, _>>()?, question.offset, recipes.more))
}

fn entry(call: &Call<'_>, recipe: &Recipe) -> Result<String, Refusal> {
    let Recipe { runs, starts, failures, step, .. } = recipe;
    let started =
        if *starts > 0 { format!(", started with no result {starts}") } else { String::new() };
    let mut lines = vec![
        format!(
            "id={} step={step} | {} | passed {runs}, failed {failures}{started} | in {}",
            id(call.memory, &recipe.conversation)?,
            date(recipe.last_run, &call.eddy.zone()),
            line(recipe.folder.as_deref().unwrap_or("an unknown folder"), 160),
        ),
        block(&format!("$ {}", recipe.command), 600),
    ];
    lines.extend(recipe.description.iter().map(|text| format!("  # {}", line(text, 100))));
    lines.extend(recipe.warnings().iter().map(|warning| line(warning, 120)));
    Ok(lines.join("\n"))
}
