//! What stays in memory of a step or a model call.

use std::cell::Cell;
use std::collections::HashMap;
use std::num::NonZeroI64;
use std::ops::Deref;
use std::rc::Rc;

use eddy_files::stamp;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use trajectory_format::{Body, Conversation, Kind, ModelCall, Status, Step};

use super::spill::Place;

/// A conversation whose steps and calls only its [`Pager`](super::Pager) can load.
#[derive(Clone, Default)]
pub(crate) struct Draft {
    /// It has no steps and no calls.
    pub head: Conversation,
    pub steps: Vec<Line<Step>>,
    pub calls: Vec<Line<ModelCall>>,
}

/// A step or a call, which is one line of a page. It never changes, and is cheap to clone.
#[derive(Clone)]
pub(crate) struct Line<T: Item>(pub(super) Rc<Shared<T>>);

pub(super) struct Shared<T: Item> {
    pub facts: T::Facts,
    pub content: Content<T>,
    /// How many of its session's secrets it is known to be free of.
    pub free_of: Cell<usize>,
}

pub(super) enum Content<T> {
    Loaded(Box<T>),
    Paged(Place),
}

impl<T: Item> Line<T> {
    /// If so, the two are equal. Equal lines that were spelled differently are not the same.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: Item> Deref for Line<T> {
    type Target = T::Facts;

    fn deref(&self) -> &T::Facts {
        &self.0.facts
    }
}

/// The hash of a step's or a call's id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(NonZeroI64);

impl Id {
    fn of(id: Option<&String>) -> Option<Self> {
        Some(Self(NonZeroI64::new(stamp::digest(0, id?)).unwrap_or(NonZeroI64::MAX)))
    }
}

/// What makes a step the same in a fork as in its original.
pub(crate) type StepIdentity = (Kind, Option<Id>, Option<Timestamp>);

pub(crate) fn step_identity(step: &Step) -> StepIdentity {
    step.facts().identity()
}

/// The fields of a [`Step`] that are no text.
#[derive(PartialEq)]
pub(crate) struct StepFacts {
    pub kind: Kind,
    pub id: Option<Id>,
    pub at: Option<Timestamp>,
    pub status: Status,
    pub reverted: bool,
    pub stands: bool,
    pub is_emptied: bool,
    pub depth: u8,
}

impl StepFacts {
    pub fn identity(&self) -> StepIdentity {
        (self.kind, self.id, self.at)
    }
}

/// The fields that a [`ModelCall`] is recognised by.
#[derive(PartialEq)]
pub(crate) struct CallFacts {
    pub id: Option<Id>,
    pub at: Option<Timestamp>,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// Two hashes of a line's JSON. Lines that agree in both are taken for the same.
pub(super) type Digest = [i64; 2];

pub(super) fn digest(json: &str) -> Digest {
    [0, 1].map(|seed| stamp::digest(seed, json))
}

/// Every line that a pager has seen.
#[derive(Default)]
pub(crate) struct Seen {
    steps: HashMap<Digest, Line<Step>>,
    calls: HashMap<Digest, Line<ModelCall>>,
}

/// What a [`Line`] can stand for.
pub(crate) trait Item: Clone + PartialEq + Serialize + DeserializeOwned {
    type Facts: PartialEq;

    fn facts(&self) -> Self::Facts;

    fn among(seen: &mut Seen) -> &mut HashMap<Digest, Line<Self>>;

    /// What takes the place of one that could not be loaded, until that failure is reported.
    fn blank() -> Self;
}

impl Item for Step {
    type Facts = StepFacts;

    fn facts(&self) -> StepFacts {
        StepFacts {
            kind: self.kind(),
            id: Id::of(self.id.as_ref()),
            at: self.at,
            status: self.status,
            reverted: self.reverted,
            stands: self.stands(),
            is_emptied: self.is_emptied(),
            depth: self.depth,
        }
    }

    fn among(seen: &mut Seen) -> &mut HashMap<Digest, Line<Self>> {
        &mut seen.steps
    }

    fn blank() -> Self {
        Self::new(Body::Error { text: String::new() })
    }
}

impl Item for ModelCall {
    type Facts = CallFacts;

    fn facts(&self) -> CallFacts {
        CallFacts {
            id: Id::of(self.id.as_ref()),
            at: self.at,
            input_tokens: self.usage.input_tokens,
            output_tokens: self.usage.output_tokens,
        }
    }

    fn among(seen: &mut Seen) -> &mut HashMap<Digest, Line<Self>> {
        &mut seen.calls
    }

    fn blank() -> Self {
        Self::default()
    }
}
