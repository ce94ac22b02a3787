use camino::Utf8Path;
use config_edit::Piece;
use serde::Serialize;

use super::dialect::Dialect;
use super::flaw::{Flaw, FlawKind, Parsed};
use super::front_matter::{self, FrontMatter, quoted};

const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 1_024;

/// A `SKILL.md`: instructions that the agent loads when their description fits the task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skill {
    /// Its name, which is also its folder's.
    pub name: String,
    /// What it is for, and when to use it.
    pub description: String,
    /// The instructions. They are left out when the skill is serialized.
    #[serde(skip)]
    pub body: String,
}

impl Skill {
    /// A skill whose `name` should be lower-case letters, digits and single hyphens.
    pub fn new(name: &str, description: &str, body: &str) -> Self {
        Self { name: name.into(), description: description.into(), body: body.into() }
    }

    /// Reads the `SKILL.md` of the folder named `folder`.
    pub fn parse(folder: &str, text: &str, dialect: Dialect) -> Parsed<Self> {
        let mut header = FrontMatter::parse(text);
        let (name, description) = (header.text("name"), header.text("description"));
        let mut flaws = std::mem::take(&mut header.flaws);
        let mut invalid = |key: &str, cause: &str| {
            flaws.push(Flaw::new(FlawKind::Invalid, header.line(key), format!("`{key}` {cause}")));
        };
        for (key, value) in [("name", &name), ("description", &description)] {
            if value.is_none() && dialect == Dialect::Cascade {
                invalid(key, "is missing, and Cascade needs it");
            }
        }
        let skill = Self {
            name: name.unwrap_or_else(|| folder.to_owned()),
            description: description.unwrap_or_default(),
            body: header.body.to_owned(),
        };
        if skill.name != folder {
            invalid("name", &format!("must be that of the folder, `{folder}`"));
        } else if !is_valid_name(&skill.name) {
            invalid("name", "must be at most 64 lower-case letters, digits and single hyphens");
        }
        if skill.description.chars().count() > MAX_DESCRIPTION {
            invalid("description", "is longer than 1024 characters");
        }
        Parsed { value: skill, flaws }
    }

    /// The skill as a folder of its own inside the `skills` folder given.
    pub fn piece(&self, folder: &Utf8Path) -> Piece {
        Piece::file(&folder.join(&self.name).join("SKILL.md"), "skill", self.render(), None)
    }

    /// The text of `SKILL.md`.
    pub fn render(&self) -> String {
        let name = if is_valid_name(&self.name) { self.name.clone() } else { quoted(&self.name) };
        let fields = [("name", Some(name)), ("description", Some(quoted(&self.description)))];
        front_matter::render(fields, &self.body)
    }
}

fn is_valid_name(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    name.len() <= MAX_NAME && name.split('-').all(is_word)
}
