use camino::Utf8Path;
use config_edit::{Piece, SizeLimit, without_bom};
use globset::{Glob, GlobBuilder, GlobSet};
use serde::Serialize;

use super::dialect::Dialect;
use super::flaw::{Flaw, FlawKind, Parsed};
use super::front_matter::{self, FrontMatter, quoted};
use crate::limits;

const MAX_GLOB_BYTES: usize = 16_384;

/// When a [`Rule`] reaches the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trigger {
    /// With every prompt.
    AlwaysOn,
    /// When the model finds the description relevant.
    ModelDecision,
    /// When a file that matches is touched.
    Glob,
    /// When the user mentions the rule.
    Manual,
}

impl Trigger {
    /// The word for it in front matter.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::AlwaysOn => "always_on",
            Self::ModelDecision => "model_decision",
            Self::Glob => "glob",
            Self::Manual => "manual",
        }
    }

    fn parse(word: &str, dialect: Dialect) -> Option<Self> {
        if dialect == Dialect::Devin && word == "agent" {
            return Some(Self::ModelDecision);
        }
        let all = [Self::AlwaysOn, Self::ModelDecision, Self::Glob, Self::Manual];
        all.into_iter().find(|trigger| trigger.as_str() == word)
    }
}

/// Standing instructions for the agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// The file's name without `.md`.
    pub name: String,
    /// When it reaches the model.
    pub trigger: Trigger,
    /// What [`Trigger::ModelDecision`] goes by.
    pub description: Option<String>,
    /// What [`Trigger::Glob`] goes by.
    pub globs: Vec<String>,
    /// The instructions. They are left out when the rule is serialized.
    #[serde(skip)]
    pub body: String,
}

impl Rule {
    /// A rule that is always on, as files without front matter such as `AGENTS.md` are.
    pub fn always_on(name: &str, body: &str) -> Self {
        Self {
            name: name.into(),
            trigger: Trigger::AlwaysOn,
            description: None,
            globs: Vec::new(),
            body: without_bom(body).into(),
        }
    }

    /// Reads a file of a `rules` folder. Without a valid trigger, a rule is manual.
    pub fn parse(name: &str, text: &str, dialect: Dialect) -> Parsed<Self> {
        let (mut rule, mut header) = Self::without_trigger(name, text);
        let word = header.text("trigger");
        let trigger = word.as_deref().and_then(|word| Trigger::parse(word, dialect));
        rule.trigger = trigger.unwrap_or(Trigger::Manual);

        let cause = match (trigger, word) {
            (None, Some(word)) => Some(format!(
                "unknown trigger `{word}`; use always_on, model_decision, glob or manual"
            )),
            (None, None) if header.line("alwaysApply").is_some() => {
                Some("`alwaysApply` is Cursor's key; without `trigger` the rule is manual".into())
            }
            (None, None) => Some("there is no `trigger`, so the rule is manual".into()),
            (Some(Trigger::ModelDecision), _) if rule.description.is_none() => {
                Some("this trigger needs a `description`".into())
            }
            (Some(Trigger::Glob), _) if rule.globs.is_empty() => {
                Some("this trigger needs `globs`".into())
            }
            _ => None,
        };
        let (trigger_line, globs_line) = (header.line("trigger"), header.line("globs"));
        let is_string = !rule.globs.is_empty() && !header.is_list("globs");
        let mut flaws = header.flaws;
        flaws.extend(cause.map(|cause| Flaw::new(FlawKind::BadTrigger, trigger_line, cause)));
        if dialect == Dialect::Devin && is_string {
            let message = "Devin Local is reported to need `globs` as a list, such as [\"*.ts\"]";
            flaws.push(Flaw::new(FlawKind::Doubtful, globs_line, message));
        }
        let bad_globs = rule.globs.iter().filter_map(|pattern| glob(pattern).err());
        flaws.extend(bad_globs.map(|e| Flaw::new(FlawKind::BadTrigger, globs_line, e.to_string())));
        Parsed { value: rule, flaws }
    }

    /// Reads one of Cursor's rules, which Devin Local imports.
    pub fn parse_cursor(name: &str, text: &str) -> Parsed<Self> {
        let (mut rule, mut header) = Self::without_trigger(name, text);
        rule.trigger = match header.text("alwaysApply").as_deref() {
            Some("true") => Trigger::AlwaysOn,
            _ if !rule.globs.is_empty() => Trigger::Glob,
            _ if rule.description.is_some() => Trigger::ModelDecision,
            _ => Trigger::Manual,
        };
        Parsed { value: rule, flaws: header.flaws }
    }

    fn without_trigger<'a>(name: &str, text: &'a str) -> (Self, FrontMatter<'a>) {
        let mut header = FrontMatter::parse(text);
        let (description, mut globs) = (header.text("description"), header.list("globs"));
        if globs.iter().map(String::len).sum::<usize>() > MAX_GLOB_BYTES {
            let message =
                format!("`globs` is longer than {MAX_GLOB_BYTES} bytes, and was not read");
            header.flaws.push(Flaw::new(FlawKind::BadTrigger, header.line("globs"), message));
            globs.clear();
        }
        (Self { description, globs, ..Self::always_on(name, header.body) }, header)
    }

    /// Whether the rule comes in, unasked, for `file`: a path from the folder that the rule governs.
    pub fn applies_to(&self, file: &Utf8Path) -> bool {
        match self.trigger {
            Trigger::AlwaysOn => true,
            Trigger::Glob => {
                let globs = self.globs.iter().filter_map(|pattern| glob(pattern).ok());
                GlobSet::new(globs).is_ok_and(|set| set.is_match(file))
            }
            Trigger::ModelDecision | Trigger::Manual => false,
        }
    }

    /// The text of the rule's file.
    pub fn render(&self, dialect: Dialect) -> String {
        let globs = match dialect {
            Dialect::Cascade => quoted(&self.globs.join(",")),
            Dialect::Devin => serde_json::json!(self.globs).to_string(),
        };
        let fields = [
            ("trigger", Some(self.trigger.as_str().to_owned())),
            ("description", self.description.as_deref().map(quoted)),
            ("globs", (!self.globs.is_empty()).then_some(globs)),
        ];
        front_matter::render(fields, &self.body)
    }

    /// The rule as a file in the `rules` folder given.
    pub fn piece(&self, folder: &Utf8Path, dialect: Dialect) -> Piece {
        let file = folder.join(format!("{}.md", self.name));
        Piece::file(&file, "rule", self.render(dialect), self.limit(dialect))
    }

    pub(crate) fn limit(&self, dialect: Dialect) -> Option<SizeLimit> {
        match dialect {
            Dialect::Cascade => Some(limits::RULE_OR_WORKFLOW),
            Dialect::Devin => {
                (self.trigger == Trigger::AlwaysOn).then_some(limits::DEVIN_ALWAYS_ON)
            }
        }
    }
}

/// As in `.gitignore`, a pattern without a slash matches at any depth.
fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    let anchored = match pattern.contains('/') {
        true => pattern.trim_start_matches("./").trim_start_matches('/').to_owned(),
        false => format!("**/{pattern}"),
    };
    let whole = if anchored.ends_with('/') { anchored + "**" } else { anchored };
    GlobBuilder::new(&whole).literal_separator(true).build()
}
