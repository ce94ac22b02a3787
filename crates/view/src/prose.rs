//! How the Markdown in history is read, and which of its links are followed.

use pulldown_cmark::{LinkType, Options, Parser};

pub(crate) fn parse(text: &str) -> Parser<'_> {
    let extensions =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(text, extensions)
}

/// Only a web or mail address stays a link.
pub(crate) fn is_safe_link(kind: LinkType, address: &str) -> bool {
    let starts = |scheme: &str| {
        address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    };
    kind == LinkType::Email || ["https://", "http://", "mailto:"].into_iter().any(starts)
}
