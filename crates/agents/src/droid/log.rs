//! The rows of a Droid session.

use trajectory_format::builder::{Builder, Meta, References};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Agent, Options, Status, Step, Usage};

use super::tools::{self, VOCABULARY};
use crate::calls::Dialogue;
use crate::logs::json::{Json, record};
use crate::logs::pieces::Resumable;
use crate::logs::steps::{self, CallResult};
use crate::logs::tags;

const INJECTED: &[&str] = &["system-reminder", "system-notification"];
const NOTICES: [&str; 2] = ["Request cancelled by user", "Request interrupted by user"];
const UNNAMED: &str = "New Session";

record! {
    #[serde(rename_all = "camelCase")]
    struct Row {
        r#type, id, timestamp, message, summary_text,
        title, session_title, cwd, parent, calling_session_id,
    }
}
record! { struct Message { role, content, visibility } }
record! { struct Block { r#type, text, thinking, id, name, input, tool_use_id, content, is_error } }
record! {
    #[serde(rename_all = "camelCase")]
    struct Tokens { input_tokens, output_tokens, cache_creation_tokens, cache_read_tokens }
}

pub struct Log<'a> {
    dialogue: Dialogue<'a>,
    /// The text of the file of settings. `None` for a piece that is not the last.
    settings: Option<String>,
}

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        let meta = Meta { id: row.id.string(), at: row.timestamp.time(), ..Meta::default() };
        self.builder().tally.row(meta.at);
        match &*row.r#type.text() {
            "session_start" => self.header(&row),
            "message" => self.message(row.message.parse(), &meta),
            "compaction_state" => {
                self.dialogue.say(&meta, steps::summary(&row.summary_text.text()))
            }
            "todo_state" | "session_end" => {}
            kind => self.builder().tally.unknown(kind),
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.dialogue.builder
    }
}

impl<'a> Log<'a> {
    pub fn new(agent: &Agent, id: &str, settings: String, options: &'a Options) -> Self {
        Self { dialogue: Dialogue::new(agent, id, &VOCABULARY, options), settings: Some(settings) }
    }

    /// Droid keeps only the session's total of tokens, in its `settings`.
    fn count_total(&mut self, settings: &str) {
        let settings = Json::new(settings);
        let tokens: Tokens = settings.get("tokenUsage").parse();
        let usage = Usage {
            input_tokens: tokens.input_tokens.count(),
            output_tokens: tokens.output_tokens.count(),
            cache_read_tokens: tokens.cache_read_tokens.count(),
            cache_write_tokens: tokens.cache_creation_tokens.count(),
            ..Usage::default()
        };
        self.dialogue.count_total(settings.get("model").string(), usage);
    }

    fn header(&mut self, row: &Row) {
        self.builder().references.ask(References::START);
        let [parent, original] =
            [row.calling_session_id, row.parent].map(|id| self.dialogue.link(id.string()));
        let head = &mut self.builder().head;
        if let Some(id) = row.id.string() {
            head.id = id;
        }
        let mut titles = [row.session_title, row.title].into_iter().filter_map(Json::string);
        // A sub-agent's `title` is the cut start of its task, which is no prompt to compare with.
        head.title = match parent {
            Some(_) => None,
            None => titles.find(|title| title != UNNAMED),
        };
        (head.project, head.parent, head.forked_from) = (row.cwd.string(), parent, original);
    }

    fn message(&mut self, message: Message, meta: &Meta) {
        if !message.content.is_set() {
            return self.builder().tally.incomplete("message", "content");
        }
        // Other text is context for the model alone, or a notice for the user alone.
        let is_said = !matches!(&*message.visibility.text(), "llm_only" | "user_only");
        let role = message.role.text();
        for item in message.content.items() {
            let block: Block = item.parse();
            match &*block.r#type.text() {
                "text" | "" if is_said && role == "assistant" => {
                    self.dialogue.say(meta, steps::reply(&block.text.or(item).text()));
                }
                "text" | "" | "image" | "document" | "redacted_thinking" => {}
                "thinking" => self.dialogue.say(meta, steps::thinking(&block.thinking.text())),
                "tool_use" => {
                    let name = block.name.text();
                    let arguments = tools::reshaped(&name, block.input.arguments());
                    self.dialogue.call(
                        Meta { id: block.id.string(), ..meta.clone() },
                        &name,
                        arguments,
                    );
                }
                "tool_result" => {
                    let status =
                        if block.is_error.is_true() { Status::Failed } else { Status::Done };
                    let output = block.content.joined();
                    let result = CallResult::new(status, tags::strip(&output, INJECTED));
                    self.dialogue.result(&block.tool_use_id.text(), result);
                }
                kind => self.builder().tally.unknown(kind),
            }
        }
        if is_said && role == "user" {
            self.dialogue.say(meta, prompt(message.content));
        }
    }
}

impl Resumable for Log<'_> {
    type State = ();
    const MAY_CUT_TITLES: bool = true;
    const ADDS_AT_END: bool = true;

    fn is_at_rest(&mut self) -> bool {
        !self.dialogue.is_waiting()
    }

    fn suspend(&mut self) {
        self.settings = None;
    }

    fn resume(&mut self, (): ()) {}

    fn into_builder(mut self) -> Builder {
        if let Some(settings) = self.settings.take() {
            self.count_total(&settings);
        }
        self.dialogue.into_builder()
    }
}

/// Each file that the user mentions is attached as a further text.
fn prompt(content: Json) -> Option<Step> {
    let texts = Vec::from_iter(content.texts());
    let texts = texts.iter().map(|text| tags::strip(text, INJECTED).trim());
    let mut texts = texts.filter(|text| !text.is_empty() && !NOTICES.contains(text));
    let first = texts.next()?;
    let typed = [first].into_iter().chain(texts.filter(|text| !text.starts_with("Contents of ")));
    steps::prompt(&Vec::from_iter(typed).join("\n"))
}
