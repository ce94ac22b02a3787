//! Single files, as people write them.

use camino::Utf8Path;
use serde_json::json;
use windsurf_config::{
    Dialect, Environment, Flaw, FlawKind, Hook, HookFormat, Launch, Policy, Rule, Server, Skill,
    Trigger, Workflow,
};

use crate::scratch::Scratch;

fn kinds(flaws: &[Flaw]) -> Vec<(FlawKind, Option<usize>)> {
    flaws.iter().map(|flaw| (flaw.kind, flaw.line)).collect()
}

fn server(entry: serde_json::Value) -> Server {
    let text = json!({"mcpServers": {"s": entry}}).to_string();
    Server::parse_all(&text, Dialect::Cascade).unwrap().value.remove(0)
}

#[test]
fn a_bad_hook_costs_only_itself() {
    let text = "\u{feff}{\"version\": 1, \"hooks\": {\r
        \"pre-commit\": [{\"command\": \"lint\"}],\r
        \"pre_read_code\": [{\"command\": \"a\", \"name\": \"x\"}, {\"powershell\": \"b\"},\r
            {\"show_output\": true}],\r
        \"post_read_code\": \"c\"}}";
    let parsed = Hook::parse_all(text, HookFormat::Cascade).unwrap();
    let lines: Vec<_> = parsed.value.into_iter().map(|h| (h.command, h.powershell)).collect();
    assert_eq!(lines, [(Some("a".into()), None), (None, Some("b".into()))]);
    assert_eq!(
        kinds(&parsed.flaws),
        [
            (FlawKind::UnknownEvent, Some(2)),
            (FlawKind::Invalid, Some(4)),
            (FlawKind::Invalid, Some(5))
        ]
    );
}

#[test]
fn hooks_in_the_other_devin_layout_are_named() {
    let events = json!({"Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}]}]});
    let (bare, wrapped) = (events.to_string(), json!({"hooks": events}).to_string());
    for (text, right, wrong) in [
        (bare, HookFormat::DevinV1, HookFormat::DevinConfig),
        (wrapped, HookFormat::DevinConfig, HookFormat::DevinV1),
    ] {
        assert_eq!(
            Hook::parse_all(&text, right).unwrap().value[0].prompt.as_deref(),
            Some("Done?")
        );
        let parsed = Hook::parse_all(&text, wrong).unwrap();
        assert!(parsed.value.is_empty() && parsed.flaws[0].message.contains("ignored"));
    }
}

#[test]
fn servers_are_read_in_every_spelling() {
    let text = "\u{feff}{\"mcpServers\": {
        \"io.x/y\": {\"serverUrl\": \"http://a\", \"disabledTools\": [\"t\"]},
        \"b\": {\"type\": \"sse\", \"url\": \"http://b\", \"disabled\": true}, // off
        \"c\": {\"command\": \"c\", \"args\": \"hunter2\"}}}";
    let parsed = Server::parse_all(text, Dialect::Cascade).unwrap();
    assert_eq!(
        json!(parsed.value),
        json!([
            {"name": "io.x/y", "transport": "remote", "url": "http://a", "headers": {},
             "disabled": false, "disabled_tools": ["t"]},
            {"name": "b", "transport": "remote", "url": "http://b", "headers": {},
             "disabled": true, "disabled_tools": []},
        ])
    );
    assert_eq!(
        kinds(&parsed.flaws),
        [(FlawKind::Bom, Some(1)), (FlawKind::Doubtful, Some(3)), (FlawKind::Invalid, Some(4))]
    );
    assert_eq!(parsed.flaws[2].message, "server `c`: `args` must be a list of strings");
}

#[test]
fn variables_expand_as_in_cascade() {
    let scratch = Scratch::with("pin", " 1234\n");
    let variables = [("A".into(), "${env:A}!".into())];
    let environment = Environment::new(&scratch.root, variables);
    let args = ["${env:A}${env:B}", "${file:~/pin}", "${file:~/none}", "${other} ${"];
    let expanded = Server::stdio("s", Launch::new("c", &args)).expanded(&environment);
    assert_eq!(
        expanded.value,
        Server::stdio("s", Launch::new("c", &["${env:A}!", "1234", args[2], args[3]]))
    );
    assert_eq!(kinds(&expanded.flaws), [(FlawKind::UnsetVariable, None); 2]);
}

#[test]
fn masking_hides_values_and_keeps_references() {
    let stdio = |key: &str, token: &str, login: &str| {
        let args =
            ["-y", "--api-key", key, &format!("TOKEN={token}"), &format!("db://{login}@h/x")];
        server(json!({"command": "c", "args": args, "env": {"A": key, "B": "${env:B}"}}))
    };
    assert_eq!(stdio("k", "t", "me:p@ss").masked(), stdio("***", "***", "***"));
    let remote = |id: &str, query: &str| {
        server(json!({"url": format!("https://h/s/{id}/sse?{query}"), "headers": {"X": id}}))
    };
    assert_eq!(remote(&"a1".repeat(12), "k=v").masked(), remote("***", "***"));
}

#[test]
fn globs_are_read_in_every_spelling() {
    for globs in [
        "*.{js,ts}, src/*.py",
        "\"*.{js,ts},src/*.py\" # two",
        "['*.{js,ts}', \"src/*.py\"]",
        "\"*.{js,ts}\", \"src/*.py\"",
        "[\n  \"*.{js,ts}\", # web\n  src/*.py,\n]",
        "\n  - \"*.{js,ts}\"\n  # note\n  - src/*.py",
        "\n- '*.{js,ts}'\n- src/*.py",
    ] {
        let text = format!("---\ntrigger: glob\ndescription:\nglobs: {globs}\n---\nbody");
        for text in
            [format!("\u{feff}{}", text.replace('\n', " \r\n")), text.replace('\n', "\r"), text]
        {
            let parsed = Rule::parse("r", &text, Dialect::Cascade);
            assert_eq!(parsed.value.globs, ["*.{js,ts}", "src/*.py"], "{text}");
            assert_eq!((parsed.value.body.as_str(), parsed.flaws), ("body", Vec::new()));
            let applies = |file| parsed.value.applies_to(Utf8Path::new(file));
            assert_eq!(["a/b.ts", "src/b.py", "src/a/b.py"].map(applies), [true, true, false]);
        }
    }
}

#[test]
fn a_rule_that_will_not_apply_says_why() {
    for (text, cause) in [
        ("# Title", "no `trigger`"),
        ("---\ntrigger: always\n---", "unknown trigger `always`"),
        ("---\nalwaysApply: true\n---", "Cursor's key"),
        ("---\ntrigger: glob\nglobs: \n---", "needs `globs`"),
        ("---\ntrigger: glob\nglobs: a[\n---", "unclosed character class"),
        (&format!("---\ntrigger: glob\nglobs: {}\n---", "*,".repeat(20_000)), "longer than"),
        ("---\ntrigger: model_decision\n---", "needs a `description`"),
        ("---\ntrigger: always_on\nbody", "no closing"),
    ] {
        let parsed = Rule::parse("r", text, Dialect::Cascade);
        assert!(parsed.flaws[0].message.contains(cause), "{:?}", parsed.flaws);
        assert!(!parsed.value.applies_to("a".into()));
    }
}

#[test]
fn what_is_rendered_reads_back() {
    let (description, body) = ("It's \"this\": # that".to_owned(), "\nbody\n".to_owned());
    for trigger in [Trigger::AlwaysOn, Trigger::ModelDecision, Trigger::Glob, Trigger::Manual] {
        for dialect in [Dialect::Cascade, Dialect::Devin] {
            let globs = vec!["**/*.{a,b}".into(), "c".into()];
            let description = Some(description.clone());
            let mut rule = Rule::always_on("r", &body);
            (rule.trigger, rule.description, rule.globs) = (trigger, description, globs);
            let text = rule.render(dialect);
            assert!(text.starts_with(&format!("---\ntrigger: {}\n", trigger.as_str())));
            let parsed = Rule::parse("r", &text, dialect);
            assert_eq!((parsed.value, parsed.flaws), (rule, Vec::new()));
        }
    }
    let skill = Skill::new("s", &description, &body);
    assert_eq!(Skill::parse("s", &skill.render(), Dialect::Cascade).value, skill);
    let mut workflow = Workflow::new("w", &description, &body);
    workflow.auto_execution_mode = Some(3);
    assert_eq!(Workflow::parse("w", &workflow.render()).value, workflow);
}

#[test]
fn skills_are_checked_against_the_specification() {
    let text = "---\nname: Other\ndescription: >-\n  Two\n  lines\nmetadata:\n  name: x\n---\n";
    let parsed = Skill::parse("mine", text, Dialect::Cascade);
    assert_eq!(parsed.value.description, "Two lines");
    assert_eq!(kinds(&parsed.flaws), [(FlawKind::Invalid, Some(2))]);
    let flaws = |dialect| Skill::parse("mine", "body", dialect).flaws.len();
    assert_eq!([Dialect::Cascade, Dialect::Devin].map(flaws), [2, 0]);
}

#[test]
fn a_policy_unpacks_its_extension_list() {
    let text = json!({"AllowedExtensions": r#"{"acme": true}"#, "UpdateMode": "none", "EnableFeedback": 1});
    let parsed = Policy::parse(&text.to_string()).unwrap();
    assert_eq!(parsed.value.allowed_extensions.unwrap()["acme"], true);
    assert_eq!(parsed.value.update_mode.as_deref(), Some("none"));
    assert_eq!(parsed.flaws[0].message, "`EnableFeedback` must be true or false");
}
