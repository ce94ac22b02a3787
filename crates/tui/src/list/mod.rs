//! The first screen: the search, the conversations that it finds, and a preview of one.

mod draw;
mod menus;
mod preview;

use eddy_archive::Key;
use jiff::ZonedDateTime;

use crate::action::{Action, Facet};
use crate::cursor::Cursor;
use crate::field::{Edit, Field};
use crate::filters::Filters;
use crate::outline::Outline;
use crate::picker::Picker;
use crate::worker::{Facets, Listing, Request, Row, Search};

/// How many hits are fetched at first. Each time that the user reaches the last, there are twice as many.
const FIRST_HITS: usize = 30;

pub struct List {
    field: Field,
    /// What the user asks for now.
    search: Search,
    /// What was last sent to the worker, and what the listing answers.
    asked: Option<Search>,
    answered: Option<Search>,
    listing: Listing,
    cursor: Cursor,
    /// The conversation whose outline was last asked for, and that outline once it has come.
    preview: Option<(Key, Option<Outline>)>,
    pub facets: Facets,
}

impl List {
    pub fn new(words: &str, filters: Filters) -> Self {
        let field = Field::new(words);
        Self {
            search: Search { words: field.text(), filters, limit: FIRST_HITS },
            field,
            asked: None,
            answered: None,
            listing: Listing::default(),
            cursor: Cursor::default(),
            preview: None,
            facets: Facets::default(),
        }
    }

    /// What the worker has to be asked, so that the screen follows the user.
    pub fn requests(&mut self) -> Vec<Request> {
        let mut requests = Vec::new();
        if self.asked.as_ref() != Some(&self.search) {
            self.asked = Some(self.search.clone());
            requests.push(Request::Search(self.search.clone()));
        }
        if let Some(Row { summary, .. }) = self.listing.rows.get(self.cursor.index)
            && self.preview.as_ref().is_none_or(|(key, _)| *key != summary.key)
        {
            self.preview = Some((summary.key, None));
            requests.push(Request::Preview(summary.clone()));
        }
        requests
    }

    /// Has everything asked for again, because the archive has changed.
    pub fn refresh(&mut self) {
        self.asked = None;
    }

    /// The selection stays on its conversation if only the archive or the limit has changed.
    pub fn receive(&mut self, search: Search, listing: Listing) {
        let is_same = |old: &Search| old.words == search.words && old.filters == search.filters;
        let old = self.selected().map(|row| (row.summary.key, row.summary.generation));
        let keeps_selection = self.answered.as_ref().is_some_and(is_same) && self.cursor.index > 0;
        let index =
            listing.rows.iter().position(|row| old.is_some_and(|old| old.0 == row.summary.key));
        match index.filter(|_| keeps_selection) {
            Some(index) => self.cursor.index = index,
            None => self.cursor = Cursor::default(),
        }
        (self.answered, self.listing) = (Some(search), listing);
        if self.selected().map(|row| (row.summary.key, row.summary.generation)) != old {
            self.preview = None;
        }
    }

    pub fn receive_preview(&mut self, key: Key, outline: Outline) {
        if let Some((_, shown)) = self.preview.as_mut().filter(|(own, _)| *own == key) {
            *shown = Some(outline);
        }
    }

    /// Whether the listing answers what has been typed.
    pub fn is_current(&self) -> bool {
        self.answered.as_ref() == Some(&self.search)
    }

    pub fn selected(&self) -> Option<&Row> {
        self.listing.rows.get(self.cursor.index)
    }

    pub fn has_words(&self) -> bool {
        !self.search.words.is_empty()
    }

    pub fn marked_words(&self) -> &str {
        &self.listing.marked_words
    }

    pub fn edit(&mut self, edit: Edit<'_>) {
        if self.field.edit(edit) {
            (self.search.words, self.search.limit) = (self.field.text(), FIRST_HITS);
        }
    }

    pub fn clear_words(&mut self) {
        self.field = Field::default();
        self.search.words.clear();
    }

    pub fn narrow(&mut self, filters: Filters) {
        (self.search.filters, self.search.limit) = (filters, FIRST_HITS);
    }

    pub fn menu(&self, facet: Facet, now: &ZonedDateTime) -> Picker {
        menus::menu(facet, &self.facets, &self.search.filters, now)
    }

    /// Selects a row. Returns whether it was selected already.
    pub fn click(&mut self, index: usize) -> bool {
        std::mem::replace(&mut self.cursor.index, index) == index
    }

    pub fn navigate(&mut self, action: Action) {
        let length = self.listing.rows.len();
        self.cursor.apply(action, length);
        if self.listing.more && self.cursor.index + 1 == length {
            self.search.limit = 2 * length;
        }
    }
}
