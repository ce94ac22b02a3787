//! Sealed files with their secrets overwritten.

use std::mem::discriminant;

use eddy_agent_logs::{Sealed, profile};
use eddy_redact::Redactor;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::json;
use trajectory_format::{Agent, Options, seal, unseal};

use crate::wire::{Message, m, step, trajectory, try_read};

fn sealed(folder: &str) -> Sealed {
    let formats = profile(&Agent::CASCADE).unwrap().formats.iter();
    formats.filter_map(|format| format.sealed).find(|sealed| sealed.folder == folder).unwrap()
}

fn redacted_in(folder: &str, message: &Message, redactor: &Redactor) -> Vec<u8> {
    let file = seal(&message.0, &Options::default());
    let mut copy = sealed(folder).redact(&file, redactor).unwrap();
    unseal(&mut copy, &Options::default()).unwrap().to_vec()
}

/// Checks that a file with `secret` becomes exactly the same file with asterisks.
#[track_caller]
fn loses(secret: &str, file: impl Fn(&str) -> Message) {
    let got = redacted_in("cascade", &file(secret), &Redactor::new());
    let expected = file(&"*".repeat(secret.len())).0;
    assert_eq!(got.escape_ascii().to_string(), expected.escape_ascii().to_string());
}

fn password() -> String {
    ["heron", "417xq"].concat()
}

fn typed(text: &str) -> Message {
    step(14, 19, m! {2: text})
}

#[test]
fn a_value_goes_from_fields_that_no_reader_knows() {
    loses(&password(), |it| {
        let sent = m! {1: m! {1: &*format!("Größe: {it} ok"), 2: m! {3: it}}};
        let later = step(140, 150, m! {9: m! {77: it}, 10: 1.5_f32});
        trajectory([later, typed(&format!("DB_PASSWORD={it}"))]).with(3, sent)
    });
}

#[test]
fn login_data_goes_whatever_it_looks_like() {
    loses("plain", |it| {
        let usage = m! {2: 1200, 8: m! {1: "set-cookie", 2: it}};
        let own = m! {
            3: m! {1: m! {4: usage.clone()}},
            17: m! {1: "queue", 2: m! {3: it, 21: it, 24: it, 10: it}},
            20: m! {3: "agent", 4: it},
            24: m! {1: it, 2: "model"},
        };
        trajectory([m! {5: m! {9: usage}, 6: own.clone()}]).with(2, m! {51: own})
    });
    loses("https://host.test/claim#abc", |it| {
        trajectory([step(44, 54, m! {2: "https://site.test", 10: it})])
    });
}

#[test]
fn the_editors_key_goes_from_the_talk_too() {
    let key = ["7f3a9c1e", "5b2d", "4e8f", "a6c0", "91d4b7e2f358"].join("-");
    loses(&key, |it| trajectory([typed(&format!("see {it}"))]).with(17, m! {2: m! {3: it}}));
}

#[test]
fn a_private_key_goes_from_the_lines_of_a_diff() {
    let body = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "BKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"].concat();
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} PRIVATE KEY-----"));
    let lines = [&*begin, &*body, &*end, "after the key"];
    let diff = lines.iter().fold(m! {}, |diff, &line| diff.with(3, m! {1: line, 2: 1}));
    let file = lines.iter().fold(m! {}, |file, &line| file.with(2, line));
    for step in [step(5, 10, m! {2: m! {1: m! {2: m! {3: diff}}}}), step(16, 23, file)] {
        let got = redacted_in("cascade", &trajectory([step]), &Redactor::new());
        let got = String::from_utf8_lossy(&got);
        assert!(got.contains(&"*".repeat(body.len())) && got.contains("after the key"), "{got}");
    }
}

#[test]
fn a_secret_that_only_its_neighbours_give_away_goes() {
    loses("k9!vTq2", |it| {
        let old = m! {1: "sshpass", 3: "-p", 3: it, 3: "ssh", 3: "host"};
        trajectory([step(21, 28, old)])
    });
    loses("k9!vTq2", |it| trajectory([step(2, 12, m! {1: m! {1: "password", 2: it}})]));
    loses("k9!vTq2", |it| {
        let call = json!({"element": "Password field", "ref": "e7", "text": it}).to_string();
        trajectory([step(15, 20, m! {7: m! {2: "browser_type", 3: &*call}})])
    });
    loses(&["Zq83", "mfT0", "xLw5", "Rb71"].concat(), |it| {
        let run = m! {21: m! {1: &*format!("{it}\n")}, 23: "printenv DB_PASSWORD"};
        trajectory([step(21, 28, run)])
    });
}

#[test]
fn json_in_a_string_stays_json() {
    let call = |json: &str| trajectory([step(15, 20, m! {7: m! {3: json}})]);
    let greedy = Redactor::with_patterns(["note.*"]).unwrap();
    for (redactor, before, after) in [
        (
            &Redactor::new(),
            r#"{"password":"a\"b\u00e9\ud83d\ude009Z!x","n":1}"#,
            r#"{"password":"**************************","n":1}"#,
        ),
        (&Redactor::new(), r#"{"password":83920174,"n":1}"#, r#"{"password":0       ,"n":1}"#),
        (&greedy, r#"{"a":"a note","b":[true,"c\n"]}"#, r#"{"a":"a ****","*":[true,"*\n"]}"#),
    ] {
        let got = redacted_in("cascade", &call(before), redactor);
        assert_eq!(got.escape_ascii().to_string(), call(after).0.escape_ascii().to_string());
    }
}

#[test]
fn a_memory_is_redacted() {
    let memory = |it: &str| m! {1: "id", 5: m! {1: &*format!("DB_PASSWORD={it}")}, 6: it};
    let got = redacted_in("memories", &memory(&password()), &Redactor::new());
    assert_eq!(got, memory(&"*".repeat(password().len())).0);
}

#[test]
fn endless_nesting_is_refused() {
    let deep = (0..1000).fold(m! {1: 1}, |inner, _| m! {2: inner});
    let file = seal(&deep.0, &Options::default());
    assert!(sealed("cascade").redact(&file, &Redactor::new()).is_err());
}

/// A field of a generated message.
#[derive(Clone, Debug)]
enum Node {
    Number(i64),
    Text(String),
    Message(Vec<(u64, Node)>),
}

impl Node {
    /// Compares this field with its bytes after redaction, and returns its texts from there.
    fn texts(fields: &[(u64, Self)], mut bytes: &[u8], texts: &mut Vec<String>) {
        for field in fields {
            let own = encode(std::slice::from_ref(field)).0;
            let got = bytes.split_off(..own.len()).unwrap();
            let size = match &field.1 {
                Self::Number(_) => 0,
                Self::Text(text) => text.len(),
                Self::Message(inner) => encode(inner).0.len(),
            };
            let (head, content) = got.split_at(own.len() - size);
            assert_eq!(head, &own[..head.len()]);
            match &field.1 {
                Self::Number(_) => {}
                Self::Text(_) => texts.push(String::from_utf8(content.to_vec()).unwrap()),
                Self::Message(inner) => Self::texts(inner, content, texts),
            }
        }
    }
}

fn encode(fields: &[(u64, Node)]) -> Message {
    fields.iter().fold(m! {}, |message, (number, node)| match node {
        Node::Number(value) => message.with(*number, *value),
        Node::Text(text) => message.with(*number, &**text),
        Node::Message(inner) => message.with(*number, encode(inner)),
    })
}

/// Seeded. `PROPTEST_CASES` makes the run longer.
fn runner() -> TestRunner {
    let cases = std::env::var("PROPTEST_CASES").map_or(300, |it| it.parse().unwrap());
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

#[test]
fn a_damaged_file_keeps_its_length_and_its_steps() {
    let call = r#"{"password":"\u00e9\ud83d\ude00\\9Z!x","pin":[-1e3,"note é"],"note":{"a":7}}"#;
    let diff = m! {3: m! {1: "a note é", 2: 1}, 3: m! {1: "TOKEN=", 2: 2}, 3: m! {1: "ü"}};
    let original = trajectory([
        typed(&format!("é DB_PASSWORD={}", password())),
        step(15, 20, m! {7: m! {3: call}, 8: "Done, with a note"}),
        step(5, 10, m! {2: m! {1: m! {2: m! {3: diff}}}}),
        step(21, 28, m! {1: "sshpass", 3: "-p", 3: "k9!vTq2", 21: m! {1: "note"}}),
    ]);
    let redactor = Redactor::with_patterns(["note.*"]).unwrap();
    let kinds = |plaintext: &[u8]| {
        let read = try_read(&Message(plaintext.to_vec()), &Options::default()).ok()?;
        Some(Vec::from_iter(read.steps.iter().map(|step| (step.kind(), step.status))))
    };
    let check = |changes: Vec<(prop::sample::Index, u8)>| {
        let mut damaged = original.clone();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut damaged.0) = byte);
        let got = redacted_in("cascade", &damaged, &redactor);
        prop_assert_eq!(got.len(), damaged.0.len());
        prop_assert!(got.iter().zip(&damaged.0).all(|(a, b)| a == b || b"* 0".contains(a)));
        // A message that does not parse is searched as text, so it may come out otherwise.
        if kinds(&damaged.0) == kinds(&original.0) {
            prop_assert_eq!(kinds(&got), kinds(&original.0));
        }
        Ok(())
    };
    runner().run(&prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4), check).unwrap();
}

/// Lengths and numbers are printable here, so that many messages pass for text.
#[test]
fn a_pattern_that_runs_over_a_fields_end_never_breaks_the_structure() {
    let leaf = prop_oneof![
        (32..127_i64).prop_map(Node::Number),
        "[a-zé ]{26,40}(TOPSECRET[a-z]{0,3})?".prop_map(Node::Text),
    ];
    let node = leaf.prop_recursive(3, 12, 3, |inner| {
        prop::collection::vec((4..16_u64, inner), 1..4).prop_map(|mut fields| {
            // A field's number has one type in a schema.
            fields.sort_by_key(|field| field.0);
            fields.dedup_by(|a, b| a.0 == b.0 && discriminant(&a.1) != discriminant(&b.1));
            Node::Message(fields)
        })
    });
    let redactor = Redactor::with_patterns(["TOPSECRET.*"]).unwrap();
    let check = |node| {
        let fields = [(2, Node::Message(vec![(1, Node::Number(140)), (150, node)]))];
        let mut texts = Vec::new();
        Node::texts(&fields, &redacted_in("cascade", &encode(&fields), &redactor), &mut texts);
        prop_assert!(texts.iter().all(|text| !text.contains("SECRET")), "{texts:?}");
        Ok(())
    };
    runner().run(&node, check).unwrap();
}
