//! One open conversation.

mod document;
mod draw;
mod viewport;

use eddy::{Highlighter, Summary};
use eddy_view::{Entry, Part};
use jiff::tz::TimeZone;

use self::document::{Document, Item};
use self::viewport::{SCROLL_ROWS, Viewport};
use crate::action::{Action, Direction, Landmark, Place};
use crate::outline::node_at;
use crate::picker::{Choice, MenuItem, Picker};
use crate::render::Setting;
use crate::worker::{Batch, Request};

/// How much of a row of the outline's menu a turn's work takes. That is half of a narrow terminal.
const WORK_COLUMNS: usize = 38;

pub struct Reader {
    pub summary: Summary,
    /// The words that are marked.
    pub words: String,
    document: Document,
    viewport: Viewport,
    goal: Option<Goal>,
}

/// Where to go as soon as enough of the conversation has been read.
#[derive(Clone, Copy)]
enum Goal {
    Place(Place),
    /// The sub-agent with this key, which the user is inside of.
    SubAgent(eddy_archive::Key),
    /// The first match from the selected step on.
    Match,
}

/// What an action leads to beyond the reader.
pub enum Reaction {
    OpenSubAgent(Box<Summary>),
    /// The text, and what to call it.
    Copy(String, &'static str),
    Say(&'static str),
}

impl Reader {
    /// It shows `step` once that has come in answer to its [`request`](Self::request).
    pub fn new(summary: Summary, words: String, step: usize, zone: TimeZone) -> Self {
        let (folder, highlighter) = (summary.project.clone(), Highlighter::of(&words));
        let document = Document::new(Setting { width: 0, zone, folder, highlighter });
        let mut viewport = Viewport::default();
        viewport.selected = Place::of_step(step);
        Self { summary, words, document, goal: Some(Goal::Place(viewport.selected)), viewport }
    }

    pub fn request(&self) -> Request {
        let (summary, words) = (self.summary.clone(), self.words.clone());
        Request::Open { summary, words, step: self.viewport.selected.step }
    }

    pub fn receive(&mut self, batch: Batch) {
        if batch.words == self.words {
            self.document.add(batch);
        }
    }

    /// Marks other words and goes to their first match. It needs a new [`request`](Self::request).
    pub fn find(&mut self, words: String) {
        self.document.set_words(&words);
        (self.words, self.goal) = (words, Some(Goal::Match));
    }

    pub fn select_sub_agent(&mut self, sub_agent: &Summary) {
        self.goal = Some(Goal::SubAgent(sub_agent.key));
    }

    pub fn outline(&self) -> Picker {
        let nodes = self.document.outline.nodes();
        let items = nodes.iter().map(|node| MenuItem {
            label: node.label(),
            detail: node.work(WORK_COLUMNS),
            choice: Choice::Action(Action::GoTo(node.place())),
        });
        Picker::new("Outline", items.collect(), node_at(&nodes, self.viewport.selected))
    }

    pub fn act(&mut self, action: Action) -> Option<Reaction> {
        let Self { document, viewport, .. } = self;
        let selected = document.get(viewport.selected)?;
        self.goal = None;
        match action {
            Action::Line(direction) => viewport.step(document, direction),
            Action::Wheel(direction) => viewport.scroll(document, direction, SCROLL_ROWS),
            Action::Page(direction) => {
                viewport.scroll(document, direction, viewport.height.saturating_sub(2).max(1));
            }
            Action::End(direction) => viewport.jump_to_end(document, direction),
            Action::Jump(direction, landmark) => return self.jump(direction, landmark),
            Action::GoTo(place) => self.goal = Some(Goal::Place(place)),
            Action::ClickStep(place) if place != viewport.selected => viewport.selected = place,
            Action::Enter | Action::ClickStep(_) => {
                if let Item::SubAgent(summary) = selected {
                    return Some(Reaction::OpenSubAgent(summary.clone()));
                }
                document.toggle(viewport.selected);
                viewport.settle(document);
                viewport.reveal(document, Direction::Down, viewport.height);
            }
            Action::UnfoldAll => document.toggle_all(),
            Action::CopyStep => return Some(copy_step(selected.entry())),
            Action::CopyCommand => return Some(copy_command(selected.entry())),
            _ => {}
        }
        None
    }

    fn jump(&mut self, direction: Direction, landmark: Landmark) -> Option<Reaction> {
        let Self { document, viewport, .. } = self;
        if landmark == Landmark::Match && viewport.show_hidden_match(document, direction) {
            return None;
        }
        if let Some(place) = document.landmark(viewport.selected, direction, landmark) {
            viewport.jump(document, place);
            return None;
        }
        if !document.outline.is_whole {
            return Some(Reaction::Say("The conversation is still being read."));
        }
        let all = document.landmarks(landmark);
        let (other_end, notice) = match direction {
            Direction::Up => (all.last(), "This is the last one."),
            Direction::Down => (all.first(), "Back at the first one."),
        };
        Some(Reaction::Say(match (other_end, landmark) {
            (Some(&place), _) => {
                viewport.jump(document, place);
                notice
            }
            (None, Landmark::Match) => "No step matches. Press / to find words.",
            (None, Landmark::Turn) => "There is no prompt.",
            (None, Landmark::Failure) => "No step failed.",
            (None, Landmark::Edit) => "No file was edited.",
        }))
    }

    fn pursue_goal(&mut self) {
        let Self { document, viewport, .. } = self;
        let is_whole = document.outline.is_whole;
        let place = match self.goal {
            Some(Goal::Place(place)) if document.get(place).is_some() => Some(place),
            Some(Goal::SubAgent(key)) if is_whole => {
                let mut sub_agents = document.outline.sub_agents.iter();
                sub_agents.find(|(_, own)| own.key == key).map(|(place, _)| *place)
            }
            Some(Goal::Match) if is_whole => {
                let all = document.landmarks(Landmark::Match);
                all.iter().find(|&&place| place >= viewport.selected).or(all.first()).copied()
            }
            // The conversation has lost steps since it was indexed.
            Some(Goal::Place(_)) if is_whole => document.end(Direction::Down),
            _ => return,
        };
        self.goal = None;
        if let Some(place) = place {
            viewport.jump(document, place);
        }
    }
}

fn copy_step(entry: Option<&Entry<'_>>) -> Reaction {
    let Some(entry) = entry else { return Reaction::Say("Press Enter to go into the sub-agent.") };
    let text = match entry.caption() {
        "" => entry.text(),
        caption => format!("{} {caption}\n{}", entry.name, entry.text()),
    };
    Reaction::Copy(text, "the step")
}

fn copy_command(entry: Option<&Entry<'_>>) -> Reaction {
    match entry.and_then(|entry| entry.parts.first()) {
        // A final line break would run the command as it is pasted.
        Some(Part::Command(line)) => Reaction::Copy(line.trim_end().to_owned(), "the command"),
        _ => Reaction::Say("This step is no command. Press y to copy it."),
    }
}
