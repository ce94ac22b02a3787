//! A browser with its worker and a screen.

use std::fs;

use camino::Utf8PathBuf;
use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use eddy::{Eddy, Environment};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tempfile::TempDir;
use trajectory_format::{Conversation, Options, cascade};

use crate::browser::{Browser, Effect};
use crate::filters::Filters;
use crate::line::Line;
use crate::theme::MATCH;
use crate::worker::{Resume, Worker};

pub struct Home {
    pub path: Utf8PathBuf,
    _folder: TempDir,
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().to_owned().try_into().unwrap(), _folder: folder }
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn save(&self, conversation: &Conversation) {
        let sealed = cascade::write(conversation, &Options::default());
        self.put(&format!(".codeium/windsurf/cascade/{}.pb", conversation.id), sealed);
    }

    /// As if started in the shop's folder, on the 20th of March.
    pub fn eddy(&self) -> Eddy {
        let now = || "2026-03-20T12:00:00Z".parse::<Timestamp>().unwrap();
        let mut environment = Environment::new(self.path.clone(), [], now, || TimeZone::UTC);
        environment.current_dir = Some(super::history::SHOP.into());
        Eddy::load(environment).unwrap()
    }

    /// Catches up, and opens a browser of this size.
    pub fn browse(&self, width: usize, height: usize) -> Rig {
        self.eddy().memory().unwrap();
        Rig::new(self.eddy(), width, height)
    }
}

pub struct Rig {
    eddy: Eddy,
    pub browser: Browser,
    pub worker: Worker,
    pub size: (usize, usize),
    pub copied: Option<String>,
    pub exit: Option<Option<Resume>>,
}

impl Rig {
    pub fn new(eddy: Eddy, width: usize, height: usize) -> Self {
        let browser =
            Browser::new("", Filters::default(), eddy.now().to_zoned_datetime(eddy.zone()));
        let (worker, size) = (Worker::new(eddy.clone()), (width, height));
        let mut rig = Self { eddy, browser, worker, size, copied: None, exit: None };
        rig.settle();
        rig
    }

    /// Lets the worker do one task, and draws. Returns whether there was a task.
    pub fn advance(&mut self) -> bool {
        for effect in self.browser.take_effects() {
            match effect {
                Effect::Ask(request) => self.worker.submit(*request),
                Effect::Copy(text, _) => self.copied = Some(text),
                Effect::CatchUp => {
                    self.eddy.memory().unwrap();
                    self.browser.end_catch_up(None);
                    return true;
                }
                Effect::Exit(resume) => self.exit = Some(resume),
                Effect::Repaint | Effect::Suspend => {}
            }
        }
        let has_task = !self.worker.is_idle();
        if let Some(response) = self.worker.advance() {
            self.browser.receive(response);
        }
        self.rows();
        has_task
    }

    pub fn settle(&mut self) -> &mut Self {
        while self.advance() {}
        self
    }

    /// Presses keys by their names, each after the worker has done all that the last asked for.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split(' ') {
            self.press_in_haste(key).settle();
        }
        self
    }

    /// Presses keys while the worker does nothing.
    pub fn press_in_haste(&mut self, keys: &str) -> &mut Self {
        for key in keys.split(' ') {
            let last = KeyCode::Char(key.chars().next_back().unwrap().to_ascii_lowercase());
            let event = match key {
                "Enter" => KeyCode::Enter.into(),
                "Esc" => KeyCode::Esc.into(),
                "Backspace" => KeyCode::Backspace.into(),
                "Space" => KeyCode::Char(' ').into(),
                "↑" => KeyCode::Up.into(),
                "↓" => KeyCode::Down.into(),
                "←" => KeyCode::Left.into(),
                "End" => KeyCode::End.into(),
                _ if key.starts_with('^') => KeyEvent::new(last, KeyModifiers::CONTROL),
                _ => KeyCode::Char(key.parse().unwrap()).into(),
            };
            self.browser.handle(Event::Key(event));
        }
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.browser.handle(Event::Paste(text.to_owned()));
        self.settle()
    }

    /// Clicks on the first place where `text` stands.
    pub fn click(&mut self, text: &str) -> &mut Self {
        let rows = self.rows();
        let mut found = rows
            .iter()
            .enumerate()
            .filter_map(|(y, row)| Some((row.text()[..row.text().find(text)?].chars().count(), y)));
        self.mouse(MouseEventKind::Down(MouseButton::Left), found.next().unwrap())
    }

    pub fn mouse(&mut self, kind: MouseEventKind, (x, y): (usize, usize)) -> &mut Self {
        let (column, row, modifiers) = (x as u16, y as u16, KeyModifiers::NONE);
        self.browser.handle(Event::Mouse(MouseEvent { kind, column, row, modifiers }));
        self.settle()
    }

    pub fn rows(&mut self) -> Vec<Line> {
        let now = self.eddy.now().to_zoned_datetime(self.eddy.zone());
        self.browser.draw(self.size.0, self.size.1, now).rows.clone()
    }

    pub fn screen(&mut self) -> String {
        text_of(&self.rows())
    }

    /// The rows that have the bar of the selection.
    pub fn selection(&mut self) -> String {
        self.screen().lines().filter(|row| row.contains('▌')).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "no `{text}` in\n{screen}");
        self
    }

    #[track_caller]
    pub fn hides(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "`{text}` in\n{screen}");
        self
    }

    #[track_caller]
    pub fn selects(&mut self, text: &str) -> &mut Self {
        assert!(self.selection().contains(text), "`{text}` is not selected in\n{}", self.screen());
        self
    }
}

/// The rows as text, with each match «in guillemets».
pub fn text_of(rows: &[Line]) -> String {
    let span =
        |(text, style): (&str, _)| if style == MATCH { format!("«{text}»") } else { text.into() };
    let row = |row: &Line| row.spans().map(span).collect::<String>().trim_end().to_owned();
    rows.iter().map(row).collect::<Vec<_>>().join("\n")
}
