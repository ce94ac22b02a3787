//! Cursor: the editor's database, the databases of its CLI, and the transcripts that both write.
//!
//! A transcript has the id of its chat, so the archive joins the two.

mod bubbles;
mod chat;
mod cli;
mod editor;
mod editor_tools;
mod hooks;
mod install;
mod messages;
mod projects;
mod rows;
mod slug;
mod tools;
mod transcript;
mod workspace;

use camino::Utf8Path;
use trajectory_format::{Agent, Conversation};

use crate::editors::Editor;
use crate::host::Host;
use crate::profile::{Profile, Root};
use crate::sources::{Fidelity, Format, Layout, Shape, has_extension, opens_with, wal_of};
use crate::workspaces::STORAGE;

pub static PROFILE: Profile = Profile {
    agent: Agent::new("cursor"),
    display_name: "Cursor",
    formats: &[&EDITOR_CHATS, &WORKSPACE_CHATS, &CLI_CHATS, &ACP_CHATS, &TRANSCRIPTS],
    hooks: Some(hooks::HOOKS),
    installer: Some(install::INSTALLER),
    locate,
    in_editor: Some(in_editor),
    resume: Ok(&["cursor-agent", "--resume"]),
};

const VERSION: u32 = 1;
const EDITOR_STORE: &str = "state.vscdb";
const CLI_STORE: &str = "store.db";

/// Rows may be purged when the store grows, so a missing one was not taken back.
static EDITOR_CHATS: Format = Format::native(
    VERSION,
    Shape::Store(|path| Ok(Box::new(editor::Chats::open(&PROFILE.agent, path)?))),
);

/// No chat has been written to these stores since 2024, so their write-ahead logs need no stamp.
static WORKSPACE_CHATS: Format = Format {
    holds: "conversations of 2024",
    known_names: |folders| if folders.len() == 1 { &[EDITOR_STORE] } else { &[] },
    ..Format::native(
        VERSION,
        Shape::Stores(
            Layout {
                enters: |folders| folders.len() == 1,
                claims: |folders, name| folders.len() == 1 && name == EDITOR_STORE,
            },
            |path| Ok(Box::new(workspace::Chats::open(&PROFILE.agent, path)?)),
        ),
    )
};

/// A chat lies in `<project>/<id>`.
static CLI_CHATS: Format =
    Format { may_hold: |path| path.file_name() == Some(CLI_STORE), ..cli_format::<2>() };

static ACP_CHATS: Format = cli_format::<1>();

/// A transcript lies in `<project>/agent-transcripts`, in `<id>` there, or in `<id>/subagents`.
static TRANSCRIPTS: Format = Format {
    holds: "transcripts",
    fidelity: Fidelity::Transcript,
    known_names: |folders| if folders.len() == 1 { &[transcript::FOLDER] } else { &[] },
    may_hold: |path| opens_with(path, "<user_query>"),
    ..Format::native(
        VERSION,
        Shape::Log(
            Layout {
                enters: |folders| {
                    folders.len() <= 3 || matches!(folders, [_, _, _, transcript::SUB_AGENTS])
                },
                claims: |folders, name| {
                    folders.len() >= 2
                        && (has_extension(name, "jsonl") || has_extension(name, "txt"))
                },
            },
            |path, _, options| transcript::read(&PROFILE.agent, path, options),
        ),
    )
};

/// Stores that lie `DEPTH` folders below their location.
const fn cli_format<const DEPTH: usize>() -> Format {
    let layout = Layout {
        enters: |folders| folders.len() <= DEPTH,
        claims: |folders, name| folders.len() == DEPTH && name == CLI_STORE,
    };
    let shape = Shape::Log(layout, |path, _, options| cli::read(&PROFILE.agent, path, options));
    Format {
        companion: Some(wal_of),
        known_names: |folders| if folders.len() == DEPTH { &[CLI_STORE] } else { &[] },
        ..Format::native(VERSION, shape)
    }
}

/// The CLI cannot resume a chat of the editor.
pub fn resume_hint(conversation: &Conversation) -> Option<&'static str> {
    let is_editors = conversation.aliases.iter().any(|alias| alias.starts_with(chat::KEY_PREFIX));
    is_editors.then_some("Open its folder in Cursor, and pick it from the history of chats.")
}

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let moved = [
        host.folder_in(install::CLI_VARIABLE),
        host.folder_in("XDG_CONFIG_HOME").map(|it| it.join("cursor")),
    ];
    let homes = [host.in_home(".cursor")].into_iter().chain(moved.into_iter().flatten());
    let places = [(&CLI_CHATS, "chats"), (&ACP_CHATS, "acp-sessions"), (&TRANSCRIPTS, "projects")];
    let homes = homes.filter(|home| home.is_dir());
    homes.flat_map(|home| places.map(|(format, name)| (format, home.join(name)))).collect()
}

/// Chats on a remote host are stored where the window runs.
fn in_editor(editor: &Editor) -> Vec<Root> {
    if !editor.name.starts_with("cursor") || editor.name.contains("-server") {
        return Vec::new();
    }
    vec![
        (&EDITOR_CHATS, editor.storage(EDITOR_STORE)),
        (&WORKSPACE_CHATS, editor.user.join(STORAGE)),
    ]
}
