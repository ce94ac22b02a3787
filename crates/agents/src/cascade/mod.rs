//! Windsurf's Cascade: sealed conversations and memories, plans, transcripts, and eddy's spool.

pub(crate) mod folders;
pub(crate) mod hooks;
pub(crate) mod install;
mod redact;

use std::fs::File;
use std::io::BufReader;

use camino::Utf8Path;
use trajectory_format::sqlite::Session;
use trajectory_format::{
    Agent, Conversation, Error, Link, Options, Reading, cascade, memory, transcript,
};

use crate::editors::Editor;
use crate::host::Host;
use crate::plans::{self, PLANS};
use crate::profile::{Profile, Root};
use crate::sources::{
    Annotation, Fidelity, Format, Layout, Sealed, Shape, Store, has_extension, stem,
};

pub static PROFILE: Profile = Profile {
    agent: Agent::CASCADE,
    display_name: "Cascade",
    formats: &[&CONVERSATIONS, &MEMORIES, &BRAIN, &PLANS, &TRANSCRIPTS, &SPOOL, &CACHE],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: Some(in_editor),
    resume: Err("Look for it with `devin-desktop --sessions`."),
};

const VERSION: u32 = 2;
const SEALED_FILES: Layout = Layout::flat(|_, name| has_extension(name, "pb"));
/// When the editor hangs, users move files into a folder below `cascade/`.
const SEALED_FILES_AT_DEPTH: Layout =
    Layout { enters: |folders| folders.len() <= 4, ..SEALED_FILES };
const TRANSCRIPT: Shape =
    Shape::Log(Layout::flat(|_, name| has_extension(name, "jsonl")), read_transcript);

static CONVERSATIONS: Format = Format {
    is_whole: true,
    times_are_fixed: true,
    // The cap is known only from users' reports.
    sealed: Some(Sealed {
        folder: "cascade",
        cap: Some(50),
        id_prefix: "",
        redact: redact::conversation,
    }),
    may_hold: |path| has_extension(path, "pb") && folder_name(path) != "memories",
    ..Format::native(
        VERSION,
        Shape::Document(SEALED_FILES_AT_DEPTH, |bytes, path, options| {
            cascade::reading(bytes, stem(path), options)
        }),
    )
};

static MEMORIES: Format = Format {
    holds: "memories",
    is_whole: true,
    times_are_fixed: true,
    sealed: Some(Sealed {
        folder: "memories",
        cap: None,
        id_prefix: "memory-",
        redact: redact::memory,
    }),
    may_hold: |path| has_extension(path, "pb") && folder_name(path) == "memories",
    ..Format::native(
        VERSION,
        Shape::Document(SEALED_FILES, |bytes, path, options| {
            memory::read(bytes, stem(path), options).map(Reading::of)
        }),
    )
};

/// `brain/<id>/plan.md` is the plan of the conversation with that id.
static BRAIN: Format = Format {
    holds: "plans",
    is_whole: true,
    is_read_last: true,
    ..Format::native(
        VERSION,
        Shape::Document(
            Layout {
                enters: |folders| folders.len() == 1,
                claims: |_, name| name.eq_ignore_ascii_case("plan.md"),
            },
            |bytes, path, _| {
                let id = folder_name(path);
                let parent = Some(Link { agent: Agent::CASCADE, id: id.to_owned() });
                Ok(Reading::of(Conversation { parent, ..plans::read(bytes, id) }))
            },
        ),
    )
};

static TRANSCRIPTS: Format = Format {
    holds: "transcripts",
    fidelity: Fidelity::Transcript,
    is_whole: true,
    times_are_fixed: true,
    may_hold: |path| !has_extension(path, "pb") && !has_extension(path, "zst"),
    ..Format::native(VERSION, TRANSCRIPT)
};

/// A spool starts over once it is archived, so it is never whole.
static SPOOL: Format = Format {
    holds: "spooled conversations",
    fidelity: Fidelity::Spool,
    ..Format::native(VERSION, TRANSCRIPT)
};

/// Two workspaces may cache one conversation at different stages, so neither takes a step back.
static CACHE: Format = Format {
    holds: "cached conversations",
    times_are_fixed: true,
    ..Format::native(VERSION, Shape::Store(|path| Ok(Box::new(cascade::Cache::open(path)?))))
};

impl Store for cascade::Cache {
    fn sessions(&self) -> Result<Vec<Session>, Error> {
        Ok(self.sessions()?)
    }

    fn read(&self, session: &str, options: &Options) -> Result<Reading, Error> {
        Ok(self.reading(session, options)?)
    }
}

fn in_editor(editor: &Editor) -> Vec<Root> {
    match folders::is_own(editor) {
        true => vec![(&CACHE, editor.storage("state.vscdb"))],
        false => Vec::new(),
    }
}

fn locate(host: &Host, data_dir: &Utf8Path) -> Vec<Root> {
    let mut places = Vec::new();
    for root in folders::roots(host) {
        places.push((&CONVERSATIONS, root.join("cascade")));
        places.push((&MEMORIES, root.join("memories")));
        places.push((&BRAIN, root.join("brain")));
    }
    places.extend(folders::transcript_folders(host).into_iter().map(|path| (&TRANSCRIPTS, path)));
    places.push((&PLANS, host.in_home(".windsurf/plans")));
    places.push((&SPOOL, data_dir.join("spool")));
    places
}

fn read_transcript(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    transcript::reading(BufReader::new(File::open(path)?), stem(path), options)
}

fn folder_name(file: &Utf8Path) -> &str {
    file.parent().and_then(Utf8Path::file_name).unwrap_or_default()
}
