//! Google Antigravity, as an editor, a CLI and an ACP server.
//!
//! A conversation is a database, or a sealed file in earlier versions. Both hold protobuf of a fork
//! of Cascade's schema, which is translated and then read as Cascade's.

mod folders;
mod hooks;
mod install;
mod project;
mod rows;
mod schema;
mod tools;
mod trajectory;
mod transcript;

use camino::Utf8Path;
use trajectory_format::{Agent, Error, Options, Reading};

use crate::calls::Dialogue;
use crate::host::Host;
use crate::profile::{Profile, Root};
use crate::sources::{
    Annotation, Fidelity, Format, Layout, Shape, has_extension, opens_with, stem, wal_of,
};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("antigravity"),
    display_name: "Antigravity",
    formats: &[&CONVERSATIONS, &TRANSCRIPTS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: None,
    resume: Ok(&["agy", "--conversation"]),
};

const VERSION: u32 = 1;
const STORE: &str = "conversations";
/// The fullest comes first.
const TRANSCRIPT_NAMES: &[&str] = &["transcript_full.jsonl", "transcript.jsonl", "overview.txt"];

/// A rewind deletes steps.
static CONVERSATIONS: Format = Format {
    is_whole: true,
    times_are_fixed: true,
    companion: Some(wal_of),
    may_hold: |path| opens_with(path, "`trajectory_meta`") || opens_with(path, "trajectory_meta("),
    ..Format::native(
        VERSION,
        Shape::Log(
            Layout::flat(|_, name| has_extension(name, "db") || has_extension(name, "pb")),
            read,
        ),
    )
};

/// A transcript lies in `<id>/.system_generated/logs`.
static TRANSCRIPTS: Format = Format {
    holds: "transcripts",
    fidelity: Fidelity::Transcript,
    known_names: |folders| match folders.len() {
        0 => &[],
        1 => &[".system_generated"],
        2 => &["logs"],
        _ => TRANSCRIPT_NAMES,
    },
    may_hold: |path| opens_with(path, r#""step_index":"#),
    ..Format::native(
        VERSION,
        Shape::Log(
            Layout {
                enters: |folders| folders.len() <= 3,
                claims: |folders, name| folders.len() == 3 && TRANSCRIPT_NAMES.contains(&name),
            },
            read_transcript,
        ),
    )
};

/// Each of its programs has a root, such as `antigravity-cli`.
fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let places =
        |root: &Utf8Path| [(&CONVERSATIONS, root.join(STORE)), (&TRANSCRIPTS, root.join("brain"))];
    folders::roots(host).iter().flat_map(|root| places(root)).collect()
}

fn dialogue<'a>(id: &str, options: &'a Options) -> Dialogue<'a> {
    Dialogue::new(&PROFILE.agent, id, &tools::VOCABULARY, options)
}

fn read(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    let translation = match has_extension(path, "pb") {
        // A migration or a fork leaves a sealed copy beside the database.
        true if path.with_extension("db").is_file() => return Ok(Reading::default()),
        true => trajectory::of_sealed_file(path, options)?,
        false => trajectory::of_database(path)?,
    };
    trajectory::read(translation, path.ancestors().nth(2), dialogue(stem(path), options))
}

fn read_transcript(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    let is_in_place = path.iter().nth_back(2) == Some(".system_generated");
    let id = path.iter().nth_back(3).filter(|_| is_in_place).unwrap_or(stem(path));
    let root = path.ancestors().nth(5).filter(|_| is_in_place);
    // The database has all of this, and more.
    if root.is_some_and(|root| root.join(STORE).join(format!("{id}.db")).is_file()) {
        return Ok(Reading::default());
    }
    transcript::read(path, root, dialogue(id, options))
}
