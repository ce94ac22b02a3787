//! Finds where JSON values end, without reading what is in their strings.

use wide::u8x32;

use super::is_escaped;

const BLOCK: usize = 32;

/// A place in JSON text. Each method returns `None` where the text is not JSON.
pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

/// What stands between the quotes of a string.
pub(super) struct Quoted<'a> {
    pub content: &'a str,
    pub has_escapes: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Takes `sign` if it comes next.
    #[inline]
    pub fn take(&mut self, sign: u8) -> Option<()> {
        (self.peek()? == sign).then(|| self.at += 1)
    }

    #[inline]
    pub fn string(&mut self) -> Option<Quoted<'a>> {
        self.take(b'"')?;
        let (end, has_escapes) = closing_quote(self.text.as_bytes(), self.at)?;
        let content = &self.text[self.at..end];
        self.at = end + 1;
        Some(Quoted { content, has_escapes })
    }

    /// Takes a value of any type and depth, and returns its text.
    pub fn value(&mut self) -> Option<&'a str> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'{' | b'[' => self.container()?,
            _ => self.scalar()?,
        }
        Some(&self.text[start..self.at])
    }

    #[inline]
    fn scalar(&mut self) -> Option<()> {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += match rest {
            [b'"', ..] => return self.string().map(drop),
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            _ => number_length(rest)?,
        };
        Some(())
    }

    /// It keeps the signs that are still to close in a list, so that depth costs no stack.
    fn container(&mut self) -> Option<()> {
        let (mut outer, mut closer) = (Vec::new(), None);
        loop {
            match self.peek()? {
                opener @ (b'{' | b'[') => {
                    self.at += 1;
                    let own = if opener == b'{' { b'}' } else { b']' };
                    if self.take(own).is_none() {
                        outer.extend(closer.replace(own));
                        self.key_if_in(own)?;
                        continue;
                    }
                }
                _ => self.scalar()?,
            }
            loop {
                let Some(own) = closer else { return Some(()) };
                if self.take(b',').is_some() {
                    self.key_if_in(own)?;
                    break;
                }
                self.take(own)?;
                closer = outer.pop();
            }
        }
    }

    #[inline]
    fn key_if_in(&mut self, closer: u8) -> Option<()> {
        if closer == b'}' {
            self.string()?;
            self.take(b':')?;
        }
        Some(())
    }
}

fn number_length(json: &[u8]) -> Option<usize> {
    let after_digits = |at: usize| {
        let digits = json[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then_some(at + digits)
    };
    let mut end = after_digits(json.starts_with(b"-").into())?;
    if let [b'.', ..] = json[end..] {
        end = after_digits(end + 1)?;
    }
    match json[end..] {
        [b'e' | b'E', b'+' | b'-', ..] => after_digits(end + 2),
        [b'e' | b'E', ..] => after_digits(end + 1),
        _ => Some(end),
    }
}

/// Where the string that starts at `start` ends, and whether it has a backslash.
#[inline]
fn closing_quote(json: &[u8], start: usize) -> Option<(usize, bool)> {
    let (mut at, mut has_escapes, mut carried) = (start, false, 0);
    while at < json.len() {
        let block = block_at(json, at);
        let (quotes, backslashes) = (places_of(b'"', block), places_of(b'\\', block));
        // A quote after just one backslash is escaped. After more, they have to be counted.
        let two_before = backslashes << 2 | carried;
        let one_before = two_before >> 1;
        let mut candidates = quotes & !(one_before & !two_before);
        while candidates != 0 {
            let offset = candidates.trailing_zeros();
            let end = at + offset as usize;
            if one_before >> offset & 1 == 0 || !is_escaped(json, end) {
                return Some((end, has_escapes || backslashes.trailing_zeros() < offset));
            }
            candidates &= candidates - 1;
        }
        has_escapes |= backslashes != 0;
        carried = backslashes >> (BLOCK - 2);
        at += BLOCK;
    }
    None
}

/// The bytes from `at` on, padded with zeros.
#[inline]
fn block_at(json: &[u8], at: usize) -> [u8; BLOCK] {
    json[at..].first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; BLOCK];
        padded[..json.len() - at].copy_from_slice(&json[at..]);
        padded
    })
}

/// A bit for each place in `block` that has `sign`.
#[inline]
fn places_of(sign: u8, block: [u8; BLOCK]) -> u64 {
    u8x32::from_array(block).simd_eq(u8x32::splat(sign)).to_bitmask().into()
}

/// What each byte stands for after a backslash, or 0.
static SHORT_ESCAPES: [u8; 256] = {
    let (letters, meanings) = (b"\"\\/bfnrt", b"\"\\/\x08\x0c\n\r\t");
    let (mut table, mut at) = ([0; 256], 0);
    while at < letters.len() {
        table[letters[at] as usize] = meanings[at];
        at += 1;
    }
    table
};

/// The text that a string's `content` stands for. What is no escape stays as it is written.
pub(super) fn unescape(content: &str) -> String {
    let json = content.as_bytes();
    let (mut text, mut at) = (Vec::with_capacity(json.len() + BLOCK), 0);
    while at < json.len() {
        // Escapes are a few words apart, so copying too much is quicker than copying exactly.
        let block = block_at(json, at);
        let backslash = places_of(b'\\', block).trailing_zeros() as usize;
        let plain = backslash.min(BLOCK).min(json.len() - at);
        text.extend_from_slice(&block);
        text.truncate(text.len() - (BLOCK - plain));
        at += plain;
        if backslash < BLOCK {
            let short = json.get(at + 1).map_or(0, |&letter| SHORT_ESCAPES[usize::from(letter)]);
            if short != 0 {
                text.push(short);
                at += 2;
            } else {
                let (meaning, length) = unicode_escape(&content[at..]).unwrap_or(('\\', 1));
                text.extend_from_slice(meaning.encode_utf8(&mut [0; 4]).as_bytes());
                at += length;
            }
        }
    }
    String::from_utf8(text).expect("only whole characters were replaced")
}

/// The character that `text` opens with as `\uXXXX`, or as two of those, and how long that is.
fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u").filter(|it| !it.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let units = [unit(0)?].into_iter().chain(unit(6));
    let meaning = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((meaning, 6 * meaning.len_utf16()))
}
