use camino::Utf8Path;
use config_edit::json::{Document, Key, plain};
use config_edit::{Error, Fields, HookEntry, Launch, Piece, Shell, mask, without_bom};
use jsonc_parser::ast::Value as Ast;
use jsonc_parser::common::Ranged;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fields::{field, present};
use super::flaw::{Flaw, FlawKind, Parsed};
use crate::locations::Os;

const CASCADE_EVENTS: &[&str] = &[
    "pre_read_code",
    "post_read_code",
    "pre_write_code",
    "post_write_code",
    "pre_run_command",
    "post_run_command",
    "pre_mcp_tool_use",
    "post_mcp_tool_use",
    "pre_user_prompt",
    "post_cascade_response",
    "post_cascade_response_with_transcript",
    "post_setup_worktree",
];

const DEVIN_EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "Stop",
    "PostCompaction",
    "SessionEnd",
    "PreCompact",
    "PostCompact",
    "ContextInput",
];

/// The layout of a file of hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HookFormat {
    /// `hooks.json`: lists of entries, by event, under `hooks`.
    Cascade,
    /// `config.json`: lists of matcher groups, by event, under `hooks`.
    DevinConfig,
    /// `hooks.v1.json`: the same, with the events at the top.
    DevinV1,
}

impl HookFormat {
    /// The events that the format's agent fires.
    pub fn events(self) -> &'static [&'static str] {
        if self == Self::Cascade { CASCADE_EVENTS } else { DEVIN_EVENTS }
    }

    fn events_path(self) -> &'static [Key<'static>] {
        if self == Self::DevinV1 { &[] } else { &[Key::Name("hooks")] }
    }

    fn event_path(self, event: &str) -> Vec<Key<'_>> {
        [self.events_path(), &[Key::Name(event)]].concat()
    }
}

/// Something that an agent runs on an event, in either format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hook {
    /// The event's name.
    pub event: String,
    /// A line for `bash`.
    pub command: Option<String>,
    /// Cascade: a line for PowerShell, which wins on Windows.
    pub powershell: Option<String>,
    /// Cascade: whether the user sees the output.
    pub show_output: Option<bool>,
    /// Cascade: where the line runs, from the workspace root.
    pub working_directory: Option<String>,
    /// Devin Local: a regular expression on the tool's name. A list is read as its alternatives.
    pub matcher: Option<String>,
    /// Devin Local: a question for the model, in place of a command.
    pub prompt: Option<String>,
    /// Devin Local: seconds until the hook is given up.
    pub timeout: Option<serde_json::Number>,
}

impl Hook {
    /// A hook that runs a line for `bash`.
    pub fn new(event: &str, command: &str) -> Self {
        Self { event: event.to_owned(), command: Some(command.to_owned()), ..Self::default() }
    }

    /// A hook that runs a program by a [quiet line](Shell::quiet_line) for each shell on `os`.
    pub fn quiet(os: Os, event: &str, launch: &Launch) -> Self {
        let windows = os == Os::Windows;
        let shell = if windows { Shell::GitBash } else { Shell::Posix };
        Self {
            powershell: windows.then(|| Shell::PowerShell.quiet_line(launch)),
            ..Self::new(event, &shell.quiet_line(launch))
        }
    }

    /// Reads the hooks of a file, in its order. Those that can never run are left out, as flaws.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] if the text is no JSON object, `hooks` is no object, or it or an event
    /// is doubled.
    pub fn parse_all(text: &str, format: HookFormat) -> Result<Parsed<Vec<Self>>, Error> {
        let document = Document::parse(without_bom(text))?;
        let mut parsed = Parsed::<Vec<Self>>::default();
        let mut flaw = |kind, at, message: String| {
            parsed.flaws.push(Flaw::new(kind, Some(document.line(at)), message));
        };
        let Some(events) = document.find(format.events_path())? else {
            let top = document.root.iter().filter_map(Ast::as_object).flat_map(|o| &o.properties);
            for event in top.filter(|property| format.events().contains(&property.name.as_str())) {
                let message = format!("`{}` is ignored outside `hooks`", event.name.as_str());
                flaw(FlawKind::Invalid, event.start(), message);
            }
            return Ok(parsed);
        };

        for property in document.properties(events.value, "`hooks`")? {
            let (event, at) = (property.name.as_str(), property.start());
            if format == HookFormat::DevinV1 && event == "hooks" {
                flaw(
                    FlawKind::Invalid,
                    at,
                    "events inside `hooks` are ignored in this file".into(),
                );
            } else if !format.events().contains(&event) {
                flaw(
                    FlawKind::UnknownEvent,
                    at,
                    format!("unknown event `{event}`; it never fires"),
                );
            } else if let Some(list) = property.value.as_array() {
                // Only for the error that a doubled event gives.
                document.find(&format.event_path(event))?;
                for member in &list.elements {
                    match Self::from_member(event, &plain(member), format) {
                        Ok(hooks) => parsed.value.extend(hooks),
                        Err(cause) => {
                            flaw(
                                FlawKind::Invalid,
                                member.start(),
                                format!("{event} hook: {cause}"),
                            );
                        }
                    }
                }
            } else {
                flaw(FlawKind::Invalid, at, format!("`{event}` must be a list"));
            }
        }
        if format == HookFormat::Cascade {
            parsed.flaws.extend(document.first_extension().map(Flaw::json_extension));
        }
        Ok(parsed)
    }

    fn from_member(event: &str, member: &Value, format: HookFormat) -> Result<Vec<Self>, String> {
        if format == HookFormat::Cascade {
            return Ok(vec![Self::from_entry(event, member, None)?]);
        }
        let kind = "text or a list of texts";
        let matcher = match field::<Vec<String>>(member, "matcher", kind) {
            Ok(alternatives) => alternatives.map(|it| it.join("|")),
            Err(_) => field(member, "matcher", kind)?,
        };
        let group: Vec<Value> = field(member, "hooks", "a list")?.ok_or("`hooks` is missing")?;
        group.iter().map(|entry| Self::from_entry(event, entry, matcher.clone())).collect()
    }

    fn from_entry(event: &str, entry: &Value, matcher: Option<String>) -> Result<Self, String> {
        let hook = Self {
            event: event.to_owned(),
            command: field(entry, "command", "text")?,
            powershell: field(entry, "powershell", "text")?,
            show_output: field(entry, "show_output", "true or false")?,
            working_directory: field(entry, "working_directory", "text")?,
            matcher: matcher.filter(|matcher| !matcher.is_empty()),
            prompt: field(entry, "prompt", "text")?,
            timeout: field(entry, "timeout", "a number")?,
        };
        let lines = [&hook.command, &hook.powershell, &hook.prompt];
        let runs = lines.into_iter().flatten().any(|line| !line.trim().is_empty());
        if runs { Ok(hook) } else { Err("`command` is missing".into()) }
    }

    /// The hook as a piece of `file`.
    pub fn piece(&self, file: &Utf8Path, format: HookFormat) -> Piece {
        let table = (format != HookFormat::DevinV1).then_some("hooks");
        let mut entry = HookEntry::new(table, &self.event, self.fields(format));
        if format != HookFormat::Cascade {
            entry = entry.in_group(self.matcher.as_deref());
        }
        Piece::hook(file, entry)
    }

    /// A copy fit to show, with its lines [masked](mask::line).
    pub fn masked(&self) -> Self {
        let [command, powershell] =
            [&self.command, &self.powershell].map(|line| line.as_deref().map(mask::line));
        Self { command, powershell, ..self.clone() }
    }

    fn fields(&self, format: HookFormat) -> Fields {
        let text = |value: &Option<String>| value.as_deref().map(Value::from);
        if format == HookFormat::Cascade {
            return present([
                ("command", text(&self.command)),
                ("powershell", text(&self.powershell)),
                ("show_output", self.show_output.map(Value::from)),
                ("working_directory", text(&self.working_directory)),
            ]);
        }
        present([
            ("type", Some(if self.prompt.is_some() { "prompt" } else { "command" }.into())),
            ("command", text(&self.command)),
            ("prompt", text(&self.prompt)),
            ("timeout", self.timeout.clone().map(Value::from)),
        ])
    }
}
