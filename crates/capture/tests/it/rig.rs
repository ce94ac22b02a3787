use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::SeqCst};

use eddy_capture::{Action, Capture, Heard, HookContext, Job, Progress, Timing};
use eddy_redact::Redactor;
use jiff::Timestamp;
use serde_json::{Value, json};
use tempfile::TempDir;
use trajectory_format::Agent;

pub const PROJECT: &str = "/work/shop";
pub const EXCLUDED: &str = "/work/private";

pub struct Rig {
    pub home: TempDir,
    pub data: PathBuf,
    pub capture: Capture,
    pub redactor: Redactor,
    pub timing: Timing,
    pub seconds: Arc<AtomicI64>,
    pub launches: Arc<AtomicUsize>,
}

impl Rig {
    pub fn new() -> Self {
        let home = TempDir::new().unwrap();
        let data = home.path().join("data");
        let seconds = Arc::new(AtomicI64::new(1_800_000_000));
        let launches = Arc::new(AtomicUsize::new(0));
        let (clock, counter) = (seconds.clone(), launches.clone());
        let capture = Capture::new(
            &data,
            move || Timestamp::from_second(clock.load(SeqCst)).unwrap(),
            move || {
                counter.fetch_add(1, SeqCst);
                Ok(())
            },
        );
        let (redactor, timing) = (Redactor::new(), Timing::default());
        Self { home, data, capture, redactor, timing, seconds, launches }
    }

    pub fn advance(&self, seconds: i64) {
        self.seconds.fetch_add(seconds, SeqCst);
    }

    pub fn launches(&self) -> usize {
        self.launches.load(SeqCst)
    }

    pub fn context(&self) -> HookContext<'_> {
        HookContext {
            folder: Some(Path::new(PROJECT)),
            devin_project: None,
            agents: &AGENTS,
            timing: self.timing,
            redactor: &self.redactor,
            is_excluded: &|folder| folder.starts_with(EXCLUDED),
        }
    }

    pub fn send(&self, payload: &Value) -> Heard {
        self.send_in(payload, &self.context())
    }

    pub fn send_in(&self, payload: &Value, context: &HookContext) -> Heard {
        self.capture.hook(payload.to_string().as_bytes(), context)
    }

    /// Runs the background process to its end with an action that succeeds.
    pub fn serve(&self) -> Vec<Job> {
        self.serve_with(|_| Ok(None)).jobs
    }

    pub fn serve_with<F: FnMut(&Job) -> Outcome>(&self, serialize: F) -> Recorder<F> {
        let mut recorder = Recorder { serialize, jobs: Vec::new(), catch_ups: 0 };
        self.capture.serve(&self.redactor, &mut recorder).unwrap();
        recorder
    }

    pub fn progress(&self, id: &str) -> Progress {
        self.capture.status().unwrap().captures.into_iter().find(|found| found.id == id).unwrap()
    }

    pub fn spool(&self, id: &str) -> PathBuf {
        self.data.join(format!("spool/{id}.jsonl"))
    }

    pub fn rows(&self, id: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.spool(id)).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn log(&self) -> Vec<String> {
        self.capture.status().unwrap().log.into_iter().map(|entry| entry.message).collect()
    }

    /// Every file under the scratch folder.
    pub fn files(&self) -> Vec<PathBuf> {
        let (mut folders, mut files) = (vec![self.home.path().to_owned()], Vec::new());
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() { folders.push(path) } else { files.push(path) }
            }
        }
        files
    }

    /// Whether any file has `text` in its name or content.
    pub fn holds(&self, text: &str) -> bool {
        self.files().iter().any(|path| {
            format!("{} {}", path.display(), fs::read_to_string(path).unwrap()).contains(text)
        })
    }
}

pub type Outcome = Result<Option<String>, String>;

pub struct Recorder<F> {
    serialize: F,
    pub jobs: Vec<Job>,
    pub catch_ups: usize,
}

impl<F: FnMut(&Job) -> Outcome> Action for Recorder<F> {
    fn serialize(&mut self, job: &Job) -> Outcome {
        self.jobs.push(job.clone());
        (self.serialize)(job)
    }

    fn catch_up(&mut self) -> Result<(), String> {
        self.catch_ups += 1;
        Ok(())
    }
}

pub fn cascade(name: &str, id: &str, tool_info: Value) -> Value {
    json!({"agent_action_name": name, "trajectory_id": id, "tool_info": tool_info})
}

pub fn prompt(id: &str, text: &str) -> Value {
    cascade("pre_user_prompt", id, json!({"user_prompt": text}))
}

pub fn reply(id: &str, text: &str) -> Value {
    cascade("post_cascade_response", id, json!({"response": text}))
}

pub fn devin(name: &str, id: &str) -> Value {
    json!({"hook_event_name": name, "session_id": id})
}

pub fn secret() -> String {
    format!("{}_{}", "ghp", "aB3xK9mQ7zR2wT5yU8pL4nV6cD1eF0gH2jS7")
}

static AGENTS: [Agent; 2] = [Agent::CASCADE, Agent::DEVIN];
