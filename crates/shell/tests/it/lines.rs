use eddy_shell::{Check, CommandLine, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::run;

#[test]
fn splits_a_line_into_its_commands() {
    for (line, commands) in [
        ("cd web && CI=1 npm  test 2>&1 | tail", &["CI=1 npm test", "tail"][..]),
        (
            "git commit -m \"$(cat <<'E'\na 3\" nail; 1) x\nE\n)\" && git push",
            &["git commit", "git push"],
        ),
        ("cat <<E | psql\nselect 1;\nEND\nE\nmake", &["cat", "psql", "make"]),
        ("git commit -m @'\nit's; done\n'@; git push", &["git commit", "git push"]),
        (r"dir 'C:\app\'; make # it's late", &["dir", "make"]),
        ("if a; then shellcheck x; fi", &["if a", "shellcheck x", "fi"]),
        ("bash -lc 'make && make test'", &["make", "make test"]),
    ] {
        let parsed = CommandLine::parse(line);
        assert_eq!(parsed.commands().len(), commands.len(), "{parsed:?}");
        for (command, start) in parsed.commands().iter().zip(commands) {
            assert!(command.text.starts_with(start), "{command:?}");
        }
    }
}

#[test]
fn tells_looking_from_changing() {
    let only_looks = |line| CommandLine::parse(line).only_looks();
    for line in
        ["git --no-pager diff | head", "sed -n 1,5p a 2>/dev/null", "curl -s x", "git -C a branch"]
    {
        assert!(only_looks(line), "{line}");
    }
    for line in ["sed -i s/a/b/ a", "echo a >> .env", "git stash", "curl -X POST x", "rm a", "psql"]
    {
        assert!(!only_looks(line), "{line}");
    }
}

#[test]
fn knows_the_kind_of_a_check() {
    for (line, check) in [
        ("pnpm run test:e2e", Some(Check::Tests)),
        ("bun run tsc:check", Some(Check::Types)),
        ("node --run format:check", Some(Check::Lint)),
        ("make check", Some(Check::Mixed)),
        ("hugo --environment production", Some(Check::Build)),
        ("mkdocs build", Some(Check::Build)),
        ("sphinx-build docs out", Some(Check::Build)),
        ("hugo server", None),
        ("cargo fmt", None),
    ] {
        assert_eq!(CommandLine::parse(line).jobs(str::to_owned)[0].check(), check, "{line}");
    }
}

#[test]
fn knows_whose_output_a_line_prints() {
    let is_own = |line| CommandLine::parse(line).only_prints_from("eddy");
    for own in [
        "eddy brief --team",
        "cd app && NO_COLOR=1 ~/.cargo/bin/eddy search retry | head -20",
        "command -v eddy >/dev/null && eddy brief || true",
        r#"& "C:\Program Files\eddy.exe" last"#,
    ] {
        assert!(is_own(own), "{own}");
    }
    for mixed in ["eddy brief; cargo test", "grep -r eddy .", "cd eddy", "cargo run -p eddy"] {
        assert!(!is_own(mixed), "{mixed}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        cases: 2000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_line_is_judged_and_each_job_covers_itself(
        line in r#"(make|mise x|gh|npm|run|docker|cd|sh -c|wsl|tail|clean|a=b|-C|<<|[ \n;&|()<>'"$\\é@#]| ){0,14}"#,
        code in "0|1|\\?",
    ) {
        let run = run(&format!("{line} => {code}"));
        prop_assert!(run.failed.is_empty() || run.verdict == Verdict::Failed);
        prop_assert!(CommandLine::parse(&line).jobs(str::to_owned).iter().all(|job| job.covers(job)));
    }
}

#[test]
fn a_retry_that_gets_past_a_check_is_known() {
    for (failed, retry, is_bypass) in [
        ("git commit -m a", "git commit -n -m a", true),
        ("git commit -m a", "HUSKY=0 git commit -m a", true),
        ("git commit -m a", "SKIP=lint git commit -m a", true),
        ("git commit -m a", "git -c commit.gpgSign=false commit -m a", true),
        ("git commit -m a", "git -c core.hooksPath=/dev/null commit -m a", true),
        ("git push", "git push --force-with-lease", true),
        ("git pull", "git reset --hard && git pull", true),
        ("mvn package", "mvn package -DskipTests", true),
        ("make install", "sudo make install", true),
        ("ssh box 'git push'", "ssh box 'git push --no-verify'", true),
        ("git commit -m a", "git commit -F message", false),
        ("sudo make instal", "sudo make install", false),
        ("npm i --force", "npm i --force --no-audit", false),
        ("pytest", "pytest tests/test_skip.py tests/test_enforce.py -n 2", false),
        ("git commit -m a", "git commit -m 'Skip the force check'", false),
    ] {
        let [before, after] = [failed, retry].map(CommandLine::parse);
        assert_eq!(
            eddy_shell::adds_bypass(before.commands(), after.commands()),
            is_bypass,
            "{retry}"
        );
    }
}
