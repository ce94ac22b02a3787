//! A scratch home, and conversations to fill it with.

pub mod claude;
pub mod logs;
pub mod mcp_client;
pub mod shop;
#[cfg(unix)]
pub mod terminal;
pub mod uploads;
pub mod zoo;

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use tempfile::TempDir;
use trajectory_format::{
    Agent, Body, Conversation, Edit, Options, Step, Verdict, cascade, devin, diff,
};

/// A home folder that is removed when this is dropped.
pub struct Home {
    pub path: Utf8PathBuf,
    _folder: TempDir,
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // macOS reaches its temporary folder through a link.
        let path = if cfg!(unix) {
            folder.path().canonicalize().unwrap()
        } else {
            folder.path().to_owned()
        };
        Self { path: path.try_into().unwrap(), _folder: folder }
    }

    /// The program, in the home folder, with nothing of the real environment but what starts programs.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_eddy"));
        command.args(args).current_dir(&self.path).env_clear().stdin(Stdio::null());
        command.envs(
            ["PATH", "SYSTEMROOT", "TEMP"]
                .into_iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command.env("HOME", &self.path).env("TZ", "UTC");
        if cfg!(windows) {
            command
                .env("USERPROFILE", &self.path)
                .env("APPDATA", self.path.join("AppData/Roaming"));
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// The output of a run that must succeed.
    pub fn text(&self, args: &[&str]) -> String {
        success(self.run(args))
    }

    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[&["--json"], args].concat())).unwrap()
    }

    /// The error message of a run that must exit with `code`.
    pub fn error(&self, args: &[&str], code: i32) -> String {
        let output = self.run(args);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{message}");
        message
    }

    /// A run in which no file may grow past so many blocks. Writes then fail as on a full disk.
    #[cfg(unix)]
    pub fn run_in_little_room(&self, blocks: u32, args: &[&str]) -> Output {
        self.run_after(&format!("trap '' XFSZ; ulimit -f {blocks}"), args)
    }

    /// A run that is killed in the middle of the write that takes a file past so many blocks.
    #[cfg(unix)]
    pub fn run_until_file_has(&self, blocks: u32, args: &[&str]) -> Output {
        self.run_after(&format!("ulimit -c 0; ulimit -f {blocks}"), args)
    }

    #[cfg(unix)]
    fn run_after(&self, script: &str, args: &[&str]) -> Output {
        let mut limited = Command::new("sh");
        limited.arg("-c").arg(format!("{script}; exec \"$0\" \"$@\""));
        limited.arg(env!("CARGO_BIN_EXE_eddy")).args(args).current_dir(&self.path);
        limited.env_clear().env("HOME", &self.path).output().unwrap()
    }

    /// The ids that a search finds, best first.
    pub fn found(&self, query: &str) -> Vec<String> {
        column(&self.json(&["search", "--", query])["hits"], "id")
    }

    pub fn data_dir(&self) -> Utf8PathBuf {
        let folder = if cfg!(windows) { r"AppData\Local\eddy" } else { ".local/share/eddy" };
        self.path.join(folder)
    }

    pub fn devin_store(&self) -> Utf8PathBuf {
        self.app_data(".local/share").join("devin/cli/sessions.db")
    }

    pub fn sealed_file(&self, id: &str) -> Utf8PathBuf {
        self.path.join(format!(".codeium/windsurf/cascade/{id}.pb"))
    }

    /// Writes `config.toml`.
    pub fn configure(&self, toml: &str) {
        self.put(self.app_data(".config").join("eddy/config.toml"), toml);
    }

    /// Writes a file, at an absolute path or below the home, and the folders above it.
    pub fn put(&self, path: impl AsRef<Utf8Path>, content: impl AsRef<[u8]>) -> Utf8PathBuf {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Saves a conversation as Cascade or Devin would, in place of any earlier save.
    pub fn save(&self, conversation: &Conversation) {
        if conversation.agent == Agent::DEVIN {
            fs::create_dir_all(self.devin_store().parent().unwrap()).unwrap();
            devin::write(self.devin_store(), std::slice::from_ref(conversation)).unwrap();
        } else {
            self.put(
                self.sealed_file(&conversation.id),
                cascade::write(conversation, &Options::default()),
            );
        }
    }

    /// The files in the data folder that hold `text`, as it is or in a compressed page.
    pub fn files_holding(&self, text: &str) -> Vec<Utf8PathBuf> {
        const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
        let holds =
            |bytes: &[u8]| bytes.windows(text.len()).any(|window| window == text.as_bytes());
        let mut files = files_below(&self.data_dir());
        files.retain(|file| {
            let bytes = fs::read(file).unwrap_or_default();
            let frames = (0..bytes.len())
                .map(|at| &bytes[at..])
                .filter(|rest| rest.starts_with(&ZSTD_MAGIC));
            let mut pages = frames.map(|frame| {
                let mut page = Vec::new();
                // What was unpacked before an error counts too.
                let _ = zstd::stream::copy_decode(frame, &mut page);
                page
            });
            holds(&bytes) || pages.any(|page| holds(&page))
        });
        files
    }

    fn app_data(&self, unix: &str) -> Utf8PathBuf {
        self.path.join(if cfg!(windows) { "AppData/Roaming" } else { unix })
    }
}

/// A file that a released version wrote.
pub fn frozen(name: &str) -> Vec<u8> {
    fs::read(Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/archive").join(name))
        .unwrap()
}

/// Runs a command with this on standard input.
pub fn feed(mut command: Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A program may be done before it has read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap()
}

pub fn success(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The strings under `key` in a JSON array of objects.
pub fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().to_owned()).collect()
}

pub fn files_below(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let entries =
        folder.read_dir_utf8().into_iter().flatten().map(|entry| entry.unwrap().into_path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

/// A conversation that begins on `day` of March 2026, with one step a minute.
pub fn chat(
    agent: Agent,
    id: &str,
    project: &str,
    day: i64,
    bodies: impl IntoIterator<Item = Body>,
) -> Conversation {
    let started = "2026-03-01T09:00:00Z".parse::<Timestamp>().unwrap()
        + SignedDuration::from_hours(24 * (day - 1));
    let timed = |(minute, body)| {
        Step::new(body).with_time(Some(started + SignedDuration::from_mins(minute)))
    };
    let steps: Vec<_> = (0..).zip(bodies).map(timed).collect();
    Conversation {
        id: id.to_owned(),
        agent,
        project: Some(project.to_owned()),
        started: Some(started),
        updated: steps.last().and_then(|step| step.at),
        steps,
        ..Conversation::default()
    }
}

pub fn prompt(text: &str) -> Body {
    Body::Prompt { text: text.to_owned() }
}

pub fn reply(text: &str) -> Body {
    Body::Reply { text: text.to_owned() }
}

pub fn command(line: &str, output: &str, exit_code: i32) -> Body {
    let (command, output) = (line.to_owned(), output.to_owned());
    Body::Command(trajectory_format::Command {
        command,
        output,
        exit_code: Some(exit_code),
        ..Default::default()
    })
}

/// An accepted edit.
pub fn edit(path: &str, before: &str, after: &str) -> Body {
    let diff = diff::unified(path, before, after, &Options::default());
    Body::Edit(Edit {
        path: path.to_owned(),
        diff,
        verdict: Some(Verdict::Accepted),
        ..Edit::default()
    })
}

/// A token that the redactor knows, put together here so that no scanner finds it in the source.
pub fn fake_token() -> String {
    ["gh", "p_", &"x7Kq2mVb9RtL".repeat(3)].concat()
}

/// A project that exists on no disk.
pub const APP: &str = "/home/dev/app";

pub fn rejected_edit(path: &str) -> Body {
    let mut body = edit(path, "old\n", "unwanted\n");
    if let Body::Edit(edit) = &mut body {
        edit.verdict = Some(Verdict::Rejected);
    }
    body
}

/// A command with no recorded exit.
pub fn unfinished(line: &str) -> Body {
    Body::Command(trajectory_format::Command { command: line.to_owned(), ..Default::default() })
}
