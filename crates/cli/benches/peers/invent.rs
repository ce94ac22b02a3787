//! Invents conversations whose words are distributed like a language's.

use jiff::{SignedDuration, Timestamp};
use trajectory_format::{Agent, Body, Command, Conversation, Edit, Options, Read, Step, diff};

const COMMON: [&str; 16] = [
    "the", "a", "of", "to", "is", "and", "in", "that", "it", "for", "with", "not", "be", "if",
    "as", "on",
];
const VOCABULARY: f64 = 20_000.0;

pub struct Author(fastrand::Rng);

impl Author {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn conversation(&mut self, agent: Agent, turns: usize, actions: usize) -> Conversation {
        let project = format!("/home/dev/project{}", self.0.u8(..6));
        let mut bodies = Vec::new();
        for _ in 0..turns {
            bodies.push(Body::Prompt { text: self.prose(3) });
            for _ in 0..actions {
                bodies.extend([Body::Thinking { text: self.prose(3) }, self.action(&project)]);
            }
            bodies.push(Body::Reply { text: self.prose(14) });
        }
        let started = Timestamp::UNIX_EPOCH
            + SignedDuration::from_secs(self.0.i64(1_750_000_000..1_790_000_000));
        let timed = |(second, body)| {
            Step::new(body).with_time(Some(started + SignedDuration::from_secs(second)))
        };
        Conversation {
            id: format!("{:032x}", self.0.u128(..)),
            agent,
            title: Some(self.prose(1)),
            project: Some(project),
            started: Some(started),
            steps: (0..).zip(bodies).map(timed).collect(),
            ..Conversation::default()
        }
    }

    fn action(&mut self, project: &str) -> Body {
        let (path, content) = (format!("{project}/src/{}.py", self.name()), self.code(150));
        match self.0.u8(..10) {
            0..3 => {
                let fails = self.0.u8(..8) == 0;
                let last = if fails {
                    format!("NameError: name '{}' is not defined", self.name())
                } else {
                    "passed".to_owned()
                };
                let (command, output) =
                    (format!("pytest tests/test_{}.py", self.word()), self.code(40) + &last);
                Body::Command(Command {
                    command,
                    cwd: Some(project.to_owned()),
                    output,
                    exit_code: Some(fails.into()),
                    ..Command::default()
                })
            }
            3..6 => {
                let diff = diff::unified(
                    &path,
                    &content,
                    &(content.clone() + &self.code(10)),
                    &Options::default(),
                );
                Body::Edit(Edit { path, diff, ..Edit::default() })
            }
            _ => Body::Read(Read { path, lines: None, content }),
        }
    }

    fn prose(&mut self, sentences: usize) -> String {
        let sentence =
            |_| (0..self.0.usize(8..20)).map(|_| self.word()).collect::<Vec<_>>().join(" ") + ". ";
        (0..sentences).map(sentence).collect()
    }

    fn code(&mut self, lines: usize) -> String {
        (0..lines)
            .map(|_| {
                format!(
                    "    {} = {}({}, {})\n",
                    self.name(),
                    self.name(),
                    self.word(),
                    self.0.u8(..)
                )
            })
            .collect()
    }

    fn name(&mut self) -> String {
        format!("{}_{}", self.word(), self.word())
    }

    /// A word's frequency falls with its rank, by Zipf's law.
    fn word(&mut self) -> String {
        let rank = VOCABULARY.powf(self.0.f64()) as usize - 1;
        if let Some(common) = COMMON.get(rank) {
            return (*common).to_owned();
        }
        let syllables =
            std::iter::successors(Some(rank), |rest| Some(rest / 60).filter(|&rest| rest > 0));
        let letters =
            syllables.flat_map(|rest| [b"bdfgklmnprst"[rest % 12], b"aeiou"[rest / 12 % 5]]);
        letters.map(char::from).chain(["n", "ted", "ring", "ls"][rank % 4].chars()).collect()
    }
}
