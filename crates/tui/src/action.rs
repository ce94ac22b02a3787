//! What a key or a click can ask for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Line(Direction),
    Page(Direction),
    End(Direction),
    Wheel(Direction),
    /// Moves to the nearest step of a kind.
    Jump(Direction, Landmark),
    /// Opens, folds or picks what is selected.
    Enter,
    Back,
    /// A click on the row of a list that has this index.
    ClickRow(usize),
    /// A click on a step.
    ClickStep(Place),
    GoTo(Place),
    UnfoldAll,
    Find,
    Outline,
    Narrow(Facet),
    Resume,
    CopyStep,
    CopyCommand,
    CopyHandoff,
    Help,
    CatchUp,
    Suspend,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

/// A kind of step that one key leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    Match,
    Turn,
    Failure,
    Edit,
}

/// What the list can be narrowed by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facet {
    Project,
    Agent,
    Time,
}

/// Where something stands in a conversation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub step: usize,
    /// `None` for the step itself, else the index of a sub-agent that started after it.
    pub sub_agent: Option<usize>,
}

impl Place {
    pub fn of_step(step: usize) -> Self {
        Self { step, sub_agent: None }
    }
}
