//! JSON values, where keys and neighbours are the context.

use eddy_redact::Redactor;
use serde_json::Value;

use crate::fake::Fake;

/// Redacts the JSON `template`, and expects markers of `kind` exactly where it marks secrets.
#[track_caller]
fn check(kind: &str, template: &str) {
    let marked = Fake::new(1).fill(template);
    let parts = || marked.split(['⟦', '⟧']).enumerate();
    let marker = format!("[redacted:{kind}]");
    let expected: String =
        parts().map(|(at, part)| if at % 2 == 1 { &marker } else { part }).collect();
    let mut value: Value = marked.replace(['⟦', '⟧'], "").parse().expect("JSON");
    let count = Redactor::new().redact_json(&mut value);
    assert_eq!(value, expected.parse::<Value>().expect("JSON"));
    assert_eq!(count, parts().count() / 2);
}

#[test]
fn the_key_is_context() {
    check("password", r#"{"db": [{"password": "⟦«noun»«noun»⟧", "user": "«weak»"}]}"#);
    check("password", r#"{"password": {"value": "⟦«weak»⟧", "hint": "«weak»"}}"#);
    check("token", r#"{"Authorization": "Bearer ⟦«alnum:24»⟧", "apiKeys": ["⟦«hex:32»⟧"]}"#);
    check("token", r#"{"cookie": "theme=dark; sid=⟦«hex:32»⟧"}"#);
    check("", r#"{"max_tokens": 4096, "password": "${DB}", "key": "«uuid»", "secret": true}"#);
}

#[test]
fn neighbours_are_context() {
    check(
        "password",
        r#"[{"name": "DB_PASSWORD", "value": "⟦«weak»⟧"}, {"name": "A", "value": "«weak»"}]"#,
    );
    check("password", r#"["mysql", "-u", "root", "-p⟦«weak»⟧", "shop"]"#);
    check("password", r#"["deploy", "--password", "⟦«phrase:2»⟧", "--to", "«weak»"]"#);
    check("token", r#"[["X-Api-Key", "⟦«hex:32»⟧"], ["ETag", "«hex:32»"]]"#);
    check(
        "private-key",
        r#"["BEGIN_PRIVATE KEY-----", "⟦«lines:1»⟧", "⟦«lines:1»⟧", "END_PRIVATE KEY-----"]"#,
    );
    check("secret", r#"{"kind": "Secret", "data": {"url": "⟦«base64:24»⟧"}, "type": "Opaque"}"#);
    check("secret", r#"{"kty": "EC", "x": "«url:43»", "d": "⟦«url:43»⟧"}"#);
}

#[test]
fn a_browser_tool_says_which_field_it_fills() {
    check("password", r#"{"text": "⟦«noun»«noun»⟧", "element": "Password input", "ref": "e4"}"#);
    check("password", r#"{"selector": "input[type=password]", "value": "⟦«weak»⟧"}"#);
    check("token", r#"{"element": "API token field", "text": "⟦«hex:32»⟧"}"#);
    check(
        "password",
        r#"[{"uid": "1", "value": "a@corp.test"}, {"uid": "2", "value": "⟦«weak»⟧"}]"#,
    );
    check("", r#"{"element": "Username, above the password", "ref": "e3", "text": "«weak»"}"#);
    check("", r#"{"uid": "1_4", "value": "wireless headphones"}"#);
}

#[test]
fn a_password_may_be_a_number() {
    let mut value = serde_json::json!({ "password": 48_213_907, "port": 59_324_018 });
    assert_eq!(Redactor::new().redact_json(&mut value), 1);
    assert_eq!(value, serde_json::json!({ "password": "[redacted:password]", "port": 59_324_018 }));
}

#[test]
fn secret_keys_are_renamed_and_no_entry_is_lost() {
    let text = Fake::new(1).fill(r#"{"ghp_1«alnum:35»": "a", "ghp_2«alnum:35»": "b"}"#);
    let mut value: Value = text.parse().unwrap();
    assert_eq!(Redactor::new().redact_json(&mut value), 2);
    assert_eq!(
        value,
        serde_json::json!({ "[redacted:github-token]": "a", "[redacted:github-token] (2)": "b" })
    );
}
