//! A conversation's turns with its sub-agents under them, as the preview and the reader list them.

use eddy::Summary;
use eddy_view::words::{count, date_and_time};
use eddy_view::{Tone, Turn, Turns};
use jiff::tz::TimeZone;
use trajectory_format::ForeignPath;

use crate::action::Place;
use crate::line::Line;
use crate::theme::{ACCENT, DIM, PLAIN};

#[derive(Clone, Default)]
pub struct Outline {
    pub turns: Turns,
    /// In the order of their places.
    pub sub_agents: Vec<(Place, Summary)>,
    /// The start of the last reply that stands.
    pub last_reply: String,
    /// Whether all steps have been read.
    pub is_whole: bool,
}

pub enum Node<'a> {
    /// A turn and its number, counted from 1.
    Turn(usize, &'a Turn),
    SubAgent(Place, &'a Summary),
}

impl Outline {
    pub fn nodes(&self) -> Vec<Node<'_>> {
        let turns = (1..).zip(self.turns.as_slice()).map(|(number, turn)| Node::Turn(number, turn));
        let sub_agents = self.sub_agents.iter().map(|(place, own)| Node::SubAgent(*place, own));
        let mut nodes: Vec<_> = turns.chain(sub_agents).collect();
        nodes.sort_by_key(Node::place);
        nodes
    }
}

impl Node<'_> {
    pub fn place(&self) -> Place {
        match self {
            Self::Turn(_, turn) => Place::of_step(turn.steps.start),
            Self::SubAgent(place, _) => *place,
        }
    }

    pub fn label(&self) -> Line {
        match self {
            Self::Turn(number, turn) => Line::new(&format!("{number:>2} "), ACCENT)
                .with(turn.title(), if turn.stands { PLAIN } else { DIM }),
            Self::SubAgent(_, summary) => Line::new("   ↳ ", ACCENT).with(&summary.title, PLAIN),
        }
    }

    /// Where it would take more than `width` columns, the number of commands is left out.
    pub fn work(&self, width: usize) -> Line {
        match self {
            Self::Turn(_, turn) => {
                let mut marks = turn.work();
                if !Line::of_marks(&marks, " · ").fits(width) {
                    marks.retain(|mark| mark.tone != Tone::Quiet);
                }
                Line::of_marks(&marks, " · ")
            }
            Self::SubAgent(_, summary) => Line::new(&count(summary.steps, "step"), DIM),
        }
    }

    /// The label, and below it the work if there was any.
    pub fn lines(&self, width: usize) -> Vec<Line> {
        let indent = Line::new("   ", PLAIN);
        let work = self.work(width.saturating_sub(indent.width()));
        if work.is_empty() || matches!(self, Self::SubAgent(..)) {
            return vec![self.label()];
        }
        vec![self.label(), indent.then(&work)]
    }
}

/// The index of the node that a place lies in.
pub fn node_at(nodes: &[Node<'_>], place: Place) -> usize {
    let holds = |node: &Node<'_>| match node {
        Node::Turn(..) => node.place() <= place,
        Node::SubAgent(own, _) => *own == place,
    };
    nodes.iter().rposition(holds).unwrap_or(0)
}

/// Who held a conversation, when and where, on one line.
pub fn facts(summary: &Summary, zone: &TimeZone) -> Line {
    let facts = [
        Some(eddy_agent_logs::display_name(&summary.agent).to_owned()),
        summary.started.map(|started| date_and_time(started, zone)),
        summary.project.as_deref().map(|folder| ForeignPath::new(folder).name().to_owned()),
        summary.branch.clone(),
    ];
    Line::new(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "), DIM)
}
