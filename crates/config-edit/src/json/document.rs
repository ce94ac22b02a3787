//! A parsed file, with the position of each value.

use std::fmt;

use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};

use crate::error::Error;
use crate::mask::{self, Place};
use crate::tree::Key;

/// A value, and where its member starts: at its name, if it has one.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    /// The value.
    pub value: &'a Value<'a>,
    pub(super) start: usize,
}

/// A parsed file. One that holds only blanks and comments has no root.
pub struct Document<'a> {
    pub(super) text: &'a str,
    /// The top-level object.
    pub root: Option<Value<'a>>,
    pub(super) tokens: Vec<TokenAndRange<'a>>,
    newlines: Vec<usize>,
}

impl<'a> Document<'a> {
    /// Accepts JSON with comments and trailing commas, whose root is an object.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] for any other text.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let collect =
            CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: true,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let parsed = parse_to_ast(text, &collect, &options).map_err(|error| Error::Malformed {
            line: error.line_display(),
            cause: if text.trim_start().starts_with("```") {
                "not valid JSON: remove the Markdown code fence".into()
            } else {
                format!("not valid JSON at column {}: {}", error.column_display(), error.kind())
            },
        })?;
        let document = Self {
            text,
            root: parsed.value,
            tokens: parsed.tokens.unwrap_or_default(),
            newlines: text.match_indices('\n').map(|(at, _)| at).collect(),
        };
        document.refuse_odd_spaces()?;
        if let Some(root) = &document.root {
            document.properties(root, "the file")?;
        }
        Ok(document)
    }

    /// The parser skips any Unicode space, such as a pasted no-break space; JSON does not.
    fn refuse_odd_spaces(&self) -> Result<(), Error> {
        let starts = [0].into_iter().chain(self.tokens.iter().map(Ranged::end));
        let ends = self.tokens.iter().map(Ranged::start).chain([self.text.len()]);
        for (start, end) in starts.zip(ends) {
            let mut gap = self.text[start..end].char_indices();
            if let Some((at, odd)) = gap.find(|(_, c)| !matches!(c, ' ' | '\t' | '\r' | '\n')) {
                let cause = format!("not valid JSON: stray character U+{:04X}", u32::from(odd));
                return Err(self.malformed(start + at, cause));
            }
        }
        Ok(())
    }

    /// The line, from 1, of the byte at `at`.
    pub fn line(&self, at: usize) -> usize {
        self.newlines.partition_point(|&newline| newline < at) + 1
    }

    pub(super) fn malformed(&self, at: usize, cause: String) -> Error {
        Error::Malformed { line: self.line(at), cause }
    }

    /// The members of `value`.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`], which calls it `name`, if it is no object.
    pub fn properties<'v>(
        &self,
        value: &'v Value<'v>,
        name: &str,
    ) -> Result<&'v [ObjectProp<'v>], Error> {
        let object = value.as_object().map(|object| &object.properties[..]);
        object.ok_or_else(|| self.malformed(value.start(), format!("{name} must hold an object")))
    }

    /// The value at `path`, if there is one.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] if a name leads into something that is no object, is doubled, or is
    /// present only in another case. JSON parsers disagree on the last two.
    pub fn find(&self, path: &[Key]) -> Result<Option<Node<'_>>, Error> {
        let mut node = self.root.as_ref().map(|value| Node { value, start: value.start() });
        let mut parent_name = "an entry".to_owned();
        for key in path {
            let Some(parent) = node else { break };
            node = match *key {
                Key::Index(index) => {
                    let element = parent.value.as_array().and_then(|a| a.elements.get(index));
                    element.map(|value| Node { value, start: value.start() })
                }
                Key::Name(name) => {
                    let properties = self.properties(parent.value, &parent_name)?;
                    parent_name = format!("`{name}`");
                    self.only(properties, name)?
                }
            };
        }
        Ok(node)
    }

    fn only<'v>(&self, all: &'v [ObjectProp<'v>], name: &str) -> Result<Option<Node<'v>>, Error> {
        let mut named = all.iter().filter(|p| p.name.as_str() == name);
        let (first, second) = (named.next(), named.next());
        if let Some(second) = second {
            return Err(self.malformed(second.start(), format!("`{name}` appears twice")));
        }
        let near = all.iter().find(|p| p.name.as_str().eq_ignore_ascii_case(name));
        if let (None, Some(near)) = (first, near) {
            let cause = format!("`{}` differs from `{name}` only in case", near.name.as_str());
            return Err(self.malformed(near.start(), cause));
        }
        Ok(first.map(|property| Node { value: &property.value, start: property.start() }))
    }

    /// The line of the first comment or trailing comma.
    pub fn first_extension(&self) -> Option<usize> {
        let found = self.tokens.iter().enumerate().find(|(index, token)| {
            let next = self.tokens.get(index + 1).map(|next| &next.token);
            let closes = matches!(next, Some(Token::CloseBrace | Token::CloseBracket));
            is_comment(token) || (token.token == Token::Comma && closes)
        });
        found.map(|(_, token)| self.line(token.start()))
    }

    /// The text with its secrets [masked](mask::string).
    pub(crate) fn masked(&self) -> String {
        let (mut out, mut copied) = (String::new(), 0);
        let (mut place, mut outer) = (Place::default(), Vec::new());
        let mut tokens = self.tokens.iter().filter(|token| !is_comment(token)).peekable();
        while let Some(token) = tokens.next() {
            let is_name = tokens.peek().is_some_and(|next| next.token == Token::Colon);
            match &token.token {
                Token::OpenBrace => {
                    outer.push(place);
                    place.parent = place.name;
                }
                Token::CloseBrace => place = outer.pop().unwrap_or_default(),
                Token::String(name) if is_name => place = Place { name, previous: "", ..place },
                Token::String(value) => {
                    let masked = mask::string(place, value);
                    if masked != *value {
                        out += &self.text[copied..token.start()];
                        out += &serde_json::Value::from(masked).to_string();
                        copied = token.end();
                    }
                    place.previous = value;
                }
                _ => {}
            }
        }
        out + &self.text[copied..]
    }
}

/// Leaves out the text, which may hold secrets.
impl fmt::Debug for Document<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").finish_non_exhaustive()
    }
}

pub(super) fn is_comment(token: &TokenAndRange) -> bool {
    matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_))
}

/// A value without its positions. Of doubled names, the last counts.
pub fn plain(value: &Value) -> serde_json::Value {
    value.clone().into()
}
