//! Writing systems, and the one spelling in which text is compared.

/// The writing systems that are cut into words in different ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Script {
    Hiragana,
    Katakana,
    Han,
    Hangul,
    Cyrillic,
    Other,
}

impl Script {
    pub(crate) fn of(c: char) -> Self {
        match c {
            '\u{3041}'..='\u{309f}' => Self::Hiragana,
            '\u{30a1}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' => Self::Katakana,
            '\u{3005}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' => Self::Han,
            '\u{ac00}'..='\u{d7af}' => Self::Hangul,
            '\u{0400}'..='\u{04ff}' => Self::Cyrillic,
            _ => Self::Other,
        }
    }

    /// Whether a word may begin or end at `c` with no space. Korean joins endings to its words.
    pub(crate) fn is_unspaced(c: char) -> bool {
        !matches!(Self::of(c), Self::Cyrillic | Self::Other)
    }
}

/// The words of `text` in lower case, one space apart. "Don't" becomes `dont`, the French
/// "n'utilise" becomes `n utilise`, and "npmを使う" becomes `npm を使う`.
pub(crate) fn normalize(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    let mut is_apart = false;
    for c in text.chars().flat_map(char::to_lowercase) {
        if matches!(c, '\'' | '’') {
            let word = words.rsplit(' ').next().unwrap_or_default();
            is_apart |= word == "qu" || (word.len() == 1 && word != "i");
        } else if c.is_alphanumeric() || c == '_' {
            let last = words.chars().next_back();
            let differs = |last| Script::is_unspaced(last) != Script::is_unspaced(c);
            if last.is_some_and(|last| is_apart || differs(last)) {
                words.push(' ');
            }
            words.push(c);
            is_apart = false;
        } else {
            is_apart = true;
        }
    }
    words
}
