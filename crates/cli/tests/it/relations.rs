//! Sub-agents, forks, imported copies, and names that are used again.

use std::fs;

use serde_json::json;
use trajectory_format::Agent;

use crate::support::logs::Log;
use crate::support::*;

const NONE: [&str; 0] = [];

fn listed(home: &Home) -> Vec<String> {
    home.held_in(APP)
}

fn original() -> Log {
    Log::new("original", APP, 0)
        .turn("Design the otter cart", "Two options.")
        .run("make cart", "ok")
}

#[test]
fn a_shared_step_is_found_and_counted_once_whichever_came_first() {
    for fork_is_first in [false, true] {
        let home = Home::new();
        let mut fork = original().fork("fork", 100).turn("Try the heron design", "Tried.");
        fork.rows[0]["forkedFrom"] = json!({"sessionId": "original"});
        let mut logs = [original().turn("Take the lynx design", "Built."), fork];
        logs.rotate_left(usize::from(fork_is_first));
        for log in logs {
            log.save(&home);
            home.text(&["index"]);
        }
        assert_eq!(listed(&home), ["fork", "original"]);
        assert_eq!([home.found("otter"), home.found("heron")], [["original"], ["fork"]]);
        assert_eq!(home.json(&["how", "make"])["commands"][0]["runs"], 1);
        let stats = home.json(&["stats"]);
        assert_eq!([&stats["prompts"], &stats["usage"]["input_tokens"]], [3, 40]);
        assert!(home.text(&["show", "fork"]).contains("otter"));
    }
}

#[test]
fn forgetting_a_fork_or_its_original_spares_the_other() {
    for (going, staying, own) in [("fork", "original", "heron"), ("original", "fork", "lynx")] {
        let home = Home::new();
        original().turn("Take the lynx design", "Built.").save(&home);
        home.text(&["index"]);
        original().fork("fork", 100).turn("Try the heron design", "Tried.").save(&home);
        let plan = home.json(&["forget", going, "--yes"]);
        assert_eq!(plan["forks"].as_array().unwrap().len(), usize::from(going == "original"));
        assert_eq!(home.found("otter"), [staying]);
        assert_eq!(home.files_holding(own), NONE);
    }
}

#[test]
fn a_log_that_was_resumed_from_a_summary_shares_what_follows_it() {
    let home = Home::new();
    let whole =
        original().row("user", json!("So far: a cart.")).with("isCompactSummary", true.into());
    let whole = whole.turn("Add the ibis tax", "Added.");
    let mut resumed = whole.fork("resumed", 100).turn("Add the heron fee", "Added.");
    resumed.rows.drain(..4);
    resumed.save(&home);
    home.text(&["index"]);
    whole.save(&home);
    assert_eq!([home.found("ibis"), home.found("heron")], [["original"], ["resumed"]]);
}

#[test]
fn sub_agents_go_with_their_parent_even_those_that_come_later() {
    let home = Home::new();
    let helper =
        |name, minute| Log::new(name, "/tmp/elsewhere", minute).turn("Find it", "A dugong.");
    let scout = helper("a1", 50).save_below(&home, "original");
    home.text(&["index"]);
    original().save(&home);
    assert_eq!(listed(&home), ["original"]);
    let hit = &home.json(&["search", "dugong", "--project", APP])["hits"][0];
    assert_eq!([&hit["id"], &hit["sub_agent"]["id"]], ["original", scout.as_str()]);

    assert_eq!(column(&home.json(&["forget", "original", "--yes"])["attached"], "id"), [scout]);
    helper("a2", 60).save_below(&home, "original");
    assert_eq!(home.found("dugong"), NONE);
    assert_eq!(home.json(&["forget", "--list"])["forgotten"], json!(["original"]));
    home.text(&["forget", "--undo", "original"]);
    assert_eq!(home.json(&["show", "original"])["sub_agents"].as_array().unwrap().len(), 2);
}

#[test]
fn parenthood_is_not_read_from_an_id() {
    let home = Home::new();
    Log::new("bird-of-paradise", APP, 0).turn("Its plumage", "Bright.").save(&home);
    Log::new("paradise", APP, 10).turn("A place", "Far.").save(&home);
    home.text(&["forget", "paradise", "--yes"]);
    assert_eq!(listed(&home), ["bird-of-paradise"]);
}

#[test]
fn an_imported_copy_is_found_once_and_forgotten_with_its_original() {
    let home = Home::new();
    const COPY: &str = "01a00000-0000-7000-8000-000000000001";
    let source = Log::new("original", APP, 0).turn("Why the otter job?", "Cron.").save(&home);
    let said = |role: &str, text: &str| {
        let payload = json!({"type": format!("{role}_message"), "message": text});
        json!({"timestamp": "2026-04-01T09:00:00Z", "type": "event_msg", "payload": payload})
    };
    let meta = json!({"type": "session_meta", "payload": {"id": COPY, "cwd": APP}});
    let rows = [meta, said("user", "Why the otter job?"), said("user", "And the heron job?")];
    home.put(
        format!(".codex/sessions/rollout-2026-04-01T09-00-00-{COPY}.jsonl"),
        rows.map(|row| format!("{row}\n")).concat(),
    );
    let imports = json!({"records": [{"source_path": source, "imported_thread_id": COPY}]});
    home.put(".codex/external_agent_session_imports.json", imports.to_string());

    assert_eq!([home.found("otter"), home.found("heron")], [["original"], [COPY]]);
    assert_eq!(home.json(&["search", "otter", "--agent", "codex"])["hits"][0]["id"], COPY);
    home.text(&["forget", "original", "--yes"]);
    assert_eq!(home.files_holding("otter"), NONE);
}

#[test]
fn a_session_is_its_name_and_the_time_of_its_creation() {
    let home = Home::new();
    let start = |day, text| {
        let _ = fs::remove_file(home.devin_store());
        home.save(&chat(Agent::DEVIN, "brave-wren", APP, day, [prompt(text)]));
    };
    start(1, "otter");
    home.text(&["forget", "brave-wren", "--yes"]);
    start(2, "heron");
    assert_eq!([home.found("otter"), home.found("heron")].concat(), ["brave-wren"]);

    // While two are archived, the bare name could mean either.
    start(3, "lynx");
    let ids = listed(&home);
    assert!(home.error(&["forget", "brave-wren", "--yes"], 1).contains(&ids.join(", ")));
    assert!(home.text(&["show", &ids[1]]).contains("lynx"));
    assert_eq!(home.text(&["resume", &ids[1]]), "devin --resume brave-wren\n");
}

#[test]
fn a_sub_agents_own_sub_agent_is_listed_only_below() {
    let home = Home::new();
    for (id, parent) in [("top", None), ("middle", Some("top")), ("low", Some("middle"))] {
        let source =
            parent.map(|id| json!({"subagent": {"thread_spawn": {"parent_thread_id": id}}}));
        let rows = [
            json!({"type": "session_meta", "payload": {"id": id, "cwd": APP, "source": source}}),
            json!({"type": "event_msg", "payload": {"type": "user_message", "message": id}}),
        ];
        home.put(
            format!(".codex/sessions/rollout-{id}.jsonl"),
            rows.map(|row| format!("{row}\n")).concat(),
        );
    }
    assert_eq!([listed(&home), home.found("low")], [["top"], ["top"]]);
}
