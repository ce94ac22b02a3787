//! `eddy`, `index`, `search`, `last`, `show`, `redact` and the sources in `doctor`.

use std::fs;
use std::process::Stdio;

use serde_json::json;
use trajectory_format::Agent::{Cascade, Devin};
use trajectory_format::Conversation;

use crate::support::*;

const ID: &str = "0a1b2c3d-0000-4000-8000-000000000001";

fn upload_chat() -> Conversation {
    let steps = [
        prompt("Why do uploads time out?"),
        command("npm test", "\x1b[31mECONNRESET in putObject\x1b[0m\n", 1),
        edit("/work/app/src/upload.js", "timeout = 5\n", "timeout = 60\n"),
        reply("The timeout was five seconds."),
    ];
    Conversation {
        title: Some("Upload timeouts".to_owned()),
        ..chat(Cascade, ID, "/work/app", 1, steps)
    }
}

fn two_agents() -> Home {
    let home = Home::new();
    home.save(&upload_chat());
    home.save(&chat(
        Devin,
        "calm-finch",
        "/work/site",
        9,
        [prompt("Resize uploads to thumbnails"), reply("Done.")],
    ));
    home
}

#[test]
fn the_demo_answers_and_leaves_nothing_behind() {
    let home = Home::new();
    insta::assert_snapshot!(home.text(&["--demo", "search", "charged twice"]));
    assert!(files_below(&home.path).is_empty());
}

#[test]
fn the_overview_and_a_conversation_read_well() {
    let home = two_agents();
    insta::assert_snapshot!([home.text(&[]), home.text(&["show", "0a1b"])].join("\n"));
}

#[test]
fn an_empty_home_says_where_it_looked() {
    let home = Home::new();
    for args in [&[][..], &["index"], &["last"], &["search", "anything"]] {
        assert!(
            home.text(args).replace('\\', "/").contains(".codeium/windsurf/cascade"),
            "{args:?}"
        );
    }
    assert_eq!(home.json(&["search", "anything"])["hits"], json!([]));
}

#[test]
fn json_has_the_documented_keys() {
    let home = two_agents();
    let hit = &home.json(&["search", "econnreset"])["hits"][0];
    assert_eq!(
        [&hit["id"], &hit["agent"], &hit["title"], &hit["project"]],
        [ID, "cascade", "Upload timeouts", "/work/app"]
    );
    assert_eq!(
        hit["matches"],
        json!([{"step": 1, "kind": "command", "snippet": "npm test ECONNRESET in putObject"}])
    );

    let listed = home.json(&["last"]);
    assert_eq!(column(&listed["conversations"], "id"), ["calm-finch", ID]);
    assert_eq!(listed["conversations"][1]["started"], "2026-03-01T09:00:00Z");

    let shown = home.json(&["show", ID]);
    assert_eq!(column(&shown["steps"], "kind"), ["prompt", "command", "edit", "reply"]);
    assert_eq!(shown["steps"][1]["exit_code"], 1);
    assert_eq!(shown["usage"], json!({"input_tokens": 0, "output_tokens": 0}));
}

#[test]
fn filters_narrow_search_and_last_alike() {
    let home = two_agents();
    for (flags, expected) in [
        (["--agent", "devin"], "calm-finch"),
        (["--project", "App"], ID),
        (["--project", "/work/site"], "calm-finch"),
        (["--since", "2026-03-02"], "calm-finch"),
        (["--until", "2026-03-01"], ID),
        (["--kind", "edit"], ID),
    ] {
        assert_eq!(
            column(&home.json(&[&["search", "upload"], &flags[..]].concat())["hits"], "id"),
            [expected]
        );
        assert_eq!(
            column(&home.json(&[&["last"], &flags[..]].concat())["conversations"], "id"),
            [expected]
        );
    }
    assert!(home.error(&["last", "--since", "01/02/2026"], 2).contains("2026-03-14"));
}

#[test]
fn pasted_text_may_start_with_a_dash() {
    let home = two_agents();
    assert_eq!(
        column(&home.json(&["search", "--> putObject: ECONNRESET", "--limit=1"])["hits"], "id"),
        [ID]
    );
    assert!(home.error(&["search", "upload", "--limt"], 2).contains("--limit"));
}

#[test]
fn a_session_that_devin_dropped_stays_archived_but_is_no_source() {
    let home = two_agents();
    home.text(&["index"]);
    rusqlite::Connection::open(home.devin_store())
        .unwrap()
        .execute("UPDATE sessions SET hidden = 1", [])
        .unwrap();
    assert_eq!(home.found("thumbnails"), ["calm-finch"]);
    let sources = home.json(&["doctor"])["sources"].as_array().unwrap().clone();
    assert_eq!(
        sources.iter().map(|source| source["conversations"].as_u64().unwrap()).sum::<u64>(),
        1
    );
}

#[test]
fn ids_resolve_by_any_unique_start() {
    let home = two_agents();
    home.save(&chat(
        Cascade,
        "0a1b2c3d-9999-4000-8000-000000000002",
        "/work/app",
        2,
        [prompt("Other")],
    ));
    assert!(home.error(&["show", "0a1b2c3d"], 1).contains("several ids"));
    assert!(home.error(&["show", "ffff"], 1).contains("eddy last"));
    assert!(home.text(&["last"]).contains("0a1b2c3d-0 "));
    assert_eq!(home.json(&["show", "0A1B2C3D-0"])["id"], ID);
}

#[test]
fn a_file_is_shown_redacted_and_not_archived() {
    let home = Home::new();
    let row = json!({"type": "user_input", "user_input": {"user_response": format!("use {}", fake_token())}});
    let file = home.put("notes/old.jsonl", row.to_string());
    let shown = home.text(&["show", file.as_str()]);
    assert!(shown.contains("use [redacted:") && !shown.contains(&fake_token()));
    assert!(!home.data_dir().exists());
    assert!(home.error(&["show", "notes/missing.pb"], 1).contains("missing.pb"));
}

#[test]
fn bad_sources_are_counted_and_named_and_cost_nothing_else() {
    let home = two_agents();
    home.put(home.sealed_file("torn"), [7; 100]);
    let report = home.text(&["index"]);
    assert!(
        report.contains("1 trajectory failed authentication") && report.contains("torn.pb"),
        "{report}"
    );
    let doctor = home.run(&["doctor", "--json"]);
    let checked: serde_json::Value = serde_json::from_slice(&doctor.stdout).unwrap();
    assert_eq!((doctor.status.code(), &checked["ok"]), (Some(1), &json!(false)));
    let sealed = &checked["sources"][0];
    assert_eq!(
        [&sealed["conversations"], &sealed["failed_authentication"], &sealed["unreadable"]],
        [1, 1, 0]
    );

    fs::remove_file(home.sealed_file("torn")).unwrap();
    assert_eq!(home.json(&["doctor"])["ok"], true);
}

#[test]
fn history_reaches_the_terminal_as_text() {
    let home = Home::new();
    let hostile = "wipe \x1b[2J\x1b]0;owned\x07 \u{9b}31m \x08\x08 screen";
    let steps = [prompt(hostile), command(hostile, hostile, 0), edit(hostile, "", hostile)];
    home.save(&Conversation {
        title: Some(hostile.to_owned()),
        ..chat(Cascade, ID, hostile, 1, steps)
    });
    for args in [&["search", "wipe"][..], &["last"], &["show", ID], &["show", ID, "--json"], &[]] {
        let printed = home.text(args);
        assert!(
            printed.contains("screen") && !printed.contains(|c: char| c.is_control() && c != '\n'),
            "{printed:?}"
        );
    }
}

#[test]
fn colour_follows_the_usual_variables() {
    let home = two_agents();
    let coloured = |variables: &[&str]| {
        let mut search = home.command(&["search", "thumbnails"]);
        success(search.envs(variables.iter().map(|name| (name, "1"))).output().unwrap())
            .contains("mthumbnails\x1b[0m")
    };
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let home = two_agents();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        home.command(&["show", ID]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn secrets_are_in_no_file_and_files_are_private() {
    let home = Home::new();
    let secret = fake_token();
    let steps = [
        prompt(&secret),
        command(&secret, &secret, 0),
        edit(&format!("/work/{secret}"), "", &secret),
        reply("kestrel"),
    ];
    home.save(&Conversation {
        title: Some(secret.clone()),
        ..chat(Cascade, ID, "/work/app", 1, steps)
    });
    assert!(!home.text(&["show", ID, "--json"]).contains(&secret[4..]));
    assert!(!home.files_holding("kestrel").is_empty());
    assert!(home.files_holding(&secret[4..]).is_empty());
    #[cfg(unix)]
    {
        let mode =
            |path| std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o777;
        assert_eq!(mode(home.data_dir()), 0o700);
        assert!(files_below(&home.data_dir()).into_iter().all(|file| mode(file) == 0o600));
    }
}

#[test]
fn the_users_patterns_reach_the_archive_only_when_asked() {
    let home = Home::new();
    let mut conversation = chat(
        Cascade,
        ID,
        "/work/app",
        1,
        [prompt("Ask about project falcon77 today"), reply("Noted."), prompt("And falcon78?")],
    );
    let later = conversation.steps.pop().unwrap();
    home.save(&conversation);
    home.text(&["index"]);
    home.configure("redact = ['falcon\\d+']");
    conversation.steps.push(later);
    home.save(&conversation);
    let texts = || column(&home.json(&["show", ID])["steps"], "text");
    assert_eq!(texts(), ["Ask about project falcon77 today", "Noted.", "And [redacted:custom]?"]);

    assert!(home.error(&["index", "--rescrub"], 1).contains("1 passage in 1 conversation"));
    assert_eq!(home.found("falcon77"), [ID]);
    success(feed(home.command(&["index", "--rescrub"]), "y\n"));
    assert_eq!(texts()[0], "Ask about project [redacted:custom] today");
    assert!(home.files_holding("falcon7").is_empty());
    assert_eq!(
        success(feed(home.command(&["redact"]), "a falcon1\r\n")),
        "a [redacted:custom]\r\n"
    );
}

#[test]
fn settings_are_read_as_people_save_them_and_mistakes_are_named() {
    let home = two_agents();
    home.configure("\u{feff}# mine\r\n\r\nEDDY_AGENTS = ['Devin']\r\nauto-recall = 'off'\r\n");
    assert_eq!(column(&home.json(&["last"])["conversations"], "agent"), ["devin"]);
    let overridden = home.command(&["last"]).env("EDDY_AGENTS", "cascade,devin").output().unwrap();
    assert!(success(overridden).contains("Upload timeouts"));

    for (toml, cause) in [
        ("exlude = ['x']", "unknown key `exlude`"),
        ("min_messages = -1", "`min_messages` in"),
        ("\nredact = ['(']", "`redact` in"),
        ("\nagents = [", "line 2"),
    ] {
        home.configure(toml);
        let message = home.error(&["last"], 1);
        assert!(message.contains(cause) && message.contains("config.toml"), "{message}");
    }
}
