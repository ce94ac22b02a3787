//! Marker-delimited blocks, and the limits on their files.

use config_edit::{Piece, PieceState, SizeLimit};

use crate::scratch::{BODY, Scratch, installed, outcomes, refused};

const START: &str = "<!-- tool:start -->";
const END: &str = "<!-- tool:end -->";

fn block(scratch: &Scratch, name: &str) -> Piece {
    scratch.block(name, BODY)
}

fn marked() -> String {
    format!("{START}\n{BODY}\n{END}")
}

#[test]
fn a_block_follows_the_files_line_endings() {
    let marked = marked();
    assert_eq!(installed("", block), format!("{marked}\n"));
    assert_eq!(installed("mine", block), format!("mine\n\n{marked}"));
    assert_eq!(installed("\u{feff}mine\n", block), format!("\u{feff}mine\n\n{marked}\n"));
    assert_eq!(installed("mine\r\n", block), format!("mine\n\n{marked}\n").replace('\n', "\r\n"));
}

#[test]
fn broken_markers_are_named_and_left_alone() {
    for (text, reason) in [
        (format!("a\n{START}\nmine\n"), format!("line 2: `{START}` has no `{END}`")),
        (format!("{START}\nmine\n{}\n", marked()), format!("line 1: `{START}` has no `{END}`")),
        (format!("mine\n{END}\n{START}\n"), format!("line 2: `{END}` has no `{START}`")),
    ] {
        assert!(refused(text, block).starts_with(&reason));
    }
}

#[test]
fn a_marker_in_a_sentence_is_no_marker() {
    assert!(installed(&format!("See `{START}` below.\n"), block).contains(&marked()));
}

#[test]
fn piled_up_copies_become_one() {
    let mut scratch = Scratch::with("file", format!("a\n\n{0}\nb\n\n{0}\n\n{0}\n", marked()));
    assert_eq!(outcomes(&scratch.install(&[block(&scratch, "file")])), ["Update"]);
    assert_eq!(scratch.read("file"), format!("a\n\n{}\nb\n", marked()));
}

#[test]
fn text_written_in_or_after_the_block_stays() {
    for (from, to, left) in [
        (END, format!("{END}\nafter"), "mine\nafter"),
        (END, format!("{END}appended"), "mine\n\nappended"),
        (END, format!("Use tabs.\n{END}"), "mine\n\nUse tabs."),
        ("first", "last".into(), "mine"),
    ] {
        for reinstall in [false, true] {
            let mut scratch = Scratch::with("file", "mine");
            scratch.install(&[block(&scratch, "file")]);
            scratch.replace("file", from, &to);
            if reinstall {
                scratch.install(&[block(&scratch, "file")]);
                assert!(scratch.read("file").contains(&marked()));
            }
            scratch.uninstall();
            assert_eq!(scratch.read("file").replace("\n\n", "\n"), left.replace("\n\n", "\n"));
        }
    }
}

#[test]
fn the_limit_counts_the_users_text() {
    let room = 6_000 - marked().len() - 2;
    assert_eq!(installed(&"x".repeat(room), block).len(), 6_000);
    assert_eq!(
        refused("x".repeat(room + 1), block),
        "6001 characters with this text in it, over the limit of 6000"
    );
    let in_bytes =
        |s: &Scratch, name: &str| Piece::block(&s.path(name), BODY, Some(SizeLimit::Bytes(16_384)));
    assert!(refused("é".repeat(8_192), in_bytes).contains("bytes with this text in it"));
}

#[test]
fn a_file_over_the_limit_only_in_bytes_earns_a_warning() {
    let mut scratch = Scratch::with("file", "語".repeat(2_500));
    let changes = scratch.install(&[block(&scratch, "file")]);
    assert_eq!(outcomes(&changes), ["Add"]);
    assert!(changes[0].warning.as_ref().unwrap().starts_with("2580 characters but 7580 bytes"));
}

#[test]
fn shrinking_and_removal_work_over_the_limit() {
    let mut scratch = Scratch::with("file", "mine\n");
    scratch.install(&[block(&scratch, "file")]);
    let long = "x".repeat(7_000);
    scratch.replace("file", "mine", &long);
    assert_eq!(scratch.install(&[block(&scratch, "file")])[0].state(), PieceState::Blocked);
    assert_eq!(outcomes(&scratch.install(&[scratch.block("file", "Short.")])), ["Update"]);
    scratch.uninstall();
    assert_eq!(scratch.read("file"), long + "\n");
}

#[test]
fn an_oversized_file_is_not_written() {
    let mut scratch = Scratch::new();
    let rule = Piece::file(
        &scratch.path("rules/big.md"),
        "rule",
        "x".repeat(12_000),
        Some(SizeLimit::Characters(12_000)),
    );
    let changes = scratch.install(&[rule]);
    assert!(outcomes(&changes)[0].ends_with("over the limit of 12000"));
    assert!(scratch.tree().is_empty());
}
