//! What holds for any text: pieces of the known cases, cut anywhere and joined by anything.

use eddy_redact::Redactor;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::fake::{Fake, look_alikes, secrets};

fn texts() -> impl Strategy<Value = String> {
    let mut fake = Fake::new(7);
    let lines = secrets().chain(look_alikes()).map(|line| fake.fill(line).replace(['⟦', '⟧'], ""));
    let cut = |(line, from, to): (String, Index, Index)| {
        let from = line.floor_char_boundary(from.index(line.len()) / 3);
        line[from..line.ceil_char_boundary(from + to.index(line.len() * 2))].to_owned()
    };
    let piece = (select(lines.collect::<Vec<_>>()), any::<Index>(), any::<Index>()).prop_map(cut);
    let joints =
        ["", " ", "\n", "\\n", "\\", "\"", "\\\"", "%22", "%", "\x1b[0m", "密", "[redacted:token]"];
    let joined = (piece, select(joints.to_vec())).prop_map(|(piece, joint)| piece + joint);
    prop::collection::vec(joined, 1..5).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn redacting_twice_equals_redacting_once(text in texts()) {
        let once = Redactor::new().redact(&text);
        prop_assert_eq!(Redactor::new().redact(&once), &*once);
    }

    #[test]
    fn text_outside_the_findings_is_unchanged(text in texts()) {
        let mut expected = text.clone();
        let mut limit = text.len();
        for finding in Redactor::new().find(&text).into_iter().rev() {
            prop_assert!(!finding.span.is_empty() && finding.span.end <= limit);
            limit = finding.span.start;
            expected.replace_range(finding.span, &format!("[redacted:{}]", finding.kind));
        }
        prop_assert_eq!(Redactor::new().redact(&text), expected);
    }

    #[test]
    fn redacting_json_twice_equals_redacting_it_once(key in texts(), text in texts()) {
        let words: Vec<_> = text.split(' ').collect();
        let mut value = serde_json::json!({ key: text, "password": text, "args": words });
        Redactor::new().redact_json(&mut value);
        prop_assert_eq!(Redactor::new().redact_json(&mut value), 0);
    }
}
