//! Spans, borrowing, users' patterns and the proof type.

use std::borrow::Cow;

use eddy_redact::{Redactor, Scrub, Scrubber, kinds, markers};
use serde_json::{Value, json};

use crate::fake::{Fake, secrets};

#[test]
fn clean_text_is_borrowed() {
    assert!(matches!(Redactor::new().redact("token = get_token()\\n 100%20"), Cow::Borrowed(_)));
}

#[test]
fn spans_count_bytes_of_the_original() {
    let text = Fake::new(1).fill(r"é\u00e9\nDB_PASSWORD=«alnum:12»\n");
    let found = Redactor::new().find(&text).into_iter().map(|found| (found.span, found.kind));
    assert_eq!(Vec::from_iter(found), [(22..34, "password")]);
}

#[test]
fn patterns_match_under_escapes_too() {
    let redactor = Redactor::with_patterns([r"\bACME-\d+"]).unwrap();
    assert_eq!(
        redactor.redact("ACME-1 a\\nACME-2 ACME\x1b[0m-3 xACME-4"),
        "[redacted:custom] a\\n[redacted:custom] [redacted:custom] xACME-4"
    );
}

#[test]
fn patterns_leave_markers_alone_and_empty_matches_remove_nothing() {
    let redactor = Redactor::with_patterns(["redacted", "z*", r"\S{15,}"]).unwrap();
    assert_eq!(
        redactor.redact("a=[redacted:token], redacted"),
        "a=[redacted:token], [redacted:custom]"
    );
}

#[test]
fn a_bad_pattern_is_numbered_and_not_quoted() {
    for (pattern, cause) in [("key-(", "unclosed group"), (r"(\w{900}){900}", "it is too large")] {
        let error = Redactor::with_patterns(["fine", pattern]).unwrap_err();
        assert_eq!((error.number(), error.pattern()), (2, pattern));
        assert!(!format!("{error:?}").contains(&pattern[..3]));
        assert_eq!(
            error.to_string(),
            format!("pattern 2 is not a usable regular expression: {cause}")
        );
        assert_eq!(Redactor::new().allowing([pattern]).unwrap_err().number(), 1);
    }
}

#[test]
fn an_allowed_value_stays_unless_a_pattern_names_it() {
    let redactor = Redactor::with_patterns(["demo-7"]).unwrap().allowing(["^demo", ""]).unwrap();
    assert_eq!(
        redactor.redact("A_PASSWORD=demo4711 B_PASSWORD=x-demo4711 C_PASSWORD=demo-7"),
        "A_PASSWORD=demo4711 B_PASSWORD=[redacted:password] C_PASSWORD=[redacted:custom]"
    );
    let mut value = json!({ "password": "demo4711", "args": ["mysql", "-pdemo4711"] });
    assert_eq!(redactor.redact_json(&mut value), 0);
}

#[test]
fn patterns_can_be_applied_alone() {
    let mut value = json!({ "password": "ACME-1 otter417", "ACME-2": ["PASSWORD=otter417"] });
    assert_eq!(Redactor::new().apply_patterns(&mut value), 0);
    assert_eq!(Redactor::with_patterns([r"ACME-\d"]).unwrap().apply_patterns(&mut value), 2);
    assert_eq!(
        value,
        json!({ "password": "[redacted:custom] otter417", "[redacted:custom]": ["PASSWORD=otter417"] })
    );
}

#[test]
fn the_fingerprint_follows_the_set_of_patterns() {
    let of = |patterns: &[&str]| Redactor::with_patterns(patterns).unwrap().patterns_fingerprint();
    assert_eq!(of(&[]), None);
    assert_eq!(of(&["a", "b"]), of(&["b", "a", "b"]));
    assert_ne!(of(&["a", "b"]), of(&["ab"]));
}

#[test]
fn markers_are_recognised() {
    let text = "[redacted:custom] [redacted: no] x[redacted:api-key]";
    let found: Vec<_> =
        markers(text).map(|marker| (marker.is_custom(), marker.kind, marker.span)).collect();
    assert_eq!(found, [(true, "custom", 0..17), (false, "api-key", 34..52)]);
}

#[test]
fn scrubbing_reaches_each_part_and_counts() {
    struct Call(String, Value);
    impl Scrub for Call {
        fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
            scrubber.text(&mut self.0);
            scrubber.json(&mut self.1);
        }
    }
    let password = Fake::new(1).fill("«password»");
    let call = Call(format!("mysql -p{password}"), json!({ "password": password }));
    let redacted = Redactor::new().scrub(call);
    assert_eq!(redacted.findings(), 2);
    assert_eq!(redacted.0, "mysql -p[redacted:password]");
    assert_eq!(redacted.into_inner().1, json!({ "password": "[redacted:password]" }));
}

#[test]
fn text_is_redacted_in_place_once() {
    let mut text = Fake::new(1).fill("A_PASSWORD=«password» é B_TOKEN=«alnum:32»");
    assert_eq!(Redactor::new().redact_in_place(&mut text), 2);
    assert_eq!(Redactor::new().redact_in_place(&mut text), 0);
    assert_eq!(text, "A_PASSWORD=[redacted:password] é B_TOKEN=[redacted:token]");
}

#[test]
fn every_kind_that_is_found_is_listed() {
    let (listed, mut fake) = (Vec::from_iter(kinds()), Fake::new(1));
    assert!(listed.is_sorted());
    for row in secrets() {
        for found in Redactor::new().find(&fake.fill(row).replace(['⟦', '⟧'], "")) {
            assert!(listed.contains(&found.kind), "{}", found.kind);
        }
    }
}

#[test]
fn an_ignored_kind_stays_unless_another_rule_finds_it() {
    let redactor = Redactor::new().ignoring(["github-token", "password"]).unwrap();
    let [token, password] = ["ghp_«alnum:36»", "«password»"].map(|it| Fake::new(1).fill(it));
    let text = format!("see {token}, then run mysql -p{password}");
    assert_eq!(Redactor::new().find(&text).len(), 2);
    assert_eq!(redactor.redact(&text), text);
    assert_eq!(redactor.without_patterns().redact(&text), text);
    assert_eq!(redactor.redact_json(&mut json!({ "password": password })), 0);
    assert_eq!(redactor.redact(&format!("GITHUB_TOKEN={token}")), "GITHUB_TOKEN=[redacted:token]");

    let error = Redactor::new().ignoring(["pasword"]).unwrap_err();
    assert_eq!(error.to_string(), "\"pasword\" is no kind of secret");
}
