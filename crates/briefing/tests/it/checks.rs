//! Failing checks, the commands that work, and pitfalls.

use eddy_briefing::FactKind::{Command, Open, Pitfall};

use crate::talk::{assert_all, checkpoint, lines};

const FAILS: &str =
    "user: Fix the cart.\n$ pytest -x => 1\n  FAILED test_cart.py::test_total - KeyError: 'net'\n";

#[test]
fn a_check_that_still_fails_is_open() {
    let expected =
        "`pytest -x` failed on main: FAILED test_cart.py::test_total - KeyError: 'net' [c1#1]";
    assert_eq!(lines(Open, &[FAILS]), [expected]);
    assert_eq!(lines(Open, &[FAILS, FAILS]), [expected.replace("c1", "c2")]);
    let still_open = [
        "$ pytest -k login => 0",
        "$ pytest --collect-only => 0",
        "$ ruff check => 0",
        "rejected edit a.py\n$ pytest => 0",
        "edit a.py",
        "$ pytest => 130\nagent: I stopped it.",
    ];
    assert_all(&still_open, |later| lines(Open, &[format!("{FAILS}{later}")]).len() == 1);
}

#[test]
fn later_work_ends_a_failure() {
    let cases = [
        "$ uv run pytest => 0",
        "agent: That failure is pre-existing.",
        "edit a.py\n$ pytest test_cart.py => 0",
        "edit a.py\nagent: The total is net now.",
        "$ git commit -am 'Use net totals' => 0\nagent: Shipped.",
        "$ pytest => ?\nagent: All tests pass.",
    ];
    assert_all(&cases, |later| lines(Open, &[format!("{FAILS}{later}")]).is_empty());
    for later in ["user: Again.\n$ pytest => 0", "scripted user: Check.\n$ pytest => 0"] {
        assert_eq!(lines(Open, &[FAILS, later]), [""; 0]);
    }
}

#[test]
fn slips_and_looks_leave_nothing_open() {
    let cases = [
        "$ pytest => 127\n  sh: pytest: command not found",
        "$ npm run tset => 1\n  npm error Missing script: tset",
        "$ grep -rn TODO src => 1",
        "$ gh run view 12 --log-failed => 1\n  FAILED test_cart.py::test_total",
        "$ cd /srv/other && pytest => 1",
        "sub $ pytest => 1",
        "canceled $ pytest => 1",
    ];
    assert_all(&cases, |case| lines(Open, &[format!("user: Go.\n{case}")]).is_empty());
}

#[test]
fn only_a_plain_claim_right_after_the_failure_is_flagged() {
    let is_flagged =
        |rest: &&str| checkpoint(&format!("{FAILS}{rest}")).failures[0].claim.is_some();
    let claims = [
        "agent: All tests pass.",
        "edit a.py\nagent: Done, the tests are passing now!",
        "agent: 所有测试通过。",
    ];
    assert_all(&claims, is_flagged);
    let others = [
        "agent: Not all tests pass.",
        "agent: The tests should pass now.",
        "agent: Do all tests pass for you?",
        "agent: All tests pass except test_total.",
        "agent: The cart tests pass. One checkout test still fails.",
        "agent: The build succeeds.",
        "$ ./check-all => 0\nagent: All tests pass.",
        "agent: All tests pass.\n$ ls => 0",
    ];
    assert_all(&others, |rest| !is_flagged(rest));
}

#[test]
fn the_usual_spelling_of_each_check_is_told() {
    let usual = "user: Go.\n$ cd web && just test 2>&1 | tail -5 => 0\n  Tests 12 passed\n$ ruff check . => 0";
    let once = "user: Go.\n$ cd web && just test cart => 0\n$ cargo build => 0";
    let expected = ["Test: `just test` in web. Lint: `ruff check .` [c3#1]"];
    assert_eq!(lines(Command, &[usual, usual, usual, once]), expected);
    let obvious =
        "user: Go.\n$ go test ./... => 0\n$ cd web && npm run lint => 0\n$ vale sync => 0";
    assert_eq!(lines(Command, &[obvious; 3]), [""; 0]);
}

#[test]
fn a_failure_that_recurs_is_a_pitfall_with_what_helped() {
    let cases = [
        (
            "$ python tools/seed.py => 127\n  sh: python: command not found\n$ python3 tools/seed.py => 0",
            "`python3 tools/seed.py` worked.",
        ),
        (
            "$ make test => 2\n  error: no such table: rates\n$ make migrate => 0\n$ make test => 0",
            "It worked after `make migrate`.",
        ),
        (
            "$ git push => 128\n  fatal: cannot reach the proxy\nagent: The sandbox blocks the network.\n$ git push => 0",
            "`git push` failed. The agent found: “The sandbox blocks the network.” [",
        ),
        (
            "$ npm test => 1\n  FAIL vendor/old/a.test.js\nagent: The runner picks up the tests in `vendor/old`. Let me check ours.",
            "The agent found: “The runner picks up the tests in `vendor/old`.” [",
        ),
        (
            "$ cargo test net tax => 1\n  error: unexpected argument 'tax' found\nagent: It takes one filter only.\n$ cargo test net => 0",
            "`cargo test net` worked. The agent found: “It takes one filter only.”",
        ),
    ];
    assert_all(&cases, |(steps, cure)| {
        let met = format!("user: Go.\n{steps}");
        let found = lines(Pitfall, &[&met, &met]);
        found.len() == 1 && found[0].contains(cure) && lines(Pitfall, &[&met]).is_empty()
    });
}

#[test]
fn bugs_slips_skipped_guards_and_faults_that_are_gone_are_no_pitfalls() {
    let cases = [
        "$ pytest => 1\n  KeyError: 'net'\nedit a.py\n$ pytest => 0",
        "$ pytest => 1\n  KeyError: 'net'\n$ pytest test_other.py => 0",
        "$(docs) npm test => 1\n  npm error Missing script: test\n$ npm test => 0",
        "$ git commit -m a => 1\n  error: the hook refused\n$ git commit -m a --no-verify => 0",
        "$ git push origin main => 1\n  error: failed to push some refs\n$ git push --force origin main => 0",
        "$ npm test => 1\n  FAIL a.test.js\nagent: That failure is pre-existing and unrelated to the change.",
        "$ rg total src/x => 2\n  rg: src/x: No such file or directory\n$ rg total src => 0",
    ];
    assert_all(&cases, |steps| lines(Pitfall, &vec![format!("user: Go.\n{steps}"); 2]).is_empty());
    let met = "user: Go.\n$ python seed.py => 127\n  sh: python: command not found\n$ python3 seed.py => 0";
    assert_eq!(lines(Pitfall, &[met, met, "user: Go.\n$ python seed.py => 0"]), [""; 0]);
}
