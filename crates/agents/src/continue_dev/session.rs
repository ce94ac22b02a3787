//! A session's document. It records no times.

use trajectory_format::builder::Meta;
use trajectory_format::{Agent, Error, Options, Reading, Status, Usage, path_from_uri};

use super::tools::{self, VOCABULARY};
use crate::calls::Dialogue;
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};

const UNNAMED: [&str; 2] = ["New Session", "Untitled Session"];

record! {
    #[serde(rename_all = "camelCase")]
    pub struct Session { session_id, title, workspace_directory, chat_model_title, usage, history }
}
record! {
    #[serde(rename_all = "camelCase")]
    struct Item {
        message, reasoning, conversation_summary, tool_call_states, tool_call_state, prompt_logs,
    }
}
record! {
    #[serde(rename_all = "camelCase")]
    struct Message { id, role, content, tool_calls, tool_call_id, usage }
}
record! { struct ToolCall { id, function } }
record! { #[serde(rename_all = "camelCase")] struct State { tool_call, status, output } }
record! { struct Output { content, status } }
record! {
    #[serde(rename_all = "camelCase")]
    struct Tokens { prompt_tokens, completion_tokens, prompt_tokens_details, total_cost }
}

pub fn read(
    agent: &Agent,
    session: Session,
    name: &str,
    options: &Options,
) -> Result<Reading, Error> {
    let id = session.session_id.string().unwrap_or_else(|| name.to_owned());
    let mut dialogue = Dialogue::new(agent, &id, &VOCABULARY, options);
    let head = &mut dialogue.builder.head;
    head.title = session.title.string().filter(|title| !UNNAMED.contains(&&**title));
    head.project = session.workspace_directory.string().map(|uri| path_from_uri(&uri));
    if !session.history.is_set() {
        dialogue.builder.tally.incomplete("session", "history");
    }

    let (mut model, mut of_messages) = (session.chat_model_title.string(), Usage::default());
    for item in session.history.items() {
        let item: Item = item.parse();
        let message: Message = item.message.parse();
        add(&mut dialogue, &item, &message);
        dialogue.builder.check_limits()?;
        of_messages += usage(message.usage);
        model = model
            .or_else(|| message.usage.get("model").string())
            .or_else(|| item.prompt_logs.items().first()?.get("modelTitle").string());
    }
    let total = usage(session.usage);
    dialogue.count_total(model, if total == Usage::default() { of_messages } else { total });
    dialogue.finish()
}

fn add(dialogue: &mut Dialogue, item: &Item, message: &Message) {
    dialogue.builder.tally.row(None);
    let meta = Meta { id: message.id.string(), ..Meta::default() };
    let (text, summary) = (message.content.joined(), item.conversation_summary.text());
    match &*message.role.text() {
        "user" => dialogue.say(&meta, steps::prompt(&text)),
        "thinking" => dialogue.say(&meta, steps::thinking(&text)),
        "assistant" => {
            dialogue.say(&meta, steps::thinking(&item.reasoning.get("text").text()));
            if text != summary {
                dialogue.say(&meta, steps::reply(&text));
            }
            calls(dialogue, item, message);
        }
        "tool" => {
            dialogue.result(&message.tool_call_id.text(), CallResult::new(Status::Done, text))
        }
        "system" => {}
        "" => dialogue.builder.tally.incomplete("message", "role"),
        role => dialogue.builder.tally.unknown(role),
    }
    dialogue.say(&meta, steps::summary(&summary));
}

/// A call without a state of its own gets its result from a later message.
fn calls(dialogue: &mut Dialogue, item: &Item, message: &Message) {
    let states = item.tool_call_states.or(item.tool_call_state).items();
    let states = Vec::from_iter(states.into_iter().map(Json::parse::<State>));
    let mut calls = message.tool_calls.items();
    if calls.is_empty() {
        calls.extend(states.iter().map(|state| state.tool_call));
    }
    for ToolCall { id, function } in calls.into_iter().map(Json::parse) {
        let (name, meta) =
            (function.get("name").text(), Meta { id: id.string(), ..Meta::default() });
        let name = name.trim_start_matches("builtin_");
        dialogue.call(meta, name, function.get("arguments").arguments());
    }
    for state in states {
        let status = match &*state.status.text() {
            "done" => Status::Done,
            "errored" => Status::Failed,
            "canceled" => Status::Canceled,
            _ => continue,
        };
        let parts = Vec::from_iter(state.output.items().into_iter().map(Json::parse::<Output>));
        let output = Vec::from_iter(parts.iter().map(|part| part.content.text())).join("\n");
        let exit_code = parts.iter().find_map(|part| tools::exit_code(&part.status.text()));
        let result = CallResult { output, status, exit_code };
        dialogue.result(&state.tool_call.get("id").text(), result);
    }
}

fn usage(tokens: Json) -> Usage {
    let tokens: Tokens = tokens.parse();
    let [read, written] = ["cachedTokens", "cacheWriteTokens"]
        .map(|key| tokens.prompt_tokens_details.get(key).count());
    // Continue passes on each provider's count. Only one that bills writes leaves out the cache.
    let (prompt, included) = (tokens.prompt_tokens.count(), if written == 0 { read } else { 0 });
    Usage {
        input_tokens: prompt.checked_sub(included).unwrap_or(prompt),
        output_tokens: tokens.completion_tokens.count(),
        cache_read_tokens: read,
        cache_write_tokens: written,
        cost_usd: tokens.total_cost.cost(),
        ..Usage::default()
    }
}
