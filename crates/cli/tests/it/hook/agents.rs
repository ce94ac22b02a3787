//! What every agent's hooks keep and push.

use serde_json::json;
use trajectory_format::Agent;

use super::senders::{AGENTS, Moment, Session, rest};
use crate::support::logs::Log;
use crate::support::mcp_client::Client;
use crate::support::shop::{first, shop};
use crate::support::{Home, chat, prompt, reply};

const QUESTION: &str = "Why is there a unique index for webhook retries?";

fn indexed() -> Home {
    let home = Home::new();
    home.save(&first(&home));
    home.text(&["index"]);
    home
}

#[test]
fn the_brief_comes_once_and_where_the_agent_takes_it() {
    let home = indexed();
    for agent in AGENTS {
        let session = Session { home: &home, agent, id: agent };
        let moments = [Moment::Start, Moment::Prompt("go on")];
        let briefed = |moment| session.tell(moment).is_some_and(|text| text.contains("add Redis"));
        let expected = match agent {
            "gemini" => [false, true],
            "cline" => [false, false],
            _ => [true, false],
        };
        assert_eq!(moments.map(briefed), expected, "{agent}");
        assert_eq!(moments.map(briefed), [false; 2], "{agent}");

        let id = &format!("{agent}-older");
        for session in [Session { id, ..session }, session] {
            let has_lost_it = matches!(agent, "qwen" | "copilot");
            assert_eq!(session.tell(Moment::Resume).is_some(), has_lost_it, "{agent}");
            assert_eq!(session.tell(Moment::Prompt("go on")), None, "{agent}");
        }
    }
    rest(&home);
}

#[test]
fn status_names_the_agent_and_its_conversation_is_captured() {
    let home = indexed();
    for agent in AGENTS {
        let session = Session { home: &home, agent, id: agent };
        session.tell(Moment::Start);
        let latest = &home.json(&["status"])["captures"][0];
        assert_eq!((&latest["agent"], &latest["project"]), (&json!(agent), &json!(shop(&home))));
        assert_eq!(session.tell(Moment::Stop), None);
    }
    assert!(home.text(&["status"]).lines().next().unwrap().ends_with(", from Antigravity."));
    rest(&home);
    let status = home.json(&["status"]);
    assert!(status["captures"].as_array().unwrap().iter().all(|one| one["serialized"] == 1));
    assert_eq!(status["log"], json!([]));
}

#[test]
fn a_prompt_is_answered_and_a_programs_notice_is_not() {
    let home = indexed();
    for agent in AGENTS.into_iter().filter(|agent| !["cline", "antigravity"].contains(agent)) {
        let session = Session { home: &home, agent, id: agent };
        session.tell(Moment::Start);
        session.tell(Moment::Prompt("go on"));
        let tag = if agent == "codex" { "subagent_notification" } else { "task-notification" };
        let notice = format!("<{tag}>{QUESTION}</{tag}>");
        assert_eq!(session.tell(Moment::Prompt(&notice)), None, "{agent}");
        assert!(session.tell(Moment::Prompt(QUESTION)).unwrap().contains("over a lock"), "{agent}");
    }
    rest(&home);
}

#[test]
fn a_sub_agents_task_is_no_prompt() {
    let home = indexed();
    for (agent, field) in [("codex", "agent_id"), ("copilot", "parentAgentId")] {
        let session = Session { home: &home, agent, id: agent };
        let mut payload = session.payload(Moment::Prompt(QUESTION)).unwrap();
        payload[field] = json!("other");
        assert_eq!(session.send(agent, &payload), None, "{agent}");
    }
    rest(&home);
}

#[test]
fn an_agent_that_runs_anothers_hook_is_answered_only_by_its_own() {
    let home = indexed();
    for agent in ["devin", "cursor", "copilot-chat", "copilot", "codex", "qwen"] {
        let session = Session { home: &home, agent, id: agent };
        let mut payload = session.payload(Moment::Start).unwrap();
        if agent == "copilot" {
            payload =
                json!({"hook_event_name": "SessionStart", "session_id": agent, "cwd": shop(&home)});
        }
        assert_eq!(session.send("claude", &payload), None, "{agent}");
        assert!(session.tell(Moment::Start).is_some(), "{agent}");
        assert_eq!(home.json(&["status"])["captures"][0]["agent"], agent);
    }
    rest(&home);
}

#[test]
fn after_a_compaction_the_conversations_latest_rules_come_back_once() {
    let home = indexed();
    for (number, agent) in (0..).zip(AGENTS).filter(|(_, agent)| *agent != "antigravity") {
        let id = &format!("compacted-{number:02}");
        let session = Session { home: &home, agent, id };
        session.tell(Moment::Resume);
        // No catch-up has seen this log when the compaction is reported.
        rest(&home);
        let log = Log::new(id, shop(&home), 10 * number)
            .turn("Tidy the cart. Never rename the price column.", "I have begun.");
        log.save(&home);

        let recap = |moment| session.tell(moment).filter(|text| text.contains("compacted"));
        let moments = [Moment::Compaction, Moment::Ran("ls", "cart.py", 0)];
        let [at_once, later] = moments.map(recap);
        assert_eq!(
            at_once.is_some(),
            ["claude", "codex", "qwen", "opencode"].contains(&agent),
            "{agent}"
        );
        let text = at_once.xor(later).unwrap();
        assert!(text.contains("Never rename the price column.") && !text.contains("Redis"));
        assert_eq!(moments.map(recap), [None, None], "{agent}");

        log.turn("Go on.", "It is half done.").save(&home);
        assert_eq!(moments.into_iter().filter_map(recap).count(), 1, "{agent}");
    }
    rest(&home);
}

#[test]
fn an_excluded_project_gets_nothing_from_any_agent() {
    let home = indexed();
    home.configure("exclude = ['~/shop']");
    for agent in AGENTS {
        let session = Session { home: &home, agent, id: agent };
        for moment in [Moment::Start, Moment::Prompt(QUESTION), Moment::Stop] {
            assert_eq!(session.tell(moment), None, "{agent}");
        }
    }
    assert_eq!(home.json(&["status"])["captures"], json!([]));
}

#[test]
fn pushed_text_is_not_archived_again_however_its_frame_was_escaped() {
    let home = Home::new();
    let pushed = eddy_quote::frame("The pelican was renamed.");
    let escaped = pushed.replace('<', "&lt;").replace('>', "&gt;");
    let bodies = [prompt(&format!("Tidy the cart.\n{escaped}")), reply(&format!("Seen: {pushed}"))];
    home.save(&chat(Agent::DEVIN, "calm-otter", shop(&home).as_str(), 1, bodies));
    assert_eq!(home.found("cart"), ["calm-otter"]);
    assert!(!home.text(&["show", "calm-otter"]).contains("pelican"));
}

#[test]
fn recall_and_search_do_not_find_the_call_that_asks_them() {
    let home = Home::new();
    let calls = json!([
        {"type": "tool_use", "id": "a", "name": "mcp__eddy__recall", "input": {"query": "pelican"}},
        {"type": "tool_use", "id": "b", "name": "Bash", "input": {"command": "eddy search pelican"}},
        {"type": "tool_use", "id": "c", "name": "mcp__zoo__feed", "input": {"who": "walrus"}},
    ]);
    Log::new("asking", shop(&home), 0).turn("Hello.", "Hi.").row("assistant", calls).save(&home);
    let mut client = Client::connect(home.command(&["mcp"]));
    let mut recall = |query| client.call("recall", json!({"query": query, "project": "all"}));
    assert!(recall("walrus").contains("id=asking"));
    assert!(!recall("pelican").contains("id=asking"));
}
