//! `recall`: search.

use eddy::work::Question;
use eddy::{Hit, Query};

use super::{Call, LIMIT, OFFSET, PROJECT, Parameter, Tool};
use crate::answer::{Answer, heading, id, line};
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "recall",
    description: "Search earlier conversations: prompts, replies, commands, output, diffs. \
        Use when the user refers to past work.",
    required: Some(Parameter::text("query", "Keywords; double quotes keep a phrase")),
    optional: &[
        Parameter::text(PROJECT.name, "In any tool: workspace path, or 'all'"),
        LIMIT,
        OFFSET,
    ],
    writes: false,
    answer,
};

fn answer(call: Call<'_>) -> Result<String, Refusal> {
    let Question { text, filter, offset, limit } = call.question("query", 5)?;
    let query = Query::new(text).filter(filter);
    let results = call.eddy.search(call.memory, &query.offset(offset).limit(limit).matches(2))?;
    let mut answer = Answer::default();
    if let Some(problem) = &results.model_problem {
        answer.push(&format!("Searched by words alone: {}", line(problem, 200)));
    }
    if results.hits.is_empty() {
        let mut footer = call.scope.nothing("No conversation matches");
        if results.lacks_model {
            footer += " The user can add search by meaning with `eddy model get`.";
        }
        return Ok(answer.finish(&footer));
    }
    answer.push(&format!("Best matches {}. `read` takes an id and a step.", call.scope.place()));
    for correction in &results.corrections {
        let [typed, used] = [&correction.typed, &correction.used].map(|word| line(word, 60));
        answer.push(&format!("'{typed}' occurs nowhere; these match '{used}'."));
    }
    if results.loosened {
        answer.push("A quoted phrase occurs nowhere; these match its words.");
    }
    let entries = results.hits.iter().map(|hit| entry(&call, hit));
    Ok(answer.list(&entries.collect::<Result<Vec<_>, _>>()?, offset, results.more))
}

fn entry(call: &Call<'_>, hit: &Hit) -> Result<String, Refusal> {
    let mut entry = heading(call.memory, &hit.summary, &call.eddy.zone())?;
    if let Some(sub_agent) = &hit.sub_agent {
        entry += &format!("\n  in its sub-agent id={}", id(call.memory, sub_agent)?);
    }
    for found in hit.matches.iter().filter(|found| found.kind.is_some()) {
        let mark = found.marks();
        let snippet = line(&found.snippet, 300);
        entry += &format!("\n  step={} {}{mark}: {snippet}", found.step, found.label());
    }
    Ok(entry)
}
