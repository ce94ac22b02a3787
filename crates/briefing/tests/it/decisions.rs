//! Which choices are told, and what ends them.

use eddy_briefing::FactKind::Decision;

use crate::talk::{assert_all, lines};

const CHOICE: &str = "agent: I chose SQLite over Postgres because the importer runs offline.";

#[test]
fn the_user_closing_words_and_commits_record_decisions() {
    let cases = [
        ("user: Let's go with rounding once on the invoice total.".to_owned(), "The user: “Let's go with"),
        ("user: 在庫の引き当ては注文確定時に行うことにしました。".to_owned(), "The user: “在庫の"),
        ("user: 我决定用消息队列处理退款，因为回调太慢。".to_owned(), "The user: “我决定"),
        (format!("user: Store it.\nedit a.rs\n{CHOICE}"), "The agent: “I chose SQLite"),
        (
            "user: Go.\n$ git commit -m 'Revert the lazy thumbnails, which made the gallery flicker' => 0".to_owned(),
            "A commit: “Revert the lazy",
        ),
        (
            "user: Go.\nform agent: Where should expired carts be stored?\n  - In the archive table\n  - Nowhere\n\
             form user: In the archive table"
                .to_owned(),
            "Asked “Where should expired carts be stored?”, the user chose “In the archive table” [c1#2]",
        ),
    ];
    assert_all(&cases, |(steps, start)| {
        lines(Decision, &[steps]).iter().any(|line| line.starts_with(start))
    });
}

#[test]
fn narration_guesses_and_dropped_work_are_none() {
    let cases = [
        format!("user: Store it.\n{CHOICE}\nedit a.rs\nagent: Done."),
        format!("user: Store it.\nrejected edit a.rs\n{CHOICE}"),
        format!("user: Store it.\nedit a.rs\n{CHOICE}\nuser: No, undo that."),
        "user: Why?\n$ ls => 0\nagent: The root cause was a stale lockfile.".to_owned(),
        "user: Let's go with option 2.".to_owned(),
        "user: Let's go with Option B, since the importer runs offline.".to_owned(),
        "user: I don't want a sidebar in the invoice preview.".to_owned(),
"user: Don't minify the vendor bundle, since the debugger chokes.".to_owned(),
        "user: Maybe we should not cache the rendered invoices.".to_owned(),
        "user: Should we go with Postgres instead, because of the locking?".to_owned(),
        "user: Go.\nform agent: Commit after each milestone of the importer rewrite?\n  - Commit each milestone separately\n\
         form user: Commit each milestone separately"
            .to_owned(),
    ];
    assert_all(&cases, |case| lines(Decision, &[case]).is_empty());
}

#[test]
fn a_later_choice_replaces_an_earlier_one() {
    let first = format!("user: Store it.\nedit a.rs\n{CHOICE}");
    let later = "user: We decided on Postgres for the importer, since SQLite locks.";
    assert_eq!(
        lines(Decision, &[&first, later]),
        [format!("The user: “{}” [c2#0]", &later["user: ".len()..])]
    );
}
