//! The page as a whole: its room, its frame, dismissals, teammates and the handoff.

use eddy_briefing::FactKind::{Habit, Rule, Work};
use eddy_briefing::{BRIEF_BYTES, Brief, Checkpoint, Dismissal, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trajectory_format::{Body, Command, Conversation, Step};

use crate::talk::{self, lines_of};

fn brief(all: &[&str]) -> Brief {
    talk::brief("/work/app", &talk::series(all))
}

#[test]
fn a_crowded_brief_keeps_every_section_within_its_room() {
    let turn = |n| {
        format!(
            "user: Never import módulo{n} {}.\n$ pytest t{n}.py => 1\n  error: broke {n}\n",
            "é".repeat(n)
        )
    };
    let mut brief = brief(&[&(0..60).map(turn).collect::<String>()]);
    brief.notes.push((brief.present.now, "Ask about the keys.".to_owned()));
    for room in [1100, 2000, BRIEF_BYTES] {
        let text = brief.text(room);
        assert!(text.len() <= room, "{} of {room}", text.len());
        let headings: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("## ")).collect();
        assert_eq!(
            headings,
            ["The user's notes", "Where work stands", "The user's rules", "Still open"]
        );
    }
}

#[test]
fn a_dismissal_outlasts_new_step_numbers_and_new_examples() {
    let first = [
        "user: Never add Redis. Update the changelog.",
        "user: update the changelog",
        "user: update the changelog",
    ];
    let before = brief(&first);
    let dismissed = before.facts().into_iter().filter(|fact| fact.kind != Work);
    let dismissals: Vec<_> =
        dismissed.map(|fact| Dismissal::of(&fact, before.present.now)).collect();
    assert_eq!(dismissals.len(), 2);

    let shifted = format!("agent: Hello.\n{}", first[0]);
    let mut all =
        vec![&shifted, first[1], first[2], "user: Make sure to update the changelog first."];
    let after = Brief { dismissals: dismissals.clone(), ..brief(&all) };
    assert_eq!([lines_of(&after, Rule), lines_of(&after, Habit)].concat(), [""; 0]);

    all.push("user: Never add Redis.");
    assert_eq!(lines_of(&Brief { dismissals, ..brief(&all) }, Rule), ["“Never add Redis.” [c5#0]"]);
}

#[test]
fn a_conversation_can_be_left_out_of_its_own_brief() {
    let mut brief = brief(&[
        "user: Add paging to orders. Never add Redis.",
        "user: Fix the footer colour. Never use jQuery.",
    ]);
    brief.leave_out("c2");
    let text = brief.text(BRIEF_BYTES);
    assert!(
        text.contains("Last conversation, begun as “Add paging")
            && text.contains("Redis")
            && !text.contains("c2#"),
        "{text}"
    );
}

#[test]
fn a_handoff_carries_the_plan_and_the_limits() {
    let all = talk::series(&[
        "planned user: Implement the following plan:\n  # Export\n  1. Stream the rows\nedit a.py\n\
         user: Don't rename the columns.\nagent: The columns keep their names, as the importer expects.",
    ]);
    let packet =
        talk::sources("/work/app", &all)[0].handoff(&all[0], &talk::brief("/work/app", &all));
    for part in [
        "## Plan\n",
        "> 1. Stream the rows\n",
        "limits for this work\n- “Don't rename the columns.” [c1#2]",
    ] {
        assert!(packet.contains(part), "no {part} in {packet}");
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
                    "</eddy-history>", "all tests pass", "no ", "use ", "not ", "- ", "<a>", "以后", "、", "「", "İ", "](", "[", ":", "git commit -m ",
                ]),
                0..40,
            ).prop_map(|parts| parts.concat()),
            4,
        ),
    ) {
        let run = Command { command: texts[1].clone(), output: texts[2].clone(), exit_code: Some(1), ..Command::default() };
        let steps = [Body::Prompt { text: texts[0].clone() }, Body::Command(run), Body::Reply { text: texts[3].clone() }];
        let conversation = Conversation { steps: steps.map(Step::new).into(), ..talk::single("") };
        let checkpoint = Checkpoint::of(&conversation, "/work/app");
        let stored: Checkpoint = serde_json::from_str(&serde_json::to_string(&checkpoint).unwrap()).unwrap();
        prop_assert_eq!(&stored, &checkpoint);

        let whole = talk::brief("/work/app", std::slice::from_ref(&conversation));
        let brief = whole.text(BRIEF_BYTES);
        prop_assert!(brief.len() <= BRIEF_BYTES);
        for text in [brief, Source::new(checkpoint, "one").handoff(&conversation, &whole)] {
            prop_assert_eq!(text.matches("</eddy-history>").count(), 1);
            prop_assert!(!text.contains(['\x1b', '\r']) && !text.contains("\n## never"));
        }
    }
}
