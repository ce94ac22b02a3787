//! The whole state of the browser. It takes events and gives screens and effects, with no I/O.

use std::mem;

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use eddy::{Progress, Stage, Summary};
use jiff::ZonedDateTime;

use crate::action::{Action, Direction};
use crate::field::{Edit, Field};
use crate::filters::Filters;
use crate::keys::{self, Binding};
use crate::line::Line;
use crate::list::List;
use crate::picker::{Choice, Picker};
use crate::reader::{Reaction, Reader};
use crate::screen::{Area, BUTTON_GAP, Screen};
use crate::theme::{ACCENT, BAD, DIM, NOTICE, PLAIN};
use crate::worker::{Request, Response, Resume};

/// From this height on, a row is spent on a rule above the hints.
const TALL_ROWS: usize = 28;

/// What the browser wants done.
pub enum Effect {
    Ask(Box<Request>),
    /// The text, and what to call it.
    Copy(String, &'static str),
    CatchUp,
    Repaint,
    Suspend,
    Exit(Option<Resume>),
}

/// What takes the keys ahead of the list or the reader.
enum Dialog {
    Picker(Picker),
    Find(Field),
}

pub struct Browser {
    list: List,
    /// The open conversation, and after it the sub-agents that the user has gone into.
    readers: Vec<Reader>,
    dialog: Option<Dialog>,
    /// It stands in place of the hints until the next key.
    notice: Option<Line>,
    /// How far a catch-up has come, while one runs.
    catch_up: Option<String>,
    /// An action on the selected conversation that waits for the hits of what was just typed.
    deferred: Option<Action>,
    /// What was drawn last, which is what clicks refer to.
    screen: Screen,
    effects: Vec<Effect>,
    now: ZonedDateTime,
}

impl Browser {
    pub fn new(words: &str, filters: Filters, now: ZonedDateTime) -> Self {
        Self {
            list: List::new(words, filters),
            readers: Vec::new(),
            dialog: None,
            notice: None,
            catch_up: None,
            deferred: None,
            screen: Screen::default(),
            effects: vec![Effect::Ask(Box::new(Request::Facets))],
            now,
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        for request in self.list.requests() {
            self.ask(request);
        }
        mem::take(&mut self.effects)
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
            Event::Paste(text) => self.edit(Edit::Paste(&text)),
            Event::Mouse(MouseEvent { kind, column, row, .. }) => {
                let action = match kind {
                    MouseEventKind::ScrollUp => Some(Action::Wheel(Direction::Up)),
                    MouseEventKind::ScrollDown => Some(Action::Wheel(Direction::Down)),
                    MouseEventKind::Down(MouseButton::Left) => {
                        self.screen.action_at(column.into(), row.into())
                    }
                    _ => None,
                };
                if let Some(action) = action {
                    self.notice = None;
                    self.act(action);
                }
            }
            _ => {}
        }
    }

    pub fn receive(&mut self, response: Response) {
        match response {
            Response::Listing(search, listing) => {
                self.list.receive(search, listing);
                if let Some(action) = self.deferred.take() {
                    self.act(action);
                }
            }
            Response::Facets(facets) => self.list.facets = facets,
            Response::Preview(key, outline) => self.list.receive_preview(key, outline),
            Response::Batch(batch) => {
                if let Some(reader) = self.readers.iter_mut().find(|it| it.summary.key == batch.key)
                {
                    reader.receive(batch);
                }
            }
            Response::Resume(resume) => self.effects.push(Effect::Exit(Some(resume))),
            Response::Handoff(text) => self.effects.push(Effect::Copy(text, "the handoff")),
            Response::Failed(problem) => self.notice = Some(Line::new(&problem, BAD)),
        }
    }

    pub fn say(&mut self, notice: &str) {
        self.notice = Some(Line::new(notice, NOTICE));
    }

    pub fn start_catch_up(&mut self) {
        if self.catch_up.is_none() {
            self.catch_up = Some("catching up".to_owned());
            self.effects.push(Effect::CatchUp);
        }
    }

    pub fn show_progress(&mut self, Progress { stage, done, total }: Progress) {
        let verb = if stage == Stage::Reading { "reading" } else { "indexing" };
        self.catch_up = Some(format!("{verb} {done}/{total}"));
        // The first catch-up can be long, and what it has archived by now can be listed.
        if self.list.is_current() && self.list.selected().is_none() && !self.list.has_words() {
            self.ask(Request::Reopen { is_behind: false });
            self.list.refresh();
        }
    }

    /// `problem` tells why the catch-up could not be finished.
    pub fn end_catch_up(&mut self, problem: Option<String>) {
        self.catch_up = None;
        self.ask(Request::Reopen { is_behind: problem.is_some() });
        self.ask(Request::Facets);
        self.list.refresh();
        if let Some(problem) = problem {
            self.say(&format!("This may be behind: {problem}"));
        }
    }

    pub fn draw(&mut self, width: usize, height: usize, now: ZonedDateTime) -> &Screen {
        self.now = now;
        let (mut screen, whole) = (Screen::new(height), Area { x: 0, y: 0, width, height });
        let notice = self.notice.as_ref().map(|notice| notice.wrap(width.saturating_sub(2)));
        let footer_rows = notice.as_ref().map_or(1, Vec::len);
        let has_rule = height >= TALL_ROWS;
        let (body, footer) =
            whole.split_top(height.saturating_sub(footer_rows + usize::from(has_rule)));
        let footer = if has_rule { screen.rule_above(footer) } else { footer };
        match (&mut self.dialog, self.readers.split_last_mut()) {
            (Some(Dialog::Picker(picker)), _) => picker.draw(&mut screen, body),
            (_, Some((reader, parents))) => {
                let titles: Vec<_> = parents.iter().map(|it| it.summary.title.clone()).collect();
                reader.draw(&mut screen, body, &titles);
            }
            (_, None) => self.list.draw(&mut screen, body, &self.now, self.catch_up.as_deref()),
        }
        match (&self.dialog, notice) {
            (Some(Dialog::Find(field)), _) => {
                let label = Line::new(" Find › ", ACCENT.bold());
                field.draw(&mut screen, footer, label, "Words in this conversation");
            }
            (_, Some(rows)) => {
                for (row, line) in rows.iter().enumerate() {
                    screen.put(footer, row, Line::new(" ", PLAIN).then(line));
                }
            }
            (_, None) => screen.put_buttons(footer, hints(self.bindings(), width)),
        }
        self.screen = screen;
        &self.screen
    }

    fn bindings(&self) -> &'static [Binding] {
        match &self.dialog {
            Some(Dialog::Picker(_)) => keys::PICKER,
            Some(Dialog::Find(_)) => keys::FIND,
            None if self.readers.is_empty() => keys::LIST,
            None => keys::READER,
        }
    }

    fn press(&mut self, key: KeyEvent) {
        (self.notice, self.deferred) = (None, None);
        let (name, character) = (keys::name(key), keys::character(key));
        // A question mark asks for help, except at the end of a question.
        let is_searching =
            self.dialog.is_none() && self.readers.is_empty() && self.list.has_words();
        match (keys::action(self.bindings(), &name), character) {
            (_, Some(character)) if is_searching => self.edit(Edit::Insert(character)),
            (Some(action), _) => self.act(action),
            (None, Some(character)) => self.edit(Edit::Insert(character)),
            (None, None) => self.edit(Edit::Key(&name)),
        }
    }

    fn edit(&mut self, edit: Edit<'_>) {
        match &mut self.dialog {
            Some(Dialog::Picker(picker)) => picker.edit(edit),
            Some(Dialog::Find(field)) => _ = field.edit(edit),
            None if self.readers.is_empty() => self.list.edit(edit),
            None => {}
        }
    }

    fn act(&mut self, action: Action) {
        match (action, self.dialog.take()) {
            (Action::Quit, _) => self.effects.push(Effect::Exit(None)),
            (Action::Suspend, dialog) => {
                self.dialog = dialog;
                self.effects.push(Effect::Suspend);
            }
            (Action::CatchUp, dialog) => {
                self.dialog = dialog;
                self.effects.push(Effect::Repaint);
                self.start_catch_up();
            }
            (Action::Back, Some(_)) => {}
            (_, Some(Dialog::Picker(mut picker))) => match picker.act(action) {
                Some(Choice::Filters(filters)) => self.list.narrow(filters),
                Some(Choice::Action(action)) => self.act(action),
                None => self.dialog = Some(Dialog::Picker(picker)),
            },
            (Action::Enter, Some(Dialog::Find(field))) => {
                if let Some(reader) = self.readers.last_mut() {
                    reader.find(field.text());
                    let request = reader.request();
                    self.ask(request);
                }
            }
            (Action::Help, _) => {
                self.dialog = Some(Dialog::Picker(Picker::of_keys(self.bindings())))
            }
            _ if self.readers.is_empty() => self.act_in_list(action),
            _ => self.act_in_reader(action),
        }
    }

    fn act_in_list(&mut self, action: Action) {
        match action {
            Action::Back if self.list.has_words() => self.list.clear_words(),
            Action::Back => self.effects.push(Effect::Exit(None)),
            Action::Narrow(facet) => {
                self.dialog = Some(Dialog::Picker(self.list.menu(facet, &self.now)));
            }
            Action::Enter | Action::Resume | Action::CopyHandoff if !self.list.is_current() => {
                self.deferred = Some(action);
            }
            Action::Enter => self.open_selected(),
            Action::ClickRow(index) => {
                if self.list.click(index) {
                    self.open_selected();
                }
            }
            Action::Resume | Action::CopyHandoff => {
                if let Some(row) = self.list.selected() {
                    self.carry_on(action, row.summary.clone());
                }
            }
            _ => self.list.navigate(action),
        }
    }

    fn act_in_reader(&mut self, action: Action) {
        let Some(reader) = self.readers.last_mut() else { return };
        match action {
            Action::Back => {
                let key = reader.summary.key;
                self.ask(Request::Close(key));
                self.readers.pop();
            }
            Action::Outline => self.dialog = Some(Dialog::Picker(reader.outline())),
            Action::Find => self.dialog = Some(Dialog::Find(Field::default())),
            Action::Resume | Action::CopyHandoff => {
                self.carry_on(action, self.readers[0].summary.clone());
            }
            _ => match reader.act(action) {
                Some(Reaction::OpenSubAgent(summary)) => {
                    let words = reader.words.clone();
                    self.open(*summary, words, 0);
                }
                Some(Reaction::Copy(text, what)) => self.effects.push(Effect::Copy(text, what)),
                Some(Reaction::Say(notice)) => self.say(notice),
                None => {}
            },
        }
    }

    /// A hit in a sub-agent opens that, with its parent to go back to.
    fn open_selected(&mut self) {
        let Some(row) = self.list.selected() else { return };
        let step = row.matches.first().map_or(0, |found| found.step as usize);
        let words = self.list.marked_words().to_owned();
        match (row.summary.clone(), row.sub_agent.clone()) {
            (summary, None) => self.open(summary, words, step),
            (parent, Some(sub_agent)) => {
                self.open(parent, words.clone(), 0);
                self.readers[0].select_sub_agent(&sub_agent);
                self.open(sub_agent, words, step);
            }
        }
    }

    fn open(&mut self, summary: Summary, words: String, step: usize) {
        let reader = Reader::new(summary, words, step, self.now.time_zone().clone());
        self.ask(reader.request());
        self.readers.push(reader);
    }

    fn carry_on(&mut self, action: Action, summary: Summary) {
        if action == Action::Resume {
            return self.ask(Request::Resume(summary));
        }
        self.say("Making the handoff…");
        self.ask(Request::Handoff(summary));
    }

    fn ask(&mut self, request: Request) {
        self.effects.push(Effect::Ask(Box::new(request)));
    }
}

/// As many hints as fit. The last two, which lead back and to the help, are kept longest.
fn hints(bindings: &[Binding], width: usize) -> Vec<(Line, Action)> {
    let hinted = bindings.iter().filter(|binding| !binding.hint.is_empty());
    let hint = |it: &Binding| Line::new(it.keys[0], ACCENT).with(" ", PLAIN).with(it.hint, DIM);
    let mut hints: Vec<_> = hinted.map(|binding| (hint(binding), binding.action)).collect();
    while hints.iter().map(|(hint, _)| hint.width() + BUTTON_GAP).sum::<usize>() > width {
        hints.remove(hints.len().saturating_sub(3));
    }
    hints
}
