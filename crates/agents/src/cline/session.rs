//! A session: one document of messages, beside a manifest.

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::builder::{Builder, Meta};
use trajectory_format::{Agent, Error, Link, ModelCall, Options, Origin, Reading, Step, Usage};

use super::messages::{self, ENVIRONMENT, Message};
use crate::logs::json::{Json, record};
use crate::logs::{self, steps, tags, titles};
use crate::sources::read_side_file;

/// How the name of a file of messages ends.
pub const MESSAGES: &str = ".messages.json";
/// What follows the messages that were taken over from a task of the earlier extension.
const AFTER_LEGACY: &str = "Warning: this is a legacy conversation";
/// How the messages start that Cline sends in the user's name.
const NOTICES: [&str; 7] = [
    "[SYSTEM]",
    messages::RESUMPTION,
    "New instructions for task",
    "New message to respond",
    "[ERROR]",
    "The user approved switching to act mode",
    AFTER_LEGACY,
];
const INJECTED: &[&str] = &["mode_notice", "hook_context", ENVIRONMENT];

record! { struct Document { #[serde(rename = "sessionId")] id, origin, messages } }
record! { struct Start { mode } }
record! { struct Manifest { cwd, workspace_root, started_at, metadata } }
record! { struct Facts { title, git, fork } }
record! { struct Git { branch, url } }
record! { struct Fork { #[serde(rename = "forkedFromSessionId")] original } }
record! { #[serde(rename_all = "camelCase")] struct Marks { kind, display_role, user_run_span } }
record! { struct Model { id } }
record! {
    /// `input_tokens` includes the cached ones.
    #[serde(rename_all = "camelCase")]
    struct Metrics { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost }
}

/// The manifest that goes with a file of messages. It is named after their folder.
pub fn manifest(messages: &Utf8Path) -> Utf8PathBuf {
    messages.with_file_name(format!("{}.json", messages.iter().nth_back(1).unwrap_or_default()))
}

pub fn read(
    bytes: &[u8],
    path: &Utf8Path,
    agent: Agent,
    options: &Options,
) -> Result<Reading, Error> {
    let session = path.iter().nth_back(1).unwrap_or_default();
    let name = path.file_name().and_then(|name| name.strip_suffix(MESSAGES)).unwrap_or(session);
    let manifest = read_side_file(&manifest(path));
    logs::document(bytes, |json| {
        let document: Document = json.parse();
        let mut builder = Builder::new(agent.clone()).naming_every_step();
        builder.head.id = document.id.string().unwrap_or_else(|| name.to_owned());
        describe(&mut builder, Json::new(&manifest), (name != session).then_some(session));
        if !document.messages.is_set() {
            builder.tally.incomplete("session", "messages");
        }
        let rows = document.messages.items();
        let is_marker = |row: &Json| {
            row.parse::<messages::Row>().content.texts().any(|text| text.starts_with(AFTER_LEGACY))
        };
        let legacy = rows.iter().position(is_marker).unwrap_or(0);
        let origin = match &*document.origin.parse::<Start>().mode.text() {
            "" | "user" => Origin::Typed,
            _ => Origin::Program,
        };
        for message in messages::read(&rows, legacy, &mut builder.tally) {
            add(&message, origin, &mut builder, options);
            builder.check_limits()?;
        }
        builder.finish(options).map(titles::without_cut_prompt)
    })
}

/// A sub-agent has no manifest, and works in the folder of its `parent`.
fn describe(builder: &mut Builder, manifest: Json, parent: Option<&str>) {
    let (head, manifest) = (&mut builder.head, manifest.parse::<Manifest>());
    let Facts { title, git, fork } = manifest.metadata.parse();
    let Git { branch, url } = git.parse();
    let link = |id: String| Link { agent: head.agent.clone(), id };
    head.project = manifest.cwd.or(manifest.workspace_root).string();
    (head.branch, head.remote) = (branch.string(), url.string());
    head.parent = parent.filter(|_| manifest.cwd.is_set()).map(str::to_owned).map(link);
    if head.parent.is_none() {
        head.forked_from = fork.parse::<Fork>().original.string().map(link);
        (head.title, head.started) = (title.string(), manifest.started_at.time());
    }
}

/// Adds all that a message says and does.
pub fn add(message: &Message, origin: Origin, builder: &mut Builder, options: &Options) {
    let row = &message.row;
    let depth = builder.head.parent.is_some().into();
    let meta = Meta { id: row.id.string(), at: row.ts.time(), depth, ..Meta::default() };
    if !message.is_answer {
        builder.add(meta, said_as_user(message, origin));
        return;
    }
    let said = steps::reply(&message.texts.join("\n"));
    builder.add(meta.clone(), steps::thinking(&message.thinking).into_iter().chain(said));
    for tool_use in &message.uses {
        let mut steps = tool_use.steps(builder.head.project.as_deref(), options);
        steps.extend(tool_use.feedback());
        builder.add(Meta { id: tool_use.id.clone().or(meta.id.clone()), ..meta.clone() }, steps);
    }
    let metrics: Metrics = row.metrics.parse();
    let [read, write] = [metrics.cache_read_tokens, metrics.cache_write_tokens].map(Json::count);
    let usage = Usage {
        input_tokens: metrics.input_tokens.count().saturating_sub(read).saturating_sub(write),
        output_tokens: metrics.output_tokens.count(),
        cache_read_tokens: read,
        cache_write_tokens: write,
        cost_usd: metrics.cost.cost(),
        ..Usage::default()
    };
    // A message's own id is short, and unique only with its time.
    let id = meta.id.zip(meta.at).map(|(id, at)| format!("{id}.{at}"));
    let model = row.model_info.parse::<Model>().id.string();
    builder.add_call(ModelCall { id, at: meta.at, model, usage });
}

fn said_as_user(message: &Message, origin: Origin) -> Option<Step> {
    let marks: Marks = message.row.metadata.parse();
    let own = message.texts.iter().map(|text| tags::strip(text, INJECTED));
    let text = Vec::from_iter(own).join("\n");
    if marks.kind.text() == "compaction_summary" {
        return steps::summary(&text);
    }
    if marks.display_role.text() == "error" {
        return steps::error(&text);
    }
    if marks.kind.is_set() || marks.display_role.is_set() || marks.user_run_span.number() == Some(0)
    {
        return None;
    }
    let is_notice = |text: &str| NOTICES.iter().any(|start| text.trim_start().starts_with(start));
    let typed = match tags::opening(&text) {
        Some(tag @ ("user_input" | "user_command" | "task" | "user_message")) => {
            let (_, rest) = text.split_once('>')?;
            rest.rsplit_once(&format!("</{tag}>")).map_or(rest, |(typed, _)| typed)
        }
        _ if is_notice(&text) => tags::inside(&text, "user_message")?,
        _ => &text,
    };
    steps::prompt_from(origin, typed).filter(|_| !is_notice(typed))
}
