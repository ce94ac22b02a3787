//! The cloud sessions that Devin Desktop has cached, each in a database of its own.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::devin::cloud;
use trajectory_format::{Error, Options, Reading};

use crate::cascade::folders::is_own;
use crate::editors::Editor;
use crate::profile::Root;
use crate::sources::{Annotation, Format, Index, Layout, Shape, has_extension, wal_of};

const FOLDER: &str = "acp-messages";
/// Beside that folder. It tells the cloud's sessions from repeats of local ones.
const STATE: &str = "globalStorage/state.vscdb";

/// A cache is a window on its session, so it is never whole.
pub(super) static CACHES: Format = Format {
    holds: "cloud sessions",
    index: Some(Index { files: &[STATE], load }),
    companion: Some(wal_of),
    ..Format::native(1, Shape::Log(Layout::flat(|_, name| has_extension(name, "db")), read))
};

pub(super) fn in_editor(editor: &Editor) -> Vec<Root> {
    if is_own(editor) { vec![(&CACHES, editor.user.join(FOLDER))] } else { Vec::new() }
}

/// A cache is read again when the editor lists it, which may be after it was written.
fn load(folder: &Utf8Path) -> HashMap<Utf8PathBuf, Annotation> {
    let state = folder.with_file_name(STATE);
    let listed = cloud::index(&state).unwrap_or_default().into_iter();
    let annotate = |session: cloud::Cached| {
        let cache = folder.join(format!("{}.db", session.file));
        (cache.clone(), Annotation { parts: vec![state.clone(), cache], ..Annotation::default() })
    };
    listed.filter(|session| session.is_cloud).map(annotate).collect()
}

fn read(path: &Utf8Path, _: &Annotation, options: &Options) -> Result<Reading, Error> {
    let state = path.parent().unwrap_or(path).with_file_name(STATE);
    Ok(cloud::read(path, &cloud::index(state)?, options)?)
}
