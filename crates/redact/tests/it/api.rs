//! Spans, borrowing, users' patterns and the proof type.

use std::borrow::Cow;

use eddy_redact::{Finding, Redactor, Scrub, Scrubber};
use serde_json::{Value, json};

use crate::fake::Fake;

#[test]
fn clean_text_is_borrowed() {
    assert!(matches!(Redactor::new().redact("token = get_token()\\n 100%20"), Cow::Borrowed(_)));
}

#[test]
fn spans_count_bytes_of_the_original() {
    let text = Fake::new(1).fill(r"é\u00e9\nDB_PASSWORD=«alnum:12»\n");
    assert_eq!(Redactor::new().find(&text), [Finding { span: 22..34, kind: "password" }]);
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
fn a_bad_pattern_is_named() {
    for pattern in ["key-(", r"(\w{900}){900}"] {
        let error = Redactor::with_patterns(["fine", pattern]).unwrap_err();
        assert_eq!(error.to_string(), format!("cannot use the redaction pattern `{pattern}`"));
    }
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
