//! `eddy blame`.

use camino::Utf8Path;
use serde_json::{Value, json};
use trajectory_format::Agent;

use crate::support::{APP, Home, chat, column, edit, prompt, rejected_edit, reply, success};

fn save_edit(home: &Home, id: &str, day: i64, project: impl AsRef<str>, file: &str) {
    let project = project.as_ref();
    let steps = [
        prompt("Change it, if you would be so kind"),
        edit(&format!("{project}/{file}"), "a\n", "b\n"),
    ];
    home.save(&chat(Agent::CASCADE, id, project, day, steps));
}

fn blamed(home: &Home, folder: &Utf8Path, args: &[&str]) -> Vec<String> {
    let mut command = home.command(&[&["--json", "blame"], args].concat());
    let answer = success(command.current_dir(folder).output().unwrap());
    column(&serde_json::from_str::<Value>(&answer).unwrap()["conversations"], "id")
}

#[test]
fn names_the_prompt_the_diff_and_the_verdict_newest_first() {
    let home = Home::new();
    let file = format!("{APP}/src/cart.py");
    let mut steps = vec![prompt("Round the totals to whole cents"), rejected_edit(&file)];
    steps.extend([prompt("Use Decimal for the totals instead"), reply("Shall I?"), prompt("yes")]);
    steps.extend((0..20).map(|number| reply(&format!("Thought {number}"))));
    steps.extend([edit(&file, "float\n", "Decimal\n"), prompt("Thanks, now for something else")]);
    home.save(&chat(Agent::CASCADE, "older", APP, 1, steps));
    let steps = [prompt("Add a discount to the cart"), edit(&file, "x\n", "discount\n")];
    home.save(&chat(Agent::DEVIN, "newer", APP, 2, steps));
    save_edit(&home, "namesake", 3, APP, "tests/cart.py");

    let answer = home.json(&["blame", &file]);
    assert_eq!(column(&answer["conversations"], "id"), ["newer", "older"]);
    let edits = &answer["conversations"][1]["edits"];
    assert_eq!(column(edits, "outcome"), ["accepted", "rejected"]);
    assert_eq!(edits[0]["prompt"], json!({"step": 4, "text": "yes"}));
    assert_eq!(edits[0]["earlier_prompt"]["step"], 2);
    assert_eq!(edits[1]["prompt"]["step"], 0);
    assert!(edits[0]["diff"].as_str().unwrap().contains("+Decimal"));

    let limited = home.json(&["blame", &file, "--limit", "1"]);
    assert_eq!(
        (column(&limited["conversations"], "id").len(), &limited["more"]),
        (1, &json!(true))
    );
    assert_eq!(blamed(&home, &home.path, &[&file, "--agent", "cascade"]), ["older"]);
    home.configure("exclude = ['app']");
    assert!(blamed(&home, &home.path, &[&file]).is_empty());
}

#[test]
fn a_relative_path_stays_in_the_project_that_it_is_asked_from() {
    let home = Home::new();
    let [shop, blog] = ["shop", "blog"].map(|name| home.path.join(name));
    home.put("shop/.git/HEAD", "");
    home.put("shop/README.md", "");
    home.put("shop/src/kept.rs", "");
    save_edit(&home, "gone", 1, &shop, "src/gone.rs");
    save_edit(&home, "docs", 2, &shop, "docs/README.md");
    save_edit(&home, "blog", 3, &blog, "src/main.rs");

    assert_eq!(blamed(&home, &shop, &["./src/gone.rs"]), ["gone"]);
    assert_eq!(blamed(&home, &shop.join("src"), &[r"..\src\gone.rs"]), ["gone"]);
    assert_eq!(blamed(&home, &shop, &["gone.rs"]), ["gone"]);
    assert!(blamed(&home, &shop, &["README.md"]).is_empty());
    assert!(blamed(&home, &shop, &["src/main.rs"]).is_empty());
    assert_eq!(blamed(&home, &shop, &["src/main.rs", "--project", "blog"]), ["blog"]);
    assert_eq!(blamed(&home, &home.path, &["src/main.rs"]), ["blog"]);
    assert!(blamed(&home, &home.path, &["rc/main.rs"]).is_empty());
    assert!(home.error(&["blame", "shop/src"], 2).contains("is a folder"));
}

#[test]
fn a_file_is_the_same_in_every_worktree_even_a_removed_one() {
    let home = Home::new();
    let [app, live, listed] = ["app", "live", "listed"].map(|name| home.path.join(name));
    for (name, top) in [("live", &live), ("listed", &listed)] {
        home.put(format!("app/.git/worktrees/{name}/gitdir"), format!("{top}/.git\n"));
        home.put(format!("app/.git/worktrees/{name}/commondir"), "../..\n");
    }
    home.put("live/.git", format!("gitdir: {app}/.git/worktrees/live\n"));
    save_edit(&home, "main", 1, &app, "a.rs");
    save_edit(&home, "live", 2, &live, "a.rs");
    save_edit(&home, "listed", 3, &listed, "a.rs");
    let pruned = home.path.join(".windsurf/worktrees/app/x1");
    home.put("app/.git/worktrees/x1/commondir", "../..\n");
    home.put(pruned.join(".git"), format!("gitdir: {app}/.git/worktrees/x1\n"));
    save_edit(&home, "pruned", 4, &pruned, "a.rs");
    home.text(&["index"]);
    std::fs::remove_dir_all(&pruned).unwrap();
    std::fs::remove_dir_all(app.join(".git/worktrees/x1")).unwrap();
    // A name alone joins no projects.
    save_edit(&home, "namesake", 8, home.path.join(".windsurf/worktrees/app/x2"), "a.rs");
    save_edit(&home, "deeper", 5, &listed, "src/a.rs");
    save_edit(&home, "foreign", 6, home.path.join(".windsurf/worktrees/other/x1"), "a.rs");
    save_edit(&home, "unrelated", 7, home.path.join("site/worktrees/app/x1"), "a.rs");
    for folder in [&app, &live] {
        assert_eq!(blamed(&home, folder, &["a.rs"]), ["pruned", "listed", "live", "main"]);
    }
}

#[cfg(unix)]
#[test]
fn linked_folders_lead_to_the_same_file() {
    let home = Home::new();
    home.put("real/keep", "");
    std::os::unix::fs::symlink(home.path.join("real"), home.path.join("link")).unwrap();
    save_edit(&home, "by-link", 1, home.path.join("link"), "src/gone.rs");
    save_edit(&home, "direct", 2, home.path.join("real"), "src/gone.rs");
    for path in ["link/src/gone.rs", "~/real/src/gone.rs"] {
        assert_eq!(blamed(&home, &home.path, &[path]), ["direct", "by-link"]);
    }
}

#[test]
fn windows_paths_match_however_they_are_spelled() {
    let home = Home::new();
    let steps = [prompt("Fix it"), edit(r"c:\Users\Dev\app\Main.cs", "a\n", "b\n")];
    home.save(&chat(Agent::CASCADE, "windows", r"c:\Users\Dev\app", 1, steps));
    for path in [r"C:\users\dev\app\main.cs", "file:///c%3A/Users/Dev/app/Main.cs", r"app\Main.cs"]
    {
        assert_eq!(blamed(&home, &home.path, &[path]), ["windows"], "{path}");
    }
    assert!(blamed(&home, &home.path, &[r"D:\Users\Dev\app\Main.cs"]).is_empty());
}

#[test]
fn reads_well() {
    insta::assert_snapshot!(Home::new().text(&["--demo", "blame", "shop/payments/webhook.py"]));
}
