//! What git and the instruction files say of the facts.

use std::fs;
use std::process::Command;

use camino::Utf8PathBuf;
use eddy_briefing::Checkout;
use eddy_briefing::FactKind::{self, Decision, Rule, Work};
use tempfile::TempDir;

use crate::talk;
use crate::work::SHIPPED;

struct Repository {
    top: Utf8PathBuf,
    _folder: TempDir,
}

impl Repository {
    fn new() -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        let top = folder.path().to_owned().try_into().expect("UTF-8");
        let repository = Self { top, _folder: folder };
        repository.git(&["init", "-q", "-b", "main"]);
        repository.commit("orders.py", "def load_orders(): pass", "Start");
        repository
    }

    fn git(&self, args: &[&str]) {
        let mut git = Command::new("git");
        git.current_dir(&self.top).env("GIT_CONFIG_GLOBAL", self.top.join("none"));
        git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.test"]).args(args);
        assert!(git.output().expect("git").status.success(), "{args:?}");
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.top.join(name), text).expect("a file");
    }

    fn commit(&self, name: &str, text: &str, subject: &str) {
        self.write(name, text);
        self.git(&["add", "--all"]);
        self.git(&["commit", "-qm", subject]);
    }

    fn told(&self, kind: FactKind, all: &[&str]) -> String {
        let mut brief = talk::brief("/work/app", &talk::series(all));
        brief.present.checkout = Checkout::ask(&self.top, &brief.digest);
        talk::lines_of(&brief, kind).join("\n")
    }
}

#[test]
fn a_commit_is_followed_to_its_merge_and_revert() {
    let repository = Repository::new();
    let told = || repository.told(Work, &[SHIPPED]);
    repository.git(&["switch", "-qc", "paging"]);
    repository.commit("orders.py", "paged", "Page the order list by key");
    assert!(
        told().contains("PR #41. Commit: 1a2b3c4 “Page the order list by key”, not in main."),
        "{}",
        told()
    );
    repository.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    assert!(told().contains(", not pushed."), "{}", told());
    repository.git(&["switch", "-q", "main"]);
    repository.commit("orders.py", "paged", "Add paging (#41)");
    assert!(told().contains("PR #41 was merged."), "{}", told());
    repository.commit("orders.py", "plain", "Revert \"Page the order list by key\"");
    assert!(told().contains(", since reverted."), "{}", told());
}

#[test]
fn earlier_work_is_told_while_git_shows_it_unmerged() {
    let repository = Repository::new();
    let told = || {
        repository.told(Work, &[SHIPPED, "user: Fix the footer colour.\nedit a.css\nagent: Fixed."])
    };
    assert!(!told().contains("#41"), "{}", told());
    repository.git(&["switch", "-qc", "paging"]);
    repository.commit("orders.py", "paged", "Page the order list by key");
    repository.git(&["switch", "-q", "main"]);
    assert!(
        told().contains("Earlier: “Add paging") && told().contains("not in main"),
        "{}",
        told()
    );
    repository.commit("orders.py", "paged", "Merge pull request #41 from shop/paging");
    assert!(!told().contains("#41"), "{}", told());
}

#[test]
fn uncommitted_files_are_named_and_the_stamp_follows_the_repository() {
    let repository = Repository::new();
    let stamp = || Checkout::stamp(&repository.top, Some("main"));
    for name in ["orders.py", "new.py", "scratch.txt"] {
        repository.write(name, "changed");
    }
    let before = stamp();
    let told = repository.told(Work, &["user: Add paging.\ncreate new.py\nagent: Done."]);
    assert!(told.contains("Uncommitted now: new.py, orders.py. "), "{told}");
    assert_eq!(stamp(), before);
    repository.commit("new.py", "done", "Add paging");
    assert_ne!(stamp(), before);
}

#[test]
fn a_decision_ends_when_its_names_leave_the_code() {
    let repository = Repository::new();
    let all = ["user: Let's keep the currency conversion inside load_orders.", "user: Hello."];
    assert!(repository.told(Decision, &all).contains("load_orders"));
    repository.commit("orders.py", "def fetch(): pass", "Rename");
    assert_eq!(repository.told(Decision, &all), "");
}

#[test]
fn a_rule_that_the_instruction_files_state_is_left_out() {
    let repository = Repository::new();
    repository.write(
        "AGENTS.md",
        "\u{feff}# Rules\r\n\r\n- Do not add Redis.\r\n- Use jQuery for the admin pages.\r\n",
    );
    assert_eq!(
        repository.told(Rule, &["user: Never add Redis. Never use jQuery."]),
        "“Never use jQuery.” [c1#0]"
    );
}

#[test]
fn a_command_that_they_give_is_left_out() {
    let repository = Repository::new();
    repository.write("CLAUDE.md", "Run `just test` before you commit.");
    let told =
        repository.told(FactKind::Command, &["user: Go.\n$ just test => 0\n$ just lint => 0"]);
    assert_eq!(told, "Lint: `just lint` [c1#2]");
}

#[test]
fn commits_after_the_last_conversation_are_counted() {
    let repository = Repository::new();
    let told = |date: &str| {
        repository.git(&["commit", "-q", "--amend", "--no-edit", "--date", date]);
        repository.told(Work, &[SHIPPED])
    };
    assert!(told("2026-01-02T09:00:00Z").contains("Git shows 1 newer commit."));
    assert!(!told("2026-01-01T09:06:00Z").contains("newer"));
}
