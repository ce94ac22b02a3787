//! Adding a member to an object or array in the style of its neighbours, and taking it out again.

use std::ops::Range;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};

use super::document::{Document, Node, is_comment};
use crate::text::newline;

const SPACES: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\r', '\n'];

impl Document<'_> {
    /// The text with `member` as the last member of `container`.
    pub(super) fn with_member(&self, container: Node, member: &str) -> String {
        let Some(last) = members(container.value).pop() else {
            return self.with_first_member(container, member);
        };
        let trailing_comma = self.comma_after(last.end);
        let end = trailing_comma.as_ref().map_or(last.end, |comma| comma.end);
        let (at, gap) = match self.indent(last.start) {
            Some(indent) => (self.past_comments(end), [newline(self.text), indent].concat()),
            None => (end, " ".to_owned()),
        };
        let mut text = self.text.to_owned();
        if trailing_comma.is_some() {
            text.insert_str(at, &format!("{gap}{member},"));
        } else {
            text.insert_str(at, &format!("{gap}{member}"));
            text.insert(last.end, ',');
        }
        text
    }

    fn with_first_member(&self, container: Node, member: &str) -> String {
        let close = container.value.end() - 1;
        let at = self.token_before(close).map_or(close, Ranged::end);
        let first_at_root = self.root.as_ref().and_then(|root| members(root).into_iter().next());
        let unit = first_at_root.and_then(|first| self.indent(first.start)).unwrap_or("  ");
        let (newline, outer) = (newline(self.text), self.indent(container.start));
        let line = [newline, outer.unwrap_or_default(), unit, member].concat();

        let mut text = self.text.to_owned();
        match outer {
            _ if text[at..close].contains(LINE_ENDS) => text.insert_str(at, &line),
            Some(outer) if self.blank_inside(container.value).is_some() => {
                text.replace_range(at..close, &[&line, newline, outer].concat());
            }
            _ => text.insert_str(at, member),
        }
        text
    }

    /// The text without the member of `container` that starts at `start`. This undoes
    /// [`Self::with_member`] exactly, except for the blanks inside a container that was empty.
    pub(super) fn without_member(&self, container: &Value, start: usize) -> String {
        let members = members(container);
        let index = members.partition_point(|member| member.start < start);
        let mut cut = members[index].clone();
        let previous = index.checked_sub(1).map(|previous| members[previous].end);
        let mut comma = self.comma_after(cut.end).or_else(|| self.comma_after(previous?));
        if let Some(adjacent) = comma.take_if(|comma| comma.start == cut.end) {
            cut.end = adjacent.end;
        }

        let before = self.text[..start].trim_end_matches(SPACES);
        let after = self.text[cut.end..].trim_start_matches(SPACES);
        let line_break = before.strip_suffix("\r\n").or_else(|| before.strip_suffix(LINE_ENDS));
        let follows_comment = self.token_before(start).map(|token| &token.token);
        let follows_comment = matches!(follows_comment, Some(Token::CommentLine(_)));
        // Whatever joined a line that ends in `//` would become part of the comment.
        let may_join =
            after.starts_with(LINE_ENDS) || (after.starts_with(['}', ']']) && !follows_comment);
        match line_break {
            Some(line_above) if may_join => cut.start = line_above.len(),
            None if index + 1 == members.len() => cut.start = before.len(),
            _ => cut.end = self.text.len() - after.len(),
        }

        let mut cuts: Vec<_> = comma.into_iter().chain([cut]).collect();
        cuts.sort_by_key(|cut| cut.start);
        let mut text = self.text.to_owned();
        for cut in cuts.into_iter().rev() {
            text.replace_range(cut, "");
        }
        text
    }

    /// The inside of a container that holds nothing, not even a comment.
    pub(super) fn blank_inside(&self, container: &Value) -> Option<Range<usize>> {
        let inside = container.start() + 1..container.end() - 1;
        self.text[inside.clone()].trim().is_empty().then_some(inside)
    }

    /// The indentation of what starts at `at`, if it is the first thing on its line.
    fn indent(&self, at: usize) -> Option<&str> {
        let before = self.text[..at].trim_end_matches(SPACES);
        (before.is_empty() || before.ends_with(LINE_ENDS)).then(|| &self.text[before.len()..at])
    }

    /// Skips the comments and blanks that end the line at `at`, which belong to what they follow.
    fn past_comments(&self, mut at: usize) -> usize {
        for comment in self.tokens_from(at).iter().take_while(|token| is_comment(token)) {
            if self.text[at..comment.start()].contains(LINE_ENDS) {
                break;
            }
            at = comment.end();
        }
        let rest = self.text[at..].trim_start_matches(SPACES);
        if rest.starts_with(LINE_ENDS) { self.text.len() - rest.len() } else { at }
    }

    fn comma_after(&self, at: usize) -> Option<Range<usize>> {
        let next = self.tokens_from(at).iter().find(|token| !is_comment(token))?;
        (next.token == Token::Comma).then(|| next.start()..next.end())
    }

    fn tokens_from(&self, at: usize) -> &[TokenAndRange<'_>] {
        &self.tokens[self.tokens.partition_point(|token| token.start() < at)..]
    }

    fn token_before(&self, at: usize) -> Option<&TokenAndRange<'_>> {
        self.tokens[..self.tokens.len() - self.tokens_from(at).len()].last()
    }
}

fn members(container: &Value) -> Vec<Range<usize>> {
    match container {
        Value::Object(object) => object.properties.iter().map(|p| p.start()..p.end()).collect(),
        Value::Array(array) => array.elements.iter().map(|e| e.start()..e.end()).collect(),
        _ => Vec::new(),
    }
}
