//! A scratch home, and a tool named `tool` that installs itself there.

use std::collections::BTreeMap;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::{
    Change, ChangeKind, HookEntry, Launch, Piece, Plan, Receipt, ServerEntry, ServerFormat, Shell,
    SizeLimit, Syntax,
};

pub const OWNER: &str = "tool";
pub const PROGRAM: &str = "/opt/tool";
pub const BODY: &str = "Ask the tool first.\nIt costs $1, not $&.";

pub const JSON: ServerFormat = ServerFormat::new(Syntax::Json, "mcpServers");
pub const TOML: ServerFormat = ServerFormat::new(Syntax::Toml, "servers");

/// The layouts of a file of hooks.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Flat,
    Grouped,
    GroupedAtTop,
}

pub struct Scratch {
    _folder: tempfile::TempDir,
    pub root: Utf8PathBuf,
    pub receipt: Receipt,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap().to_owned();
        Self { _folder: folder, root, receipt: Receipt::default() }
    }

    pub fn with(name: &str, text: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new();
        scratch.write(name, text);
        scratch
    }

    pub fn path(&self, name: &str) -> Utf8PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn replace(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{from} is not in {text}");
        self.write(name, text.replacen(from, to, 1));
    }

    /// Every file with its bytes, and every folder.
    pub fn tree(&self) -> BTreeMap<Utf8PathBuf, Option<Vec<u8>>> {
        let (mut tree, mut folders) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in folder.read_dir_utf8().unwrap() {
                let path = entry.unwrap().into_path();
                folders.extend(path.is_dir().then(|| path.clone()));
                tree.insert(path.clone(), fs::read(path).ok());
            }
        }
        tree
    }

    pub fn install(&mut self, pieces: &[Piece]) -> Vec<Change> {
        self.apply(Plan::install(OWNER, &self.receipt, pieces))
    }

    pub fn uninstall(&mut self) -> Vec<Change> {
        self.apply(Plan::uninstall(OWNER, &self.receipt, &[]))
    }

    /// The receipt goes through JSON, as it would between two runs.
    pub fn apply(&mut self, plan: Plan) -> Vec<Change> {
        let save = |receipt: &Receipt| {
            self.receipt = serde_json::from_str(&serde_json::to_string(receipt)?)?;
            Ok(())
        };
        plan.apply(save).unwrap()
    }

    pub fn server(&self, name: &str) -> Piece {
        self.server_at(name, PROGRAM)
    }

    pub fn server_at(&self, name: &str, program: &str) -> Piece {
        Piece::server(
            &self.path(name),
            JSON,
            ServerEntry::stdio(OWNER, &Launch::new(program, &["mcp"])),
        )
    }

    pub fn hook(&self, name: &str, layout: Layout, event: &str, program: &str) -> Piece {
        let line = Shell::Posix.quiet_line(&Launch::new(program, &["hook"]));
        let table = (layout != Layout::GroupedAtTop).then_some("hooks");
        let hook = HookEntry::new(table, event, vec![("command".into(), line.into())]);
        Piece::hook(
            &self.path(name),
            if layout == Layout::Flat { hook } else { hook.in_group(None) },
        )
    }

    pub fn block(&self, name: &str, body: &str) -> Piece {
        Piece::block(&self.path(name), body, Some(SizeLimit::Characters(6_000)))
    }

    pub fn skill(&self, body: &str) -> Piece {
        Piece::file(&self.path("skills/tool/SKILL.md"), "skill", body.into(), None)
    }

    /// One piece of each kind, for a tool at `program`.
    pub fn everything(&self, program: &str) -> Vec<Piece> {
        vec![
            self.server_at("mcp.json", program),
            self.hook("hooks.json", Layout::Flat, "pre_user_prompt", program),
            self.hook("hooks.json", Layout::Flat, "post_cascade_response", program),
            self.hook("nested/config.json", Layout::Grouped, "Stop", program),
            self.block("memories/rules.md", &format!("{BODY}\nIt is in {program}.")),
            self.skill(program),
        ]
    }
}

/// Each change in a word, or the reason it was skipped.
pub fn outcomes(changes: &[Change]) -> Vec<String> {
    let outcome = |change: &Change| match &change.kind {
        ChangeKind::Skip(error) => error.to_string(),
        kind => format!("{kind:?}"),
    };
    changes.iter().map(outcome).collect()
}

/// Installs a piece into a file that holds `before`, checks that a second install changes nothing
/// and that uninstalling restores the file, and returns the installed text.
#[track_caller]
pub fn installed(before: &str, piece: impl Fn(&Scratch, &str) -> Piece) -> String {
    let mut scratch = Scratch::with("file", before);
    let pieces = [piece(&scratch, "file")];
    assert_eq!(outcomes(&scratch.install(&pieces)), ["Add"]);
    let after = scratch.read("file");
    assert_eq!(outcomes(&scratch.install(&pieces)), ["Keep"]);
    assert_eq!(scratch.read("file"), after);
    assert_eq!(outcomes(&scratch.uninstall()), ["Remove"]);
    assert_eq!(scratch.read("file"), before);
    after
}

/// Checks that a piece is skipped and its file left alone, and returns the reason.
#[track_caller]
pub fn refused(before: impl AsRef<[u8]>, piece: impl Fn(&Scratch, &str) -> Piece) -> String {
    let mut scratch = Scratch::with("file", before);
    let (tree, pieces) = (scratch.tree(), [piece(&scratch, "file")]);
    let reason = outcomes(&scratch.install(&pieces)).concat();
    assert_eq!(scratch.tree(), tree);
    scratch.apply(Plan::uninstall(OWNER, &scratch.receipt, &pieces));
    assert_eq!(scratch.tree(), tree);
    reason
}
