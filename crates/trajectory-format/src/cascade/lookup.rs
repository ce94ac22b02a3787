//! Reads, and searches of the workspace and the web.

use prost::bytes::Bytes;

use crate::proto::{self, first_text, path, text};
use crate::text::{filled, first_filled, join};
use crate::{Body, Lookup, Options, Read, listing};

pub(super) fn file(view: proto::ViewFile, options: &Options) -> Body {
    let lines = listing::from_zero(view.first_line, view.last_line);
    let numbered = view.numbered && !view.content.is_empty();
    let content = first_text([view.content, view.raw_content]);
    Body::Read(listing::read(path([view.uri]), lines, content, numbered, options))
}

pub(super) fn outline(view: proto::ViewOutline) -> Body {
    read(view.uri, first_filled([text(view.content), lines(view.items)]))
}

pub(super) fn symbols(view: proto::ViewSymbols) -> Body {
    read(view.uri, lines(view.names))
}

pub(super) fn notebook(view: proto::ViewNotebook) -> Body {
    read(view.uri, text(view.content))
}

pub(super) fn folder(list: proto::ListFolder) -> Body {
    let names =
        list.entries.into_iter().map(|it| text(it.name) + if it.is_folder { "/" } else { "" });
    read(list.uri, first_filled([join("\n", names), lines(list.old_names)]))
}

pub(super) fn grep(grep: proto::Grep) -> Body {
    let hits = grep.hits.into_iter().map(|hit| {
        let file = first_text([hit.relative_path, hit.path]);
        match filled(text(hit.text)) {
            Some(line) => format!("{file}:{}:{}", hit.line, line.trim_end()),
            None => file,
        }
    });
    let output = first_filled([join("\n", hits), text(grep.output), text(grep.old_error)]);
    search(grep.query, path([grep.uri]), output)
}

pub(super) fn ripgrep(grep: proto::Ripgrep) -> Body {
    search(grep.pattern, path([grep.uri, grep.path]), text(grep.output))
}

pub(super) fn find(find: proto::Find) -> Body {
    search(
        find.pattern,
        path([find.folder]),
        first_text([find.output, find.cut_output, find.old_error]),
    )
}

pub(super) fn code(code: proto::CodeSearch) -> Body {
    let goal = code.goal.unwrap_or_default();
    let folders = goal.folders.into_iter().map(|folder| path([folder]));
    search(goal.text, join(", ", folders), String::new())
}

pub(super) fn context(context: proto::ContextSearch) -> Body {
    let files = context.found.unwrap_or_default().files;
    let mut files: Vec<_> = files.into_iter().map(|file| path([file.uri])).collect();
    // They are a map's keys, whose order changes from one save to the next.
    files.sort();
    files.push(text(context.error));
    search(context.query, path([context.folder]), join("\n", files))
}

pub(super) fn web(search: proto::WebSearch) -> Body {
    let pages =
        search.pages.into_iter().map(|page| join("\n", [text(page.url.clone()), page_text(page)]));
    let output = join("\n\n", [text(search.summary)].into_iter().chain(pages));
    Body::Web(Lookup { query: text(search.query), target: text(search.domain), output })
}

pub(super) fn page(address: Bytes, page: Option<proto::Page>) -> Body {
    let page = page.unwrap_or_default();
    let target = first_text([address, page.url.clone()]);
    Body::Web(Lookup { query: String::new(), target, output: page_text(page) })
}

fn page_text(page: proto::Page) -> String {
    let parts = page
        .parts
        .into_iter()
        .map(|it| first_text([it.text, it.markdown.unwrap_or_default().text]));
    let body = first_filled([join("\n", parts), text(page.old_text)]);
    join("\n", [text(page.title), text(page.summary), body])
}

fn read(uri: Bytes, content: String) -> Body {
    Body::Read(Read { path: path([uri]), lines: None, content })
}

fn search(query: Bytes, target: String, output: String) -> Body {
    Body::Search(Lookup { query: text(query), target, output })
}

fn lines(lines: Vec<Bytes>) -> String {
    join("\n", lines.into_iter().map(text))
}
