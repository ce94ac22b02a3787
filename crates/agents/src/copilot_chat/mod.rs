//! GitHub Copilot Chat in VS Code: a session for each chat, and transcripts of the latest ones.

mod events;
mod hooks;
mod install;
mod replay;
mod request;
mod session;
mod tools;

use camino::Utf8Path;
use trajectory_format::{Agent, Error, Options, Reading};

use crate::calls::Dialogue;
use crate::editors::Editor;
use crate::profile::{Profile, Root};
use crate::sources::{
    Annotation, Fidelity, Format, Layout, Shape, has_extension, opens_with, stem,
};
use crate::workspaces::{self, STORAGE};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("copilot-chat"),
    display_name: "Copilot Chat",
    formats: &[&SESSIONS, &FOLDERLESS_SESSIONS, &TRANSCRIPTS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate: |_, _| Vec::new(),
    in_editor: Some(in_editor),
    resume: Err("Open its folder in VS Code, and pick it from the list of chats."),
};

const VERSION: u32 = 1;
const CHATS: &str = "chatSessions";
const EXTENSION: &str = "GitHub.copilot-chat";

static SESSIONS: Format = Format {
    is_whole: true,
    known_names: |folders| if folders.len() == 1 { &[CHATS] } else { &[] },
    may_hold: |path| {
        opens_with(path, r#""responderUsername":"#) || opens_with(path, r#"{"kind":0,"v":"#)
    },
    ..Format::native(
        VERSION,
        Shape::Log(
            Layout {
                enters: |folders| matches!(folders, [_] | [_, CHATS]),
                claims: |folders, name| folders.len() == 2 && is_session(name),
            },
            read_session,
        ),
    )
};

static FOLDERLESS_SESSIONS: Format = Format {
    is_whole: true,
    ..Format::native(VERSION, Shape::Log(Layout::flat(|_, name| is_session(name)), read_session))
};

/// The location is the user folder, because sources are counted by their location.
static TRANSCRIPTS: Format = Format {
    holds: "transcripts",
    fidelity: Fidelity::Transcript,
    known_names: |folders| match folders {
        [] => &[STORAGE],
        [_, _] => &[EXTENSION],
        [_, _, _] => &["transcripts"],
        _ => &[],
    },
    may_hold: |path| opens_with(path, r#""vscodeVersion":"#),
    ..Format::native(
        VERSION,
        Shape::Log(
            Layout {
                enters: |folders| folders.len() <= 4,
                claims: |folders, name| folders.len() == 4 && has_extension(name, "jsonl"),
            },
            |path, _, options| events::read(path, dialogue(path, 3, options)),
        ),
    )
};

fn in_editor(editor: &Editor) -> Vec<Root> {
    if !editor.is_vs_code() {
        return Vec::new();
    }
    vec![
        (&SESSIONS, editor.user.join(STORAGE)),
        (&FOLDERLESS_SESSIONS, editor.storage("emptyWindowChatSessions")),
        (&TRANSCRIPTS, editor.user.clone()),
    ]
}

fn is_session(name: &str) -> bool {
    has_extension(name, "jsonl") || has_extension(name, "json")
}

/// An empty conversation for a file that lies `depth` levels below its workspace's storage.
fn dialogue<'a>(path: &Utf8Path, depth: usize, options: &'a Options) -> Dialogue<'a> {
    let mut dialogue = Dialogue::new(&PROFILE.agent, stem(path), &tools::VOCABULARY, options);
    let folders = path.ancestors().nth(depth).map(workspaces::folders).unwrap_or_default();
    workspaces::assign(folders, &mut dialogue.builder.head);
    dialogue
}

fn read_session(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    let mut dialogue = dialogue(path, 2, options);
    let state = if has_extension(path, "jsonl") {
        replay::log(path, &mut dialogue.builder)?
    } else if path.with_extension("jsonl").is_file() {
        // The editor has carried on in a log, and left the older document behind.
        return Ok(Reading::default());
    } else {
        replay::document(path)?
    };
    session::read(&state, dialogue)
}
