//! A menu that is narrowed by typing: a filter's values, the outline, or the keys.

use crate::action::Action;
use crate::cursor::Cursor;
use crate::field::{Edit, Field};
use crate::filters::Filters;
use crate::keys::{self, Binding};
use crate::line::Line;
use crate::screen::{Area, GUTTER, Screen, gutter};
use crate::theme::{ACCENT, DIM, PLAIN};

#[derive(Clone)]
pub enum Choice {
    Filters(Filters),
    Action(Action),
}

pub struct MenuItem {
    pub label: Line,
    /// It stands at the right.
    pub detail: Line,
    pub choice: Choice,
}

pub struct Picker {
    title: &'static str,
    field: Field,
    items: Vec<MenuItem>,
    /// The indexes of the items that hold the typed words.
    shown: Vec<usize>,
    cursor: Cursor,
}

impl Picker {
    pub fn new(title: &'static str, items: Vec<MenuItem>, selected: usize) -> Self {
        let mut cursor = Cursor::default();
        cursor.index = selected;
        Self { title, field: Field::default(), shown: (0..items.len()).collect(), items, cursor }
    }

    /// The help. Choosing a row does what its key does.
    pub fn of_keys(bindings: &[Binding]) -> Self {
        let items = bindings.iter().chain(keys::EVERYWHERE).map(|binding| {
            let keys = binding.keys.join("  ").replace('^', "Ctrl-");
            MenuItem {
                label: Line::new(&format!("{keys:<28} "), ACCENT).with(binding.help, PLAIN),
                detail: Line::default(),
                choice: Choice::Action(binding.action),
            }
        });
        Self::new("Keys", items.collect(), 0)
    }

    pub fn edit(&mut self, edit: Edit<'_>) {
        if !self.field.edit(edit) {
            return;
        }
        let words = self.field.text().to_lowercase();
        let holds_words = |&index: &usize| {
            let label = self.items[index].label.text().to_lowercase();
            words.split_whitespace().all(|word| label.contains(word))
        };
        self.shown = (0..self.items.len()).filter(holds_words).collect();
        self.cursor = Cursor::default();
    }

    /// Returns the choice, if the action makes one.
    pub fn act(&mut self, action: Action) -> Option<Choice> {
        let index = match action {
            Action::Enter => self.cursor.index,
            Action::ClickRow(index) => index,
            _ => {
                self.cursor.apply(action, self.shown.len());
                return None;
            }
        };
        Some(self.items[*self.shown.get(index)?].choice.clone())
    }

    pub fn draw(&mut self, screen: &mut Screen, area: Area) {
        let (top, body) = area.split_top(1);
        let count =
            format!("{} of {}", self.shown.len().min(self.cursor.index + 1), self.shown.len());
        let (left, right) = top.split_left(top.width.saturating_sub(count.len() + 1));
        let label = Line::new(&format!(" {} › ", self.title), ACCENT.bold());
        self.field.draw(screen, left, label, "Type to narrow");
        screen.put(right, 0, Line::new(&count, DIM));
        let body = screen.rule_above(body);
        for (row, index) in self.cursor.window(self.shown.len(), body.height).enumerate() {
            let MenuItem { label, detail, .. } = &self.items[self.shown[index]];
            let line = label.clone().spread(detail.clone(), body.width.saturating_sub(GUTTER + 1));
            let line = gutter(index == self.cursor.index).then(&line);
            screen.put_target(body, row, line, Action::ClickRow(index));
        }
    }
}
