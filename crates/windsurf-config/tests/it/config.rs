//! Where the agents look, and what wins.

use camino::Utf8PathBuf;
use serde_json::json;
use windsurf_config::{Config, Edition, Environment, FlawKind, Loaded, Locations, Os, Product};

use crate::scratch::Scratch;

const CASCADE: Product = Product::Cascade(Edition::Stable);
const ALWAYS: &str = "---\ntrigger: always_on\n---\n";

fn locations(scratch: &Scratch) -> Locations {
    let mut locations = Locations::new(Os::Linux, scratch.path("home"));
    locations.system = ["etc/devin", "etc/windsurf"].map(|name| scratch.path(name));
    locations.policies = vec![scratch.path("etc/new.json"), scratch.path("etc/old.json")];
    locations
}

fn load(scratch: &Scratch, agent: Product, workspace: &str) -> Config {
    Config::load(&locations(scratch), agent, &scratch.path(workspace), &Environment::default())
}

/// The files of what is in force.
fn files<'a, T: 'a>(
    scratch: &Scratch,
    all: impl IntoIterator<Item = &'a Loaded<T>>,
) -> Vec<String> {
    let in_force = all.into_iter().filter(|loaded| loaded.shadowed_by.is_none());
    in_force
        .map(|l| l.path.strip_prefix(&scratch.root).unwrap().as_str().replace('\\', "/"))
        .collect()
}

fn kinds(config: &Config) -> Vec<FlawKind> {
    config.problems.iter().map(|problem| problem.flaw.kind).collect()
}

#[test]
fn each_system_has_its_folders() {
    let slashed = |path: Utf8PathBuf| path.as_str().replace('\\', "/");
    for (os, devin, system) in [
        (Os::Linux, "H/.config/devin", "/etc/devin"),
        (Os::MacOs, "H/.config/devin", "/Library/Application Support/Devin"),
        (Os::Windows, "H/AppData/Roaming/devin", "C:/ProgramData/Devin"),
    ] {
        let locations = Locations::new(os, "H");
        assert_eq!(
            slashed(locations.mcp_config(Product::Devin)),
            format!("{devin}/mcp_config.json")
        );
        assert_eq!(slashed(locations.hooks(Product::Devin)), format!("{devin}/config.json"));
        assert_eq!(slashed(locations.hooks(CASCADE)), "H/.codeium/windsurf/hooks.json");
        assert_eq!(
            slashed(locations.hooks(Product::Cascade(Edition::JetBrains))),
            "H/.codeium/hooks.json"
        );
        assert_eq!(locations.policies.is_empty(), os != Os::Linux);
        let old = system.replace("devin", "windsurf").replace("Devin", "Windsurf");
        assert_eq!(locations.system.map(slashed), [system, &old]);
    }
}

#[test]
fn only_the_editions_that_are_there_are_found() {
    let scratch = Scratch::with("home/.codeium/windsurf-next/x", "");
    assert_eq!(locations(&scratch).products(), [Product::Cascade(Edition::Next)]);
    scratch.write("home/.codeium/cascade/x", "");
    scratch.write("home/.config/devin/x", "");
    assert_eq!(
        locations(&scratch).products()[1..],
        [Product::Cascade(Edition::JetBrains), Product::Devin]
    );
}

#[test]
fn cascade_hooks_add_up_and_new_files_hide_old_ones() {
    let scratch = Scratch::with("ws/.devin/hooks.json", "{}");
    let hooks = json!({"hooks": {"pre_read_code": [{"command": "x"}]}}).to_string();
    let old =
        ["etc/windsurf/hooks.json", "home/.codeium/windsurf/hooks.json", "ws/.windsurf/hooks.json"];
    old.iter().for_each(|name| scratch.write(name, &hooks));
    assert_eq!(files(&scratch, &load(&scratch, CASCADE, "ws").hooks), old);

    scratch.write("etc/devin/hooks.json", "{}");
    scratch.write("ws/.devin/hooks.json", &hooks);
    let config = load(&scratch, CASCADE, "ws");
    assert_eq!(files(&scratch, &config.hooks), [old[1], "ws/.devin/hooks.json"]);
    assert_eq!(kinds(&config), [FlawKind::Shadowed; 2]);
}

#[test]
fn rules_are_found_up_to_the_git_root_and_down_the_tree() {
    let scratch = Scratch::with("repo/.git/HEAD", "");
    scratch.write("repo/.gitignore", "built\n");
    let everywhere = [
        "etc/devin/rules/a.md",
        "home/.codeium/windsurf/memories/global_rules.md",
        "repo/ws/.windsurfrules",
        "repo/.windsurf/rules/a.md",
        "repo/ws/AGENTS.md",
    ];
    let never = ["AGENTS.md", "repo/ws/built/AGENTS.md", "repo/ws/node_modules/x/AGENTS.md"];
    for name in everywhere.iter().chain(&never).chain(&["repo/ws/ui/agents.md"]) {
        scratch.write(name, ALWAYS);
    }
    scratch.write("repo/ws/ui/.devin/rules/ts.md", "---\ntrigger: glob\nglobs: src/*.ts\n---\n");
    let config = load(&scratch, CASCADE, "repo/ws");
    let for_file = |name| files(&scratch, config.rules_for(&scratch.path(name)));
    assert_eq!(config.rules.len(), 7);
    assert_eq!(for_file("repo/ws/src/a.ts"), everywhere);
    assert_eq!(for_file("repo/ws/ui/a.ts")[5..], ["repo/ws/ui/agents.md"]);
    assert_eq!(for_file("repo/ws/ui/src/a.ts")[6..], ["repo/ws/ui/.devin/rules/ts.md"]);
}

#[test]
fn workflows_and_policies_have_a_precedence() {
    let scratch = Scratch::with("etc/old.json", r#"{"UpdateMode": "old"}"#);
    scratch.write("etc/new.json", r#"{"UpdateMode": "new"}"#);
    let winners = ["etc/windsurf/workflows/a.md", "ws/.windsurf/workflows/b.md"];
    let losers = ["ws/.devin/workflows/a.md", "home/.codeium/windsurf/global_workflows/b.md"];
    winners.iter().chain(&losers).for_each(|name| scratch.write(name, name));
    let config = load(&scratch, CASCADE, "ws");
    assert_eq!(files(&scratch, &config.workflows), winners);
    assert_eq!(config.policy.unwrap().item.update_mode.as_deref(), Some("new"));
    assert!(load(&scratch, Product::Devin, "ws").workflows.is_empty());
}

#[test]
fn devin_prefers_the_nearest_server_and_imports_until_told_not_to() {
    let scratch = Scratch::with("ws/.windsurf/skills/s/SKILL.md", "");
    let servers = [
        ("ws/.devin/mcp_config.local.json", "a"),
        ("home/.config/devin/mcp_config.json", "b"),
        ("home/.codeium/windsurf/mcp_config.json", "c"),
        ("ws/.devin/mcp_config.json", "a"),
    ];
    for (file, name) in servers {
        scratch.write(file, json!({"mcpServers": {name: {"command": file}}}).to_string());
    }
    scratch.write("ws/.devin/global_rules.md", "new");
    scratch.write("ws/.windsurf/global_rules.md", "old");
    scratch.write("ws/.cursor/rules/deep/c.mdc", "---\nalwaysApply: true\n---\n");
    let config = load(&scratch, Product::Devin, "ws");
    assert_eq!(files(&scratch, &config.servers), servers.map(|(file, _)| file)[..3]);
    assert_eq!(
        files(&scratch, config.rules_for(&scratch.path("ws/a"))),
        ["ws/.devin/global_rules.md", "ws/.cursor/rules/deep/c.mdc"]
    );
    assert_eq!((config.skills.len(), kinds(&config)), (1, vec![FlawKind::Shadowed; 2]));

    scratch.write("home/.config/devin/config.json", r#"{"read_config_from": {"windsurf": false}}"#);
    let config = load(&scratch, Product::Devin, "ws");
    assert_eq!((files(&scratch, &config.servers).len(), config.skills.len()), (2, 0));
}

#[test]
fn each_bad_file_is_named_once_and_costs_nothing_else() {
    let scratch = Scratch::with("home/.config/devin/config.json", "{\n  oops");
    scratch.write("home/.codeium/windsurf/memories/global_rules.md", "x".repeat(6_001));
    let server = json!({"mcpServers": {"a": {"url": "${env:UNSET}"}}});
    scratch.write("home/.codeium/windsurf/mcp_config.json", server.to_string());
    assert_eq!(kinds(&load(&scratch, CASCADE, "ws")), [FlawKind::UnsetVariable, FlawKind::OverCap]);
    let devin = load(&scratch, Product::Devin, "ws");
    assert_eq!(kinds(&devin), [FlawKind::Unreadable, FlawKind::UnsetVariable]);
    assert_eq!((devin.problems[0].flaw.line, devin.servers.len()), (Some(2), 1));
}

#[test]
fn a_new_workspace_rule_goes_where_it_hides_nothing() {
    let scratch = Scratch::with("ws/.devin/config.json", "{}");
    let folder = || locations(&scratch).workspace_rules(&scratch.path("ws"));
    assert!(folder().ends_with(".windsurf/rules"));
    scratch.write("ws/.devin/rules/theirs.md", ALWAYS);
    assert!(folder().ends_with(".devin/rules"));
}

#[test]
fn devin_imports_other_agents_servers_and_skills_unless_that_is_turned_off() {
    let scratch = Scratch::new();
    let servers = [
        "app/.mcp.json",
        "app/.claude/settings.local.json",
        "home/.claude.json",
        "home/.claude/settings.json",
        "app/.cursor/mcp.json",
    ];
    let skills = ["home/.claude/skills/one/SKILL.md", "app/.cursor/skills/two/SKILL.md"];
    for path in servers {
        scratch.write(path, json!({"mcpServers": {path: {"command": "serve"}}}).to_string());
    }
    for path in skills {
        scratch.write(path, "---\ndescription: Helps\n---\n");
    }
    let config = load(&scratch, Product::Devin, "app");
    assert_eq!(files(&scratch, &config.servers), servers);
    assert_eq!(files(&scratch, &config.skills), skills);

    scratch.write("app/.devin/config.json", r#"{"read_config_from": {"claude": false}}"#);
    let config = load(&scratch, Product::Devin, "app");
    assert_eq!(files(&scratch, &config.servers), servers[4..]);
    assert_eq!(files(&scratch, &config.skills), skills[1..]);
}

#[test]
fn a_matcher_may_be_a_list() {
    let scratch = Scratch::new();
    let group = |matcher| json!({"matcher": matcher, "hooks": [{"command": "check"}]});
    let hooks = json!({"PreToolUse": [group(json!(["exec", "^edit$"])), group(json!([1]))]});
    scratch.write("app/.devin/hooks.v1.json", hooks.to_string());
    let config = load(&scratch, Product::Devin, "app");
    assert_eq!(config.hooks[0].item.matcher.as_deref(), Some("exec|^edit$"));
    assert_eq!((config.hooks.len(), kinds(&config)), (1, vec![FlawKind::Invalid]));
}
