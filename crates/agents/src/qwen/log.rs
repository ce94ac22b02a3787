//! Reads a chat one row at a time.

use std::collections::HashMap;

use trajectory_format::builder::{self, Builder, Meta, References, Slot};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Agent, Link, ModelCall, Options, Origin, Step, Usage};

use super::tools::{self, Response};
use crate::calls::{Call, Pending};
use crate::logs::json::{Json, record};
use crate::logs::pieces::Resumable;
use crate::logs::{steps, tags};

/// Elements that Qwen Code or a hook adds to a prompt.
const INJECTED: &[&str] = &["system-reminder", "qwen:user-prompt-submit-context"];

record! {
    #[serde(rename_all = "camelCase")]
    struct Row {
        uuid, parent_uuid, timestamp, r#type, subtype, provenance, cwd, git_branch, forked_from,
        message, system_payload, tool_call_result, model, usage_metadata,
    }
}
record! { struct Message { parts } }
record! {
    #[serde(rename_all = "camelCase")]
    struct Part { text, thought, function_call, function_response }
}
record! { struct FunctionCall { id, name, args } }
record! {
    #[serde(rename_all = "camelCase")]
    struct Payload { display_text, custom_title, compressed_history, parent_session_id, session_id }
}
record! {
    #[serde(rename_all = "camelCase")]
    struct Tokens {
        prompt_token_count, cached_content_token_count, candidates_token_count, total_token_count,
    }
}

pub struct Log<'a> {
    pub builder: Builder,
    options: &'a Options<'a>,
    pending: Pending,
    /// The first slot after each row, by the row's id.
    ends: HashMap<String, Slot>,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        let meta = Meta {
            id: row.uuid.string(),
            at: row.timestamp.time(),
            folder: row.cwd.string(),
            depth: self.builder.head.parent.is_some().into(),
            side_branch: false,
        };
        self.builder.tally.row(meta.at);
        self.head(&row, &meta);
        let (kind, parts) = (row.r#type.text(), row.message.parse::<Message>().parts);
        match &*kind {
            "user" | "assistant" | "tool_result"
                if !parts.is_set() && !row.usage_metadata.is_set() =>
            {
                self.builder.tally.incomplete(&kind, "message.parts");
            }
            "user" => {
                self.builder.add(meta, prompt(&row, parts));
            }
            "assistant" => self.answer(&row, parts, &meta),
            "tool_result" => self.results(&row, parts),
            "system" => self.system(&row, meta),
            "" => self.builder.tally.incomplete("row", "type"),
            _ => self.builder.tally.unknown(&kind),
        }
        if let Some(id) = row.uuid.string() {
            self.builder.references.claim(&id);
            self.ends.insert(id, self.builder.next_slot());
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Log<'a> {
    pub fn new(agent: Agent, options: &'a Options) -> Self {
        let builder = Builder::new(agent).naming_every_step();
        Self { builder, options, pending: Pending::default(), ends: HashMap::new() }
    }

    fn head(&mut self, row: &Row, meta: &Meta) {
        let original = self.link(row.forked_from.parse::<Payload>().session_id);
        let head = &mut self.builder.head;
        head.project = head.project.take().or_else(|| meta.folder.clone());
        head.branch = row.git_branch.string().or(head.branch.take());
        head.forked_from = head.forked_from.take().or(original);
    }

    fn link(&self, id: Json) -> Option<Link> {
        Some(Link { agent: self.builder.head.agent.clone(), id: id.string()? })
    }

    fn answer(&mut self, row: &Row, parts: Json, meta: &Meta) {
        let parts: Vec<Part> = parts.items().into_iter().map(Json::parse).collect();
        let [thought, said] = [true, false].map(|is_thought| {
            let own = parts.iter().filter(|part| part.thought.is_true() == is_thought);
            String::from_iter(own.map(|part| part.text.text()))
        });
        self.builder
            .add(meta.clone(), steps::thinking(&thought).into_iter().chain(steps::reply(&said)));
        for part in parts.iter().filter(|part| part.function_call.is_set()) {
            let FunctionCall { id, name, args } = part.function_call.parse();
            let (name, arguments) = (name.text().into_owned(), args.arguments());
            let call = Call { name, arguments, cwd: meta.folder.clone() };
            self.pending.add(call, Meta { id: id.string(), ..meta.clone() }, &mut self.builder);
        }
        if row.usage_metadata.is_set() {
            let id = meta.id.clone().filter(|id| builder::is_global(id));
            let key = meta.id.clone().unwrap_or_else(|| self.builder.all_slots().to_string());
            let usage = usage(&row.usage_metadata.parse());
            self.builder
                .count(key, ModelCall { id, at: meta.at, model: row.model.string(), usage });
        }
    }

    fn results(&mut self, row: &Row, parts: Json) {
        let answers = parts.items().into_iter().map(|part| part.parse::<Part>().function_response);
        for answer in answers.filter(|answer| answer.is_set()) {
            let response: Response = answer.parse();
            if let Some((slot, call)) = self.pending.take(&response.id.text(), &mut self.builder) {
                let steps = tools::steps(call, &response, row.tool_call_result, self.options);
                self.builder.set(slot, steps);
            }
        }
    }

    /// The other subtypes are settings, snapshots and telemetry.
    fn system(&mut self, row: &Row, meta: Meta) {
        let payload = || row.system_payload.parse::<Payload>();
        match &*row.subtype.text() {
            "custom_title" => self.builder.head.title = payload().custom_title.string(),
            "parent_session" => self.builder.head.parent = self.link(payload().parent_session_id),
            "chat_compression" => {
                let history = payload().compressed_history.items();
                let texts = history.iter().map(|message| message.parse::<Message>().parts.joined());
                let summary = texts
                    .take(3)
                    .find_map(|text| steps::summary(tags::inside(&text, "state_snapshot")?));
                self.builder.add(meta, summary);
            }
            // Its parent is the last row that stays, or nothing.
            "rewind" => {
                let parent = row.parent_uuid.string();
                self.builder.references.ask(parent.as_deref().unwrap_or(References::START));
                let known = self.ends.get(&*row.parent_uuid.text()).copied();
                let Some(from) = known.or(row.parent_uuid.is_null().then_some(0)) else { return };
                let mut later = from..self.builder.next_slot();
                if let Some(slot) = later.find(|&slot| !self.builder.meta(slot).side_branch) {
                    self.builder.rewind(slot);
                }
                self.ends.extend(parent.map(|id| (id, self.builder.next_slot())));
            }
            _ => {}
        }
    }
}

impl Resumable for Log<'_> {
    type State = ();

    fn is_at_rest(&mut self) -> bool {
        self.builder.head.project.is_some() && !self.pending.is_waiting(&self.builder)
    }

    fn suspend(&mut self) {}

    fn resume(&mut self, (): ()) {}

    fn into_builder(mut self) -> Builder {
        self.pending.finish(&mut self.builder, self.options);
        self.builder
    }
}

fn prompt(row: &Row, parts: Json) -> Option<Step> {
    let origin = match (&*row.subtype.text(), &*row.provenance.text()) {
        ("cron", _) | (_, "mod_prompt") => Origin::Program,
        ("notification" | "goal_runtime", _) | (_, "system" | "goal_runtime") => return None,
        _ => Origin::Typed,
    };
    let shown = row.system_payload.parse::<Payload>().display_text.string();
    let text = shown.filter(|_| origin == Origin::Typed).unwrap_or_else(|| parts.joined());
    let text = tags::strip(&text, INJECTED);
    let typed = text.split_once("--- Content from referenced ").map_or(text, |(typed, _)| typed);
    steps::prompt_from(origin, typed)
}

/// Providers differ on whether the candidates include reasoning. The total always does.
fn usage(tokens: &Tokens) -> Usage {
    let [input, cached] =
        [tokens.prompt_token_count, tokens.cached_content_token_count].map(Json::count);
    let generated = tokens.total_token_count.count().saturating_sub(input);
    Usage {
        input_tokens: input.saturating_sub(cached),
        output_tokens: generated.max(tokens.candidates_token_count.count()),
        cache_read_tokens: cached,
        ..Usage::default()
    }
}
