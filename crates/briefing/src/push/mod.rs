//! Earlier answers for a prompt that is clearly about what they were.

mod marks;
mod matching;

pub use self::marks::{Marks, forget_old_pushes};
pub use self::matching::{Subject, Topics};
use crate::fact::{Fact, FactKind, Source};
use crate::text::clip;

/// The longest title that is shown, in bytes.
const MAX_TITLE: usize = 100;

impl Source {
    /// What this conversation has to say on `subject`.
    pub fn excerpt(&self, subject: &Subject) -> Option<Fact> {
        let checkpoint = &self.checkpoint;
        let answer =
            subject.answer_in(checkpoint).or(checkpoint.stop.as_ref().map(|stop| &stop.quote))?;
        let date = checkpoint.updated.map(|at| at.strftime(", %F").to_string()).unwrap_or_default();
        let lead =
            format!("“{}” ({}{date}): ", clip(&checkpoint.title, MAX_TITLE), checkpoint.agent);
        Some(self.quote(FactKind::Work, &lead, answer))
    }
}

/// The excerpts, framed for a model; `None` if there are none.
pub(crate) fn text(excerpts: &[Fact]) -> Option<String> {
    let lines: String = excerpts.iter().map(|excerpt| format!("\n- {excerpt}")).collect();
    let lead = "This came up before, and the agent answered as follows. [ID#N] is step N of `eddy show ID`.";
    (!lines.is_empty()).then(|| eddy_quote::frame(&format!("{lead}{lines}")))
}
