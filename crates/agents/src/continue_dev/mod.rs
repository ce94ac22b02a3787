//! Continue, as an extension and as the CLI `cn`: one JSON document for each session.

mod session;
mod tools;

use camino::Utf8Path;
use trajectory_format::{Agent, Error, Options, Reading, json};

use crate::host::Host;
use crate::logs;
use crate::logs::json::{Json, record};
use crate::profile::{Profile, Root};
use crate::sources::{Format, Layout, Shape, has_extension, opens_with, read_side_file, stem};

pub static PROFILE: Profile = Profile {
    agent: Agent::new("continue"),
    display_name: "Continue",
    formats: &[&SESSIONS],
    hooks: None,
    installer: None,
    locate,
    in_editor: None,
    // `--resume` opens only the latest session.
    resume: Ok(&["cn", "--fork"]),
};

const INDEX: &str = "sessions.json";
const LAYOUT: Layout = Layout::flat(|_, name| has_extension(name, "json") && name != INDEX);

/// A compaction in the CLI drops earlier messages, so a missing one was not taken back.
static SESSIONS: Format = Format {
    may_hold: |path| opens_with(path, r#""workspaceDirectory":"#),
    ..Format::native(1, Shape::Document(LAYOUT, read))
};

record! { #[serde(rename_all = "camelCase")] struct Entry { session_id, date_created } }

fn locate(host: &Host, _: &Utf8Path) -> Vec<Root> {
    let home = host.folder_in("CONTINUE_GLOBAL_DIR").unwrap_or_else(|| host.in_home(".continue"));
    vec![(&SESSIONS, home.join("sessions"))]
}

fn read(bytes: &mut [u8], path: &Utf8Path, options: &Options) -> Result<Reading, Error> {
    let mut reading =
        logs::document(bytes, |it| session::read(&PROFILE.agent, it.parse(), stem(path), options))?;
    if let Some(conversation) = &mut reading.conversation {
        let index = read_side_file(&path.with_file_name(INDEX));
        let entries: Vec<Entry> = Json::new(&index).parse();
        let own = entries.iter().find(|entry| entry.session_id.text() == conversation.id);
        conversation.started = own.and_then(|Entry { date_created: date, .. }| {
            date.time().or_else(|| json::timestamp(&date.count().into()))
        });
    }
    Ok(reading)
}
