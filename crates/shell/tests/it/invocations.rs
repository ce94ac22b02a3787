//! What can be reused of a command line.

use eddy_shell::{Invocation, Verdict, abridged};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::step;

fn texts(line: &str) -> Vec<String> {
    let all = Invocation::all_of(&step(&format!("{line} => 0")));
    all.into_iter().map(|it| format!("{}:{}", it.dir, it.text)).collect()
}

#[test]
fn one_off_heads_and_tails_go() {
    for (line, expected) in [
        ("cd web && npm  test 2>&1 | tail -5; echo done", &["web:npm test"][..]),
        ("make > build.log 2>&1 && grep -c warning build.log", &[":make"]),
        (
            "cargo fmt && CI=1 cargo test | python3 -c 'print(1)'",
            &[":cargo fmt", ":CI=1 cargo test"],
        ),
        ("cat a.rs; rg todo; git add -A; make --help; node -e 'f()'", &[]),
        ("for f in a b; do ./convert.sh $f; done", &[]),
        ("cd $DIR && rm -rf out", &[]),
    ] {
        assert_eq!(texts(line), expected, "{line}");
    }
}

#[test]
fn what_a_command_needs_stays() {
    for line in [
        "pg_dump shop >> backup.sql",
        "psql shop < schema.sql",
        "cat app.yaml | kubectl apply -f -",
        "source .venv/bin/activate && pytest -m 'not slow'",
        "export PORT=80 && TAG=v1 && ./deploy.sh $TAG",
        "psql -c 'select count(*) from orders where paid is null'",
        "wsl -d Debian -- bash -lc 'cd /mnt/c/app && make test'",
    ] {
        assert_eq!(texts(line), [format!(":{line}")]);
    }
    assert_eq!(texts("TAG=v1; ./deploy.sh $TAGS"), [":./deploy.sh $TAGS"]);
}

#[test]
fn messages_are_neither_shown_nor_among_the_words() {
    for (line, expected) in [
        ("git commit -am 'unit tests'", "git commit -am \"…\""),
        ("git commit -m \"$(cat <<'EOF'\nRun the unit tests\nEOF\n)\"", "git commit -m \"…\""),
        (
            "gh pr create --title=unit --body-file - <<EOF\nunit\nEOF",
            "gh pr create --title=\"…\" --body-file - <<…",
        ),
        ("gh api comments -f body='unit tests'", "gh api comments -f body=\"…\""),
        ("./notify.sh 'all of the unit tests have passed'", "./notify.sh \"…\""),
        ("echo 'unit tests' | ./notify.sh", "echo \"…\" | ./notify.sh"),
    ] {
        let [only] = &Invocation::all_of(&step(&format!("{line} => 0")))[..] else {
            panic!("{line}")
        };
        assert_eq!(only.text, expected);
        assert!(!only.words.concat().contains("unit"), "{line}");
    }
    let commit =
        "git commit -m \"$(cat <<'EOF'\nRound totals\n\nThey were off.\nEOF\n)\" && git push";
    assert_eq!(abridged(commit), "git commit -m \"Round totals…\" && git push");
}

#[test]
fn each_part_of_a_line_has_its_own_verdict() {
    let all =
        Invocation::all_of(&step("cargo build && cargo test && cargo publish => 1\n1 failed"));
    let verdicts: Vec<_> = all.iter().map(|it| (it.text.as_str(), it.verdict)).collect();
    assert_eq!(verdicts, [("cargo build", Verdict::Passed), ("cargo test", Verdict::Failed)]);
}

#[test]
fn commands_that_destroy_are_known() {
    let destroys = |line: &str| Invocation::all_of(&step(&format!("{line} => 0")))[0].destroys;
    for line in [
        "rm -rf dist",
        "git push --force-with-lease",
        "git reset --hard",
        "git commit --no-verify -m a",
        "git push -f",
        "git commit -n -m a",
        "HUSKY=0 git commit -m a",
        "npm run db:reset",
        "docker compose down -v",
        "psql -c 'DROP TABLE orders'",
        "lsof -ti :80 | xargs kill",
    ] {
        assert!(destroys(line), "{line}");
    }
    for line in [
        "docker run --rm app",
        "pytest -k delete",
        "git commit -m 'remove it'",
        "git push",
        "sudo make install",
        "cargo test -- --skip slow",
    ] {
        assert!(!destroys(line), "{line}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_invocation_of_any_line_is_empty(line in r#"(for|wsl sh -c|git|-m|cd|[a=é $'"\\|&;<>()\n]){0,16}"#) {
        abridged(&line.repeat(12));
        for invocation in Invocation::all_of(&step(&format!("{line} => 0"))) {
            prop_assert!(!invocation.text.is_empty());
        }
    }
}
