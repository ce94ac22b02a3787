//! `eddy team`, with two homes and a bare repository.

use std::process::Command;

use trajectory_format::Agent;

use crate::support::shop::{FIRST, first, shop, text_in};
use crate::support::{Home, chat, fake_token, feed, prompt, reply, success};

/// A bare repository in a home of its own.
struct Remote(Home);

impl Remote {
    fn new() -> Self {
        let remote = Self(Home::new());
        remote.git(&["init", "--quiet", "--bare"]);
        remote
    }

    fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env("GIT_DIR", &self.0.path).env("HOME", &self.0.path).args(args);
        success(git.output().unwrap())
    }

    fn files(&self) -> String {
        self.git(&["ls-tree", "-r", "--name-only", "HEAD"])
    }

    /// A home whose `shop` has joined under `name`.
    fn member(&self, name: &str) -> Home {
        let home = Home::new();
        shop(&home);
        text_in(&home, "shop", &["team", "init", self.0.path.as_str(), "--name", name]);
        home
    }
}

fn sync(home: &Home) -> String {
    text_in(home, "shop", &["team", "sync", "--yes"])
}

fn team_brief(home: &Home) -> String {
    text_in(home, "shop", &["brief", "--team"])
}

#[test]
fn the_first_sync_shows_what_would_leave_and_asks() {
    let remote = Remote::new();
    let home = remote.member("Writer");
    home.save(&first(&home));
    let answer = |input| feed(home.command(&["team", "sync", "--project", "shop"]), input);

    let refused = answer("n\n");
    assert_eq!(refused.status.code(), Some(1));
    assert!(String::from_utf8(refused.stdout).unwrap().contains("“Never add Redis.”"));
    assert!(home.error(&["--json", "team", "sync", "--project", "shop"], 2).contains("--yes"));
    assert!(
        text_in(&home, "shop", &["team", "sync", "--dry-run"]).contains("1 checkpoint would go")
    );
    assert_eq!(remote.git(&["for-each-ref"]), "");

    success(answer("y\n"));
    assert_eq!(remote.files(), format!("checkpoints/writer/{FIRST}.json\n"));
    assert_eq!(success(answer("")), "Shared 1 checkpoint, and received 0.\n");
    assert_eq!(remote.git(&["rev-list", "--count", "HEAD"]), "1\n");
}

#[test]
fn only_this_projects_redacted_checkpoints_leave() {
    let remote = Remote::new();
    let home = remote.member("Writer");
    home.save(&first(&home));
    let secret = format!("Never print {} in logs.", fake_token());
    home.save(&chat(
        Agent::DEVIN,
        "keys",
        shop(&home).as_str(),
        2,
        [prompt(&secret), reply("OK.")],
    ));
    home.save(&chat(
        Agent::DEVIN,
        "diary",
        "/work/diary",
        2,
        [prompt("Never tell."), reply("OK.")],
    ));
    home.text(&["index"]);
    home.configure("redact = ['unique index']");
    sync(&home);
    let everything = remote.git(&["log", "--patch"]);
    assert!(everything.contains("Never print [redacted"), "{everything}");
    for private in
        [&fake_token(), "unique index", "verbose noise", "Never tell", home.path.as_str()]
    {
        assert!(!everything.contains(private), "{private}");
    }
}

#[test]
fn teammates_see_each_others_items_until_they_are_withdrawn() {
    let remote = Remote::new();
    let (writer, reader) = (remote.member("Writer"), remote.member("Reader"));
    writer.save(&first(&writer));
    let bodies = [prompt("Always pin versions."), reply("OK.")];
    reader.save(&chat(Agent::DEVIN, "pins", shop(&reader).as_str(), 2, bodies));
    std::thread::scope(|scope| {
        scope.spawn(|| sync(&writer));
        sync(&reader);
    });
    for home in [&writer, &reader] {
        sync(home);
    }
    assert!(team_brief(&writer).contains("- Reader: “Always pin versions.” [pins#0]"));
    assert!(team_brief(&reader).contains("- Writer: `pytest -x` failed"));
    assert!(!text_in(&reader, "shop", &["brief"]).contains("Writer"));

    writer.text(&["forget", FIRST, "--yes"]);
    assert_eq!(writer.files_holding("Never add Redis"), [""; 0]);
    assert!(sync(&writer).contains("Withdrew 1."));
    assert_eq!(remote.files(), "checkpoints/reader/pins.json\n");
    assert!(team_brief(&reader).contains("Writer"));
    sync(&reader);
    assert!(!team_brief(&reader).contains("Writer"));

    text_in(&reader, "shop", &["team", "leave"]);
    assert_eq!(remote.files(), "");
    assert!(reader.error(&["team", "sync", "--project", "shop"], 1).contains("team init"));
}

#[test]
fn one_persons_two_machines_keep_each_others_checkpoints() {
    let remote = Remote::new();
    let (desk, laptop) = (remote.member("Writer"), remote.member("Writer"));
    desk.save(&first(&desk));
    sync(&desk);
    assert!(sync(&laptop).ends_with("received 1.\n"));
    assert_eq!(remote.files(), format!("checkpoints/writer/{FIRST}.json\n"));
}

#[test]
fn nobody_withdraws_from_anothers_folder_and_a_new_name_keeps_ones_own() {
    let remote = Remote::new();
    let (writer, reader) = (remote.member("Writer"), remote.member("Reader"));
    for home in [&writer, &reader] {
        home.save(&first(home));
        sync(home);
    }
    text_in(&reader, "shop", &["team", "init", remote.0.path.as_str(), "--name", "Editor"]);
    text_in(&reader, "shop", &["team", "leave"]);
    assert_eq!(remote.files(), format!("checkpoints/writer/{FIRST}.json\n"));
}

#[test]
fn an_address_that_cannot_serve_is_refused_at_once() {
    let home = Home::new();
    let project = shop(&home);
    let refusal = |url: &str| home.error(&["team", "init", "--project", "shop", "--", url], 1);
    assert!(refusal(home.path.join("missing.git").as_str()).contains("git ls-remote failed"));
    assert!(refusal(&format!("file://me:{}@/missing.git", "hunter2")).contains("holds a secret"));
    assert!(refusal(project.as_str()).contains("own repository"));
}

#[cfg(unix)]
#[test]
fn the_users_git_settings_do_not_stop_a_sync() {
    use std::os::unix::fs::PermissionsExt;

    let remote = Remote::new();
    let home = remote.member("Ada");
    home.save(&first(&home));
    for folder in ["hooks", "template/hooks"] {
        for name in ["post-checkout", "pre-commit", "commit-msg", "pre-push"] {
            let hook = home.put(format!("{folder}/{name}"), "#!/bin/sh\nexit 1\n");
            std::fs::set_permissions(hook, PermissionsExt::from_mode(0o755)).unwrap();
        }
    }
    home.put(".config/git/attributes", "*.json filter=broken\n");
    home.put(
        ".gitconfig",
        "[clone]\ndefaultRemoteName = upstream\n[remote]\npushDefault = fork\n\
         [core]\nhooksPath = ~/hooks\n[init]\ntemplateDir = ~/template\n\
         [commit]\ngpgSign = true\n[gpg]\nprogram = false\n[user]\nuseConfigOnly = true\n\
         [push]\ngpgSign = true\ndefault = nothing\npushOption = ci.skip\n\
         [filter \"broken\"]\nclean = false\nrequired = true\n",
    );
    assert!(sync(&home).contains("Shared 1 checkpoint"));
    assert!(remote.files().contains(FIRST));
    text_in(&home, "shop", &["team", "leave"]);
    assert_eq!(remote.files(), "");
}

#[test]
fn the_codes_own_repository_is_refused_under_any_remote_name() {
    let (remote, home) = (Remote::new(), Home::new());
    let url = remote.0.path.as_str();
    for args in [&["init", "--quiet", "app"][..], &["-C", "app", "remote", "add", "upstream", url]]
    {
        let mut git = Command::new("git");
        success(git.current_dir(&home.path).env("HOME", &home.path).args(args).output().unwrap());
    }
    let message = home.error(&["team", "init", url, "--project", "./app"], 1);
    assert!(message.contains("own repository"), "{message}");
}

#[test]
fn a_team_follows_a_repository_that_is_renamed() {
    let (remote, home) = (Remote::new(), Home::new());
    let identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.test"];
    for args in
        [&["init", "-q", "shop"][..], &["-C", "shop", "commit", "--allow-empty", "-m", "Start"]]
    {
        let mut git = Command::new("git");
        git.current_dir(&home.path).env("HOME", &home.path).args(identity).args(args);
        success(git.output().unwrap());
    }
    let head = std::fs::read(home.path.join("shop/.git/HEAD")).unwrap();
    home.save(&first(&home));
    home.put("shop/.git/HEAD", head);
    text_in(&home, "shop", &["team", "init", remote.0.path.as_str(), "--name", "Ada"]);
    sync(&home);

    std::fs::rename(home.path.join("shop"), home.path.join("store")).unwrap();
    assert!(text_in(&home, "store", &["team", "sync"]).contains("Shared 1 checkpoint"));
    text_in(&home, "store", &["team", "leave"]);
    assert_eq!(remote.files(), "");
    assert!(home.error(&["team", "sync", "--project", "./store"], 1).contains("has no team"));
}

#[test]
fn a_checkpoint_of_version_0_1_still_opens_without_its_loose_rules() {
    let remote = Remote::new();
    let reader = remote.member("Reader");
    let job = r#"[{"check": "tests", "targets": ["tests/test_jobs.py"], "tool": "pytest"}]"#;
    let shared = format!(
        r#"{{"author": "Ada", "project": null, "checkpoint": {{
            "rules": 2, "id": "amber-heron", "agent": "devin", "title": "Send receipts", "branch": null,
            "updated": "2026-11-24T10:18:27Z", "delegated": false, "summarized": false,
            "instructions": [{{"step": 0, "text": "Never add Redis."}}, {{"step": 0, "text": "Keep the flag."}}],
            "decisions": [{{"step": 3, "text": "I chose a jobs table because Postgres is there."}}],
            "failures": [{{"at": null, "claim": null, "command": "pytest tests/test_jobs.py", "exit_code": 1,
                "jobs": {job}, "line": "TypeError: naive datetime", "runs": 1, "since": null, "step": 7}}],
            "passes": [], "files": [{{"change": "modified", "path": "jobs.py", "step": 6}}],
            "stop": {{"ending": "replied", "quote": {{"step": 8, "text": "Backoff is in place."}}}}}}}}"#
    );
    let work = Home::new();
    work.put("checkpoints/ada/amber-heron.json", shared);
    let git = |args: &[&str]| {
        let identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.test"];
        remote.git(&[&["--work-tree", work.path.as_str()], &identity[..], args].concat())
    };
    git(&["add", "--all"]);
    git(&["commit", "--quiet", "--message", "Update checkpoints"]);

    sync(&reader);
    let brief = team_brief(&reader);
    for part in ["Backoff is in", "Ada: “Never add Redis.”", "naive datetime", "a jobs table"] {
        assert!(brief.contains(part), "no {part} in {brief}");
    }
    assert!(!brief.contains("Keep the flag"), "{brief}");
}
