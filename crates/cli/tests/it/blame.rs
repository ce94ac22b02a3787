//! `eddy blame`.

use camino::Utf8Path;
use serde_json::{Value, json};
use trajectory_format::{Agent, Body};

use crate::support::mcp_client::Client;
use crate::support::{
    APP, Home, chat, column, command, edit, fake_token, prompt, rejected_edit, reply, success,
};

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

const FLOAT: &str = "def total(prices):\n    return sum(prices)\n";
const ROUNDED: &str = "def total(prices):\n    return round_to_cents(sum(prices), 'even')\n";
const TAX: &str = "def tax(amount):\n    return amount * TAX_RATE\n";

/// Commits all files at noon on a day of March 2026, after the conversations of that day.
fn commit(home: &Home, day: u8, subject: &str) {
    home.git("shop", &["add", "-A"]);
    let mut git = std::process::Command::new("git");
    git.current_dir(home.path.join("shop")).env("HOME", &home.path).env("GIT_CONFIG_NOSYSTEM", "1");
    git.envs(
        ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"]
            .map(|name| (name, format!("2026-03-{day:02}T12:00:00Z"))),
    );
    git.args([
        "-c",
        "user.name=dev",
        "-c",
        "user.email=dev@example.test",
        "commit",
        "-qm",
        subject,
    ]);
    success(git.output().unwrap());
}

/// A repository in which two conversations changed `cart.py`, which was then formatted, given a
/// line by hand, and renamed to `basket.py`.
fn shop() -> Home {
    let home = Home::new();
    home.git("", &["init", "-q", "shop"]);
    let (shop, file) = (home.path.join("shop"), home.path.join("shop/cart.py"));
    let save =
        |id, day, steps: Vec<Body>| home.save(&chat(Agent::CASCADE, id, shop.as_str(), day, steps));
    home.put("shop/cart.py", FLOAT);
    commit(&home, 1, "Begin");
    let steps = vec![
        prompt("Why are some invoices a cent off?"),
        reply("They are off because total adds floats and never calls round_to_cents."),
        prompt("OK, fix it."),
        edit(file.as_str(), FLOAT, ROUNDED),
    ];
    save("rounding", 2, steps);
    home.put("shop/cart.py", ROUNDED);
    commit(&home, 2, "Round totals");
    let both = format!("{ROUNDED}{TAX}");
    save("tax", 3, vec![prompt("Work out the sales tax too"), edit(file.as_str(), ROUNDED, &both)]);
    let formatted =
        both.replace("(sum(prices), 'even')", "(\n        sum(prices), \"even\",\n    )");
    home.put("shop/cart.py", format!("{formatted}TOKEN = '{}'\n", fake_token()));
    commit(&home, 3, "Add tax");
    home.git("shop", &["mv", "cart.py", "basket.py"]);
    commit(&home, 4, "Rename");
    save("namesake", 5, vec![prompt("Start a new cart module"), edit(file.as_str(), "", "new\n")]);
    home
}

fn in_shop(home: &Home, args: &[&str]) -> String {
    success(home.command(args).current_dir(home.path.join("shop")).output().unwrap())
}

#[test]
fn gives_the_request_the_reason_and_the_commit_through_renames() {
    let home = shop();
    assert_eq!(blamed(&home, &home.path, &["shop/basket.py"]), ["tax", "rounding"]);
    let answer = in_shop(&home, &["blame", "basket.py"]);
    for said in [
        "asked   Why are some invoices",
        "reason  They are off because",
        " Round totals\n",
        "Renamed from",
    ] {
        assert!(answer.contains(said), "{answer}");
    }
    assert!(!answer.contains("OK, fix it.") && !answer.contains("+def tax"), "{answer}");
    assert!(in_shop(&home, &["blame", "basket.py", "--full"]).contains("+def tax"));

    home.git("shop", &["mv", "basket.py", "staged.py"]);
    assert_eq!(blamed(&home, &home.path, &["shop/staged.py"]), ["tax", "rounding"]);
}

#[test]
fn a_line_belongs_to_the_edit_that_wrote_it_however_it_was_formatted() {
    let home = shop();
    let author = |line: &str| blamed(&home, &home.path, &[&format!("shop/basket.py:{line}")]);
    assert!(author("1").is_empty());
    assert_eq!([author("2"), author("3:9"), author("6")], [["rounding"], ["rounding"], ["tax"]]);
    let by_hand = in_shop(&home, &["blame", "basket.py:7"]);
    assert!(by_hand.contains("No recorded edit") && by_hand.contains("Add tax"), "{by_hand}");
    assert!(!by_hand.contains(&fake_token()));
    for missing in ["shop/basket.py:0", "shop/basket.py:8", "shop/gone.py:1"] {
        assert!(home.error(&["blame", missing], 1).contains("there is no line"));
    }
}

#[test]
fn a_commit_belongs_to_the_conversations_whose_lines_it_holds() {
    let home = shop();
    let behind = |revision| blamed(&home, &home.path.join("shop"), &["--commit", revision]);
    assert_eq!([behind("HEAD~1"), behind("HEAD~2")], [["tax"], ["rounding"]]);
    assert!(behind("HEAD").is_empty() && behind("HEAD~3").is_empty());
    for unknown in ["--commit=0123abc", "--commit=--output=written"] {
        assert!(home.error(&["blame", unknown, "-p", "shop"], 1).contains("found no commit"));
    }

    let answer: Value =
        serde_json::from_str(&in_shop(&home, &["blame", "--json", "--commit", "HEAD~2"])).unwrap();
    let mut command = home.command(&["mcp"]);
    command.current_dir(home.path.join("shop"));
    let mut mcp = Client::connect(command);
    for path in [answer["commit"]["hash"].clone(), "basket.py:2".into()] {
        let told = mcp.call("blame", json!({"path": path}));
        assert!(told.contains("id=rounding") && told.contains("asked: Why are some"), "{told}");
    }
}

#[test]
fn a_commit_that_git_lacks_is_known_from_the_record() {
    let home = Home::new();
    let steps = [
        prompt("Round the totals to whole cents"),
        edit(&format!("{APP}/cart.py"), FLOAT, ROUNDED),
        edit(&format!("{APP}/notes.txt"), "a\n", "b\n"),
        command("git add cart.py && git commit -m Round", "[main 1a2b3c4] Round", 0),
    ];
    home.save(&chat(Agent::CASCADE, "rounding", APP, 1, steps));
    let made = &home.json(&["blame", "--commit", "1a2b3c4d5e"])["conversations"][0];
    assert_eq!(column(&made["edits"], "path"), ["/home/dev/app/cart.py"]);
    assert_eq!(made["committed"], 3);
    assert!(home.text(&["blame", "cart.py"]).contains("1a2b3c4 Round"));
    assert!(!home.text(&["blame", "notes.txt"]).contains("1a2b3c4"));
}

#[test]
fn reads_well() {
    insta::assert_snapshot!(Home::new().text(&["--demo", "blame", "shop/payments/webhook.py"]));
}
