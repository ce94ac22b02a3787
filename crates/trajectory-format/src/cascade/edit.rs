//! Edits. Each build records them differently: as whole files, as a hunk, or as replacements.

use prost::bytes::Bytes;

use crate::diff::{self, Replacement};
use crate::proto::{self, order::Action, path, step::Payload, text};
use crate::text::{first_filled, lossy};
use crate::{Body, Change, Edit, Options, Verdict};

pub(super) const ADDED: i32 = 1;
pub(super) const REMOVED: i32 = 2;

pub(super) fn code_action(action: proto::CodeAction, options: &Options) -> Body {
    Body::Edit(edit(action, options))
}

pub(super) fn proposal(proposal: proto::Proposal, options: &Options) -> Body {
    let proto::Proposal { order, outcome, verdict } = proposal;
    let edit = edit(proto::CodeAction { order, outcome, verdict }, options);
    Body::Edit(Edit { change: Change::Proposed, ..edit })
}

pub(super) fn write_file(write: proto::WriteFile, options: &Options) -> Body {
    let after = write.lines.into_iter().map(|line| text(line) + "\n").collect();
    let record = Record { after, hunk: Sides::of(write.hunk), ..Record::default() };
    let change = if write.created { Change::Created } else { Change::Modified };
    Body::Edit(record.into_edit(path([write.uri]), change, verdict(write.verdict), options))
}

pub(super) fn notebook(it: proto::EditNotebook, options: &Options) -> Body {
    let path = path([it.uri]);
    let [before, after, cell] = [it.before, it.after, it.cell_source].map(text);
    // The cell's source reads better than the notebook's JSON.
    let diff = match Sides::of(Some(proto::Hunk { lines_above: 0, body: it.cell_lines })) {
        Some(cell) => cell.diff(&path, options),
        None if after.is_empty() => diff::unified(&path, "", &cell, options),
        None => diff::unified(&path, &before, &after, options),
    };
    Body::Edit(Edit { path, diff, change: Change::Modified, verdict: verdict(it.verdict) })
}

/// Copies the user's answers to whole edits from their own steps into the edits.
pub(super) fn apply_feedback(steps: &mut [proto::Step]) {
    for index in 0..steps.len() {
        let Some(Payload::Feedback(feedback)) = &steps[index].payload else { continue };
        let proto::Feedback { verdict: given @ 1.., step_index, chunk: None } = **feedback else {
            continue;
        };
        match steps.get_mut(step_index as usize).and_then(|step| step.payload.as_mut()) {
            Some(Payload::CodeAction(action)) => action.verdict = given,
            Some(Payload::Proposal(proposal)) => proposal.verdict = given,
            _ => {}
        }
    }
}

fn edit(action: proto::CodeAction, options: &Options) -> Edit {
    let applied = action.outcome.and_then(|outcome| outcome.applied).unwrap_or_default();
    let mut record = Record {
        before: text(applied.before),
        after: text(applied.after),
        hunk: Sides::of(applied.hunk),
        chunks: Vec::new(),
    };
    let mut change = if applied.created { Change::Created } else { Change::Modified };
    let located = |file: Option<proto::Location>| file.map(|it| path([it.uri, it.old_path]));
    let target = match action.order.and_then(|order| order.action) {
        Some(Action::Change(order)) => {
            record.chunks = order.chunks;
            located(order.file)
                .or(order.lines.map(|lines| path([lines.uri])))
                .or(order.content_uri.map(|uri| path([uri.text])))
                .or(order.symbol.map(|symbol| path([symbol.uri, symbol.old_path])))
        }
        Some(Action::Create(order)) => {
            if record.before.is_empty() {
                change = Change::Created;
            }
            if record.after.is_empty() && record.hunk.is_none() {
                record.after = text(order.content);
            }
            located(order.file)
        }
        Some(Action::Delete(order)) => {
            change = Change::Deleted;
            located(order.file)
        }
        None => None,
    };
    let path =
        first_filled([path([applied.uri]), target.unwrap_or_default(), path([applied.old_path])]);
    let verdict = verdict(action.verdict).or_else(|| shared_verdict(&record.chunks));
    record.into_edit(path, change, verdict, options)
}

fn verdict(number: i32) -> Option<Verdict> {
    match number {
        1 => Some(Verdict::Accepted),
        2 => Some(Verdict::Rejected),
        _ => None,
    }
}

fn shared_verdict(chunks: &[proto::Chunk]) -> Option<Verdict> {
    let first = chunks.first()?.verdict;
    verdict(first).filter(|_| chunks.iter().all(|chunk| chunk.verdict == first))
}

/// All that is known of an edit. An empty version of the file may just be unrecorded.
#[derive(Default)]
struct Record {
    before: String,
    after: String,
    hunk: Option<Sides>,
    chunks: Vec<proto::Chunk>,
}

impl Record {
    fn into_edit(
        self,
        path: String,
        change: Change,
        verdict: Option<Verdict>,
        options: &Options,
    ) -> Edit {
        Edit { diff: self.diff(&path, change, options), path, change, verdict }
    }

    /// Compares whole files wherever they can be rebuilt, so that the filter sees secrets whole.
    fn diff(&self, path: &str, change: Change, options: &Options) -> String {
        let Self { before, after, hunk, chunks } = self;
        let whole = |before: &str, after: &str| diff::unified(path, before, after, options);
        let both_known = match change {
            Change::Created => !after.is_empty(),
            Change::Deleted => !before.is_empty(),
            _ => !before.is_empty() && !after.is_empty(),
        };
        if both_known {
            return whole(before, after);
        }
        // The hunk says what was done; the chunks only say what was asked.
        if let Some(hunk) = hunk {
            if let Some([before, after]) = splice(before, hunk.lines_above, &hunk.old, &hunk.new) {
                return whole(&before, &after);
            }
            if let Some([after, before]) = splice(after, hunk.lines_above, &hunk.new, &hunk.old) {
                return whole(&before, &after);
            }
        }

        let texts: Vec<_> =
            chunks.iter().map(|it| (lossy(&it.old), lossy(&it.new), it.all)).collect();
        let asked: Vec<_> =
            texts.iter().map(|(old, new, all)| Replacement { old, new, all: *all }).collect();
        if !asked.is_empty() {
            let undo = asked.iter().rev().map(|it| Replacement { old: it.new, new: it.old, ..*it });
            if after.is_empty() {
                if let Some(after) = diff::apply(before, &asked) {
                    return whole(before, &after);
                }
            } else if let Some(before) = diff::apply(after, &undo.collect::<Vec<_>>()) {
                return whole(&before, after);
            }
        }
        match hunk {
            Some(hunk) => hunk.diff(path, options),
            None if !asked.is_empty() => diff::replaced(path, None, &asked, options),
            None if after.is_empty() => String::new(),
            None => whole("", after),
        }
    }
}

/// The lines of a hunk before and after the change.
struct Sides {
    lines_above: usize,
    old: Vec<String>,
    new: Vec<String>,
}

impl Sides {
    /// `None` for a hunk without lines.
    fn of(hunk: Option<proto::Hunk>) -> Option<Self> {
        let proto::Hunk { lines_above, body } = hunk?;
        let lines = body.filter(|body| !body.lines.is_empty())?.lines;
        let line = |text: &Bytes| lossy(text).trim_end_matches(['\r', '\n']).to_owned();
        let without = |change| lines.iter().filter(move |it| it.change != change);
        let [old, new] =
            [ADDED, REMOVED].map(|change| without(change).map(|it| line(&it.text)).collect());
        Some(Self { lines_above: lines_above.try_into().unwrap_or(0), old, new })
    }

    fn diff(&self, path: &str, options: &Options) -> String {
        let [old, new] = [&self.old, &self.new]
            .map(|lines| lines.iter().flat_map(|line| [line, "\n"]).collect::<String>());
        diff::with_header(path, &diff::piece_hunks(&old, &new, self.lines_above, options))
    }
}

/// `file` as it is and with `to` in place of `from`, both with LF. `None` if `from` is not there.
fn splice(file: &str, above: usize, from: &[String], to: &[String]) -> Option<[String; 2]> {
    if file.is_empty() {
        return None;
    }
    let mut lines: Vec<_> = file.split('\n').map(|line| line.trim_end_matches('\r')).collect();
    // Whether the editor counts from 0 or from 1 has not been observed.
    let fits =
        |&start: &usize| lines.get(start..start + from.len()).is_some_and(|found| found == from);
    let start = [above, above.saturating_sub(1)].into_iter().find(fits)?;
    let unchanged = lines.join("\n");
    lines.splice(start..start + from.len(), to.iter().map(String::as_str));
    Some([unchanged, lines.join("\n")])
}
