//! Secrets known by their surroundings, and their look-alikes, in every carrier.

use eddy_redact::Redactor;

use crate::carriers::{carried, failures};
use crate::fake::{Fake, look_alikes, secrets};

#[test]
fn secrets_are_removed() {
    let mut fake = Fake::new(1);
    let left: Vec<_> = secrets().filter_map(|line| failures(&fake.fill(line)).pop()).collect();
    assert!(left.is_empty(), "{left:#?}");
}

#[test]
fn look_alikes_are_kept() {
    let (mut fake, redactor) = (Fake::new(2), Redactor::new());
    let texts = look_alikes().flat_map(|line| carried(&fake.fill(line)));
    let changed = texts.filter(|text| !redactor.find(text).is_empty());
    let changed: Vec<_> = changed.map(|text| redactor.redact(&text).into_owned()).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn only_the_secret_goes() {
    for (template, kind) in [
        ("postgres://app:⟦«alnum:5»@«alnum:5»/x⟧@db.test:5432/main?ssl=1", "password"),
        ("?user=a&password=⟦«alnum:6»%26«alnum:6»⟧&next=1", "password"),
        ("User=sa;Password=⟦«password»⟧;Initial Catalog=x", "password"),
        (r#"{"password": "⟦ab\"«alnum:8»\\⟧", "user": "a"}"#, "password"),
        ("(the password is ⟦«password»⟧).", "password"),
        ("Authorization: Bearer ⟦«alnum:30»⟧⏎Accept: */*", "token"),
        ("\x1b[31m⟦ghp_\x1b[m\x1b[K«alnum:36»⟧\x1b[0m.", "github-token"),
        ("a\x1b[31m⟦ghp_«alnum:36»⟧-then", "github-token"),
        ("cut short: ⟦ghp_«alnum:18»⟧…", "github-token"),
        ("MY_⟦AKIA«upper:16»⟧_x", "aws-access-key"),
        ("⟦glpat-«url:30».01.«lower:4»7«lower:4»⟧. Next", "gitlab-token"),
        ("BEGIN_PRIVATE KEY-----⏎⟦«lines:3»⏎«alnum:6»==⟧⏎END_PRIVATE KEY-----", "private-key"),
        ("body: ⟦MIIEvQIBADAN«base64:52»⏎«lines:2»⟧⏎and so on", "private-key"),
        ("--- key.pem⏎-⟦«lines:1»⏎+«lines:1»⟧⏎done", "private-key"),
        ("SESSION_TOKEN=⟦«alnum:900»⟧ next", "token"),
    ] {
        let marked = Fake::new(3).fill(template);
        let parts: Vec<_> = marked.split(['⟦', '⟧']).collect();
        let expected = format!("{}[redacted:{kind}]{}", parts[0], parts[2]);
        assert_eq!(Redactor::new().redact(&parts.concat()), expected);
    }
}
