//! Prompts, replies, questions, summaries and errors.

use std::collections::HashSet;

use crate::proto::{self, first_text, mention::Target, path, text};
use crate::text::{filled, first_filled, join};
use crate::{Body, builder};

pub(super) fn prompt(prompt: proto::Prompt) -> Option<Body> {
    let typed = filled(first_text([prompt.typed, prompt.query]));
    let typed = typed.or_else(|| filled(prompt.parts.into_iter().map(part).collect()));
    builder::prompt(typed.unwrap_or_else(|| {
        let label = |image: proto::Image| join(": ", ["image".into(), text(image.caption)]);
        join(" ", prompt.images.into_iter().map(|image| format!("[{}]", label(image))))
    }))
}

/// A piece of a prompt as the editor spells it, with a mention as `@[name]`.
fn part(part: proto::PromptPart) -> String {
    let file_name = |path: String| {
        path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or_default().to_owned()
    };
    let Some(mention) = part.mention else { return text(part.text) };
    let name = match mention.target {
        Some(Target::File(it) | Target::Folder(it)) => file_name(path([it.uri, it.old_path])),
        Some(Target::Lines(it)) => file_name(path([it.uri])),
        Some(Target::Symbol(it)) => text(it.name),
        Some(Target::Page(it)) => text(it.uri),
        Some(Target::Selection(it)) => return text(it.text),
        Some(Target::CodeMap(it) | Target::Skill(it)) => text(it.text),
        Some(
            Target::Workflow(it)
            | Target::Rule(it)
            | Target::Resource(it)
            | Target::Conversation(it)
            | Target::Terminal(it)
            | Target::McpPrompt(it)
            | Target::Plan(it),
        ) => text(it.text),
        None => "context".into(),
    };
    format!("@[{name}]")
}

pub(super) fn response(response: proto::Response) -> Vec<Body> {
    let reply = builder::reply(first_text([response.shown, response.streamed]));
    builder::thinking(text(response.thinking)).into_iter().chain(reply).collect()
}

pub(super) fn question(question: proto::Question) -> Vec<Body> {
    let asked = question.asked.unwrap_or_default();
    let choices: Vec<_> =
        asked.choices.into_iter().map(|it| [it.label, it.detail].map(text)).collect();
    let answer = question.answer.unwrap_or_default();
    let picked: HashSet<_> = answer.picked.unwrap_or_default().indices.into_iter().collect();
    let labels = (0..).zip(&choices).filter(|(index, _)| picked.contains(index));
    let labels = join(", ", labels.map(|(_, [label, _])| label.clone()));
    let answer = answer.typed.and_then(prompt).or(builder::prompt(labels));
    let asked = builder::reply(builder::question(text(asked.text), choices));
    asked.into_iter().chain(answer).collect()
}

/// `None` for a checkpoint that only names the conversation.
pub(super) fn summary(it: proto::Checkpoint) -> Option<Body> {
    let summary = join("\n\n", [it.summary, it.code_summary, it.memory_summary, it.plan].map(text));
    let summary = filled(summary).filter(|_| !it.intent_only)?;
    Some(Body::Summary { text: join("\n\n", [text(it.intent), summary]) })
}

/// What the user was told, and the cause if that adds to it.
pub(super) fn failure(failure: proto::Failure) -> String {
    let told = text(failure.for_user);
    let cause = first_filled([failure.brief, failure.full].map(text));
    if told.contains(&cause) { told } else { join("\n", [told, cause]) }
}
