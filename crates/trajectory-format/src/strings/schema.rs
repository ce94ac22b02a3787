//! The little of Cascade's schema that a search for strings needs: the way to login data.

/// What a length-delimited field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Unknown,
    /// An id that the file is known by, or a packed list of numbers.
    NoText,
    /// A key or token of the editor's own.
    Credential,
    /// Anything else that comes with the editor's login.
    Login,
    Memory,
    Trajectory,
    Step,
    StepMetadata,
    Generation,
    Request,
    RequestStart,
    Usage,
    ResponseHeader,
    QueuedMessage,
    ClientMetadata,
    ArenaMode,
    ArenaSwitch,
    ModelAssignment,
    Checkpoint,
    Command,
    /// A step of a deployment, or anything in one.
    Deployment,
}

impl Place {
    /// What the field with this number holds, in a message at this place.
    pub(super) fn field(self, number: u64) -> Self {
        use Place::*;
        match (self, number) {
            (Memory, 1) | (Trajectory, 1 | 6) => NoText,
            (Generation, 2) | (RequestStart | Checkpoint, 3) => NoText,
            (Trajectory, 2) | (QueuedMessage | ArenaSwitch, 3) => Step,
            (Trajectory, 3) => Generation,
            (Trajectory, 17) => QueuedMessage,
            (Trajectory, 20) => ArenaMode,
            (Trajectory, 24) => ModelAssignment,
            (Step, 5) => StepMetadata,
            (Step, 6 | 51) => Trajectory,
            (Step, 28) => Command,
            (Step, 30) => Checkpoint,
            (Step, 54 | 57 | 59) | (Deployment, _) => Deployment,
            (Step, 118) => ArenaSwitch,
            (Generation, 1) => Request,
            (Request, 9) => RequestStart,
            (StepMetadata, 9) | (Request, 4) => Usage,
            (Usage, 8) => ResponseHeader,
            (QueuedMessage, 2) => ClientMetadata,
            (ClientMetadata, 3 | 21 | 24) | (ArenaMode, 4) | (ModelAssignment, 1) => Credential,
            (ResponseHeader, 2) | (ClientMetadata | Login, _) => Login,
            _ => Unknown,
        }
    }

    /// Whether the schema leaves open if it is a message or text.
    pub(super) fn is_open(self) -> bool {
        matches!(self, Self::Unknown | Self::Login | Self::Deployment)
    }
}
