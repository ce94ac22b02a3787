//! `eddy note`.

use crate::support::shop::{first, text_in};
use crate::support::{Home, fake_token};

#[test]
fn a_note_heads_the_brief_redacted_until_it_is_cleared() {
    let home = Home::new();
    home.save(&first(&home));
    text_in(&home, "shop", &["note", "Rotate", &fake_token(), "first"]);
    let brief = text_in(&home, "shop", &["brief"]);
    assert!(
        brief
            .lines()
            .find(|line| line.starts_with("- "))
            .unwrap()
            .starts_with("- Rotate [redacted"),
        "{brief}"
    );
    assert!(text_in(&home, "shop", &["note"]).contains("Rotate"));
    assert!(home.files_holding(&fake_token()).is_empty());

    text_in(&home, "shop", &["note", "--clear"]);
    assert!(!text_in(&home, "shop", &["brief"]).contains("Rotate"));
    assert!(home.error(&["note", " "], 2).contains("1 to 1000 bytes"));
    assert!(
        home.error(&["note", "--project", "nowhere", "Hello"], 1).contains("no project is called")
    );
}
