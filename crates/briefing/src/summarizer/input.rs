//! What a summariser is given: its task, the standing items and the conversation.

use eddy_shell::{StepOutcome, error_line};
use serde_json::json;
use trajectory_format::{Body, Origin, Step};

use crate::fact::Fact;
use crate::text::clip;

/// The most bytes of steps that are sent, and of one step. The latest steps are kept.
const INPUT_BYTES: usize = 200_000;
const STEP_BYTES: usize = 6000;

const TASK: &str = r#"Below are the items that stand from a project's earlier conversations, and then a conversation between a user and a coding agent, one step a line.
List what the next conversation in this project needs to know. Answer with JSON alone:
{"items": [{"kind": "decision", "text": "the item in one sentence", "quote": "the exact words that show it", "step": 3}]}
The kinds are "instruction" (a rule that the user typed, meant to last beyond this task), "decision", "todo" (still open) and "question" (unanswered).
If this conversation withdraws, reverses or finishes a standing item, add {"kind": "retire", "item": ITS_NUMBER, "quote": "the exact words that show it", "step": 7}.
"#;

/// Its first line marks the run as eddy's own, so that an agent's log of it is not archived.
pub(super) fn text(steps: &[(usize, &Step)], standing: &[Fact]) -> String {
    let mut left = INPUT_BYTES;
    let mut lines = Vec::new();
    for (number, step) in steps.iter().rev() {
        let Some(text) = text_of(step) else { continue };
        let remark = match (&step.body, step.origin) {
            (Body::Edit(_), _) if !StepOutcome::of(step).took_effect() => " (not applied)",
            (Body::Prompt { .. }, origin) if origin != Origin::Typed => " (not typed by the user)",
            _ => "",
        };
        let text = clip(&text, STEP_BYTES) + remark;
        let line = json!({"step": number, "kind": step.kind(), "text": text}).to_string();
        let Some(rest) = left.checked_sub(line.len()) else { break };
        left = rest;
        lines.push(line);
    }
    let items = standing.iter().enumerate().rev();
    lines.extend(items.map(|(item, fact)| {
        json!({"item": item, "kind": fact.kind, "text": fact.text}).to_string()
    }));
    lines.reverse();
    format!(
        "{}task\n{TASK}\n{}\n",
        eddy_quote::SUMMARIZER_MARK,
        eddy_quote::frame(&lines.join("\n"))
    )
}

/// What the summariser is shown of a step, and may quote.
pub(super) fn text_of(step: &Step) -> Option<String> {
    Some(match &step.body {
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Memory { text }
        | Body::Error { text } => text.clone(),
        Body::Command(command) => {
            let code = command.exit_code.map_or("unknown".to_owned(), |code| code.to_string());
            format!("{}\n(exit code {code})\n{}", command.command, error_line(&command.output))
        }
        Body::Edit(edit) => edit.path.clone(),
        Body::Plan { text, todos } => {
            let items = todos.iter().map(|todo| format!("\n({:?})\n{}", todo.state, todo.text));
            text.clone() + &items.collect::<String>()
        }
        _ => return None,
    })
}
