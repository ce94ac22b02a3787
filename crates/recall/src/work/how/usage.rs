//! The commands of one conversation, and what was said about them. It is kept in the archive, so
//! that a question reads only the conversations that have changed.

use eddy_archive::{Archive, Summary};
use eddy_shell::{Check, Invocation, Role, Verdict};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use trajectory_format::{Body, Command, ForeignPath, Step};

use super::glossary::SERVING;
use super::keywords::joined;
use crate::error::Result;
use crate::index::words::words as split;
use crate::work::places::starting_folder;
use crate::work::request::states_task;

const ATTACHMENT: &str = "commands";

/// Raise it with any change to what is stored, to the glossary or to `Invocation`.
const VERSION: u32 = 2;

/// A longer command is nothing that one would type again.
const MAX_COMMAND_BYTES: usize = 1000;

/// How much of a description, a request or an announcement is read.
const NOTE_BYTES: usize = 240;

/// A word of more parts than this is a name that has them by chance.
const SHORT_WORD_PARTS: usize = 2;

/// What a note is worth if it is about a single command, beside 1 for the command's own name.
const DESCRIPTION_WEIGHT: f32 = 0.9;
const HEARSAY_WEIGHT: f32 = 0.6;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Usage {
    versions: [u32; 3],
    pub commands: Vec<Used>,
    pub notes: Vec<Note>,
}

/// One command in one folder. Terms are [`joined`].
#[derive(Serialize, Deserialize)]
pub(super) struct Used {
    pub text: String,
    pub folder: String,
    pub tool: String,
    /// The terms of the program, its verb and its script.
    pub name: String,
    /// The terms of its short words, and those of its long ones, such as paths and branches.
    pub arguments: String,
    pub details: String,
    /// The terms of its kind of check and of its folder.
    pub implied: String,
    /// The agent's last description of it alone.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_minor: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub destroys: bool,
    pub runs: Vec<Use>,
}

/// One run of a command.
#[derive(Serialize, Deserialize)]
pub(super) struct Use {
    pub step: u32,
    pub at: Option<Timestamp>,
    pub verdict: Verdict,
    /// Places in [`Usage::notes`].
    pub notes: Vec<usize>,
}

/// The terms of a text that led to some commands, and how much they say about each of them.
#[derive(Serialize, Deserialize)]
pub(super) struct Note(pub String, pub f32);

/// The usage of each conversation, made anew where the stored one is out of date.
pub(super) fn load_all(archive: &Archive, summaries: &[Summary]) -> Result<Vec<Usage>> {
    let snapshot = archive.snapshot()?;
    let (mut all, mut made) = (Vec::new(), Vec::new());
    for summary in summaries {
        match archive.attachment::<Usage>(summary, ATTACHMENT)? {
            Some((stored, true)) if stored.versions == VERSIONS => all.push(stored),
            _ => {
                made.push(all.len());
                all.push(read(archive, summary)?);
            }
        }
    }
    drop(snapshot);
    if !made.is_empty() {
        let values = made.iter().map(|&at| (&summaries[at], serde_json::json!(all[at])));
        // It can be made again, so an archive that cannot be written costs only time.
        let _ = archive.attach(ATTACHMENT, values);
    }
    Ok(all)
}

const VERSIONS: [u32; 3] = [VERSION, eddy_shell::VERSION, crate::index::VERSION];

fn read(archive: &Archive, summary: &Summary) -> Result<Usage> {
    let mut reader = Reader::default();
    archive.each_step(summary.key, 0, |number, step| reader.add(summary, number, &step))?;
    let Reader { mut usage, audiences, .. } = reader;
    for (Note(_, weight), commands) in usage.notes.iter_mut().zip(audiences) {
        *weight /= (commands.len() as f32).sqrt();
    }
    Ok(Usage { versions: VERSIONS, ..usage })
}

#[derive(Default)]
struct Reader {
    usage: Usage,
    /// The place of each command in `usage`, by its folder and words.
    places: HashMap<(String, String), usize>,
    /// The commands that each note is about.
    audiences: Vec<Vec<usize>>,
    request: Pending,
    /// The end of the reply that the next commands follow.
    announcement: Pending,
}

/// A text that becomes a note once a command follows it.
#[derive(Default)]
struct Pending {
    text: String,
    note: Option<usize>,
}

impl Pending {
    fn new(text: &str) -> Self {
        Self { text: text[..text.floor_char_boundary(NOTE_BYTES)].to_owned(), note: None }
    }

    fn note(&mut self, notes: &mut Vec<Note>, weight: f32) -> Option<usize> {
        if self.note.is_none() && !self.text.is_empty() {
            self.note = Some(notes.len());
            notes.push(Note(joined(&self.text), weight));
        }
        self.note
    }
}

impl Reader {
    fn add(&mut self, summary: &Summary, number: u32, step: &Step) {
        match &step.body {
            // "Yes, go on" continues the request before it. "Deploy" is short too, but is one.
            Body::Prompt { text } if !states_task(text, 1) => {}
            Body::Prompt { text } => {
                (self.request, self.announcement) = (Pending::new(text), Pending::default());
            }
            Body::Reply { text } => {
                let start = text.ceil_char_boundary(text.len().saturating_sub(NOTE_BYTES));
                self.announcement = Pending::new(&text[start..]);
            }
            Body::Command(command) => self.add_command(summary, number, step, command),
            _ => {}
        }
    }

    fn add_command(&mut self, summary: &Summary, number: u32, step: &Step, command: &Command) {
        let start = ForeignPath::new(starting_folder(command.cwd.as_deref(), summary));
        let invocations = Invocation::all_of(step);
        let is_alone = invocations.len() == 1;
        let mut description = Pending::new(&command.description);
        for invocation in invocations {
            let verdict = invocation.verdict;
            let is_kept = verdict != Verdict::Unknown || is_worth_knowing(&invocation, command);
            if !is_kept || invocation.text.len() > MAX_COMMAND_BYTES {
                continue;
            }
            // Looking around and handing work in follow every request, whatever it was about.
            let is_routine =
                invocation.role < Role::Work || eddy_shell::is_versioning(&invocation.tool);
            let place = self.place_of(summary, start.join(&invocation.dir), invocation);
            let all = &mut self.usage.notes;
            let mut notes = Vec::from_iter(description.note(all, DESCRIPTION_WEIGHT));
            if !is_routine {
                if notes.is_empty() {
                    notes.extend(self.announcement.note(all, HEARSAY_WEIGHT));
                }
                notes.extend(self.request.note(all, HEARSAY_WEIGHT));
            }
            self.audiences.resize_with(all.len(), Vec::new);
            for &note in &notes {
                if !self.audiences[note].contains(&place) {
                    self.audiences[note].push(place);
                }
            }
            let used = &mut self.usage.commands[place];
            if is_alone && verdict != Verdict::Failed {
                used.description.clone_from(&description.text);
            }
            // The archive knows when a clock was ahead.
            let at = step.at.filter(|at| Some(*at) <= summary.updated).or(summary.updated);
            used.runs.push(Use { step: number, at, verdict, notes });
        }
    }

    fn place_of(
        &mut self,
        summary: &Summary,
        folder: ForeignPath,
        invocation: Invocation,
    ) -> usize {
        let Invocation { text, tool, words, role, destroys, .. } = invocation;
        let commands = &mut self.usage.commands;
        *self.places.entry((folder.as_str().to_owned(), text.clone())).or_insert_with(|| {
            let project = summary.project.as_deref().unwrap_or_default();
            let below = folder.below(&ForeignPath::new(project)).unwrap_or_default();
            let (short, long): (Vec<_>, Vec<_>) =
                words.into_iter().partition(|word| split(word).count() <= SHORT_WORD_PARTS);
            commands.push(Used {
                name: joined(&tool),
                arguments: joined(&short.join(" ")),
                details: joined(&long.join(" ").replace(project, "")),
                implied: joined(&format!("{} {below}", implied_words(role, &tool, &text))),
                is_minor: role < Role::Work,
                folder: folder.into(),
                description: String::new(),
                runs: Vec::new(),
                text,
                tool,
                destroys,
            });
            commands.len() - 1
        })
    }
}

/// Whether to offer a command with no result on record: a server, which has none while it works,
/// or a program that ran to its end behind a filter. A check is of no use without its result.
fn is_worth_knowing(invocation: &Invocation, line: &Command) -> bool {
    let verb = line.description.split(' ').next().unwrap_or_default();
    let mut words = invocation.words.iter().flat_map(|word| word.split(':')).chain([verb]);
    let has_ended = line.exit_code == Some(0) && !invocation.is_detached;
    invocation.role == Role::Work
        && (has_ended || words.any(|word| SERVING.iter().any(|it| it.eq_ignore_ascii_case(word))))
}

/// What a command is, though its words do not say so.
fn implied_words(role: Role, tool: &str, text: &str) -> &'static str {
    let is_broad =
        || ["e2e", "integration", "playwright", "cypress"].iter().any(|it| text.contains(it));
    match role {
        _ if tool.starts_with("gh run ") || tool == "gh pr checks" => "ci",
        Role::Check(Check::Tests) if is_broad() => "test",
        Role::Check(Check::Tests) => "test unit",
        Role::Check(Check::Build) => "build",
        Role::Check(Check::Lint) => "lint",
        Role::Check(Check::Types) => "type check typecheck",
        Role::Check(Check::Mixed) => "check",
        _ => "",
    }
}
