//! The ids by which a conversation is known, and the tombstones that keep such ids out.

use std::collections::HashMap;

use jiff::Timestamp;
use trajectory_format::{Agent, Conversation, Link};

/// The agent in a note's tombstone. Its id is the note's time.
const NOTE: Agent = Agent::new("note");

/// All ids that decide whether a conversation is forgotten.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    /// Those that make another reading the same conversation.
    pub own: Vec<Link>,
    /// Those of the conversations that it is forgotten with: its parent, and its original if it is a copy.
    pub owners: Vec<Link>,
    /// An id that its agent may use again, and when it was given to this conversation.
    pub reused: Option<(Link, Option<Timestamp>)>,
}

impl Names {
    pub fn of(conversation: &Conversation) -> Self {
        let link = |id: String| Link { agent: conversation.agent.clone(), id };
        // A log with an opening is one session. Its aliases are forks that format 1 joined to it.
        let aliases = conversation.aliases.iter().filter(|_| conversation.opening.is_none());
        let own = [conversation.unique_id()].into_iter().chain(aliases.cloned());
        Self {
            own: own.filter(|id| !id.is_empty()).map(link).collect(),
            owners: conversation.parent.iter().chain(&conversation.copy_of).cloned().collect(),
            reused: conversation.incarnation.map(|at| (link(conversation.id.clone()), Some(at))),
        }
    }

    pub fn of_id(agent: &Agent, id: &str) -> Self {
        Self { own: vec![Link { agent: agent.clone(), id: id.to_owned() }], ..Self::default() }
    }
}

/// One id of something that was forgotten. It holds no text.
#[derive(Clone, Debug)]
pub(crate) struct Tombstone {
    pub target: Link,
    /// What `forget --undo` knows it by.
    pub shown_id: String,
    /// For a bare name from format 1: it stands for the conversations that had begun by then.
    pub until: Option<Timestamp>,
}

impl Tombstone {
    pub fn new(target: Link, shown_id: &str) -> Self {
        Self { target, shown_id: shown_id.to_owned(), until: None }
    }

    pub fn of_note(at: Timestamp) -> Self {
        Self::new(Link { agent: NOTE, id: at.as_microsecond().to_string() }, "notes")
    }
}

/// A set of tombstones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tombstones(HashMap<Link, Tombstone>);

impl Tombstones {
    /// The tombstone that stands for a conversation.
    pub fn find(&self, names: &Names) -> Option<&Tombstone> {
        let by_bare_name = || {
            let (name, created) = names.reused.as_ref()?;
            self.0.get(name).filter(|stone| stone.until.is_some() && *created <= stone.until)
        };
        names.own.iter().chain(&names.owners).find_map(|id| self.0.get(id)).or_else(by_bare_name)
    }

    pub fn has_note(&self, at: Timestamp) -> bool {
        self.has(&Tombstone::of_note(at).target)
    }

    pub fn has(&self, id: &Link) -> bool {
        self.0.contains_key(id)
    }

    pub fn insert(&mut self, tombstone: Tombstone) {
        self.0.entry(tombstone.target.clone()).or_insert(tombstone);
    }
}

impl FromIterator<Tombstone> for Tombstones {
    fn from_iter<I: IntoIterator<Item = Tombstone>>(all: I) -> Self {
        Self(all.into_iter().map(|stone| (stone.target.clone(), stone)).collect())
    }
}
