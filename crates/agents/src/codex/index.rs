//! The files of each thread, and what Codex notes about threads beside them.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::{Agent, ForeignPath, Link};

use crate::logs::json::{Json, record};
use crate::sources::{Annotation, Index, Layout, files_in, read_side_file};

pub const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
/// Rollouts lie in `year/month/day`.
pub const LAYOUT: Layout = Layout {
    enters: |folders| folders.len() <= 3,
    claims: |_, name| name.starts_with("rollout-") && stem(name).is_some(),
};
pub const INDEX: Index = Index { files: &[NAMES, IMPORTS], load };

const NAMES: &str = "session_index.jsonl";
const IMPORTS: &str = "external_agent_session_imports.json";
/// The agent whose sessions Codex offers to import.
const IMPORTED_AGENT: Agent = Agent::new("claude");

record! { struct Named { id, thread_name } }
record! { struct Imports { records } }
record! { struct Import { source_path, imported_thread_id } }

/// The thread that a file such as `rollout-2025-05-07T17-24-21-<thread>[_<file>].jsonl` is of.
pub fn thread_of(path: &Utf8Path) -> &str {
    let name = path.file_name().unwrap_or_default();
    let name = stem(name).unwrap_or(name);
    name.strip_prefix("rollout-").and_then(|rest| rest.get(20..56)).unwrap_or(name)
}

/// The files of another thread in the home that holds the log `beside`.
pub fn parts_of(thread: &str, beside: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut folders = beside.ancestors().take(5);
    let root = folders.find(|folder| folder.file_name().is_some_and(|it| FOLDERS.contains(&it)));
    let roots = root.into_iter().flat_map(|root| FOLDERS.map(|name| root.with_file_name(name)));
    let mut found = roots.filter_map(|root| threads(&root).remove(thread));
    found.next().map(distinct_parts).unwrap_or_default()
}

fn stem(name: &str) -> Option<&str> {
    name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")
}

fn threads(root: &Utf8Path) -> HashMap<String, Vec<Utf8PathBuf>> {
    let mut threads = HashMap::<_, Vec<_>>::new();
    for file in files_in(root, LAYOUT) {
        threads.entry(thread_of(&file).to_owned()).or_default().push(file);
    }
    threads
}

/// A rewind starts a new file, with an id after the thread's that grows with time. The time in
/// the name is local, and may run backwards. A file may also be there both plain and compressed.
fn distinct_parts(mut files: Vec<Utf8PathBuf>) -> Vec<Utf8PathBuf> {
    let file_id = |path: &Utf8PathBuf| Some(stem(path.file_name()?)?.split_once('_')?.1.to_owned());
    files.sort_by_key(file_id);
    files.dedup_by_key(|path| file_id(path));
    files
}

fn load(root: &Utf8Path) -> HashMap<Utf8PathBuf, Annotation> {
    let mut notes = HashMap::<String, Annotation>::new();
    for line in read_side_file(&root.with_file_name(NAMES)).lines() {
        let Named { id, thread_name } = Json::new(line).parse();
        notes.entry(id.text().into_owned()).or_default().title = thread_name.string();
    }
    let imports = read_side_file(&root.with_file_name(IMPORTS));
    for record in Json::new(&imports).parse::<Imports>().records.items() {
        let Import { source_path, imported_thread_id: thread } = record.parse();
        let source = ForeignPath::new(&source_path.text());
        let link = stem(source.name()).map(|id| Link { agent: IMPORTED_AGENT, id: id.to_owned() });
        notes.entry(thread.text().into_owned()).or_default().copy_of = link;
    }

    let mut annotations = HashMap::new();
    for (thread, files) in threads(root) {
        let noted = notes.remove(&thread).unwrap_or_default();
        let parts = distinct_parts(files.clone());
        for file in files {
            let name = |path: &Utf8PathBuf| path.file_name().and_then(stem).map(str::to_owned);
            let is_part = parts.len() > 1 && parts.iter().any(|part| name(part) == name(&file));
            let parts = if is_part { parts.clone() } else { Vec::new() };
            annotations.insert(file, Annotation { parts, ..noted.clone() });
        }
    }
    annotations
}
