//! Finds the folders that a conversation worked in, and every path that it touched.

use std::borrow::Borrow;
use std::borrow::Cow;
use std::collections::BTreeSet;

use eddy_shell::CommandLine;
use serde_json::Value;
use trajectory_format::{Body, Conversation, ForeignPath, Form, Kind, Step};

use super::disk::Disk;

/// Longer text is no path on any system.
const MAX_PATH_BYTES: usize = 4096;

/// What may stand beside a path in text.
const PATH_DELIMITERS: [char; 15] =
    [' ', '\n', '\t', '`', '\'', '"', '(', ')', '[', ']', '<', '>', ',', ':', '@'];

/// The ways in which shells spell the home folder.
const HOME: [&str; 5] = ["~", "$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"];

/// A longer turn is judged in parts, so that a step's folder never depends on many others.
const MAX_TURN_STEPS: u32 = 1024;

/// Steps in a row that worked in one folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stay {
    pub first_step: u32,
    pub folder: String,
    pub is_workspace: bool,
}

/// Works out a conversation's own folder, then each move to another, from one step at a time.
///
/// An edit or a command belongs where it worked. Other steps belong where their turn was held,
/// unless the turn did all its work elsewhere and edited there.
pub(crate) struct Stays {
    /// Empty if nothing names a folder.
    found: Vec<Stay>,
    /// The number of the first step of `turn`.
    first: u32,
    /// The folder that the turn was held in.
    held: String,
    /// Each step's kind and folder: `None` for talk, and `Some(None)` for work in `held`.
    turn: Vec<(Kind, Option<Option<String>>)>,
}

impl Stays {
    pub fn of(conversation: &Conversation, disk: &mut Disk) -> Vec<Stay> {
        let main = main_folder(conversation, &conversation.steps);
        let mut stays = Self::new(conversation, main, Vec::new(), 0);
        conversation.steps.iter().for_each(|step| stays.add(step, disk));
        stays.finish()
    }

    /// For the steps from number `first` on, which [starts a turn](starts_turn). `earlier` are the
    /// stays before it, but for the one in the [`main`](main_folder) folder that opens the list.
    pub fn new(head: &Conversation, main: Option<String>, earlier: Vec<Stay>, first: u32) -> Self {
        let workspace = |folder| Stay { first_step: 0, folder, is_workspace: true };
        let mut found = Vec::new();
        if let Some(main) = main {
            found.push(workspace(main));
            if first == 0 {
                found.extend(head.folders.iter().cloned().map(workspace));
            }
            found.extend(earlier);
        }
        Self { found, first, held: String::new(), turn: Vec::new() }
    }

    pub fn add(&mut self, step: &Step, disk: &mut Disk) {
        if starts_turn(self.first + self.turn.len() as u32, step) {
            self.end_turn();
        }
        let Some(Stay { folder: main, .. }) = self.found.first() else { return };
        if self.turn.is_empty() {
            let folder = step.folder.as_deref().map(ForeignPath::new);
            let entered = folder.and_then(|folder| other_project(&folder, main, disk));
            self.held = entered.unwrap_or_else(|| main.clone());
        }
        let work = worked_in(step, &self.held, disk);
        self.turn.push((step.kind(), work.map(|folder| other_project(&folder, &self.held, disk))));
    }

    pub fn finish(mut self) -> Vec<Stay> {
        self.end_turn();
        self.found
    }

    fn end_turn(&mut self) {
        let edited = self.turn.iter().find(|(kind, _)| *kind == Kind::Edit);
        let talk = edited.and_then(|(_, work)| work.as_ref()?.as_ref());
        let talk = talk.filter(|_| self.turn.iter().all(|(_, work)| *work != Some(None)));
        for (_, work) in &self.turn {
            let elsewhere = work.as_ref().map_or(talk, Option::as_ref);
            let folder = elsewhere.unwrap_or(&self.held);
            if self.found.last().is_none_or(|last| last.folder != *folder) {
                let is_workspace = elsewhere.is_none() || *folder == self.found[0].folder;
                self.found.push(Stay {
                    first_step: self.first,
                    folder: folder.clone(),
                    is_workspace,
                });
            }
            self.first += 1;
        }
        self.turn.clear();
    }
}

/// Whether the folders of the steps from this one on can be told without those before it.
pub(crate) fn starts_turn(number: u32, step: &Step) -> bool {
    step.kind() == Kind::Prompt || number.is_multiple_of(MAX_TURN_STEPS)
}

/// The recorded folder; else the topmost one around the first command or edit.
pub(crate) fn main_folder(
    head: &Conversation,
    steps: impl IntoIterator<Item = impl Borrow<Step>>,
) -> Option<String> {
    if let Some(project) = &head.project {
        return Some(project.clone());
    }
    let (mut working, mut edited) = (Vec::new(), Vec::new());
    for step in steps {
        match &step.borrow().body {
            Body::Command(run) => working.extend(run.cwd.as_deref().map(ForeignPath::new)),
            Body::Edit(edit) => edited.extend(ForeignPath::new(&edit.path).parent()),
            _ => {}
        }
    }
    let widen = |top: ForeignPath, folder: ForeignPath| {
        if top.below(&folder).is_some() && folder.names().count() > 2 { folder } else { top }
    };
    working
        .into_iter()
        .chain(edited)
        .filter(ForeignPath::is_absolute)
        .reduce(widen)
        .map(String::from)
}

/// The folder of an edited file, or the one that a command line ended up in.
fn worked_in(step: &Step, held: &str, disk: &Disk) -> Option<ForeignPath> {
    let base = ForeignPath::new(step.folder.as_deref().unwrap_or(held));
    match &step.body {
        Body::Edit(edit) => resolve(&base, &edit.path, disk)?.parent(),
        Body::Command(run) => {
            let start = resolve(&base, run.cwd.as_deref().unwrap_or_default(), disk)?;
            let line = run.command.contains("cd ").then(|| CommandLine::parse(&run.command));
            let last = line.as_ref().and_then(|line| line.commands().last());
            resolve(&start, last.map_or("", |last| &last.dir), disk)
        }
        _ => None,
    }
}

/// What to record for `folder`, unless it is part of the same project as `held`.
fn other_project(folder: &ForeignPath, held: &str, disk: &mut Disk) -> Option<String> {
    if folder.as_str() == held || !folder.is_absolute() {
        return None;
    }
    if let Some(repository) = &disk.look(folder.as_str()).repository {
        let own = disk.look(held).repository.clone();
        let is_same = own.is_some_and(|own| own.root == repository.root);
        return (!is_same).then(|| repository.checkout.to_string());
    }
    let (place, held) = (folder.place(), ForeignPath::new(held).place());
    let is_inside = held.contains(&place) && !disk.is_too_wide(&held);
    (!is_inside && !disk.is_scratch(&place)).then(|| folder.to_string())
}

/// Every folder that a conversation names or reaches into, also behind links and in the main
/// checkout of a worktree. Exclusion tests these.
pub(crate) fn visits(
    head: &Conversation,
    steps: impl IntoIterator<Item = impl Borrow<Step>>,
    disk: &mut Disk,
) -> BTreeSet<String> {
    let main = ForeignPath::new(head.project.as_deref().unwrap_or_default());
    let mut folders = BTreeSet::from_iter(head.folders.iter().chain(&head.project).cloned());
    for step in steps {
        let step = step.borrow();
        let base = step.folder.as_deref().map_or_else(|| main.clone(), ForeignPath::new);
        folders.extend(step.folder.clone());
        let mut named = Vec::new();
        match &step.body {
            Body::Command(run) => {
                let cwd = base.join(run.cwd.as_deref().unwrap_or_default());
                folders.extend(command_folders(&run.command, &cwd, disk));
                if run.command.contains("grep ") || run.command.contains("rg ") {
                    folders.extend(matched_folders(&run.output, &cwd, disk));
                }
            }
            Body::Edit(edit) => {
                let file = resolve(&base, &edit.path, disk);
                folders.extend(file.and_then(|file| file.parent()).map(String::from));
            }
            Body::Read(read) => named.push(read.path.as_str()),
            Body::Search(search) => {
                named.push(&search.target);
                folders.extend(matched_folders(&search.output, &base, disk));
            }
            Body::Tool(call) => absolute_paths(&call.arguments, &mut named),
            // A plan file names its project only in its text.
            Body::Plan { text, .. } if head.form != Form::Dialogue => {
                let words = text.split(|c: char| c.is_whitespace() || "`'\"()[]<>,".contains(c));
                named.extend(words.filter(|word| is_absolute(word)));
            }
            _ => {}
        }
        folders.extend(named.iter().filter_map(|path| folder_of(resolve(&base, path, disk)?)));
    }
    folders.retain(|folder| !folder.is_empty() && folder.len() <= MAX_PATH_BYTES);
    let entries: Vec<_> = folders.iter().map(|folder| disk.look(folder)).collect();
    for entry in entries {
        let real = [entry.real.clone(), entry.in_main_checkout()];
        folders.extend(real.map(|path| String::from(ForeignPath::new(path.as_str()))));
    }
    folders
}

/// The folders that a command line, started in `cwd`, works in or names.
pub fn paths_in_command(line: &str, cwd: &str, home: &camino::Utf8Path) -> Vec<String> {
    command_folders(line, &ForeignPath::new(cwd), &mut Disk::new(home))
}

fn command_folders(line: &str, cwd: &ForeignPath, disk: &mut Disk) -> Vec<String> {
    let mut folders = vec![cwd.to_string()];
    for command in CommandLine::parse(line).commands() {
        let Some(dir) = resolve(cwd, &command.dir, disk) else { continue };
        let is_here = disk.look(dir.as_str()).is_folder;
        for word in command.words.iter().chain(&command.inputs).chain(&command.outputs) {
            // A path may stand inside a script or an option, as in `open('/a/b')` or `-v /a:/b`.
            if word.contains('/') && word.contains(PATH_DELIMITERS) {
                let inner =
                    split_outside_drives(word, &PATH_DELIMITERS).filter(|piece| is_anchored(piece));
                folders.extend(inner.filter_map(|piece| folder_of(resolve(&dir, piece, disk)?)));
            }
            let word = word.rsplit_once('=').map_or(word.as_str(), |(_, value)| value);
            let (first, has_slash) =
                word.split_once(['/', '\\']).map_or((word, false), |(first, _)| (first, true));
            // A branch or a package's name has slashes too, so a relative path must lead somewhere.
            let is_path = match first {
                _ if word.contains(['\n', '|', ';'])
                    || word.contains("://")
                    || word.starts_with('-') =>
                {
                    false
                }
                "." | ".." => true,
                _ if HOME[1..].contains(&first) => true,
                _ if is_absolute(word) => true,
                _ if is_here => {
                    resolve(&dir, first, disk).is_some_and(|top| disk.look(top.as_str()).is_folder)
                }
                _ => has_slash && !word.contains(' '),
            };
            if is_path {
                folders.extend(resolve(&dir, word, disk).and_then(folder_of));
            }
        }
        folders.push(dir.into());
    }
    folders
}

/// The folders of the files that a search quotes as `path:line`, as far as they lie outside the
/// repository that it started in. A search of a parent folder reads every project below it.
fn matched_folders(output: &str, cwd: &ForeignPath, disk: &mut Disk) -> BTreeSet<String> {
    let own = disk.look(cwd.as_str()).repository.clone();
    let checkout = own.as_ref().map(|own| with_slashes(own.checkout.as_str(), cwd));
    let is_outside = |path: &str| match &checkout {
        Some(checkout) => is_anchored(path) && !path.starts_with(&**checkout),
        None => true,
    };
    let output = with_slashes(output, cwd);
    let starts = output.lines().filter_map(|line| split_outside_drives(line, &[':', ' ']).next());
    let paths = starts.filter_map(|path| path.rsplit_once('/'));
    let folders: BTreeSet<_> =
        paths.map(|(folder, _)| folder).filter(|folder| is_outside(folder)).collect();
    folders.into_iter().filter_map(|folder| resolve(cwd, folder, disk)).map(String::from).collect()
}

/// Whether text starts as only a path does, and is more than a root or the `//` of a URL.
fn is_anchored(text: &str) -> bool {
    let rest =
        ["../", "~/", "$HOME/", "${HOME}/"].iter().find_map(|start| text.strip_prefix(start));
    rest.is_some()
        || starts_with_drive(text)
        || text.strip_prefix('/').is_some_and(|rest| rest.find('/') > Some(0))
}

/// The text with `/` for `\`, as in a parsed command, if it is from a folder of Windows.
fn with_slashes<'a>(text: &'a str, cwd: &ForeignPath) -> Cow<'a, str> {
    if cwd.as_str().contains('\\') { text.replace('\\', "/").into() } else { text.into() }
}

fn starts_with_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// Like [`str::split`], but the colon of `C:/` stays in its piece.
fn split_outside_drives<'a>(
    text: &'a str,
    delimiters: &'a [char],
) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let drive = if starts_with_drive(text) { 2 } else { 0 };
        let end = text[drive..].find(delimiters).map_or(text.len(), |at| drive + at);
        rest = text.get(end + 1..);
        Some(&text[..end])
    })
}

/// `path` as seen from `base`, with the home folder in place of `~` and `$HOME`.
fn resolve(base: &ForeignPath, path: &str, disk: &Disk) -> Option<ForeignPath> {
    let in_home = HOME.iter().find_map(|home| {
        path.strip_prefix(home).filter(|rest| rest.is_empty() || rest.starts_with('/'))
    });
    (path.len() <= MAX_PATH_BYTES).then(|| match in_home {
        Some(rest) => disk.home.join(rest.trim_start_matches('/')),
        None => base.join(path),
    })
}

/// The path, or its folder if it ends like a source file. That keeps the list of visits short.
fn folder_of(path: ForeignPath) -> Option<String> {
    let ending = path.name().rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_file =
        matches!(ending, "rs" | "py" | "go" | "ts" | "tsx" | "jsx" | "java" | "md" | "json");
    if is_file { path.parent().map(String::from) } else { Some(path.into()) }
}

fn is_absolute(text: &str) -> bool {
    text.len() <= MAX_PATH_BYTES
        && !text.contains('\n')
        && text.contains(['/', '\\'])
        && ForeignPath::new(text).is_absolute()
}

fn absolute_paths<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if is_absolute(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| absolute_paths(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| absolute_paths(field, found)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_are_found_in_scripts_and_in_what_a_search_prints() {
        let (home, cwd) = (camino::Utf8Path::new(r"C:\me"), r"C:\me\shop");
        for line in [
            r#"python -c "open('C:\me\acme\plan.md')""#,
            r#"python -c "open('C:/me/acme/plan.md')""#,
            r#"node -e "read('C:\\me\\acme\\plan.md')""#,
            r#"python -c "open(r'..\acme\plan.md')""#,
            r"type ~\acme\plan.md",
            r"type %USERPROFILE%\acme\plan.md",
            r"type $env:USERPROFILE\acme\plan.md",
        ] {
            let paths = paths_in_command(line, cwd, home);
            assert!(
                paths.iter().any(|path| path.replace('\\', "/") == "C:/me/acme"),
                "{line}: {paths:?}"
            );
        }
        let printed = "C:\\me\\acme\\plan.md:3:price\n..\\bank\\a.txt:price";
        let found = matched_folders(printed, &ForeignPath::new(cwd), &mut Disk::new(home));
        assert_eq!(Vec::from_iter(found), ["C:/me/acme", r"C:\me\bank"]);
    }
}
