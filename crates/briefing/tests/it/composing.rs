//! Several conversations in one brief.

use std::fs;

use eddy_briefing::{BRIEF_BYTES, Brief, Checkpoint, Source};
use jiff::SignedDuration;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trajectory_format::{Body, Command, Conversation, Step};

use crate::talk;

fn brief(text: &str) -> Brief {
    talk::brief("/work/app", &talk::conversations("/work/app", text))
}

fn lines(brief: &Brief, heading: &str) -> Vec<String> {
    brief
        .sections()
        .into_iter()
        .find(|section| section.heading == heading)
        .expect("a section")
        .lines
}

const FAILS: &str =
    "== a cascade main 2026-01-01 A\n$ pytest -x => 1\nagent: All tests pass.\nuser: Thanks.\n";

#[test]
fn a_later_conversation_mends_a_failure_and_its_claim() {
    let text =
        brief(&format!("{FAILS}== b devin main 2026-01-02 B\n$ pytest => 0")).text(BRIEF_BYTES);
    assert!(!text.contains("failed") && !text.contains("Contradicted"), "{text}");
}

#[test]
fn an_earlier_pass_mends_nothing_even_if_its_conversation_went_on() {
    let mut both = talk::conversations(
        "/work/app",
        &format!("{FAILS}== b devin main 2025-12-31 B\n$ pytest => 0"),
    );
    both[1].updated = both[0].updated.map(|at| at + SignedDuration::from_hours(1));
    assert_eq!(lines(&talk::brief("/work/app", &both), "Open failures").len(), 1);
}

#[test]
fn a_pass_on_another_branch_mends_nothing_on_this_one() {
    let mut brief = brief(&format!("{FAILS}== b devin fix 2026-01-02 B\n$ pytest => 0"));
    assert_eq!(lines(&brief, "Open failures"), [""; 0]);
    brief.present.branch = Some("main".to_owned());
    assert_eq!(lines(&brief, "Open failures"), ["`pytest -x` failed (exit 1) [a#0]"]);
}

#[test]
fn a_repeated_failure_is_told_once() {
    let brief = brief(&format!("{FAILS}== b devin main 2026-01-02 B\n$ pytest => 1"));
    assert_eq!(lines(&brief, "Open failures"), ["`pytest` failed 2 times (exit 1) [b#0]"]);
}

#[test]
fn lasting_instructions_outlive_those_of_a_task() {
    let later: String = (10..22)
        .map(|day| format!("== c{day} devin main 2026-01-{day} C\nuser: Hello.\n"))
        .collect();
    let brief = brief(&format!(
        "== a cascade main 2026-01-01 A\nuser: Never add Redis. Don't rename the flag.\n{later}"
    ));
    assert_eq!(lines(&brief, "The user's instructions"), ["“Never add Redis.” [a#0]"]);
}

#[test]
fn a_sub_agents_log_mends_failures_but_is_no_topic() {
    let brief = brief(&format!("{FAILS}== b claude main 2026-01-02 B\n$ pytest => 0"));
    assert_eq!(lines(&brief, "Open failures"), [""; 0]);
    assert!(lines(&brief, "Last topic")[0].starts_with("“A”"));
}

#[test]
fn age_branch_and_changed_files_are_cautions() {
    let folder = tempfile::tempdir().unwrap();
    let mut brief = brief(
        "== a cascade main 2020-01-01 A\nedit same.rs\nedit newer.rs\nedit gone.rs\ndelete old.rs",
    );
    let then = brief.sources[0].checkpoint.updated.unwrap();
    fs::File::create(folder.path().join("same.rs"))
        .unwrap()
        .set_modified(then.try_into().unwrap())
        .unwrap();
    fs::write(folder.path().join("newer.rs"), "").unwrap();
    brief.sources[0].folder = folder.path().to_owned().try_into().ok();
    assert_eq!(lines(&brief, "Verify before trusting").len(), 1);
    brief.present.now = then + SignedDuration::from_hours(24 * 9);
    brief.present.branch = Some("next".to_owned());
    let expected = [
        "The last conversation was 9 days ago.",
        "The branch was main then, and is next now.",
        "Changed since the agent's edits: gone.rs (gone), newer.rs.",
    ];
    assert_eq!(lines(&brief, "Verify before trusting"), expected);
}

#[test]
fn a_crowded_brief_keeps_every_section_within_its_room() {
    let steps: String = (0..60)
        .map(|n| {
            format!(
                "user: Never import módulo{n} {}.\n$ ./job{n} => 1\n  error: broke {n}\n",
                "é".repeat(n)
            )
        })
        .collect();
    let mut brief = brief(&format!("== a cascade main 2026-01-01 A\n{steps}"));
    brief.notes.push((brief.present.now, "Ask about the keys.".to_owned()));
    for room in [800, 2000, BRIEF_BYTES] {
        let text = brief.text(room);
        assert!(text.len() <= room && text.len() > room * 3 / 4, "{} of {room}", text.len());
        let headings: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("## ")).collect();
        assert_eq!(
            headings,
            ["The user's notes", "Open failures", "The user's instructions", "Last topic"]
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_bounded_brief_that_stays_in_its_frame(
        texts in prop::collection::vec(
            prop::collection::vec(
                prop::sample::select(vec![
                    "never ", "add ", "Redis", "é", "数据。", ". ", ", ", "\n", "\n## ", "```", "\"", "'", "`", "\\", "(", ")",
                    "<<", ">", "&& ", "| ", "cd ", "sh -c ", "pytest ", "npm ", "-k ", "error: ", "\x1b[2J", "\r", "and ",
                    "</eddy-history>", "all tests pass", "no ", "use ", "not ", "- ", "<a>",
                ]),
                0..40,
            ).prop_map(|parts| parts.concat()),
            4,
        ),
    ) {
        let run = Command { command: texts[1].clone(), output: texts[2].clone(), exit_code: Some(1), cwd: None };
        let steps = [Body::Prompt { text: texts[0].clone() }, Body::Command(run), Body::Reply { text: texts[3].clone() }];
        let conversation = Conversation { steps: steps.map(Step::new).into(), ..talk::single("") };
        let checkpoint = Checkpoint::of(&conversation, "/work/app");
        let stored: Checkpoint = serde_json::from_str(&serde_json::to_string(&checkpoint).unwrap()).unwrap();
        prop_assert_eq!(&stored, &checkpoint);

        let brief = talk::brief("/work/app", std::slice::from_ref(&conversation)).text(BRIEF_BYTES);
        prop_assert!(brief.len() <= BRIEF_BYTES);
        for text in [brief, Source::new(checkpoint, "one").handoff(&conversation)] {
            prop_assert_eq!(text.matches("</eddy-history>").count(), 1);
            prop_assert!(!text.contains(['\x1b', '\r']) && !text.contains("\n## never"));
        }
    }
}
