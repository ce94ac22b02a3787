//! Diffs, URIs and JSON Lines.

use std::io::{BufReader, Read, repeat};

use proptest::prelude::*;
use serde_json::{Value, json};
use trajectory_format::diff::{self, Replacement};
use trajectory_format::{Options, json, jsonl, path_from_uri, transcript};

use crate::support::seeded;

#[test]
fn uris_of_every_system() {
    let cases = [
        ("file:///home/me/a%20b/%E6%BD%AE.rs", "/home/me/a b/潮.rs"),
        ("FILE://localhost/etc/hosts", "/etc/hosts"),
        ("file:/srv/c#/a?b", "/srv/c#/a?b"),
        ("file:///c%3A/Users/me", r"c:\Users\me"),
        ("file:///C:/", r"C:\"),
        ("file://C:/src", r"C:\src"),
        ("file://server/share/a", r"\\server\share\a"),
        ("vscode-remote://wsl%2Bubuntu/home/me", "/home/me"),
        ("file:///bad%FF%zz", "/bad\u{fffd}%zz"),
        (r"C:\100%25", r"C:\100%25"),
        ("file:notes", "file:notes"),
        ("https://example.com/a%20b", "https://example.com/a%20b"),
    ];
    for (uri, path) in cases {
        assert_eq!(path_from_uri(uri), path, "{uri}");
    }
}

#[test]
fn bad_characters_become_replacement_characters() {
    let json = b"[\"\\ud83d\\ude00\", \"\\ud83d\\ud83d\\ude00\\uDE00\", \"\\\\ud83d\", \"\\\\\\ud83d\", \"a\xFF\"]";
    let expected = json!(["😀", "\u{fffd}😀\u{fffd}", "\\ud83d", "\\\u{fffd}", "a\u{fffd}"]);
    assert_eq!(json::parse::<Value>(json).unwrap(), expected);
}

#[test]
fn an_overlong_line_costs_only_itself() {
    let long = repeat(b'x').take(jsonl::MAX_LINE_BYTES as u64 + 1);
    let row = &b"\n{\"type\":\"finish\"}\n"[..];
    let reading =
        transcript::reading(BufReader::new(row.chain(long).chain(row)), "t", &Options::default())
            .unwrap();
    assert_eq!((reading.skipped.overlong, reading.into_conversation().steps.len()), (1, 2));
}

#[test]
fn times_in_every_spelling() {
    let spellings = json!([
        "2026-05-28T22:26:40+02:00",
        "2026-05-28 20:26:40",
        1_780_000_000,
        1_780_000_000_000_i64
    ]);
    for value in spellings.as_array().unwrap() {
        assert_eq!(json::timestamp(value).unwrap().as_second(), 1_780_000_000, "{value}");
    }
    for value in json!(["yesterday", 0, -1, 1e300, null, {}]).as_array().unwrap() {
        assert_eq!(json::timestamp(value), None, "{value}");
    }
}

#[test]
fn replacements_are_applied_where_they_fit() {
    let diff = |original, old, new, all| {
        let diff =
            diff::replaced("f", original, &[Replacement { old, new, all }], &Options::default());
        diff.strip_prefix("--- f\n+++ f\n").unwrap().to_owned()
    };
    assert_eq!(diff(Some("a\na\n"), "a", "b", true), "@@ -1,2 +1,2 @@\n-a\n-a\n+b\n+b\n");
    assert_eq!(diff(Some("a\nx\na\n"), "a", "b", false), "@@ -1,3 +1,3 @@\n-a\n+b\n x\n a\n");
    assert_eq!(
        diff(Some("a\r\nb\r\n"), "a\nb", "a\nc", false),
        "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\r\n"
    );
    assert_eq!(diff(Some("other\n"), "a", "b", false), "@@ -1 +1 @@\n-a\n+b\n");
    assert_eq!(diff(None, "", "b", false), "@@ -0,0 +1 @@\n+b\n");
}

/// Applies a diff strictly, as `patch` would with no fuzz.
fn patch(before: &str, diff: &str) -> String {
    let mut old = before.split_inclusive('\n');
    let (mut after, mut taken) = (String::new(), 0);
    let diff = diff.replace("\n\\ No newline at end of file\n", "\0");
    for line in diff.split_inclusive(['\n', '\0']).skip(2) {
        let (sign, text) = line.trim_end_matches('\0').split_at(1);
        if sign == "@" {
            let range = text.split(' ').nth(1).unwrap().trim_start_matches('-');
            let (start, count) = range.split_once(',').unwrap_or((range, "1"));
            let above = start.parse::<usize>().unwrap() - usize::from(count != "0");
            after.extend(old.by_ref().take(above - taken));
            taken = above;
            continue;
        }
        if sign != "+" {
            assert_eq!(old.next(), Some(text));
            taken += 1;
        }
        if sign != "-" {
            after.push_str(text);
        }
    }
    after.extend(old);
    after
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_diff_turns_one_file_into_the_other(
        [head, old, new, tail] in prop::array::uniform4("([aé\r]{0,3}\n){0,60}[aé]?"),
    ) {
        let (before, after) = (format!("{head}{old}{tail}"), format!("{head}{new}{tail}"));
        let diff = diff::unified("f", &before, &after, &Options::default());
        prop_assert_eq!(patch(&before, &diff), after);
    }
}
