//! Where work stands, and what it left open.

use eddy_briefing::FactKind::{Open, Work};

use crate::talk::{assert_all, lines};

pub const SHIPPED: &str = "user: Add paging to the order list.
edit orders.py
$ git commit -am 'Page the order list by key' => 0
  [paging 1a2b3c4] Page the order list by key
$ gh pr create --fill => 0
  https://example.test/shop/app/pull/41
agent: Paging is in, 50 orders a page. Want me to merge it?
";

#[test]
fn the_last_work_is_told_with_its_closing_words_and_results() {
    let expected = [
        "Last conversation, begun as “Add paging to the order list.” (claude, 60 minutes ago, on paging). \
         Closing words: “Paging is in, 50 orders a page.” PR #41. \
         Commit: 1a2b3c4 “Page the order list by key”. The checkout is on main now. [c1#4]",
    ];
    assert_eq!(lines(Work, &[SHIPPED]), expected);
    assert_eq!(lines(Work, &[&format!("{SHIPPED}user: thanks\nagent: You're welcome!")]), expected);
    let after_a_script =
        lines(Work, &[SHIPPED, "scripted user: Summarise batch 3.\nagent: Paging."]);
    assert!(after_a_script.len() == 1 && after_a_script[0].ends_with("[c1#4]"));
}

#[test]
fn a_merge_is_known_from_the_user_or_a_command() {
    let state = |later: &[&str]| lines(Work, later).concat().contains("PR #41 was merged.");
    for rest in
        ["user: merged", "user: マージしました", "user: Merge it.\n$ gh pr merge --squash => 0"]
    {
        assert!(state(&[&format!("{SHIPPED}{rest}")]), "{rest}");
    }
    for rest in [
        "user: is it merged?",
        "user: Merge it.\n$ gh pr merge 41 => 1",
        "user: Wait until it is merged, if you can.",
    ] {
        assert!(!state(&[&format!("{SHIPPED}{rest}")]), "{rest}");
    }
}

#[test]
fn a_question_does_not_hide_the_last_change() {
    let found =
        lines(Work, &[SHIPPED, "user: What does the tax table hold?\nagent: One rate a country."]);
    assert!(
        found[0].starts_with("Last conversation, begun as “What does")
            && found[1].starts_with("Earlier: “Add paging"),
        "{found:?}"
    );
}

#[test]
fn each_way_of_stopping_is_told() {
    let cases = [
        (
            "planned user: Implement the following plan:\n  # Export to CSV\nedit a.py\nagent: Done.",
            "Last conversation, begun as “Export to CSV”",
        ),
        (
            "user: Add the CSV export.\nagent: Now the header row.\nedit a.py",
            "Stopped in mid-work, after: “Now the header row.”",
        ),
        ("user: Add the CSV export.\nrejected edit a.py\nagent: Added.", "No edit was kept for:"),
        (
            "user: Add the CSV export.\nfailed edit a.py\n$ ./patch.sh => 0\nagent: Added.",
            "Closing words: “Added.”",
        ),
        (
            "user: Add the CSV export.\nedit a.py\n$ pytest => 0\nagent: Added.",
            "Edited: a.py. Passed: `pytest`.",
        ),
        ("user: Add the CSV export.\nerror: Out of credit", "Stopped by an error: “Out of credit”"),
        (
            "user: Add the CSV export. Don't rename the columns.\nedit a.py",
            "For that work, the user said: “Don't rename",
        ),
    ];
    assert_all(&cases, |(steps, part)| lines(Work, &[steps]).concat().contains(part));
}

#[test]
fn loose_ends_stay_until_later_work_covers_them() {
    let cases = [
        (
            "todo:\n  [x] Add the bucket\n  [ ] Document the retry header",
            "To do: “Document the retry header”",
        ),
        (
            "edit a.py\nagent: The limiter is in. The retry header for batch uploads is not yet documented.",
            "Left: “The retry header",
        ),
        (
            "edit a.py\nagent: The limiter is in. Should internal keys get the retry header?",
            "Unanswered: “Should internal",
        ),
    ];
    assert_all(&cases, |(steps, start)| {
        let left = format!("user: Add rate limits.\n{steps}");
        let after = |later: &str| lines(Open, &[&left, later]);
        after("user: Fix the footer colour.\nedit a.css\nagent: Fixed.")
            .iter()
            .any(|line| line.starts_with(start))
            && after(
                "user: Document the retry header for internal keys.\nedit api.md\nagent: Done.",
            )
            .is_empty()
    });
}

#[test]
fn offers_answered_questions_and_forgotten_ticks_are_not_open() {
    let cases = [
        "edit a.py\nagent: Done. Would you like me to add burst limits too?",
        "agent: Should internal keys be exempt?\nuser: Yes.\nedit a.py\nagent: Done.",
        "todo:\n  [>] Add the token bucket\n  [x] Document the retry header\nagent: Done.",
        "todo:\n  [>] Add the token bucket\nedit a.py\nagent: The token bucket is in.",
    ];
    assert_all(&cases, |steps| {
        lines(Open, &[&format!("user: Add rate limits.\n{steps}"), "user: Hello there."]).is_empty()
    });
}

#[test]
fn items_ticked_off_for_rejected_edits_stay_open() {
    let steps = "user: Go.\ntodo:\n  [ ] Add paging\nrejected edit a.rs\ntodo:\n  [x] Add paging";
    assert_eq!(lines(Open, &[steps]), ["To do: “Add paging” [c1#3]"]);
}

#[test]
fn the_last_request_is_told_only_if_it_was_the_last() {
    let asked =
        format!("{SHIPPED}user: Now sort the orders by date.\nedit orders.py\nagent: Sorted.\n");
    assert!(lines(Work, &[&asked])[0].contains("Last asked: “Now sort the orders by date.”"));
    let gone_on = format!("{asked}user: yes\nedit orders.py\nagent: Also by total.");
    assert!(!lines(Work, &[gone_on])[0].contains("Last asked"));
}

#[test]
fn a_commit_or_pull_request_of_earlier_work_is_left_out() {
    let cases = [
        "user: Now the export.\n$ git switch -c export => 0\n  Switched to a new branch 'export'\nedit a.py\nagent: Begun.",
        "user: merged\nuser: Tidy up.\nedit a.py\n$ ./save.sh => 0\nagent: Saved as 9f8e7d6.",
    ];
    assert_all(&cases, |rest| {
        let line = &lines(Work, &[format!("{SHIPPED}{rest}")])[0];
        !line.contains("#41") && !line.contains("1a2b3c4")
    });
}

#[test]
fn closing_words_mark_where_code_was_left_out() {
    let steps = "user: Go.\nedit a.py\nagent: Checked with:\n  ```\n  make test\n  ```\n  Nothing else was run.";
    assert!(lines(Work, &[steps])[0].contains("“Checked with: … Nothing else was run.”"));
}

#[test]
fn a_script_that_changed_the_project_is_the_last_work_and_sets_no_rules() {
    let script = "scripted user: Rename the basket module. Never touch the tests.\nedit a.py";
    let told = crate::talk::brief("/work/app", &crate::talk::series(&[SHIPPED, script])).facts();
    assert!(told[0].text.contains("Rename the basket module."), "{told:?}");
    assert!(
        told.iter().all(|fact| fact.kind == Work && !fact.text.contains("the user")),
        "{told:?}"
    );
}

#[test]
fn long_closing_words_keep_their_last_sentence() {
    let middle = "The worker had written nothing by then. ".repeat(12);
    let steps = format!(
        "user: Is it stuck?\n$ ps => 0\nagent: It died. {middle}I have started it again. Want me to wait?"
    );
    assert!(lines(Work, &[steps])[0].contains("by then. … I have started it again.”"));
}

#[test]
fn an_unanswered_prompt_is_told_whatever_it_says() {
    let line = &lines(Work, &[format!("{SHIPPED}user: Now rebase, and never squash.")])[0];
    assert!(line.contains("No answer came to: “Now rebase, and never squash.”"), "{line}");
}

#[test]
fn a_last_reply_without_prose_is_still_the_last() {
    let steps =
        format!("{SHIPPED}user: /release\n$ ./release.sh => 0\nagent: ```\n  Released 2.1\n  ```");
    assert!(lines(Work, &[steps])[0].contains("Closing words: “Released 2.1”"));
}

#[test]
fn a_later_request_is_not_called_the_beginning() {
    let steps =
        "user: /status\nagent: All quiet.\nuser: Add the CSV export.\nedit a.py\nagent: Added.";
    assert!(lines(Work, &[steps])[0].starts_with("Last conversation, in part on “Add the CSV"));
}
