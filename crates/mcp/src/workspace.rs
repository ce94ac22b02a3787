//! Tells which folder the client is working in.

use camino::{Utf8Path, Utf8PathBuf};
use eddy::{Eddy, Memory};
use trajectory_format::path_from_uri;

use crate::error::Refusal;

/// The variables in which clients name the project that they start a server for.
const PROJECT_VARIABLES: [&str; 2] = ["DEVIN_PROJECT_DIR", "CLAUDE_PROJECT_DIR"];

/// The client's folder, if anything tells it. `root` is the URI of the client's first root.
pub(crate) fn find(
    eddy: &Eddy,
    memory: &Memory,
    root: Option<&str>,
) -> Result<Option<Utf8PathBuf>, Refusal> {
    let environment = eddy.environment();
    let (home, started_in) = (&environment.home, environment.current_dir.as_deref());
    if let Some(folder) = PROJECT_VARIABLES.into_iter().find_map(|name| environment.var(name)) {
        return Ok(Some(eddy.absolute(&folder)?));
    }
    let started_in = started_in.filter(|folder| !holds_home(folder, home));
    if let Some(folder) = started_in {
        let project = eddy.project_of(memory, folder)?;
        if project.is_repository() || project.has_history() {
            return Ok(Some(folder.to_owned()));
        }
    }
    if let Some(uri) = root {
        return Ok(Some(path_from_uri(uri).into()));
    }
    // A new folder is a project without history. The latest hook may be of any other project.
    if let Some(folder) = started_in.filter(|folder| !is_editors_own(folder, home)) {
        return Ok(Some(folder.to_owned()));
    }
    Ok(eddy.latest_hook_folder())
}

/// Whether `folder` is the home folder or lies above it, as `/` does.
fn holds_home(folder: &Utf8Path, home: &Utf8Path) -> bool {
    folder.parent().is_none() || spellings(home).any(|home| home.starts_with(folder))
}

/// Whether `folder` is where an editor is installed, or where programs keep their settings.
fn is_editors_own(folder: &Utf8Path, home: &Utf8Path) -> bool {
    // Editors that are built on Electron have their code in one of these.
    const APPS: [&str; 2] = ["resources/app", "Contents/Resources/app"];
    let is_settings = |name: &str| name.starts_with('.') || matches!(name, "AppData" | "Library");
    let top_in_home =
        spellings(home).find_map(|home| folder.strip_prefix(home).ok()?.iter().next());
    top_in_home.is_some_and(is_settings)
        || folder
            .ancestors()
            .any(|top| APPS.iter().any(|app| top.join(app).join("product.json").exists()))
}

/// The current folder has its links resolved, while `HOME` may not.
fn spellings(home: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> {
    [home.to_owned()].into_iter().chain(home.canonicalize_utf8())
}
