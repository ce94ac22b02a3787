//! The steps of an open conversation. Only those that come into view are laid out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::rc::Rc;

use eddy::{Highlighter, Summary};
use eddy_view::Entry;
use jiff::tz::TimeZone;
use trajectory_format::Kind;

use crate::action::{Direction, Landmark, Place};
use crate::line::Line;
use crate::outline::Outline;
use crate::render::{self, Extent, Setting};
use crate::worker::{Batch, Loaded};

pub enum Item {
    Step(Loaded),
    SubAgent(Box<Summary>),
}

pub struct Document {
    /// While the conversation is being read, some are missing.
    items: BTreeMap<Place, Item>,
    pub outline: Outline,
    /// The most of the searched words that one step holds.
    most_words: u32,
    is_all_unfolded: bool,
    /// The steps that are folded the other way than the rest.
    toggled: HashSet<Place>,
    setting: Setting,
    layouts: HashMap<Place, Rc<[Line]>>,
}

impl Item {
    pub fn entry(&self) -> Option<&Entry<'static>> {
        if let Self::Step(loaded) = self { Some(&loaded.entry) } else { None }
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        // To free 20,000 steps takes longer than a key may.
        let items = std::mem::take(&mut self.items);
        std::thread::spawn(move || drop(items));
    }
}

impl Document {
    pub fn new(setting: Setting) -> Self {
        Self {
            items: BTreeMap::new(),
            outline: Outline::default(),
            most_words: 0,
            is_all_unfolded: false,
            toggled: HashSet::new(),
            setting,
            layouts: HashMap::new(),
        }
    }

    pub fn add(&mut self, batch: Batch) {
        for loaded in batch.steps {
            let place = Place::of_step(loaded.entry.number);
            if loaded.words > self.most_words {
                self.most_words = loaded.words;
                self.layouts.clear();
            }
            self.items.insert(place, Item::Step(loaded));
            self.layouts.remove(&place);
        }
        if let Some(outline) = batch.outline {
            for (place, summary) in &outline.sub_agents {
                self.items.insert(*place, Item::SubAgent(Box::new(summary.clone())));
            }
            self.outline = outline;
            self.layouts.clear();
        }
    }

    /// Marks other words. No step counts as a match until it has been added again.
    pub fn set_words(&mut self, words: &str) {
        for item in self.items.values_mut() {
            if let Item::Step(loaded) = item {
                loaded.words = 0;
            }
        }
        (self.most_words, self.outline.is_whole) = (0, false);
        self.setting.highlighter = Highlighter::of(words);
        self.layouts.clear();
    }

    pub fn set_width(&mut self, width: usize) {
        if self.setting.width != width {
            self.setting.width = width;
            self.layouts.clear();
        }
    }

    pub fn toggle(&mut self, place: Place) {
        if !self.toggled.remove(&place) {
            self.toggled.insert(place);
        }
        self.layouts.remove(&place);
    }

    pub fn toggle_all(&mut self) {
        self.is_all_unfolded = !self.is_all_unfolded;
        self.toggled.clear();
        self.layouts.clear();
    }

    pub fn zone(&self) -> &TimeZone {
        &self.setting.zone
    }

    pub fn get(&self, place: Place) -> Option<&Item> {
        self.items.get(&place)
    }

    pub fn end(&self, direction: Direction) -> Option<Place> {
        let mut places = self.items.keys().copied();
        if direction == Direction::Up { places.next() } else { places.next_back() }
    }

    pub fn neighbour(&self, place: Place, direction: Direction) -> Option<Place> {
        self.nearest(place, direction, |_| true)
    }

    pub fn landmark(&self, from: Place, direction: Direction, landmark: Landmark) -> Option<Place> {
        self.nearest(from, direction, |item| self.is(item, landmark))
    }

    pub fn landmarks(&self, landmark: Landmark) -> Vec<Place> {
        let found = self.items.iter().filter(|(_, item)| self.is(item, landmark));
        found.map(|(place, _)| *place).collect()
    }

    /// The rows of an item. There is at least one. An empty first row sets talk apart.
    pub fn rows(&mut self, place: Place) -> Rc<[Line]> {
        if let Some(rows) = self.layouts.get(&place) {
            return Rc::clone(rows);
        }
        let extent = if self.is_all_unfolded != self.toggled.contains(&place) {
            Extent::Whole
        } else if self.get(place).is_some_and(|item| self.is(item, Landmark::Match)) {
            Extent::Excerpts
        } else {
            Extent::Folded
        };
        let mut rows = match self.items.get(&place) {
            Some(Item::Step(loaded)) => render::step(loaded, extent, &mut self.setting),
            Some(Item::SubAgent(summary)) => vec![render::sub_agent(summary, &mut self.setting)],
            None => return Rc::new([Line::default()]),
        };
        let is_talk = |place| self.get(place).and_then(Item::entry).is_some_and(Entry::is_message);
        let previous = self.neighbour(place, Direction::Up);
        if previous.is_some_and(|previous| is_talk(previous) || is_talk(place)) {
            rows.insert(0, Line::default());
        }
        Rc::clone(self.layouts.entry(place).or_insert(rows.into()))
    }

    fn nearest(
        &self,
        from: Place,
        direction: Direction,
        is_wanted: impl Fn(&Item) -> bool,
    ) -> Option<Place> {
        let found = match direction {
            Direction::Up => self.items.range(..from).rfind(|(_, item)| is_wanted(item)),
            Direction::Down => {
                self.items.range((Excluded(from), Unbounded)).find(|(_, item)| is_wanted(item))
            }
        };
        found.map(|(place, _)| *place)
    }

    fn is(&self, item: &Item, landmark: Landmark) -> bool {
        let Item::Step(Loaded { entry, words, .. }) = item else { return false };
        match landmark {
            // Of "rate limit", a step that has only "limit" is no match if another has both.
            Landmark::Match => 2 * words > self.most_words,
            Landmark::Turn => entry.kind == Kind::Prompt,
            Landmark::Failure => entry.has_failed(),
            Landmark::Edit => entry.kind == Kind::Edit,
        }
    }
}
