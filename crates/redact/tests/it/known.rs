//! A secret that is found once is removed from the whole record.

use eddy_redact::{Redactor, Scrub, Scrubber};
use serde_json::json;

use crate::fake::Fake;

struct Texts(Vec<String>);

impl Scrub for Texts {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        self.0.iter_mut().for_each(|text| scrubber.text(text));
    }
}

/// What is left of `elsewhere` in a record that later sets `value` as a password.
fn beside(value: &str, elsewhere: &str) -> String {
    let record = Texts(vec![elsewhere.to_owned(), format!("mysql -p'{value}'")]);
    let scrubbed = Redactor::new().scrub(record);
    assert_eq!(scrubbed.0[1], "mysql -p'[redacted:password]'");
    scrubbed.0[0].clone()
}

#[test]
fn a_value_goes_from_earlier_texts_at_any_offset() {
    let mut fake = Fake::new(1);
    for template in ["«weak»", "«password»", "«alnum:8»", "«hex:40»", "«phrase:4»", "«digit:9»"]
    {
        let value = fake.fill(template);
        for lead in (0..12).map(|size| " ".repeat(size)) {
            assert_eq!(beside(&value, &format!("{lead}{value}")), lead + "[redacted:password]");
        }
    }
}

#[test]
fn a_value_goes_in_any_spelling() {
    for spelt in ["otter%26Comet%4041", "otter&amp;Comet@41", "otter&\x1b[1mComet@41"] {
        assert_eq!(beside("otter&Comet@41", &format!("a\\n{spelt}.")), "a\\n[redacted:password].");
    }
    assert_eq!(beside("otter417", "run -xotter417"), "run -x[redacted:password]");
}

#[test]
fn short_and_common_values_stay_elsewhere() {
    for value in
        ["otter41", "postgres", "sunshine", "password123", "12345678", "web-shop", "test_user1"]
    {
        assert_eq!(beside(value, &format!("cd {value}")), format!("cd {value}"));
    }
    assert_eq!(beside("otter417", "spotter4170"), "spotter4170");
}

#[test]
fn a_session_carries_values_from_the_filter_to_the_record_and_to_older_text() {
    let (redactor, value) = (Redactor::new(), Fake::new(2).fill("«weak»"));
    let session = redactor.session();
    for (text, known) in [("nothing", 0), ("DB_PASSWORD=@", 1), ("PGPASSWORD=@", 1)] {
        session.redact(&text.replace('@', &value));
        assert_eq!(session.known_values(), known);
    }
    assert!(!format!("{session:?}").contains(&value));

    let record = session.scrub(json!({ &value: [&value] }));
    assert_eq!(*record, json!({ "[redacted:password]": ["[redacted:password]"] }));
    let mut older = format!("{value} PASSWORD=comet555");
    assert_eq!(session.remove_known(&mut older), 1);
    assert_eq!(older, "[redacted:password] PASSWORD=comet555");
}

#[test]
fn one_line_of_a_known_key_goes() {
    let lines = Fake::new(3).fill("«lines:3»");
    let key = Fake::new(3).fill(&format!("BEGIN_PRIVATE KEY-----⏎{lines}⏎END_PRIVATE KEY-----"));
    let line = lines.lines().nth(1).unwrap().to_owned();
    assert_eq!(Redactor::new().scrub(Texts(vec![line, key])).0[0], "[redacted:private-key]");
}

#[test]
fn an_allowed_value_is_not_learnt() {
    let redactor = Redactor::new().allowing(["^otter"]).unwrap();
    assert_eq!(redactor.scrub("otter417 PASSWORD=otter417".to_owned()).findings(), 0);
}
