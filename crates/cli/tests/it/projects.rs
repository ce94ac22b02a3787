//! A project is a repository, whatever becomes of its folders.

use std::fs;

use serde_json::json;
use trajectory_format::Agent;

use crate::support::logs::Log;
use crate::support::mcp_client::Client;
use crate::support::*;

const NONE: [&str; 0] = [];

fn talk(home: &Home, id: &str, folder: impl AsRef<str>) {
    let minute = id.bytes().fold(0, |sum, byte| sum * 7 % 9973 + u32::from(byte)) * 10;
    Log::new(id, folder, minute).turn(&format!("Talk of {id}"), "Yes.").save(home);
}

#[test]
fn history_and_notes_follow_a_renamed_repository() {
    let home = Home::new();
    let shop = home.repository("shop", "Start");
    Log::new("before", &shop, 0)
        .turn("Add a cart", "Added.")
        .write(shop.join("cart.rs"), "x")
        .save(&home);
    home.text(&["note", "--project", shop.as_str(), "Release on Fridays"]);
    let store = home.path.join("store");
    fs::rename(&shop, &store).unwrap();
    // Another repository takes the old name.
    home.repository("shop", "Something else");
    talk(&home, "newcomer", &shop);

    assert_eq!(home.held_in(&store), ["before"]);
    assert_eq!(home.held_in(&shop), ["newcomer"]);
    assert!(home.text(&["note", "--project", store.as_str()]).contains("Fridays"));
    assert!(!home.text(&["note", "--project", shop.as_str()]).contains("Fridays"));
    assert_eq!(
        column(&home.json(&["blame", store.join("cart.rs").as_str()])["conversations"], "id"),
        ["before"]
    );
}

#[test]
fn a_shared_first_commit_joins_only_a_successor() {
    let home = Home::new();
    let [first, second] = [home.repository("first", "Start"), home.path.join("second")];
    home.git("", &["clone", "-q", "first", "second"]);
    talk(&home, "one", &first);
    talk(&home, "two", &second);
    assert_eq!([home.held_in(&first), home.held_in(&second)], [["one"], ["two"]]);
    home.git("", &["clone", "-q", "first", "third"]);
    assert_eq!(home.held_in("./third"), NONE);
    fs::remove_dir_all(&first).unwrap();
    assert_eq!([home.held_in(&second), home.held_in("./third")], [["two"], ["one"]]);
}

#[test]
fn projects_from_one_template_stay_apart_when_one_is_removed() {
    let home = Home::new();
    home.repository("template", "Start");
    for client in ["acme", "zenith"] {
        home.git("", &["clone", "-q", "template", client]);
        home.git(
            client,
            &["remote", "set-url", "origin", &format!("git@example.test:{client}.git")],
        );
        talk(&home, client, home.path.join(client));
    }
    home.text(&["index"]);
    fs::remove_dir_all(home.path.join("acme")).unwrap();
    assert_eq!(home.held_in(home.path.join("zenith")), ["zenith"]);
}

#[test]
fn a_new_repository_in_an_old_ones_place_starts_empty() {
    let home = Home::new();
    let app = home.repository("app", "The old one");
    talk(&home, "old", &app);
    home.text(&["index"]);
    fs::remove_dir_all(&app).unwrap();
    assert_eq!(home.held_in(&app), ["old"]);
    home.repository("app", "The new one");
    assert_eq!(home.held_in(&app), NONE);
}

#[test]
fn a_worktree_stays_with_its_repository_after_it_is_removed() {
    let home = Home::new();
    let shop = home.repository("shop", "Start");
    home.git("shop", &["remote", "add", "origin", "git@example.test:team/shop.git"]);
    home.git("shop", &["worktree", "add", "-q", "--detach", "../hotfix"]);
    let log = Log::new("seen", home.path.join("hotfix"), 0).turn("Patch it", "Patched.");
    log.save(&home);
    home.text(&["index"]);
    home.git("shop", &["worktree", "remove", "../hotfix"]);
    log.turn("Thanks", "Welcome.").save(&home);
    // This one was gone before eddy looked, but its log names the remote.
    let git = json!({"repository_url": "https://example.test/team/shop"});
    let rows = [
        json!({"type": "session_meta", "payload": {"id": "unseen", "cwd": home.path.join("gone"), "git": git}}),
        json!({"type": "event_msg", "payload": {"type": "user_message", "message": "Hello"}}),
    ];
    home.put(".codex/sessions/rollout-unseen.jsonl", rows.map(|row| format!("{row}\n")).concat());
    assert_eq!(home.held_in(&shop), ["seen", "unseen"]);
}

#[test]
fn a_repository_at_home_is_no_project_for_what_lies_below() {
    let home = Home::new();
    home.repository(".", "Dotfiles");
    for folder in ["letters", "sketch"] {
        home.put(format!("{folder}/a.txt"), "");
        talk(&home, folder, home.path.join(folder));
    }
    talk(&home, "at-home", &home.path);
    assert_eq!(home.json(&["stats"])["projects"].as_array().unwrap().len(), 3);
    assert!(!home.text(&["brief", "--project", "./sketch"]).contains("letters"));
}

#[test]
fn subfolders_and_spellings_are_one_project() {
    let home = Home::new();
    let folders = [
        r"C:\dev\app",
        "/mnt/c/dev/app/src",
        r"\\?\c:\Dev\App",
        "/srv/Café",
        "/srv/Cafe\u{301}/docs",
        r"\\wsl.localhost\Ubuntu\srv\Café",
        "/Users/dev",
        "/Users/dev/diary",
    ];
    for (number, folder) in folders.iter().enumerate() {
        talk(&home, &format!("c{number}"), folder);
    }
    assert_eq!(home.held_in("/mnt/c/dev/app"), ["c0", "c1", "c2"]);
    assert_eq!(home.held_in("/srv/Café"), ["c3", "c4", "c5"]);
    assert_eq!(home.json(&["stats"])["projects"].as_array().unwrap().len(), 4);
}

#[test]
fn steps_belong_to_the_project_that_they_worked_in() {
    let home = Home::new();
    let [shop, blog, docs] = ["shop", "blog", "docs"].map(|name| home.repository(name, name));
    let log = Log::new("wide", &shop, 0).turn("The otter cart", "Fine.").run("make otter", "ok");
    let log = log.write(home.path.join("scratch/otter.txt"), "draft");
    let log = log.turn("The heron page", "Writing.").write(docs.join("heron.md"), "text");
    log.enter(&blog).turn("The lynx feed", "Fine.").run("make lynx", "ok").save(&home);

    for (project, own) in [(&shop, "otter"), (&docs, "heron"), (&blog, "lynx")] {
        for word in ["otter", "heron", "lynx"] {
            let hits = &home.json(&["search", word, "--project", project.as_str()])["hits"];
            assert_eq!(
                hits.as_array().unwrap().len(),
                usize::from(word == own),
                "{word} in {project}"
            );
        }
    }
    let listed = &home.json(&["last", "--project", blog.as_str()])["conversations"];
    assert_eq!(column(listed, "title"), ["The lynx feed"]);
    assert_eq!(listed[0]["project"], blog.as_str());
    let mut server = home.command(&["mcp"]);
    server.current_dir(&blog);
    let read = Client::connect(server).call("read", json!({"id": "wide"}));
    assert!(read.contains("lynx") && !read.contains("otter") && !read.contains("heron"), "{read}");
    let commands = &home.json(&["how", "make", "--project", blog.as_str()])["commands"];
    assert_eq!(column(commands, "command"), ["make lynx"]);
    assert_eq!(
        home.json(&["search", "draft", "--project", shop.as_str()])["hits"][0]["id"],
        "wide"
    );
}

#[test]
fn forgetting_a_project_reaches_its_old_name_but_spares_a_mere_visit() {
    let home = Home::new();
    let [shop, blog] = ["shop", "blog"].map(|name| home.repository(name, name));
    talk(&home, "held", &shop);
    Log::new("visit", &blog, 0)
        .turn("Compare", "Looking.")
        .run("cd ../shop && git log", "")
        .save(&home);
    home.text(&["index"]);
    fs::rename(&shop, home.path.join("store")).unwrap();
    assert_eq!(
        column(&home.json(&["forget", "--project", "./store", "--yes"])["conversations"], "id"),
        ["held"]
    );
}

#[test]
fn a_backup_knows_a_repository_that_was_cloned_elsewhere() {
    let old = Home::new();
    let shop = old.repository("shop", "Start");
    talk(&old, "carried", &shop);
    old.text(&["note", "--project", shop.as_str(), "Release on Fridays"]);
    old.text(&["backup", "backup"]);
    let new = Home::new();
    new.git("", &["clone", "-q", shop.as_str(), "code"]);
    fs::remove_dir_all(&shop).unwrap();
    new.text(&["restore", old.path.join("backup").as_str()]);
    assert_eq!(new.held_in("./code"), ["carried"]);
    assert!(new.text(&["note", "--project", "./code"]).contains("Fridays"));
}

#[test]
fn a_time_in_the_future_is_not_the_latest_and_does_not_shield() {
    let home = Home::new();
    home.save(&chat(Agent::CASCADE, "ahead", APP, 40_000, [prompt("Later")]));
    home.save(&chat(Agent::CASCADE, "sane", APP, 5, [prompt("Now")]));
    assert_eq!(column(&home.json(&["last"])["conversations"], "id"), ["sane", "ahead"]);
    assert_eq!(
        column(&home.json(&["forget", "--until", "2026-03-02", "--yes"])["conversations"], "id"),
        ["ahead"]
    );
}

#[test]
fn a_worktree_that_was_never_seen_is_known_by_a_commit_that_it_made() {
    let home = Home::new();
    let [shop, blog] = ["shop", "blog"].map(|name| home.repository(name, name));
    let head = fs::read_to_string(shop.join(".git/logs/HEAD")).unwrap();
    let report = format!("[fix {}] Patch", &head.split(' ').nth(1).unwrap()[..8]);
    let commit = |id, folder, minute, report: &str| {
        Log::new(id, folder, minute)
            .turn("Commit", "Yes.")
            .run("git commit -m Patch", report)
            .save(&home);
    };
    commit("made", "/gone/one", 0, &report);
    commit("stranger", "/gone/two", 10, "[fix 0123abcd] Patch");
    talk(&home, "beside", "/gone/one");
    home.text(&["index"]);
    talk(&home, "main", &shop);
    talk(&home, "other", &blog);
    assert_eq!(home.held_in(&shop), ["beside", "made", "main"]);
    assert_eq!(home.held_in(&blog), ["other"]);
}

#[test]
fn such_a_worktree_is_also_known_by_commits_that_a_later_conversation_lists() {
    let home = Home::new();
    let shop = home.repository("shop", "Start");
    for subject in ["Second", "Third"] {
        home.git("shop", &["commit", "-q", "--allow-empty", "-m", subject]);
    }
    let moves = fs::read_to_string(shop.join(".git/logs/HEAD")).unwrap();
    let line = |entry: &str| format!("{} Subject\n", &entry.split(' ').nth(1).unwrap()[..9]);
    let log: Vec<_> = moves.lines().map(line).collect();
    let list = |id, folder, minute, output: &str| {
        let begun = Log::new(id, folder, minute).turn("What is new?", "This.");
        begun.run("git log --oneline", output).save(&home);
    };
    talk(&home, "main", &shop);
    talk(&home, "early", "/gone/one");
    home.text(&["index"]);
    list("listing", "/gone/one", 10, &log.concat());
    home.text(&["index"]);
    list("from-the-template", "/gone/two", 20, &log[0]);
    assert_eq!(home.held_in(&shop), ["early", "listing", "main"]);
}

#[test]
fn such_a_worktree_is_also_known_by_its_branch_with_its_files() {
    let home = Home::new();
    let shop = home.repository("shop", "Start");
    home.git("shop", &["branch", "paging"]);
    let files = ["cart.py", "orders.py", "tax/rates.py"];
    for file in files {
        home.put(format!("shop/{file}"), "");
    }
    let read = |id: &str, minute, folder: &str, branch: &str, files: &[&str]| {
        let begun =
            Log::new(id, folder, minute).turn("Look", "Yes.").with("gitBranch", json!(branch));
        let read =
            |log: Log, file| log.call("Read", json!({"file_path": format!("{folder}/{file}")}), "");
        files.iter().fold(begun, read).save(&home);
    };
    talk(&home, "main", &shop);
    read("both", 20, "/gone/trees/one", "paging", &files);
    read("other-files", 40, "/far/away/two", "paging", &["a.py", "b.py", "cart.py"]);
    read("other-branch", 60, "/gone/trees/three", "export", &files);
    read("beside", 80, "/gone/trees/four", "paging", &["notes.md"]);
    assert_eq!(home.held_in(&shop), ["beside", "both", "main"]);
}
