//! Which commands count as failed, and what mends them.

use eddy_briefing::Since;

use crate::talk::checkpoint;

fn open(steps: &str) -> Vec<String> {
    checkpoint(steps).failures.into_iter().map(|failure| failure.command).collect()
}

#[test]
fn the_same_or_a_wider_run_mends_a_failure() {
    for (failing, passing) in [
        ("pytest -x", "python3 -m pytest -q --tb short -n 4"),
        ("pytest tests/api/test_a.py::test_b", "poetry run pytest tests/api"),
        ("pytest -k login", "timeout 600 .venv/bin/pytest"),
        ("pytest tests/test_a.py", "source .venv/bin/activate && pytest tests/"),
        ("cd api && pytest", "pytest api"),
        ("cargo test -p core dates", "RUST_LOG=debug cargo nextest run --workspace"),
        ("cargo check", "cargo +nightly build --release"),
        ("cd crates/core && cargo test", "cargo test --manifest-path crates/core/Cargo.toml"),
        ("go test ./api -run TestA", "go test -race -count 1 ./..."),
        ("yarn test", "npm run test -- --watch=false"),
        ("cd web && npm run build", "npm --prefix web run build"),
        ("npx jest cart", "yarn jest"),
        ("make lint", "make -j 4 lint test"),
        ("./gradlew :app:test", "gradle clean build"),
        ("mvn -Dtest=RateTest test", "./mvnw verify"),
        ("docker compose exec -T app pytest", "pytest"),
        ("pip install pyaml", "pip3 install pyyaml"),
        ("python scripts/seed.py", "python3 -u scripts/seed.py --verbose"),
        ("docker build -t a .", "docker build --no-cache -t b ."),
        ("npm run lint && npm run build", "(npm run build && npm run lint)"),
        ("tsc --noEmit", r#"powershell -Command "npx.cmd tsc -p tsconfig.json""#),
    ] {
        let failed = format!("$ {failing} => 1\n");
        assert_eq!(open(&failed), [failing]);
        assert_eq!(
            open(&format!("{failed}$ {passing} => 0")),
            [""; 0],
            "{failing}, then {passing}"
        );
    }
}

#[test]
fn a_narrower_other_or_unproven_run_does_not() {
    for (failing, later) in [
        ("pytest", "pytest tests/test_a.py => 0"),
        ("pytest", "pytest -k login => 0"),
        ("pytest", "pytest --collect-only => 0"),
        ("pytest", "pytest --version => 0"),
        ("pytest", "pytest => ?"),
        ("pytest", "pytest => 130"),
        ("pytest", "pytest || true => 0"),
        ("pytest", "pytest > out.log 2>&1 & => 0"),
        ("pytest", "echo pytest => 0"),
        ("cargo test", "cargo test --no-run => 0"),
        ("cargo test", "cargo build => 0"),
        (
            "cargo test dates",
            "cargo test dates => 0\n  test result: ok. 0 passed; 0 failed; 9 filtered out",
        ),
        ("go test ./apikeys", "go test ./api => 0"),
        ("cd web && npm test", "cd api && npm test => 0"),
        ("cd web && npm test", "npm test => 0"),
        ("npm run test:e2e", "npm test => 0"),
        ("tsc", "tsc > errors.txt; true => 0"),
        ("./deploy.sh --env prod", "./deploy.sh --env staging => 0"),
        ("kubectl apply -f a.yaml", "kubectl apply -f b.yaml => 0"),
        ("git push", "git push --dry-run => 0"),
    ] {
        assert_eq!(open(&format!("$ {failing} => 1\n$ {later}")), [failing], "{later}");
    }
}

#[test]
fn answers_and_interruptions_are_no_failures() {
    for run in [
        "grep -rn TODO src => 1",
        "cd src && rg -n 'a|b' | head => 1",
        "git diff --exit-code => 1",
        "test -f .env && echo yes => 1",
        "ls missing => 2",
        "npm outdated => 1",
        "node --version => 127",
        "npm run dev => 130",
        "timeout 5 npm start => 124",
        "cargo build 2>&1 | grep error => 1",
        "pytest; grep x log => 1\n  3 passed in 1s",
        "pytest | tail -3 => 0\n  ERROR: provoked on purpose\n  12 passed, 1 xfailed",
        "cargo test => ?",
        "python - <<EOF => 1",
    ] {
        assert_eq!(open(&format!("$ {run}")), [""; 0], "{run}");
    }
    assert_eq!(open("canceled $ pytest => 1\nreverted $ pytest => 1\nside $ pytest => 1"), [""; 0]);
}

#[test]
fn a_hidden_exit_code_is_read_from_the_output() {
    for run in [
        "npm test 2>&1 | tail -20 => 0\n  Tests: 2 failed, 9 passed, 11 total",
        "cargo build; echo done => 0\n  error[E0425]: cannot find value `x`",
        "go test ./... || true => 0\n  --- FAIL: TestA (0.00s)",
        "mvn test => ?\n  [ERROR] Tests run: 4, Failures: 0, Errors: 1",
    ] {
        let failures = checkpoint(&format!("$ {run}")).failures;
        assert_eq!(failures.iter().map(|one| one.exit_code).collect::<Vec<_>>(), [None], "{run}");
    }
}

#[test]
fn in_a_chain_the_output_says_which_command_failed() {
    let chain = "$ ruff check . && pytest => 1\n";
    assert_eq!(open(&format!("{chain}  1 failed, 2 passed\n$ pytest => 0")), [""; 0]);
    assert_eq!(open(&format!("{chain}  Found 2 errors.\n$ ruff check => 0")), [""; 0]);
    assert_eq!(open(&format!("{chain}  Found 2 errors.\n$ pytest => 0")).len(), 1);
}

#[test]
fn a_script_and_the_tool_that_it_echoes_mend_each_other() {
    assert_eq!(
        open("$ npx jest cart => 1\n$ npm test => 0\n  > app@1.0.0 test\n  > jest"),
        [""; 0]
    );
    assert_eq!(open("$ make test => 2\n  pytest -q\n  1 failed\n$ pytest => 0"), [""; 0]);
    assert_eq!(open("$ pytest => 1\n$ npm test => 0\n  > app@1.0.0 test\n  > jest"), ["pytest"]);
}

#[test]
fn a_mistyped_command_is_settled_by_the_right_one() {
    let slip = "$ npm run biuld => 1\n  npm error Missing script: biuld\n";
    assert_eq!(open(&format!("{slip}$ npm run build => 0")), [""; 0]);
    assert_eq!(open(&format!("{slip}$ git push => 0")), ["npm run biuld"]);
}

#[test]
fn a_failure_counts_its_runs_and_ends_an_earlier_pass() {
    let one = checkpoint("$ pytest => 0\n$ pytest -x => 1\n$ pytest -v => 1\nedit a.py");
    assert!(one.passes.is_empty());
    assert_eq!((one.failures[0].runs, one.failures[0].since), (2, Some(Since::Edited)));
}

#[test]
fn a_pass_on_top_of_rejected_edits_mends_nothing() {
    assert_eq!(open("user: Fix it.\n$ pytest => 1\nrejected edit a.py\n$ pytest => 0"), ["pytest"]);
}

#[test]
fn the_telling_line_is_the_cause() {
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
        ("starting\n\x1b[31mport 80 is taken\x1b[0m", "port 80 is taken"),
    ] {
        let one = checkpoint(&format!("$ ./run => 1\n  {}", output.replace('\n', "\n  ")));
        assert_eq!(one.failures[0].line, line);
    }
}
