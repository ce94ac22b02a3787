use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::SeqCst};

use eddy_capture::{Archiver, Capture, Event, Job, News, Progress, Side, Timing, Turn};
use eddy_redact::Redactor;
use jiff::Timestamp;
use serde_json::Value;
use tempfile::TempDir;
use trajectory_format::Agent;

pub const PROJECT: &str = "/work/shop";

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

    /// Takes an event, and logs a failure as a hook would.
    pub fn send(&self, event: &Event) {
        if let Err(error) = self.capture.take(event.clone(), self.timing, &self.redactor) {
            self.capture.log(&self.redactor, &error.to_string());
        }
    }

    pub fn probe(&self, event: &str, id: &str, payload: Value) {
        self.capture.probe(Some(event), Some(id), "it is odd", payload, &self.redactor).unwrap();
    }

    /// Runs the background process to its end with an archiver that succeeds.
    pub fn serve(&self) -> Vec<Job> {
        self.serve_with(|_| Ok(None)).jobs
    }

    pub fn serve_with<F: FnMut(&Job) -> Outcome>(&self, archive: F) -> Recorder<F> {
        let mut recorder = Recorder { archive, jobs: Vec::new(), catch_ups: 0, cleanups: 0 };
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
    archive: F,
    pub jobs: Vec<Job>,
    pub catch_ups: usize,
    pub cleanups: usize,
}

impl<F: FnMut(&Job) -> Outcome> Archiver for Recorder<F> {
    fn archive(&mut self, job: &Job) -> Outcome {
        self.jobs.push(job.clone());
        (self.archive)(job)
    }

    fn catch_up(&mut self) -> Result<(), String> {
        self.catch_ups += 1;
        Ok(())
    }

    fn clean_up(&mut self) -> Result<Option<Timestamp>, String> {
        self.cleanups += 1;
        // The first call asks for a second, at a time that has passed.
        Ok((self.cleanups == 1).then_some(Timestamp::UNIX_EPOCH))
    }
}

pub fn event<'a>(id: &'a str, news: News<'a>) -> Event<'a> {
    Event { conversation: id, agent: Agent::CASCADE, project: Some(PROJECT), news }
}

pub fn turn(side: Side, text: &str) -> Turn<'_> {
    Turn { side, text, execution_id: None, timestamp: None }
}

pub fn prompt<'a>(id: &'a str, text: &'a str) -> Event<'a> {
    event(id, News::Turn(turn(Side::Prompt, text)))
}

pub fn reply<'a>(id: &'a str, text: &'a str) -> Event<'a> {
    event(id, News::Turn(turn(Side::Reply, text)))
}

pub fn secret() -> String {
    format!("{}_{}", "ghp", "aB3xK9mQ7zR2wT5yU8pL4nV6cD1eF0gH2jS7")
}
