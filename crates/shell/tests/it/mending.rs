use crate::run;

fn mends(failing: &str, later: &str) -> bool {
    let failed = run(failing).failed;
    assert!(!failed.is_empty(), "{failing}");
    run(later).mends(&failed)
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
        ("mise run lint", "mise x node@24 -- mise run lint"),
        ("pnpm --filter api test", "corepack pnpm test"),
        ("pnpm biome check src", "npx biome check"),
        ("go test ./a", "wsl -d Ubuntu -- bash -lc 'go test ./...'"),
        ("gh pr create --title a", "git push && gh pr create --title b"),
        ("psql -f a.sql", "psql -f a.sql && make"),
        ("cd cli && git commit -m a", "git commit -m b"),
        ("rm -f test.db && pytest", "pytest"),
    ] {
        let (failing, passing) = (format!("{failing} => 1"), format!("{passing} => 0"));
        assert!(mends(&failing, &passing), "{failing}, then {passing}");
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
        ("pytest", "pytest => 0\nno tests ran in 0.01s"),
        ("go test ./...", "go test ./... => 0\nok  shop/api 0.1s [no tests to run]"),
        ("npm run lint", "npm run lint | grep cart => 0"),
        ("cd /a && git push", "cd /b && git push => 0"),
        ("golangci-lint run", "golangci-lint run --new-from-rev=main => 0"),
        ("gh pr merge 7", "gh pr merge 8 => 0"),
        ("python -c 'import a'", "python -c 'import b' => 0"),
        ("python - <<E\nimport a\nE", "python - <<E\nimport b\nE => 0"),
        ("psql < a.sql", "psql < b.sql => 0"),
        ("echo 1 > a", "echo 1 > b => 0"),
    ] {
        assert!(!mends(&format!("{failing} => 1"), later), "{failing}, then {later}");
    }
}

#[test]
fn in_a_chain_the_output_says_which_command_failed() {
    for (record, passed, failed) in [
        ("ruff check . && pytest => 1\n1 failed, 2 passed", &["ruff check"][..], "pytest"),
        ("ruff check . && pytest => 1\nFound 2 errors.", &[], "ruff check"),
        ("pytest && git push => 1\n3 passed\n! [rejected] main", &["pytest"], "git push"),
        ("git commit && git push => 1\n[main 1a2b3c4] Fix\nfatal: no", &["git commit"], "git push"),
        ("git commit && git push => 1\nnothing to commit", &[], "git commit"),
        ("cd x && go build && go vet => 1\nbash: cd: x: No such file", &[], "go build"),
        ("bun run lint && bun run build => 1\nerror: script \"lint\" exited", &[], "npm lint"),
        ("tsc | tail && jest => 1\n1 failed", &[], "jest"),
        ("make && ls out => 2\nls: cannot access 'out'", &["make"], "ls"),
        (
            "npm run build && npm run lint => 1\n> a@1.0.0 build\n> a@1.0.0 lint\nnpm error code 1",
            &["npm build"],
            "npm lint",
        ),
    ] {
        let run = run(record);
        let [found_passed, found_failed] = [run.passed, run.failed]
            .map(|jobs| jobs.into_iter().map(|job| job.tool).collect::<Vec<_>>());
        assert_eq!(found_passed, passed, "{record}");
        assert_eq!(found_failed, [failed], "{record}");
    }
}

#[test]
fn a_script_and_the_tool_that_it_echoes_mend_each_other() {
    let script = "npm test => 0\n> app@1.0.0 test\n> jest";
    assert!(mends("npx jest cart => 1", script));
    assert!(mends("make test => 2\npytest -q\n1 failed", "pytest => 0"));
    assert!(!mends("pytest => 1", script));
    assert!(!mends("bun run lint && bun run test => 1\n$ eslint .\n1 fail", "eslint . => 0"));
}

#[test]
fn a_mistyped_command_is_settled_by_the_right_one() {
    let slip = "npm run biuld => 1\nnpm error Missing script: biuld";
    assert!(mends(slip, "npm run build => 0"));
    assert!(!mends(slip, "git push => 0"));
    assert!(!mends("npm test => 127\nsh: jest: command not found", "npm install => 0"));
}
