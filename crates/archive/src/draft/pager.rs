//! Makes lines of steps and calls, and loads them again.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::mem;
use std::ops::Range;
use std::rc::Rc;

use camino::Utf8Path;
use eddy_redact::{Scrub, Session};
use trajectory_format::Conversation;

use super::line::{Content, Digest, Draft, Item, Line, Seen, Shared, digest};
use super::spill::{Place, Spill};
use crate::admit::Texts;
use crate::error::{Error, Result};
use crate::pages;

/// Holds the lines of the drafts of one conversation.
///
/// So that a merge can compare steps as plain values, a failure to load or to spill a line is not
/// returned but kept. Call [`check`](Self::check) before anything relies on the result.
pub(crate) struct Pager<'a> {
    /// How many more bytes of JSON may stay in memory.
    room: Cell<usize>,
    seen: RefCell<Seen>,
    spill: RefCell<Spill<'a>>,
    failure: RefCell<Option<Error>>,
}

impl<'a> Pager<'a> {
    /// The room in which most conversations fit whole.
    pub const ROOM: usize = 4 << 20;

    /// The first lines stay in memory, up to `room` bytes. Its temporary file lies in `folder`.
    pub fn new(room: usize, folder: Option<&Utf8Path>) -> Self {
        Self {
            room: Cell::new(room),
            seen: RefCell::default(),
            spill: RefCell::new(Spill::new(folder)),
            failure: RefCell::default(),
        }
    }

    pub fn check(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn draft(&self, mut conversation: Conversation) -> Draft {
        let (steps, calls) =
            (mem::take(&mut conversation.steps), mem::take(&mut conversation.calls));
        Draft {
            head: conversation,
            steps: steps.into_iter().map(|step| self.add(step)).collect(),
            calls: calls.into_iter().map(|call| self.add(call)).collect(),
        }
    }

    /// The lines of an archived page. It must stay as it is for as long as they are loaded.
    pub fn archived<T: Item>(
        &self,
        fetch: impl Fn() -> Result<Vec<u8>> + 'a,
    ) -> Result<Vec<Line<T>>> {
        let json = pages::unpack(&fetch()?)?;
        let (mut fetch, mut page, mut lines) = (Some(fetch), 0, Vec::new());
        for (line, json) in (0..).zip(json.lines()) {
            let digest = digest(json);
            lines.push(match self.find(digest) {
                Some(known) => known,
                None => self.insert(digest, pages::parse(json)?, json.len(), || {
                    if let Some(fetch) = fetch.take() {
                        page = self.spill.borrow_mut().refer_to(Box::new(fetch));
                    }
                    Ok(Place { page, line })
                }),
            });
        }
        Ok(lines)
    }

    /// Lets the archive drop the pages that lines were made of.
    pub fn detach(&self) -> Result<()> {
        self.spill.borrow_mut().detach()
    }

    pub fn load<'l, T: Item>(&self, line: &'l Line<T>) -> Cow<'l, T> {
        match &line.0.content {
            Content::Loaded(item) => Cow::Borrowed(item),
            Content::Paged(place) => {
                let item = self.spill.borrow_mut().line(*place).and_then(pages::parse);
                Cow::Owned(self.or_note(item).unwrap_or_else(T::blank))
            }
        }
    }

    pub fn each<'l, T: Item>(
        &self,
        lines: &'l [Line<T>],
    ) -> impl ExactSizeIterator<Item = Cow<'l, T>> {
        lines.iter().map(|line| self.load(line))
    }

    pub fn whole(&self, draft: &Draft) -> Conversation {
        Conversation {
            steps: self.each(&draft.steps).map(Cow::into_owned).collect(),
            calls: self.each(&draft.calls).map(Cow::into_owned).collect(),
            ..draft.head.clone()
        }
    }

    /// Replaces a line with what `change` makes of it. It stays the same one if that is equal.
    pub fn edit<T: Item>(&self, line: &mut Line<T>, change: impl FnOnce(&mut T)) {
        let old = self.load(line);
        let mut new = T::clone(&old);
        change(&mut new);
        if new != *old {
            *line = self.add(new);
        }
    }

    pub fn are_equal<T: Item>(&self, a: &Line<T>, b: &Line<T>) -> bool {
        a.is(b) || (**a == **b && self.load(a) == self.load(b))
    }

    pub fn are_equal_drafts(&self, a: &Draft, b: &Draft) -> bool {
        (&a.head, a.steps.len(), a.calls.len()) == (&b.head, b.steps.len(), b.calls.len())
            && a.steps.iter().zip(&b.steps).all(|(a, b)| self.are_equal(a, b))
            && a.calls.iter().zip(&b.calls).all(|(a, b)| self.are_equal(a, b))
    }

    /// Redacts a draft as [`Session::scrub`] does a conversation, and counts what it removed.
    pub fn scrub(&self, draft: &mut Draft, session: &Session<'_>) -> usize {
        self.run(Pass::Rules, draft, session) + self.remove_known(draft, session)
    }

    /// Like [`Session::remove_known`]. A pager serves one session.
    pub fn remove_known(&self, draft: &mut Draft, session: &Session<'_>) -> usize {
        self.run(Pass::Known, draft, session)
    }

    /// Keeps a finished page out of memory until it is [taken back](Self::take_back).
    pub fn set_aside(&self, data: &[u8]) -> Result<Range<u64>> {
        self.spill.borrow_mut().write(data)
    }

    pub fn take_back(&self, place: Range<u64>) -> Result<Vec<u8>> {
        self.spill.borrow_mut().read(place)
    }

    fn run(&self, pass: Pass, draft: &mut Draft, session: &Session<'_>) -> usize {
        pass.run(Texts(&mut draft.head), session)
            + self.run_over(pass, &mut draft.calls, session)
            + self.run_over(pass, &mut draft.steps, session)
    }

    fn run_over<T: Item>(&self, pass: Pass, lines: &mut [Line<T>], session: &Session<'_>) -> usize
    where
        for<'t> Texts<'t, T>: Scrub,
    {
        let mut findings = 0;
        for line in lines {
            if pass == Pass::Known && line.0.free_of.get() == session.known_values() {
                continue;
            }
            let mut item = self.load(line).into_owned();
            let found = pass.run(Texts(&mut item), session);
            if found > 0 {
                *line = self.add(item);
            }
            line.0.free_of.set(session.known_values());
            findings += found;
        }
        findings
    }

    fn add<T: Item>(&self, item: T) -> Line<T> {
        let json = serde_json::to_string(&item).expect("the model has only string keys");
        let digest = digest(&json);
        self.find(digest).unwrap_or_else(|| {
            self.insert(digest, item, json.len(), || self.spill.borrow_mut().add(&json))
        })
    }

    fn find<T: Item>(&self, digest: Digest) -> Option<Line<T>> {
        T::among(&mut self.seen.borrow_mut()).get(&digest).cloned()
    }

    /// `place` is called if there is no room for this many `bytes`.
    fn insert<T: Item>(
        &self,
        digest: Digest,
        item: T,
        bytes: usize,
        place: impl FnOnce() -> Result<Place>,
    ) -> Line<T> {
        let (facts, room) = (item.facts(), self.room.get().checked_sub(bytes));
        self.room.set(room.unwrap_or(0));
        let content = match room {
            Some(_) => Content::Loaded(Box::new(item)),
            None => match self.or_note(place()) {
                Some(place) => Content::Paged(place),
                None => Content::Loaded(Box::new(T::blank())),
            },
        };
        let line = Line(Rc::new(Shared { facts, content, free_of: Cell::new(0) }));
        T::among(&mut self.seen.borrow_mut()).insert(digest, line.clone());
        line
    }

    fn or_note<T>(&self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.failure.borrow_mut().get_or_insert(error);
                None
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Rules,
    Known,
}

impl Pass {
    fn run(self, mut texts: impl Scrub, session: &Session<'_>) -> usize {
        match self {
            Self::Rules => session.scrub(texts).findings(),
            Self::Known => session.remove_known(&mut texts),
        }
    }
}
