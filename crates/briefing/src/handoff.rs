//! One conversation as a packet to paste into any agent.

use trajectory_format::{Body, Conversation};

use crate::checkpoint::Quote;
use crate::checkpoint::turns::{Event, Turn};
use crate::cite::{self, MAX_NAME, Source};
use crate::page::{Section, lay_out};
use crate::text::clip;

/// The most bytes of a packet's items, and of each side of its last exchange.
const ITEM_BYTES: usize = 8000;
const MESSAGE_BYTES: usize = 2000;

impl Source {
    /// What was asked and decided, what is left open, the files, and the last exchange, framed
    /// for a model.
    pub fn handoff(&self, conversation: &Conversation) -> String {
        let mut packet = lay_out(&self.heading("Handoff: "), &self.sections(), ITEM_BYTES);
        let turns = Turn::all_of(conversation);
        if let Some(turn) = turns.iter().rfind(|turn| !turn.is_farewell()) {
            packet += "\n## Last exchange\n";
            packet.extend(turn.prompt().map(|prompt| self.message("User", prompt)));
            packet.extend(turn.last_reply().map(|reply| self.message("Agent", reply)));
        }
        eddy_quote::frame(&packet)
    }

    /// Every text of the checkpoint.
    pub fn outline(&self) -> String {
        let checkpoint = &self.checkpoint;
        let others = checkpoint.passes.iter().filter(|pass| !pass.is_check());
        let mut sections = self.sections();
        sections.extend([
            self.quotes("Allowed or withdrawn", &checkpoint.permissions),
            Section::new("Other commands", 0, others.map(|pass| self.pass(pass))),
        ]);
        lay_out(&self.heading(""), &sections, usize::MAX)
    }

    fn heading(&self, lead: &str) -> String {
        let checkpoint = &self.checkpoint;
        let mut facts =
            vec![format!("{} conversation {}", checkpoint.agent, clip(&self.label, MAX_NAME))];
        facts.extend(
            checkpoint.branch.as_ref().map(|branch| format!("branch {}", clip(branch, MAX_NAME))),
        );
        facts.extend(checkpoint.updated.map(|at| at.strftime("%Y-%m-%d %H:%M UTC").to_string()));
        format!("# {lead}{}\n{}", checkpoint.title, facts.join(", "))
    }

    fn sections(&self) -> Vec<Section> {
        let checkpoint = &self.checkpoint;
        let failures = checkpoint.failures.iter().rev();
        let failures = failures
            .flat_map(|failure| [Some(self.failure(failure, None)), self.claim(failure)])
            .flatten();
        let questions =
            checkpoint.questions.iter().map(|question| self.quote("Unanswered: ", question));
        let todos = checkpoint.todos.iter().map(|todo| self.quote("", todo));
        let checks = checkpoint.passes.iter().rev().filter(|pass| pass.is_check());
        vec![
            self.quotes("Asked", &checkpoint.asked),
            self.quotes("The user's instructions", &checkpoint.instructions),
            self.quotes("Decided", &checkpoint.decisions),
            Section::new("Left open", 12, failures.chain(questions).chain(todos)),
            self.quotes("Ticked off", &checkpoint.finished),
            Section::new("Checks that passed", 4, checks.map(|pass| self.pass(pass))),
            Section::new(
                "Files changed",
                12,
                checkpoint.files.iter().map(|file| self.cite(&cite::file(file), file.step)),
            ),
            Section::new("Where it stopped", 1, self.stop()),
        ]
    }

    fn quotes(&self, heading: &'static str, quotes: &[Quote]) -> Section {
        Section::new(heading, 8, quotes.iter().map(|quote| self.quote("", quote)))
    }

    fn message(&self, speaker: &str, event: &Event<'_>) -> String {
        let (Body::Prompt { text } | Body::Reply { text }) = &event.step.body else {
            return String::new();
        };
        let start = &text[..text.floor_char_boundary(MESSAGE_BYTES)];
        let cut = (start.len() < text.len()).then_some("…");
        let lines =
            start.lines().chain(cut).map(|line| format!("> {line}").trim_end().to_owned() + "\n");
        format!("{}\n{}", self.cite(speaker, event.number), lines.collect::<String>())
    }
}
