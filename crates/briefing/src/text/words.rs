//! Matching phrases against a sentence.
//!
//! A list of phrases is one string with `|` between them: lower case, without apostrophes. A
//! phrase matches whole words, unless it ends in `*`. Nothing has to be compiled, which a command
//! that runs for a few milliseconds could not afford.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::is_one_of;

/// Words that say nothing about what a sentence is about.
const EMPTY: &str = "a|an|the|this|that|these|those|it|its|i|im|ive|ill|we|weve|well|you|your|our|my|me|us|\
    they|them|is|are|was|were|be|been|do|does|did|dont|not|no|never|always|to|of|in|on|at|for|from|with|by|\
    as|and|or|but|so|if|then|than|any|all|some|new|other|more|here|there|now|again|ever|anymore|just|also|\
    only|please|can|could|may|should|would|will|must|have|has|had|want|need|like|lets|what|which|about|\
    into|up|out|ok|okay|fine|actually|anything|something|thing|things|stuff|file|files|folder|directory|\
    code|project|repo|under|after|rule|said|told|earlier|instead|yet|still|next|too|one|\
    thats|whats|theres|youre|arent|isnt|doesnt|didnt|cant|wont|havent|id";

/// Verbs that fit any object, so that "add Redis" and "use Redis" are about the same thing.
const LIGHT_VERBS: &str = "add|adding|use|used|using|touch|touching|edit|editing|change|changing|modify|\
    modifying|introduce|bring|pull|put|make|write|writing|create|implement|update|finish|get|go";

/// The lower-case words of a sentence, a space apart, with `,` for each break between clauses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Words(String);

impl Words {
    /// Leaves out quotations of several words: they are someone else's.
    pub(crate) fn of(sentence: &str) -> Self {
        let parts: Vec<_> = sentence.split(['"', '“', '”']).collect();
        let own = parts.iter().enumerate().filter(|(index, part)| {
            index % 2 == 0 || index + 1 == parts.len() || part.split(' ').count() < 3
        });
        let mut words: Vec<String> = Vec::new();
        for chunk in own.flat_map(|(_, part)| part.split_whitespace()) {
            for (index, piece) in chunk.split('—').enumerate() {
                if index > 0 || piece.starts_with('(') || matches!(piece, "-" | "--" | "–") {
                    words.push(",".to_owned());
                }
                // This "well" would pass for "we'll", which loses its apostrophe.
                if piece.trim_end_matches(['.', ',', '!']) == "well"
                    && words.last().is_some_and(|last| is_one_of(last, "as|work*|went|very"))
                {
                    words.extend(piece.ends_with(',').then(|| ",".to_owned()));
                    continue;
                }
                let plain = piece.replace(['\'', '’'], "").to_lowercase();
                let split = plain.split(|c: char| !c.is_alphanumeric() && c != '_');
                words.extend(split.filter(|word| !word.is_empty()).map(str::to_owned));
                if piece.ends_with([',', ';', ':', ')']) {
                    words.push(",".to_owned());
                }
            }
        }
        Self(words.join(" "))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split(' ').filter(|word| !matches!(*word, "" | ","))
    }

    pub(crate) fn count(&self) -> usize {
        self.iter().count()
    }

    pub(crate) fn first(&self) -> &str {
        self.iter().next().unwrap_or_default()
    }

    pub(crate) fn has(&self, phrases: &str) -> bool {
        self.candidates(phrases).any(|phrase| self.find(phrase).is_some())
    }

    pub(crate) fn starts(&self, phrases: &str) -> bool {
        self.leading(phrases).is_some()
    }

    /// What follows the longest of `phrases` that the words begin with.
    pub(crate) fn after(&self, phrases: &str) -> Option<Self> {
        self.leading(phrases).map(|end| Self::trimmed(&self.0[end..]))
    }

    /// The words without any of `phrases` at their start.
    pub(crate) fn skip(&self, phrases: &str) -> Self {
        let mut rest = Self::trimmed(&self.0);
        while let Some(shorter) = rest.after(phrases) {
            rest = shorter;
        }
        rest
    }

    /// What stands before and after the earliest of `phrases`.
    pub(crate) fn around(&self, phrases: &str) -> Option<(Self, Self)> {
        let found = self.candidates(phrases).filter_map(|phrase| self.find(phrase));
        let (start, end) = found.min_by_key(|&(start, end)| (start, usize::MAX - end))?;
        Some((Self::trimmed(&self.0[..start]), Self::trimmed(&self.0[end..])))
    }

    /// The words up to the earliest of `phrases`, or all of them.
    pub(crate) fn until(&self, phrases: &str) -> Self {
        self.around(phrases).map_or_else(|| self.clone(), |(before, _)| before)
    }

    /// The parts between any of `breaks`.
    pub(crate) fn split(&self, breaks: &str) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut rest = self.clone();
        while let Some((part, after)) = rest.around(breaks) {
            parts.push(part);
            rest = after;
        }
        parts.push(rest);
        parts
    }

    /// The words that say what the sentence is about.
    pub(crate) fn telling(&self) -> impl Iterator<Item = &str> {
        static BLAND: LazyLock<HashSet<&str>> =
            LazyLock::new(|| EMPTY.split('|').chain(LIGHT_VERBS.split('|')).collect());
        self.iter().filter(|word| !BLAND.contains(word))
    }

    pub(crate) fn topics(&self) -> Topics {
        Topics(self.telling().map(stem).collect())
    }

    /// Whether the first word tells what is done, as "push" does and "use" does not.
    pub(crate) fn opens_with_topic(&self) -> bool {
        !Self(self.first().to_owned()).topics().is_empty()
    }

    fn trimmed(text: &str) -> Self {
        Self(text.trim_matches([' ', ',']).to_owned())
    }

    fn leading(&self, phrases: &str) -> Option<usize> {
        let first = self.0.as_bytes().first();
        each(phrases, move |phrase| phrase.first() == first)
            .filter_map(|phrase| self.end_of(phrase, 0))
            .max()
    }

    fn find(&self, phrase: &str) -> Option<(usize, usize)> {
        let letters = phrase.as_bytes();
        let bytes = self.0.as_bytes();
        let mut starts = (0..bytes.len())
            .filter(|&at| bytes[at] == letters[0] && (at == 0 || bytes[at - 1] == b' '));
        starts.find_map(|at| Some((at, self.end_of(phrase, at)?)))
    }

    /// The `phrases` that begin as one of the words does. Most do not, and that is quick to see.
    fn candidates<'p>(&self, phrases: &'p str) -> impl Iterator<Item = &'p str> + use<'p> {
        let opening = |word: &[u8]| match word {
            [first, second @ b'a'..=b'z', ..] => {
                (usize::from(*first) * 26 + usize::from(*second)) % 256
            }
            _ => usize::from(word.first().copied().unwrap_or_default()),
        };
        let mut openings = [false; 256];
        for word in self.0.as_bytes().split(|&byte| byte == b' ') {
            openings[opening(word)] = true;
        }
        each(phrases, move |phrase| openings[opening(phrase)])
    }

    fn end_of(&self, phrase: &str, at: usize) -> Option<usize> {
        let rest = self.0[at..].strip_prefix(phrase.trim_end_matches('*'))?;
        let tail = rest.find(' ').unwrap_or(rest.len());
        (tail == 0 || phrase.ends_with('*')).then_some(self.0.len() - rest.len() + tail)
    }
}

/// The `phrases` that pass a test of their bytes.
fn each(phrases: &str, passes: impl Fn(&[u8]) -> bool) -> impl Iterator<Item = &str> {
    let all = phrases.as_bytes().split(|&byte| byte == b'|');
    all.filter(move |phrase| passes(phrase)).filter_map(|phrase| str::from_utf8(phrase).ok())
}

/// The stems of the words that say what a sentence is about, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Topics(Vec<String>);

impl Topics {
    pub(crate) fn of(text: &str) -> Self {
        Words::of(text).topics()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// How many of these are in `other`.
    pub(crate) fn shared(&self, other: &Self) -> usize {
        self.0.iter().filter(|topic| other.0.contains(topic)).count()
    }

    /// Whether there are topics, and the first `count` of them are in `other`.
    pub(crate) fn lead_is_in(&self, count: usize, other: &Self) -> bool {
        !self.is_empty() && self.0.iter().take(count).all(|topic| other.0.contains(topic))
    }

    /// Whether at least three in four of these are in `other`.
    pub(crate) fn mostly_in(&self, other: &Self) -> bool {
        !self.is_empty() && self.shared(other) * 4 >= self.len() * 3
    }
}

fn stem(word: &str) -> String {
    let cut = ["ations", "ation", "ments", "ment", "ing", "ies", "ied", "ed", "es", "s", "e", "y"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3))
        .unwrap_or(word);
    let mut letters: Vec<char> = cut.trim_end_matches('y').chars().collect();
    letters.dedup();
    letters.into_iter().collect::<String>().trim_end_matches("at").to_owned()
}
