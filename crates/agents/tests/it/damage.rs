//! Logs that are growing, torn, saved another way or changed at random.

use std::collections::{BTreeMap, HashSet};

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Reader, Source};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use trajectory_format::{Conversation, Kind, Options};

use crate::{CLAUDE, CODEX, FIXTURES, GEMINI, fixture, lines, location, prompts, read, try_read};

pub fn keys(conversation: &Conversation) -> HashSet<(Kind, Option<String>)> {
    conversation.steps.iter().map(|step| (step.kind(), step.id.clone())).collect()
}

#[test]
fn a_byte_order_mark_crlf_and_blank_lines_change_nothing() {
    for (agent, name) in FIXTURES {
        let log = fixture(name);
        let saved = format!("\u{feff}{}", log.replace('\n', "\r\n\r\n"));
        assert_eq!(read(agent, name, saved), read(agent, name, log));
    }
}

#[test]
fn sorted_keys_and_numbers_with_a_point_change_nothing() {
    let log = fixture("gemini.json");
    let sorted: BTreeMap<String, Value> = serde_json::from_str(&log).unwrap();
    let saved = serde_json::to_string(&sorted).unwrap().replace(":100,", ":100.0,");
    assert!(saved.contains("100.0"));
    assert_eq!(read(GEMINI, "a.JSON", saved), read(GEMINI, "a.json", log));
}

#[test]
fn a_bad_line_costs_only_itself() {
    let bad: &[u8] =
        b"\n{\"type\":\"from_the_future\"}\n{\"type\":\"us\n\xff\0\n[1]\n{\"type\":7}\n";
    for (agent, name) in FIXTURES.into_iter().filter(|(_, name)| name.ends_with(".jsonl")) {
        let log = fixture(name);
        let damaged = Vec::from_iter(log.lines().map(str::as_bytes)).join(bad);
        assert_eq!(read(agent, name, damaged), read(agent, name, log));
    }
}

#[test]
fn half_a_character_costs_only_itself() {
    for (agent, name) in FIXTURES.into_iter().filter(|(_, name)| fixture(name).contains("café")) {
        let conversation = read(agent, name, fixture(name).replace('é', r"\ud83d"));
        assert!(prompts(&conversation)[0].contains("caf\u{fffd} "), "{name}");
    }
}

/// The archive would keep a step whose id had changed as a second, reverted one.
#[test]
fn steps_keep_their_ids_while_a_log_grows() {
    for (agent, name) in FIXTURES {
        let log = fixture(name);
        let whole = keys(&read(agent, name, &log));
        let mut changed = HashSet::new();
        for (end, _) in log.match_indices('\n') {
            let early = try_read(agent, name, &log[..end]).unwrap().unwrap_or_default();
            changed.extend(keys(&early).into_iter().filter(|key| !whole.contains(key)));
        }
        // A prompt can be logged twice in a row, and the second record then takes its place.
        changed.retain(|(kind, _)| *kind != Kind::Prompt);
        assert_eq!(changed, HashSet::new(), "{name}");
    }
}

#[test]
fn a_document_that_ends_early_keeps_its_whole_messages() {
    let log = fixture("gemini.json");
    let torn = read(GEMINI, "a.json", &log[..log.find("save_memory").unwrap()]);
    assert_eq!(Vec::from_iter(torn.steps.iter().map(|step| step.kind())), [Kind::Prompt]);
}

#[test]
fn an_empty_log_is_nothing_and_another_kind_of_file_is_an_error() {
    for (agent, name) in FIXTURES {
        assert_eq!(try_read(agent, name, "\n").unwrap(), None);
        let wide: Vec<_> = fixture(name).encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(matches!(try_read(agent, name, wide), Err(Failure::Malformed(_))), "{name}");
        let folder = location(agent, Utf8Path::new("no"));
        let missing = Reader::new(Options::default()).read(&Source::file(&folder, "no/such.jsonl"));
        assert!(matches!(missing, Err(Failure::Transient(_))));
    }
    assert!(matches!(try_read(CODEX, "a.jsonl.zst", "{}"), Err(Failure::Malformed(_))));
}

#[test]
fn deeply_nested_arguments_can_be_stored_and_read_back() {
    for depth in [126, 100_000] {
        let input = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        let call = json!({"type": "tool_use", "id": "t", "name": "deep", "input": "INPUT"});
        let row = json!({"type": "assistant", "message": {"content": [call]}}).to_string();
        let conversation = read(CLAUDE, "a.jsonl", row.replace("\"INPUT\"", &input));
        let stored = serde_json::to_string(&conversation).unwrap();
        assert!(stored.contains(&input));
        assert_eq!(serde_json::from_str::<Conversation>(&stored).unwrap(), conversation);
    }
}

/// Cuts the string that `path` leads to, or puts `other` in the place of the value there.
pub fn change(value: &mut Value, path: &[Index], other: Option<Value>) {
    let Some((next, rest)) = path.split_first() else {
        return *value = other.unwrap_or_default();
    };
    match value {
        Value::Array(items) if !items.is_empty() => change(next.get_mut(items), rest, other),
        Value::Object(fields) if !fields.is_empty() => {
            let place = next.index(fields.len());
            change(fields.values_mut().nth(place).unwrap(), rest, other);
        }
        Value::String(text) if other.is_none() => {
            text.truncate(text.floor_char_boundary(next.index(text.len() + 1)));
        }
        _ => *value = other.unwrap_or_default(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_changed_log_gives_a_sound_conversation(
        (agent, name) in select(FIXTURES[..5].to_vec()),
        changes in prop::collection::vec(
            (
                prop::collection::vec(any::<Index>(), 2..8),
                prop::option::of(select(vec![json!(-1), json!(u64::MAX), json!("é#2"), json!([{}]), json!(true)])),
            ),
            1..40,
        ),
        repeated in any::<Index>(),
    ) {
        let mut rows: Value = fixture(name).lines().map(|row| row.parse::<Value>().unwrap()).collect();
        for (path, other) in changes {
            change(&mut rows, &path, other);
        }
        let rows = rows.as_array().unwrap();
        let log = lines(rows) + &lines(&rows[repeated.index(rows.len())..]);
        if let Some(conversation) = try_read(agent, name, log).unwrap() {
            prop_assert!(!conversation.id.is_empty() && !conversation.aliases.contains(&conversation.id));
            prop_assert_eq!(keys(&conversation).len(), conversation.steps.len());
            prop_assert!(conversation.updated.is_none() || conversation.started <= conversation.updated);
            prop_assert!(!prompts(&conversation).contains(&""));
        }
    }
}
