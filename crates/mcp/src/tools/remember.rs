//! `remember`: keeps a rule or a decision for later briefs.

use eddy_briefing::{FactKind, Reminder};

use super::{Call, PROJECT, Parameter, Tool, dismiss};
use crate::answer::Answer;
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "remember",
    description: "Keep a lasting rule or a decision for later briefs.",
    required: Some(Parameter::text("text", "")),
    optional: &[
        Parameter::text("quote", "The user's exact words"),
        Parameter::text("kind", "rule or decision"),
        Parameter::text("replaces", "ID#N"),
        PROJECT,
    ],
    writes: true,
    answer,
};

fn answer(call: Call<'_>) -> Result<String, Refusal> {
    let (project, arguments) = (call.one_project()?, call.arguments);
    let is_decision = match arguments.text("kind")?.map(str::to_lowercase).as_deref() {
        None | Some("rule") => false,
        Some("decision") => true,
        Some(_) => return Err(Refusal("`kind` is rule or decision.".to_owned())),
    };
    let reminder = Reminder {
        text: arguments.required("text")?,
        quote: arguments.text("quote")?,
        is_decision,
    };
    let replaced =
        arguments.text("replaces")?.map(|item| dismiss::named(&call, project, item)).transpose()?;

    let briefer = call.eddy.briefer(call.memory.archive());
    let Some(fact) = briefer.remember(project, reminder, call.eddy.now())? else {
        return Err(Refusal(
            "That was dismissed earlier. Only the user can put it back.".to_owned(),
        ));
    };
    let mut answer = Answer::default();
    answer.push(&match fact.kind {
        FactKind::Note => {
            format!("Kept as your note, since no archived prompt has the quote: {fact}")
        }
        _ => format!("Kept in the user's words: {fact}"),
    });
    if let Some(replaced) = replaced.filter(|replaced| replaced.subject != fact.subject) {
        briefer.dismiss(project, &replaced, call.eddy.now())?;
        answer.try_push(&format!("Dismissed: {replaced}"));
    }
    Ok(answer.finish(""))
}
