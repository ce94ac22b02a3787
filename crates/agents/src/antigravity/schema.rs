//! Rewrites Antigravity's protobuf in Cascade's schema, from which it was forked.
//!
//! The two share their steps up to payload 77, and have since given the same numbers to different
//! things. So only the fields that are known to agree are copied.

use std::collections::HashMap;

use trajectory_format::protobuf::{Message, Writer};

/// The name of the call that stands for a message to the model.
pub const SYSTEM_MESSAGE: &str = "system_message";

const LAST_SHARED_PAYLOAD: u64 = 77;
/// Types of step up to this number mean the same in both.
const LAST_SHARED_TYPE: u64 = 65;
/// Later types are newer than the schema that this was written from.
const LAST_KNOWN_TYPE: u64 = 132;
/// Runs of sub-agents that nest deeper are left out.
const MAX_DEPTH: usize = 16;

/// Cascade's types of step. It passes over a dummy, and still counts its tokens.
const DUMMY: u64 = 1;
const RESPONSE: u64 = 15;
const MCP_CALL: u64 = 38;

/// Where the text of a result lies in the payloads that Cascade lacks: those of any tool in later
/// versions, of a sub-agent, of the browser's sub-agent, of input to a command, of an ACP client.
const RESULTS: [&[u64]; 5] = [&[140, 2, 1], &[143, 3], &[97, 2], &[113, 8, 1], &[116, 4, 2, 2]];

/// A trajectory in the making. Add its requests first: only they have the names of models.
#[derive(Default)]
pub struct Translation {
    pub parent: Option<String>,
    /// The other conversations that it has referred to as a fork, oldest first.
    pub originals: Vec<String>,
    models: HashMap<u64, String>,
    requests: Writer,
    trajectory: Writer,
    steps_have_tokens: bool,
    depth: usize,
}

impl Translation {
    pub fn of(trajectory: &Message) -> Self {
        Self::nested(trajectory, 0)
    }

    fn nested(trajectory: &Message, depth: usize) -> Self {
        let mut translation = Self { depth, ..Self::default() };
        trajectory.all(3).for_each(|request| translation.add_request(request));
        trajectory.all(2).for_each(|step| translation.add_step(step));
        trajectory.all(5).for_each(|reference| translation.add_reference(reference));
        trajectory.all(7).for_each(|metadata| translation.add_metadata(metadata));
        translation
    }

    pub fn size(&self) -> usize {
        self.trajectory.as_ref().len() + self.requests.as_ref().len()
    }

    /// Steps repeat the tokens of their requests, and also have those of titles and summaries.
    pub fn finish(self, id: &str) -> Vec<u8> {
        let mut bytes = Vec::from(self.trajectory.with_bytes(6, id));
        if !self.steps_have_tokens {
            bytes.extend(Vec::from(self.requests));
        }
        bytes
    }

    pub fn add_metadata(&mut self, metadata: &[u8]) {
        let metadata = Message::new(metadata);
        self.parent = Some(metadata.text(5)).filter(|id| !id.is_empty());
        let mut origin = metadata.copy(|number| number <= 2);
        for uri in metadata.all(7) {
            origin.add_bytes(1, Writer::default().with_bytes(1, uri));
        }
        self.trajectory.add_bytes(7, origin);
    }

    /// The kinds 2 and 6 are the fork of a conversation and of a sub-agent.
    pub fn add_reference(&mut self, reference: &[u8]) {
        let reference = Message::new(reference);
        if matches!(reference.number(5), 2 | 6) {
            self.originals.push(reference.text(6));
        }
    }

    pub fn add_request(&mut self, generation: &[u8]) {
        let generation = Message::new(generation);
        let request = generation.message(1);
        let name =
            [19, 21].map(|number| request.text(number)).into_iter().find(|it| !it.is_empty());
        let mut own = request.copy(|number| matches!(number, 3 | 5 | 9));
        if request.has(4) {
            own.add_bytes(4, tokens(&request.message(4)));
        }
        if let Some(name) = name {
            own.add_bytes(15, &name);
            self.models.insert(request.number(3), name);
        }
        self.requests.add_bytes(3, generation.copy(|number| number == 2).with_bytes(1, own));
    }

    pub fn add_step(&mut self, bytes: &[u8]) {
        let step = Message::new(bytes);
        if step.is_empty() {
            // Cascade's decoder counts it as damage.
            return self.trajectory.add_bytes(2, bytes);
        }
        let (kind, mut own) = payload(&step);
        own.add_number(1, kind);
        // Queued is waiting, and interrupted is canceled.
        own.add_number(
            4,
            match step.number(4) {
                11 => 1,
                12 => 6,
                status => status,
            },
        );
        own.add_bytes(5, self.stamp(&step.message(5)));
        if step.has(6) && self.depth < MAX_DEPTH {
            own.add_bytes(6, Self::nested(&step.message(6), self.depth + 1).finish(""));
        }
        self.trajectory.add_bytes(2, own);
    }

    fn stamp(&mut self, metadata: &Message) -> Writer {
        let mut stamp = metadata.copy(|number| matches!(number, 1 | 4 | 8));
        // A program that drives the agent (6) counts as the system (5).
        stamp.add_number(3, metadata.number(3).min(5));
        if metadata.has(9) {
            let usage = metadata.message(9);
            self.steps_have_tokens = true;
            stamp.add_bytes(9, tokens(&usage));
            if let Some(name) = self.models.get(&usage.number(1)) {
                stamp.add_bytes(27, name);
            }
        }
        stamp
    }
}

/// Field 11 is the provider's id of the response, which is there even if the message's is not.
fn tokens(usage: &Message) -> Writer {
    let mut tokens = usage.copy(|number| number <= 5 || number == 7);
    usage.all(11).for_each(|id| tokens.add_bytes(7, id));
    tokens
}

/// The type of a step as Cascade would have it, with its payload and its error.
fn payload(step: &Message) -> (u64, Writer) {
    let (kind, call) = (step.number(1), step.message(5).message(4));
    let error = || step.copy(|number| number == 31);
    let tool = |call: Writer, output: String| {
        let mcp = Writer::default().with_bytes(2, call).with_bytes(3, output);
        (MCP_CALL, error().with_bytes(47, mcp))
    };
    if step.has(19) {
        (kind, error().with_bytes(19, prompt(&step.message(19))))
    } else if step.has(94) {
        // `notify_user` is how the editor's agent speaks in the middle of a task.
        let reply = Writer::default().with_bytes(1, step.text_at(&[94, 2]));
        (RESPONSE, error().with_bytes(20, reply))
    } else if step.has(114) {
        tool(Writer::default().with_bytes(2, SYSTEM_MESSAGE), step.text_at(&[114, 1]))
    } else if kind <= LAST_SHARED_TYPE && !step.has(140) {
        (kind, step.copy(|it| (7..=LAST_SHARED_PAYLOAD).contains(&it) && it != 51))
    } else if !call.is_empty() {
        tool(call.copy(|_| true), RESULTS.map(|path| step.text_at(path)).concat())
    } else {
        (if kind > LAST_KNOWN_TYPE { kind } else { DUMMY }, Writer::default())
    }
}

/// The user's comments on a plan are a part of the prompt.
fn prompt(input: &Message) -> Writer {
    let mut prompt = input.copy(|number| matches!(number, 1..=3 | 5));
    if input.has(7) {
        let comments = input.all(7).map(|comment| Message::new(comment).text(4));
        prompt.add_bytes(
            2,
            Vec::from_iter([input.text(2)].into_iter().chain(comments)).join("\n").trim(),
        );
    }
    prompt
}
