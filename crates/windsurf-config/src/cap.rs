use serde::{Deserialize, Serialize};

/// A limit on a whole file, past which an agent drops the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cap {
    /// Cascade's `global_rules.md`: 6,000 characters.
    GlobalRules,
    /// Each of Cascade's rule files and workflows: 12,000 characters.
    RuleOrWorkflow,
    /// Each of Devin Local's always-on files: 16,384 bytes.
    DevinAlwaysOn,
}

/// How a text compares with a [`Cap`]. Cascade does not say what it counts as a character.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// Within the cap however it is counted.
    Within,
    /// Within the cap in code points, but over it at this many bytes.
    Doubtful(usize),
    /// Over the cap however it is counted, at this size.
    Over(usize),
}

impl Cap {
    /// The largest size allowed.
    pub fn limit(self) -> usize {
        match self {
            Self::GlobalRules => 6_000,
            Self::RuleOrWorkflow => 12_000,
            Self::DevinAlwaysOn => 16_384,
        }
    }

    /// Measures `text`, front matter and line endings included.
    pub fn fit(self, text: &str) -> Fit {
        let least = if self == Self::DevinAlwaysOn { text.len() } else { text.chars().count() };
        if least > self.limit() {
            Fit::Over(least)
        } else if text.len() > self.limit() {
            Fit::Doubtful(text.len())
        } else {
            Fit::Within
        }
    }

    pub(crate) fn unit(self) -> &'static str {
        if self == Self::DevinAlwaysOn { "bytes" } else { "characters" }
    }

    /// What to tell the user about `text`, unless it surely fits.
    pub(crate) fn warning(self, text: &str) -> Option<String> {
        let limit = self.limit();
        match self.fit(text) {
            Fit::Within => None,
            Fit::Doubtful(bytes) => Some(format!(
                "{} characters but {bytes} bytes; if the limit of {limit} counts bytes, the end is dropped",
                text.chars().count()
            )),
            Fit::Over(size) => Some(format!(
                "{size} {}, over the limit of {limit}; the end is dropped",
                self.unit()
            )),
        }
    }
}
