//! Text of any kind fits the screen, and stays text.

use eddy::Highlighter;
use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::history::{chat, command, edit, home, prompt, reply};
use super::rig::text_of;
use crate::line::Line;
use crate::render::markdown;
use crate::theme::PLAIN;

const HOSTILE: &str =
    "a\x1b[2Jb \x1b]52;c;aGk=\x07 c\u{9b}31m d\u{202e}e &#27;[2J &#155; &#x202e; \r\x08\t.";

fn runner(cases: u32) -> TestRunner {
    let seed = RngSeed::Fixed(19);
    TestRunner::new(Config {
        cases,
        rng_seed: seed,
        failure_persistence: None,
        ..Config::default()
    })
}

fn assert_fits_as_text(rows: &[Line], width: usize) {
    for row in rows {
        assert!(row.width() <= width, "wider than {width}: {:?}", row.text());
        assert!(!row.text().contains(|c: char| c.is_control() || c == '\u{202e}'), "{row:?}");
    }
}

#[test]
fn markdown_is_rendered() {
    let text = "# Plan\n\nEdit __init__.py, *then* see [the guide](https://example.com/guide).\n\n\
        1. A first item that is long enough to be wrapped\n   - [x] nested\n2. Second\n\n\
        > Quoted\n\n```diff\n-old\n+new item\n```\n\n---\n\n\
        | Name | 説明 |\n|---|---|\n| `retry` | 失敗したときにもう一度だけ同じ要求を送ります |";
    assert_snapshot!(text_of(&markdown(text, PLAIN, 36, &mut Highlighter::of("items"))));
}

#[test]
fn any_markdown_fits_and_loses_no_word() {
    let pieces = [
        "word",
        "word ",
        "漢字",
        "👩‍👩‍👧",
        "e\u{301}",
        " ",
        "\n",
        "\n\n",
        "\n- ",
        "\n> ",
        "\n1. ",
        "    ",
        "**",
        "`",
        "\n# ",
        "\n\n|a|b|\n|-|-|\n|c|d|\n\n",
        "<b>",
        HOSTILE,
    ];
    let texts = prop::collection::vec(select(pieces.to_vec()), 0..40).prop_map(|all| all.concat());
    let check = |(text, width): (String, usize)| {
        let rows = markdown(&text, PLAIN, width, &mut Highlighter::of("word 字"));
        assert_fits_as_text(&rows, width);
        let shown: String = rows.iter().map(Line::text).collect();
        for character in ['w', '漢'] {
            assert_eq!(shown.matches(character).count(), text.matches(character).count());
        }
        Ok(())
    };
    runner(300).run(&(texts, 4..60_usize), check).unwrap();
}

#[test]
fn any_keys_at_any_size_leave_a_screen_that_fits() {
    let home = home();
    let steps =
        [prompt(HOSTILE), command(HOSTILE, HOSTILE, 1), edit(HOSTILE, "", HOSTILE), reply(HOSTILE)];
    let mut hostile = chat(19, steps);
    (hostile.title, hostile.branch) = (Some(HOSTILE.to_owned()), Some(HOSTILE.to_owned()));
    home.save(&hostile);
    let keys = "Enter Enter Enter Esc ↓ ↓ ↑ End Space b n N t f e z o / ? c y G 错 ^P ^T Backspace";
    let keys = select(keys.split(' ').collect::<Vec<_>>());
    let size = prop_oneof![(0..12_usize, 0..8_usize), (12..150_usize, 8..40_usize)];
    let check = |presses: Vec<(&str, (usize, usize), bool)>| {
        let mut rig = home.browse(80, 24);
        for (key, size, lets_worker_finish) in presses {
            rig.size = size;
            rig.press_in_haste(key).advance();
            if lets_worker_finish {
                rig.settle();
            }
            let rows = rig.rows();
            assert_eq!(rows.len(), size.1);
            assert_fits_as_text(&rows, size.0);
        }
        Ok(())
    };
    runner(24).run(&prop::collection::vec((keys, size, any::<bool>()), 40), check).unwrap();
}
