//! Whole projects from `testdata/briefing`.

use std::fs;

use camino::Utf8Path;
use eddy_briefing::{Checkpoint, Fold};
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
fn briefs_and_handoffs_read_as_recorded() {
    for (name, root, conversations) in projects() {
        let mut pages = Vec::new();
        for end in 1..=conversations.len() {
            pages.push(talk::brief(&root, &conversations[..end]).text(eddy_briefing::BRIEF_BYTES));
        }
        let last = &conversations[conversations.len() - 1..];
        pages.push(talk::sources(&root, last)[0].handoff(&last[0], &talk::brief(&root, last)));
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
            talk::sources(&root, &conversations).iter().rev().zip(&conversations)
        {
            let one = &source.checkpoint;
            let lists = [
                &one.instructions,
                &one.orders,
                &one.limits,
                &one.todos,
                &one.remaining,
                &one.questions,
            ];
            for quote in
                lists.into_iter().flatten().chain(one.decisions.iter().map(|one| &one.quote))
            {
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

#[test]
fn a_stored_fold_goes_on_from_any_step_to_the_same_checkpoint() {
    for (_, root, conversations) in projects() {
        for conversation in &conversations {
            let steps = || conversation.steps.iter().enumerate();
            for cut in 0..conversation.steps.len() {
                let mut fold = Fold::default();
                fold.read(conversation, &root, steps().take(cut));
                let mut stored: Fold = serde_json::from_value(serde_json::json!(fold)).unwrap();
                let resumed = stored.read(conversation, &root, steps().skip(fold.next_step()));
                assert_eq!(resumed, Checkpoint::of(conversation, &root), "cut at {cut}");
            }
        }
    }
}

#[test]
fn a_fold_stops_growing() {
    let size = |turns: usize| {
        let turn = |n| {
            format!(
                "user: Never import pkg{n}. Update docs{n} for widget{n} gadget{n}.\nedit f{n}.rs\n\
                 $ pytest t{n}.py => 0\n$ git commit -m c{n} => 0\nagent: Widget{n} gadget{n} gizmo{n} is in.\n"
            )
        };
        let conversation = talk::single(&(1000..1000 + turns).map(turn).collect::<String>());
        let mut fold = Fold::default();
        fold.read(&conversation, "/work/app", conversation.steps.iter().enumerate());
        serde_json::json!(fold).to_string().len()
    };
    assert!(size(600) < size(300) * 21 / 20);
}
