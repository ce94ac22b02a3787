//! Which sentences are instructions, claims and decisions.

use eddy_briefing::Quote;

use crate::talk::checkpoint;

fn texts(quotes: Vec<Quote>) -> Vec<String> {
    quotes.into_iter().map(|quote| quote.text).collect()
}

fn instructions(prompt: &str) -> Vec<String> {
    texts(checkpoint(&format!("user: {}", prompt.replace('\n', "\n  "))).instructions)
}

/// Fails with every case that `is_right` turns down.
#[track_caller]
fn assert_all<T: std::fmt::Debug>(cases: &[T], is_right: impl Fn(&T) -> bool) {
    let wrong: Vec<_> = cases.iter().filter(|case| !is_right(case)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn instructions_are_found_in_many_voices() {
    let cases = [
        "Never add Redis.",
        "I'd rather you used polars than pandas.",
        "pls dont touch the generated client",
        "DO NOT edit vendor/.",
        "Don’t use `any` in TypeScript.",
        "Remember: always run the formatter before committing.",
        "We never store card numbers.",
        "We use Yarn in this repo.",
        "I don't want any new dependencies.",
        "Going forward, commit messages follow Conventional Commits.",
        "Please stop adding comments to every line.",
        "Can you always ask before deleting files?",
        "All endpoints must return JSON errors.",
        "The legacy folder is off limits.",
        "Leave the lockfile alone.",
        "Fix the import and never commit to main directly.",
        "Avoid global state, e.g. module-level caches.",
        "I prefer small functions over clever ones.",
        "Use httpx instead of requests.",
        "You must not change the public API.",
        "Reply in Portuguese.",
        "Don't use the v2 API for now.",
        "Don't ever force-push.",
        "Migrations should always be reversible.",
        "Note that we can't use GPL code.",
        "Make sure to always pin versions in requirements.txt.",
        "Only use the standard library.",
    ];
    assert_all(&cases, |case| instructions(case) == [*case]);
}

#[test]
fn a_rule_is_general_and_about_the_work_where_a_request_is_not() {
    let pairs = [
        ("Every public function needs a docstring.", "Every card needs a shadow."),
        ("Commit messages should be imperative.", "The button should be blue."),
        ("Secrets belong in Vault.", "Logs are in /var/log/app."),
        ("Prices are always integer cents.", "Login is always slow."),
        ("If you add an endpoint, list it in openapi.yaml.", "If it fails, show me the log."),
        ("After each change, run make check.", "After that, run the build."),
        ("Check with me before upgrading React.", "Ask the API for the second page."),
        ("Use conventional commits.", "Use the second option."),
        ("Write tests first.", "Write tests for the parser."),
        ("We squash merge.", "We use this endpoint for the dashboard."),
        ("I hate barrel files.", "I hate this bug."),
        ("By default, write tests with vitest.", "Rename foo to bar everywhere."),
        ("Redis is a no-go.", "That is a no-go."),
    ];
    assert_all(&pairs, |(rule, other)| {
        instructions(rule) == [*rule] && instructions(other).is_empty()
    });
}

#[test]
fn reports_questions_and_pasted_text_are_no_instructions() {
    let cases = [
        "Never mind.",
        "web:lint: 3:10 Warning: 'a' is unused. Never leave imports behind.",
        "The variable is defined but never used.",
        "The field is optional but must be valid JSON.",
        "<editor-notice>Do not answer these lines.</editor-notice>",
        "If the flag is set, we use local time.",
        "I don't know why it fails.",
        "Don't worry about the styling.",
        "always fails on the second run",
        "The callback never fires.",
        "It always returns null.",
        "We never receive the webhook.",
        "We don't have a staging server.",
        "You never ran the migration.",
        "Should we never cache this?",
        "Don't do that.",
        "Don't commit yet.",
        "No luck, same error.",
        "No, the other file.",
        "It must be a race condition.",
        "Don't forget to add the import.",
        "The linter says \"never use var in new code\" and I disagree.",
        "Look:\n```\n# Never edit this file.\n```",
        "```sh\nDo not run as root.",
        "> Always use the staging key.",
        "See this.\n\n    Never call twice.",
        "WARNING: This is a development server.\nDo not use it in a production deployment.\n\nWhy?",
        "npm WARN deprecated inflight@1.0.6: This module leaks. Do not use it.",
        "The README says:\nAlways run setup first.\nNever skip it.",
        "I get this:\n\nAlways include a key prop.",
    ];
    assert_all(&cases, |case| instructions(case).is_empty());
}

#[test]
fn a_sentence_is_whole_however_it_was_typed() {
    let whole = "Never store the uploaded documents anywhere but in the encrypted bucket, not even briefly.";
    let wrapped = whole.replace(" bucket", "\nbucket");
    let cases = [
        format!("Add uploads. {whole} Thanks!"),
        format!("Add uploads.\r\n\r\n{wrapped}\r\n"),
        format!("\u{feff}**{whole}**"),
        format!("1. Add uploads\n2. {whole}"),
        format!("TypeError: x is undefined\n    at a.js:1:1\n{whole}"),
        format!("It took 40 ms. {whole}"),
    ];
    assert_all(&cases, |case| instructions(case) == [whole]);
}

#[test]
fn an_instruction_ends_when_it_is_withdrawn_and_only_then() {
    let stands = |(first, later): &(&str, &str)| {
        let all =
            texts(checkpoint(&format!("user: {first}\nagent: OK.\nuser: {later}")).instructions);
        all.iter().any(|one| one == first)
    };
    let withdrawn = [
        ("Never add Redis.", "Redis is fine now, ops approved it."),
        ("Never add Redis.", "OK, go ahead and add Redis."),
        ("Never add Redis.", "I changed my mind, let's use Redis."),
        ("Never add Redis.", "Actually, use Redis for the cache."),
        ("Never add Redis.", "Forget that rule."),
        ("Never add Redis.", "The Redis rule no longer applies."),
        ("Don't touch the migrations folder.", "You can edit the migrations now."),
        ("Use conventional commits.", "Stop using conventional commits."),
        ("jQuery is banned.", "jQuery is fine now."),
        ("Always use npm.", "Use pnpm instead of npm."),
        ("Always write docstrings.", "Stop writing docstrings."),
        ("Always run the e2e suite.", "You don't need to run the e2e suite anymore."),
        ("Never push to main.", "Feel free to push to main."),
    ];
    assert_all(&withdrawn, |case| !stands(case));
    let kept = [
        ("Never add Redis.", "Why is Redis so popular?"),
        ("Never add Redis.", "You can add Memcached."),
        ("Never add Redis.", "Don't forget the Redis rule."),
        ("Never add Redis.", "Never mind, I found it."),
        ("Never push to main.", "Go ahead and push to main."),
        ("Never push to main.", "You can push the branch now."),
        ("Never skip tests.", "You can run the tests now."),
        ("Don't touch the tests.", "The tests are fine."),
        ("Always run the e2e suite.", "No need to run the e2e suite."),
    ];
    assert_all(&kept, stands);
}

#[test]
fn only_a_plain_claim_of_success_is_flagged() {
    let is_flagged = |reply: &&str| {
        let one =
            checkpoint(&format!("user: Fix the cart.\n$ pytest => 1\n  1 failed\nagent: {reply}"));
        one.failures[0].claim.is_some()
    };
    let claims = [
        "All tests pass.",
        "Done, all 42 tests are passing now!",
        "The test suite is green.",
        "I ran the tests and they all pass.",
        "Tests passed with no failures.",
        "Everything works now.",
        "The cart test passes.",
        "The tests pass as well.",
        "Fixed the rounding error, and all tests pass.",
        "All tests pass, so this should be ready to merge.",
    ];
    assert_all(&claims, is_flagged);
    let others = [
        "Not all tests pass.",
        "The tests don't pass yet.",
        "The tests should pass now.",
        "We'll have the tests passing soon.",
        "Let me check that all tests pass.",
        "If the tests pass, I'll commit.",
        "Do all tests pass for you?",
        "All tests pass except test_total.",
        "41 tests pass and 1 fails.",
        "The other tests pass.",
        "The cart tests pass. One checkout test still fails.",
        "The tests passed before this change.",
        "The build succeeds.",
        "The test passes a null cart to the helper.",
        "Run pytest to confirm the tests pass.",
        "I need to make the tests pass.",
        "You wrote \"all the tests pass\" in the ticket.",
    ];
    assert_all(&others, |reply| !is_flagged(reply));
}

#[test]
fn a_claim_goes_with_the_failure_that_is_mended() {
    let one = checkpoint("$ pytest => 1\nagent: All tests pass.\nedit a.py\n$ pytest => 0");
    assert!(one.failures.is_empty());
}

#[test]
fn guesses_and_dropped_work_are_no_decisions() {
    let choice = "agent: I chose SQLite over Postgres because the tool runs offline.";
    assert_eq!(checkpoint(&format!("user: Store it.\nedit a.rs\n{choice}")).decisions.len(), 1);
    let cases = [
        format!("user: Store it.\nrejected edit a.rs\n{choice}"),
        format!("user: Store it.\npropose a.rs\n{choice}"),
        format!("user: Store it.\nfailed edit a.rs\n{choice}"),
        format!("user: Store it.\nedit a.rs\n{choice}\nuser: No, undo that."),
        format!("reverted {choice}"),
        "agent: The root cause might be a stale lock file in the cache.".to_owned(),
        "agent: I fixed the issue:\n  - Added the missing parser package to the workspace"
            .to_owned(),
        "agent: Let me find the root cause of the slow export query.".to_owned(),
        "agent: Is the problem caused by the proxy dropping idle sockets?".to_owned(),
    ];
    assert_all(&cases, |case| checkpoint(case).decisions.is_empty());
}

#[test]
fn a_short_decision_counts() {
    let cases = [
        "We decided to use SQLite.",
        "Decision: keep the monolith and split later.",
        "The root cause was a stale lockfile.",
    ];
    assert_all(&cases, |case| texts(checkpoint(&format!("agent: {case}")).decisions) == [*case]);
}

#[test]
fn the_request_is_the_sentence_that_names_the_matter() {
    let cases = [
        ("Tiles are slow at high zoom. Any ideas?", "Tiles are slow at high zoom."),
        (
            "Build the image and push it. Ops wants a fresh tag soon.",
            "Build the image and push it.",
        ),
    ];
    assert_all(&cases, |(said, asked)| {
        texts(checkpoint(&format!("user: {said}")).asked) == [*asked]
    });
}

#[test]
fn the_users_own_todo_stays_open() {
    let one = checkpoint("user: Thanks. TODO: write the runbook\nagent: Noted.");
    assert_eq!(texts(one.todos), ["TODO: write the runbook"]);
}

#[test]
fn items_ticked_off_for_rejected_edits_stay_open() {
    let one = checkpoint(
        "user: Go.\ntodo:\n  [ ] Add paging\nrejected edit a.rs\ntodo:\n  [x] Add paging",
    );
    assert_eq!((texts(one.todos), one.files), (vec!["Add paging".to_owned()], vec![]));
}
