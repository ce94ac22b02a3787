//! What the tests share.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use trajectory_format::{Body, Conversation, Status, Step};

pub fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/format").join(name)
}

pub fn seeded(cases: u32) -> ProptestConfig {
    // A longer run of the same mutations: PROPTEST_CASES=100000 cargo test …
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |more| more.parse().unwrap());
    let rng_seed = RngSeed::Fixed(2);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// A filter that, like one for private keys, knows its secret only when it sees all of it.
pub fn hide_block(text: &str) -> Cow<'_, str> {
    let block =
        text.split_once("BEGIN").and_then(|(head, rest)| Some((head, rest.split_once("END")?.1)));
    block.map_or(text.into(), |(head, tail)| format!("{head}[hidden]{tail}").into())
}

/// One line a step: its kind, what is unusual about it, and the fields that are set.
pub fn outline(conversation: &Conversation) -> String {
    let lines = conversation.steps.iter().map(|step| {
        let mut line = step.kind().to_string();
        let usual_actor = Step::new(step.body.clone()).actor;
        let marks = [
            (step.status != Status::Done).then(|| format!("{:?}", step.status)),
            (step.actor != usual_actor).then(|| format!("by {:?}", step.actor)),
            (step.depth > 0).then(|| format!("depth {}", step.depth)),
            step.side_branch.then(|| "side".into()),
        ];
        marks.into_iter().flatten().for_each(|mark| line += &format!(" ({mark})"));
        let Value::Object(fields) = serde_json::to_value(&step.body).unwrap() else { panic!() };
        for (key, value) in fields {
            if key != "kind" && !value.is_null() && value != "" {
                line += &format!(" {key}={value}");
            }
        }
        line
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// What the model promises of every conversation, whatever it was read from.
pub fn assert_sound(conversation: &Conversation) {
    let mut ids = HashSet::new();
    for step in &conversation.steps {
        assert!(step.id.as_ref().is_none_or(|id| ids.insert((step.kind(), id))), "{step:?}");
        assert!(
            step.at.is_none()
                || (conversation.started.is_some() && conversation.updated >= step.at)
        );
        if let Body::Prompt { text } | Body::Reply { text } | Body::Thinking { text } = &step.body {
            assert!(!text.trim().is_empty());
        }
    }
    let stored = serde_json::to_string(conversation).unwrap();
    let restored: Conversation = serde_json::from_str(&stored).unwrap();
    assert_eq!(restored.steps.len(), conversation.steps.len());
}

/// `original` with a few bytes overwritten.
pub fn damaged(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<(Index, u8)>(), 1..6).prop_map(move |changes| {
        let mut bytes = original.clone();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes
    })
}
