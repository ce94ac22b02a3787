//! The workspaces of an editor that is built on VS Code.

use camino::Utf8Path;
use serde_json::Value;
use trajectory_format::json::{field, list};
use trajectory_format::{Conversation, ForeignPath, path_from_uri};

use crate::logs::json::Json;
use crate::sources::read_side_file;

/// The folder in an editor's user folder that has a folder of storage for each workspace.
pub const STORAGE: &str = "workspaceStorage";

/// The folders of the workspace whose storage is `storage`.
pub fn folders(storage: &Utf8Path) -> Vec<String> {
    let record = read_side_file(&storage.join("workspace.json"));
    let [folder, file] = ["folder", "workspace"].map(|key| Json::new(&record).get(key).string());
    match (folder, file) {
        (Some(folder), _) => vec![path_from_uri(&folder)],
        (None, Some(file)) => listed_in(&ForeignPath::new(&file)),
        (None, None) => Vec::new(),
    }
}

/// The first folder is the project.
pub fn assign(folders: Vec<String>, conversation: &mut Conversation) {
    conversation.project = folders.first().cloned();
    conversation.folders = folders;
}

/// The path of a URI that is stored as text or in parts.
pub fn path_of(uri: &Value) -> String {
    match uri.as_str().or(uri["fsPath"].as_str().filter(|_| uri["scheme"] != "vscode-remote")) {
        Some(path) => path_from_uri(path),
        None if uri["path"].is_string() => {
            path_from_uri(&format!("file://{}", field(uri, &["path"]).replace('%', "%25")))
        }
        None => String::new(),
    }
}

/// A workspace of several folders lists them in a file, which people edit. If that is gone or on
/// another machine, the folder where it was saved stands in.
fn listed_in(file: &ForeignPath) -> Vec<String> {
    let Some(base) = file.parent() else { return Vec::new() };
    let text = read_side_file(file.as_str().into());
    let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
    let settings = parsed.ok().and_then(|it| it.value).map(Value::from).unwrap_or_default();
    let entries = list(&settings["folders"]).iter();
    let paths = entries.filter_map(|entry| entry["path"].as_str().or(entry["uri"].as_str()));
    let folders = Vec::from_iter(paths.map(|path| base.join(&path_from_uri(path)).to_string()));
    if folders.is_empty() && file.name().ends_with(".code-workspace") {
        return vec![base.into()];
    }
    folders
}
