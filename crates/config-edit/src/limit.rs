//! Limits on the size of a file.

/// A limit on a whole file, past which the program that loads it drops the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SizeLimit {
    /// So many characters, where the program does not say what it counts as one.
    Characters(usize),
    /// So many bytes.
    Bytes(usize),
}

impl SizeLimit {
    /// The largest size allowed.
    pub fn max(self) -> usize {
        let (Self::Characters(max) | Self::Bytes(max)) = self;
        max
    }

    /// What to tell the user about `text`, unless it fits however it is counted.
    pub fn warning(self, text: &str) -> Option<String> {
        let (max, unit) = (self.max(), self.unit());
        if let Some(size) = self.exceeded_by(text) {
            return Some(format!("{size} {unit}, over the limit of {max}; the end is dropped"));
        }
        (text.len() > max).then(|| {
            let (characters, bytes) = (text.chars().count(), text.len());
            format!(
                "{characters} characters but {bytes} bytes; \
                 if the limit of {max} counts bytes, the end is dropped"
            )
        })
    }

    /// The size of `text`, if that is over the limit however it is counted.
    pub(crate) fn exceeded_by(self, text: &str) -> Option<usize> {
        let size = match self {
            Self::Characters(_) => text.chars().count(),
            Self::Bytes(_) => text.len(),
        };
        (size > self.max()).then_some(size)
    }

    pub(crate) fn unit(self) -> &'static str {
        match self {
            Self::Characters(_) => "characters",
            Self::Bytes(_) => "bytes",
        }
    }
}
