//! Whole projects from `testdata/briefing`.

use std::fs;

use camino::Utf8Path;
use trajectory_format::{Body, Conversation};

use crate::talk;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/briefing");

/// Each project's name, root and conversations.
fn projects() -> Vec<(String, String, Vec<Conversation>)> {
    let entries = Utf8Path::new(FOLDER).read_dir_utf8().expect("the folder").flatten();
    let read = entries.filter_map(|entry| {
        let name = entry.file_name().strip_suffix(".talk")?;
        let root = format!("/nowhere/{name}");
        let text = fs::read_to_string(entry.path()).ok()?.replace(&format!("/work/{name}"), &root);
        Some((name.to_owned(), root.clone(), talk::conversations(&root, &text)))
    });
    read.collect()
}

#[test]
fn checkpoints_and_briefs_read_as_recorded() {
    for (name, root, conversations) in projects() {
        let brief = talk::brief(&root, &conversations);
        let mut pages: Vec<_> = brief.sources.iter().rev().map(|source| source.outline()).collect();
        pages.push(brief.text(eddy_briefing::BRIEF_BYTES));
        insta::with_settings!({snapshot_path => FOLDER, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, pages.join("\n\n"));
        });
    }
}

#[test]
fn every_quote_is_in_the_step_that_it_names() {
    let mut checked = 0;
    for (_, root, conversations) in projects() {
        for (source, conversation) in
            talk::brief(&root, &conversations).sources.iter().rev().zip(&conversations)
        {
            let one = &source.checkpoint;
            let lists = [&one.asked, &one.instructions, &one.decisions, &one.todos, &one.questions];
            for quote in lists.into_iter().flatten() {
                let step = &conversation.steps[quote.step];
                let text = match &step.body {
                    Body::Prompt { text } | Body::Reply { text } | Body::Memory { text } => {
                        text.replace("**", "")
                    }
                    other => format!("{other:?}"),
                };
                let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                assert!(step.stands() && text.contains(&quote.text), "{quote:?} is not in {text}");
                checked += 1;
            }
        }
    }
    assert!(checked > 50);
}
