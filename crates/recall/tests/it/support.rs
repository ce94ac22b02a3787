use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_recall::{Agent, Exclusions, Host, Memory, Query, Settings};
use jiff::Timestamp;
use serde_json::json;
use trajectory_format::{Body, Command, Conversation, Options, Step, cascade};

pub struct Scratch {
    pub home: Utf8PathBuf,
    pub exclude: Vec<String>,
    _folder: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            home: Utf8Path::from_path(folder.path()).unwrap().to_owned(),
            exclude: Vec::new(),
            _folder: folder,
        }
    }

    /// One conversation for each script, with the ids `c0`, `c1` and so on.
    pub fn with(scripts: &[&str]) -> Self {
        let scratch = Self::new();
        for (number, script) in scripts.iter().enumerate() {
            scratch.seal(&scripted(&format!("c{number}"), script));
        }
        scratch
    }

    pub fn settings(&self) -> Settings {
        let data_dir = self.home.join("eddy");
        let host = Host {
            home: &self.home,
            var: &|_| None,
            windsurf_roots: &[],
            devin_stores: &[],
            agents: &eddy_recall::all_agents(),
        };
        let exclusions = Exclusions::new(&self.exclude, &data_dir, &self.home);
        Settings {
            locations: host.locations(&data_dir),
            data_dir,
            home: self.home.clone(),
            exclusions,
            ..Settings::default()
        }
    }

    pub fn memory(&self) -> Memory {
        let mut memory = Memory::open(self.settings()).unwrap();
        memory.catch_up().unwrap();
        memory
    }

    pub fn put(&self, relative: &str, content: impl AsRef<[u8]>) -> Utf8PathBuf {
        let path = self.home.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn seal(&self, conversation: &Conversation) -> Utf8PathBuf {
        let sealed = cascade::write(conversation, &Options::default());
        self.put(&format!(".codeium/windsurf/cascade/{}.pb", conversation.id), sealed)
    }

    pub fn transcribe(&self, id: &str, script: &str) -> Utf8PathBuf {
        self.put(&format!(".windsurf/transcripts/{id}.jsonl"), rows(script, false))
    }

    pub fn spool(&self, id: &str, script: &str) -> Utf8PathBuf {
        self.put(&format!("eddy/spool/{id}.jsonl"), rows(script, true))
    }

    pub fn found(&self, text: &str) -> Vec<String> {
        let results = self.memory().search(&Query::new(text)).unwrap();
        results.hits.into_iter().map(|hit| hit.summary.id).collect()
    }

    pub fn load(&self, id: &str) -> Conversation {
        let memory = self.memory();
        memory.archive().load(&memory.archive().resolve(id).unwrap()).unwrap()
    }

    /// The archived conversation as a script, with reverted steps in brackets.
    pub fn script(&self, id: &str) -> String {
        let lines = self.load(id).steps.into_iter().map(|step| {
            let line = match step.body {
                Body::Prompt { text } => format!("> {text}"),
                Body::Reply { text } => text,
                Body::Command(run) => format!("$ {} => {}", run.command, run.output),
                other => other.kind().to_string(),
            };
            if step.reverted { format!("[{line}]") } else { line }
        });
        lines.collect::<Vec<_>>().join(" | ")
    }
}

/// Steps parted by ` | `: `> prompt`, `$ command => output`, or a reply. They are a minute apart;
/// `@N ` before a step sets the minute.
pub fn scripted(id: &str, script: &str) -> Conversation {
    let mut minute = -1;
    let steps = script.split(" | ").map(|mut line| {
        minute += 1;
        if let Some((number, rest)) = line.strip_prefix('@').and_then(|line| line.split_once(' ')) {
            (minute, line) = (number.parse().unwrap(), rest);
        }
        let body = match line.split_at_checked(2) {
            Some(("> ", text)) => Body::Prompt { text: text.to_owned() },
            Some(("$ ", run)) => {
                let (command, output) = run.split_once(" => ").unwrap();
                Body::Command(Command {
                    command: command.to_owned(),
                    output: output.to_owned(),
                    ..Command::default()
                })
            }
            _ => Body::Reply { text: line.to_owned() },
        };
        Step::new(body).with_time(Timestamp::from_second(1_768_000_000 + 60 * minute).ok())
    });
    let steps: Vec<_> = steps.collect();
    Conversation {
        id: id.to_owned(),
        started: steps[0].at,
        steps,
        agent: Agent::CASCADE,
        ..Conversation::default()
    }
}

fn rows(script: &str, spooled: bool) -> String {
    let rows = scripted("", script).steps.into_iter().map(|step| {
        let (kind, payload) = match step.body {
            Body::Prompt { text } => ("user_input", json!({"user_response": text})),
            Body::Reply { text } => ("planner_response", json!({"response": text})),
            Body::Command(run) => {
                ("run_command", json!({"command": run.command, "output": run.output}))
            }
            other => panic!("no row for {other:?}"),
        };
        let mut row = json!({"type": kind, "status": "done", kind: payload});
        if spooled {
            (row["id"], row["timestamp"], row["workspace"]) =
                (json!(step.at), json!(step.at), json!("/work/app"));
        }
        format!("{row}\n")
    });
    rows.collect()
}
