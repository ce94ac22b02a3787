//! What a conversation is told again after a compaction.

use eddy_briefing::BRIEF_BYTES;

use crate::talk;

fn recap(steps: &str) -> Option<String> {
    let conversations = talk::series(&[steps]);
    let source = &talk::sources("/work/app", &conversations)[0];
    let plan = source.checkpoint.plan.map(|step| &conversations[0].steps[step]);
    source.recap(plan, &talk::brief("/work/app", &conversations))
}

const PLAN: &str =
    "planned user: Implement the following plan:\n  # Export to CSV\n  Quote commas.";

#[test]
fn it_has_the_rules_the_limits_the_open_work_and_the_plan() {
    let steps = format!(
        "{PLAN}\nuser: Never add Redis. Don't rename the columns.\ntodo:\n  [ ] Add the header row"
    );
    let text = recap(&steps).unwrap();
    for part in ["Never add Redis.", "Don't rename the columns.", "header row", "> Quote commas."] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn what_has_ended_is_left_out() {
    let commit = "edit a.py\n$ git commit -am 'Export to CSV' => 0\nagent: Done.";
    assert_eq!(recap(&format!("{PLAN}\n{commit}")), None);
    assert_eq!(recap("user: Don't touch the parser.\nuser: You can touch the parser now."), None);
}

#[test]
fn a_long_plan_is_cut_to_the_room_of_a_brief() {
    for line in ["\n  x", "\n  列を引用符で囲む。"] {
        let text = recap(&format!("{PLAN}{}", line.repeat(5000))).unwrap();
        assert!((BRIEF_BYTES - 50..=BRIEF_BYTES).contains(&text.len()), "{}", text.len());
    }
}

#[test]
fn a_program_binds_the_conversation_that_it_prompts() {
    let text = recap("scripted user: Fix the tests. Never add type hints.").unwrap();
    assert!(text.contains("## Limits that its prompts set\n- “Never add type hints.”"), "{text}");
    assert_eq!(recap("scripted user: Never add type hints.\nuser: Fix the tests."), None);
}
