//! Fake secrets, and the templates that hold them.
//!
//! In a template `«class:size»` is drawn at random, `⟦…⟧` is the secret and `⏎` a line break.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &str = "0123456789";
const WORDS: [&str; 8] =
    ["otter", "marble", "thistle", "copper", "lagoon", "biscuit", "meadow", "comet"];

/// Passwords as people make them. The first three meet a policy.
const CHOSEN: &[&str] = &[
    "«Noun»!«Noun»«digit:2»",
    "«Noun»«digit:4»!",
    "«Noun»#«Noun»«digit:3»",
    "«Noun».«Noun»«digit:2»",
    "«Noun»«Noun»«digit:3»",
    "«Noun»«digit:2»-«Noun»",
    "«noun»-«noun»-«digit:4»",
    "«noun»_«noun»«digit:2»",
    "«noun»«digit:3»«noun»",
    "«noun»«digit:4»",
];

pub struct Fake(TestRng);

impl Fake {
    pub fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    fn word(&mut self) -> &'static str {
        WORDS[self.0.random_range(0..WORDS.len())]
    }

    fn several(&mut self, count: usize, joint: &str, one: fn(&mut Self) -> String) -> String {
        (0..count).map(|_| one(self)).collect::<Vec<_>>().join(joint)
    }

    fn one_of(&mut self, templates: &[&str]) -> String {
        let template = templates[self.0.random_range(0..templates.len())];
        self.fill(template)
    }

    pub fn draw(&mut self, class: &str, size: usize) -> String {
        let alnum = |more: &str| [LOWER, UPPER, DIGITS, more].concat();
        let alphabet = match class {
            "digit" => DIGITS.to_owned(),
            "hex" => [DIGITS, "abcdef"].concat(),
            "word" => LOWER.to_owned(),
            "lower" => [LOWER, DIGITS].concat(),
            "upper" => [UPPER, DIGITS].concat(),
            "letters" => [LOWER, UPPER].concat(),
            "alnum" => alnum(""),
            "url" | "dotted" | "path" => alnum("-_"),
            "base64" | "padded" => alnum("+/"),
            "symbols" => alnum("!#$%^&*-_+"),
            "uuid" => return [8, 4, 4, 4, 12].map(|size| self.draw("hex", size)).join("-"),
            "noun" => return self.word().to_owned(),
            "phrase" => return self.several(size, " ", |fake| fake.word().to_owned()),
            "lines" => return self.several(size, "\n", |fake| fake.draw("base64", 64)),
            "weak" => return self.fill("«noun»«digit:3»"),
            "password" => {
                let joint = ["!", "_", "-", "@"][self.0.random_range(0..4)];
                return self.fill(&format!("Big«noun»{joint}Red«digit:3»"));
            }
            "Noun" => {
                let word = self.word();
                return word[..1].to_uppercase() + &word[1..];
            }
            "chosen" => return self.one_of(CHOSEN),
            "strong" => return self.one_of(&CHOSEN[..3]),
            "token" => return self.one_of(&["«hex:32»", "«alnum:32»", "«alnum:43»=", "k«url:42»"]),
            _ => panic!("no class `{class}`"),
        };
        (0..size)
            .map(|_| char::from(alphabet.as_bytes()[self.0.random_range(0..alphabet.len())]))
            .collect()
    }

    /// `template` with its random parts drawn. Armour lines are written `BEGIN_` and `END_`.
    pub fn fill(&mut self, template: &str) -> String {
        let template = template
            .replace('⏎', "\n")
            .replace("BEGIN_", "-----BEGIN ")
            .replace("END_", "-----END ");
        let mut parts = template.split(['«', '»']);
        let mut text = parts.next().unwrap_or_default().to_owned();
        while let (Some(part), Some(literal)) = (parts.next(), parts.next()) {
            let (class, size) = part.split_once(':').unwrap_or((part, "0"));
            text += &self.draw(class, size.parse().expect("a size"));
            text += literal;
        }
        text
    }
}

/// The lines of a table, without its comments.
pub fn rows(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.is_empty() && *line != "#" && !line.starts_with("# "))
}

/// Lines with a secret, as templates.
pub fn secrets() -> impl Iterator<Item = &'static str> {
    rows(include_str!("secrets.txt"))
}

/// Lines without one.
pub fn look_alikes() -> impl Iterator<Item = &'static str> {
    rows(include_str!("look-alikes.txt"))
}
