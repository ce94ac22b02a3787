use eddy_shell::{Job, StepOutcome, Verdict, error_line};
use trajectory_format::Status;

use crate::{run, step};

#[track_caller]
fn assert_all(verdict: Verdict, records: &[&str]) {
    for record in records {
        assert_eq!(run(record).verdict, verdict, "{record}");
    }
    assert_eq!(verdict.name().parse(), Ok(verdict));
}

#[test]
fn passes() {
    assert_all(
        Verdict::Passed,
        &[
            "make => 0\nerror: ignored",
            "git commit -m x | tail => 0\n[main 1a2b3c4] Handle the error: no user",
            "cat build.log | tail => 0\nerror: an old one",
            "pytest | tail -3 => 0\nERROR: provoked on purpose\n12 passed, 1 xfailed",
            "bun test | tail => 0\nFailed delivery was retried\n 9 pass\n 0 fail",
            "pytest; grep x log => 1\n3 passed in 1s",
            "cargo test => ?\ntest result: ok. 2 passed; 0 failed",
            "cargo test | tail => 0\nDoc-tests app\ntest result: ok. 0 passed; 0 failed",
            "go test ./... | tail => 0\n? shop [no test files]\nok shop/api 0.1s",
            "npm run typecheck 2>&1 | tail => 0\n> tsc --noEmit",
            "npm install | tail => 0\nadded 12 packages",
        ],
    );
}

#[test]
fn failures() {
    assert_all(
        Verdict::Failed,
        &[
            "make => 2",
            "git rebase -z; echo => 0\nerror: unknown switch\npass the argument on",
            "timeout 60 pytest => 124",
            "pytest => 1\n3 passed\nCoverage is too low",
            "ls missing => 2",
            "grep '(' a => 2",
            "cat missing | head => 0\ncat: missing: No such file or directory",
            "psql -c 'select x' | head => 0\nERROR: column x does not exist",
            "tsc | tail; jest | tail => 0\na.ts(1,2): error TS2304: no x\nTests: 3 passed",
            "cat > a_test.go <<'E'\nit's (odd\nE\ngo test | tail => 0\nFAIL",
        ],
    );
}

#[test]
fn a_hidden_exit_code_is_read_from_the_output() {
    for record in [
        "npm test 2>&1 | tail -20 => 0\n  Tests: 2 failed, 9 passed, 11 total",
        "cargo build; echo done => 0\n  error[E0425]: cannot find value `x`",
        "go test ./... || true => 0\n  --- FAIL: TestA (0.00s)",
        "mvn test => ?\n  [ERROR] Tests run: 4, Failures: 0, Errors: 1",
    ] {
        let run = run(record);
        assert_eq!(
            (run.verdict, run.failed.len(), run.exit_code),
            (Verdict::Failed, 1, None),
            "{record}"
        );
    }
}

#[test]
fn interruptions() {
    assert_all(Verdict::Canceled, &["pytest => 130\n1 failed", "timeout 5 npm start => 124"]);
}

#[test]
fn records_that_prove_nothing() {
    assert_all(
        Verdict::Unknown,
        &[
            "pytest => 0\nno tests ran",
            "pytest => 5\nno tests ran",
            "pytest => 0\n4 skipped in 0.10s",
            "npx jest => 0\nTests: 4 skipped, 4 total",
            "cargo test => 0\nrunning 2 tests\ntest result: ok. 0 passed; 0 failed; 2 ignored",
            "pytest || true => 0",
            "go vet | tail => 0\nopen cache: operation not permitted",
            "./gen | head => 0\nprint(\"error: none\")",
            "./serve | tail => 0\n[ERROR] no cache, going on",
            "npm start & => 0",
            "cargo test => ?\nFinished `test` profile",
            "cargo build | head -2 => 0\nCompiling a\nCompiling b",
            "cargo build 2>&1 | grep error => 1",
            "grep -rn TODO src => 1",
            "test -f .env && echo yes => 1",
            "git diff --exit-code => 1",
            "gh pr checks 7 => 8",
            "cat notes.md; cargo check => ?\nerror: is what the notes quote",
        ],
    );
}

#[test]
fn a_failed_look_or_chore_leaves_no_work_open() {
    for line in
        ["curl localhost", "rm a", "psql -c x", "node --version", "python - <<E", "gh run view 1"]
    {
        let run = run(&format!("{line} => 7"));
        assert_eq!(run.verdict, Verdict::Failed, "{line}");
        assert!(!run.failed.iter().any(Job::is_work), "{line}");
    }
}

#[test]
fn the_status_outweighs_an_exit_code_of_zero() {
    for (status, outcome) in [
        (Status::Done, StepOutcome::Succeeded),
        (Status::Running, StepOutcome::Unfinished),
        (Status::Failed, StepOutcome::Failed),
        (Status::Canceled, StepOutcome::Canceled),
    ] {
        let mut step = step("pytest => 0\n3 passed");
        step.status = status;
        assert_eq!(StepOutcome::of(&step), outcome);
    }
}

#[test]
fn the_error_line_is_the_cause() {
    for (output, line) in [
        (
            "warning: unused import\nerror[E0308]: mismatched types\nerror: could not compile `a`",
            "error[E0308]: mismatched types",
        ),
        (
            "Traceback (most recent call last):\nKeyError: 'a'\nDuring handling\nValueError: b",
            "ValueError: b",
        ),
        (
            "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree",
            "npm error ERESOLVE unable to resolve dependency tree",
        ),
        (
            " ! [rejected] main -> main (fetch first)\nerror: failed to push some refs",
            "! [rejected] main -> main (fetch first)",
        ),
        ("# shop/api\napi/a.go:9:2: undefined: ctx\nFAIL", "api/a.go:9:2: undefined: ctx"),
        ("The branches have diverged.\nhint: Pull first.", "The branches have diverged."),
        ("error: failed to push some refs\nhint: Pull first.", "error: failed to push some refs"),
        ("11 | } catch (error: unknown) {\n> 12 | fail()\nerror: no cart", "error: no cart"),
        ("starting\nport 80 is taken", "port 80 is taken"),
    ] {
        assert_eq!(error_line(output), line);
    }
}
