//! The agents beside Cascade and Devin Local. `e2e/` runs the real programs on these files.

use std::fs;

use config_edit::{Syntax, read_value};
use serde_json::{Value, json};

use super::{drift, read, tree};
use crate::support::{Home, column, success};

const VS_CODE: &str = if cfg!(windows) { "AppData/Roaming/Code/User" } else { ".config/Code/User" };
const CODEX_CONFIG: &str = ".codex/config.toml";
const CODEX_HOOKS: &str = ".codex/hooks.json";
const CLAUDE_SETTINGS: &str = ".claude/settings.json";
const COPILOT_HOOKS: &str = ".copilot/hooks/eddy.json";

fn home_with(folders: &[&str]) -> Home {
    let home = Home::new();
    for folder in folders.iter().map(|folder| home.path.join(folder)).chain([home.data_dir()]) {
        fs::create_dir_all(folder).unwrap();
    }
    home
}

/// A home with ten agents, and files as people keep them.
fn crowded() -> Home {
    let home = home_with(&[".gemini/antigravity", ".qwen", ".copilot/session-state", VS_CODE]);
    let own_hook = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say"}]}]}});
    home.put(CLAUDE_SETTINGS, own_hook.to_string());
    home.put(".claude.json", "{\n  \"projects\": {},\n  \"mcpServers\": {}\n}");
    home.put(CODEX_CONFIG, "\u{feff}# mine\r\nmodel='o'\r\n[mcp_servers.gh]\r\ncommand='gh' # why");
    home.put(".gemini/settings.json", "{\n\t// dark\n\t\"ui\": {\"theme\": \"Dracula\"},\n}\n");
    home.put(".config/opencode/opencode.jsonc", "/* mine */ {}");
    home.put(".cline/hooks/PostToolUse", "#!/bin/sh\n");
    home.put(".cursor/hooks.json", "");
    home
}

fn value(home: &Home, name: &str) -> Value {
    let syntax = if name.ends_with(".toml") { Syntax::Toml } else { Syntax::Json };
    read_value(&home.path.join(name), syntax).unwrap()
}

fn pending(home: &Home) -> Vec<String> {
    let report = home.json(&["doctor"]);
    let rows = report["installed"].as_array().unwrap().iter();
    column(&rows.filter(|row| row["state"] == "pending").cloned().collect(), "what")
}

#[test]
fn every_agent_gets_its_own_spelling_and_uninstall_restores_every_byte() {
    let home = crowded();
    let before = tree(&home);
    home.text(&["install", "--dry-run"]);
    assert_eq!(tree(&home), before);

    let said = home.text(&["install"]);
    assert!(said.contains("Untried: the setup of Cursor, Antigravity, VS Code "), "{said}");
    let vs_code = format!("{VS_CODE}/mcp.json");
    for (file, pointer) in [
        (".claude.json", "/mcpServers/eddy/args/0"),
        (CODEX_CONFIG, "/mcp_servers/eddy/args/0"),
        (".gemini/settings.json", "/mcpServers/eddy/args/0"),
        (".qwen/settings.json", "/mcpServers/eddy/args/0"),
        (".copilot/mcp-config.json", "/mcpServers/eddy/args/0"),
        (".config/opencode/opencode.jsonc", "/mcp/eddy/command/1"),
        (".cline/data/settings/cline_mcp_settings.json", "/mcpServers/eddy/args/0"),
        (".cursor/mcp.json", "/mcpServers/eddy/args/0"),
        (".gemini/config/mcp_config.json", "/mcpServers/eddy/args/0"),
        (&vs_code, "/servers/eddy/args/0"),
    ] {
        assert_eq!(value(&home, file).pointer(pointer), Some(&json!("mcp")), "{file}");
    }
    for file in [COPILOT_HOOKS, ".cursor/hooks.json"] {
        assert_eq!(value(&home, file)["version"], 1);
    }
    assert!(read(&home, ".config/opencode/plugins/eddy.js").contains(r#""--agent","opencode""#));
    assert!(read(&home, ".cline/rules/eddy.md").contains("eddy brief --team"));
    assert!(drift(&home).is_empty());

    let once = tree(&home);
    assert!(column(&home.json(&["install"])["steps"], "action").iter().all(|a| a == "keep"));
    assert_eq!(tree(&home), once);
    home.text(&["uninstall"]);
    assert_eq!(tree(&home), before);

    home.text(&["install"]);
    fs::remove_dir_all(home.data_dir()).unwrap();
    home.text(&["uninstall"]);
    let left: Vec<_> = tree(&home).into_values().flatten().collect();
    assert!(
        left.iter().all(|text| !text.contains("mcp\"]") && !text.contains("agent")),
        "{left:?}"
    );
}

#[cfg(unix)]
#[test]
fn each_hook_line_names_its_agent() {
    let home = crowded();
    home.text(&["install"]);
    for (agent, file, pointer) in [
        ("claude", CLAUDE_SETTINGS, "/hooks/Stop/1/hooks/0/command"),
        ("codex", CODEX_HOOKS, "/hooks/PostToolUse/0/hooks/0/command"),
        ("gemini", ".gemini/settings.json", "/hooks/BeforeAgent/0/hooks/0/command"),
        ("qwen", ".qwen/settings.json", "/hooks/SessionStart/0/hooks/0/command"),
        ("copilot", COPILOT_HOOKS, "/hooks/sessionStart/0/bash"),
        ("cursor", ".cursor/hooks.json", "/hooks/sessionStart/0/command"),
        ("antigravity", ".gemini/config/hooks.json", "/eddy/PreInvocation/0/command"),
    ] {
        let line = value(&home, file).pointer(pointer).unwrap().as_str().unwrap().to_owned();
        assert!(line.ends_with(&format!(" hook --agent {agent} 2>/dev/null || true")), "{line}");
    }
    assert!(read(&home, ".cline/hooks/PostToolUse.sh").contains(" hook --agent cline "));
}

#[test]
fn naming_an_agent_leaves_the_others_as_they_are() {
    let home = crowded();
    let before = tree(&home);
    assert_eq!(home.json(&["install", "--agent", "codex"])["agents"], json!(["Codex"]));
    assert!(!read(&home, CLAUDE_SETTINGS).contains("eddy") && drift(&home).is_empty());
    assert!(home.text(&["doctor"]).contains("`eddy install --agent claude,gemini,"));

    fs::remove_file(home.path.join(CODEX_HOOKS)).unwrap();
    let with_codex = tree(&home);
    let said = home.text(&["install", "--agent", "Claude,devin"]);
    assert!(said.contains("Found Claude Code.") && said.contains("Devin was not found"), "{said}");
    assert_eq!(drift(&home), ["hooks missing"]);
    home.text(&["doctor", "--agent", "claude"]);

    home.text(&["uninstall", "--agent", "claude"]);
    assert_eq!(tree(&home), with_codex);
    home.text(&["uninstall"]);
    assert_eq!(tree(&home), before);

    assert!(home.error(&["install", "--agent", "cascade"], 1).contains(".codeium"));
    assert!(home.error(&["install", "--agent", "roo"], 2).contains("claude"));
}

#[test]
fn devin_gets_its_own_rule_when_cascade_is_left_out() {
    let home = super::lived_in();
    home.text(&["install", "--agent", "devin"]);
    assert!(read(&home, &format!("{}/AGENTS.md", super::DEVIN)).contains("eddy brief"));
    assert_eq!(read(&home, super::RULES), "Be brief.");
}

#[test]
fn hooks_that_two_agents_share_go_with_the_last_of_them() {
    let home = crowded();
    home.text(&["install"]);
    home.text(&["uninstall", "--agent", "copilot"]);
    assert!(home.path.join(COPILOT_HOOKS).exists() && drift(&home).is_empty());
    home.text(&["uninstall", "--agent", "copilot-chat"]);
    assert!(!home.path.join(".copilot/hooks").exists() && drift(&home).is_empty());
}

#[test]
fn one_agents_files_do_not_make_another_present() {
    let home = home_with(&[".gemini/antigravity-cli", VS_CODE]);
    for _ in 0..2 {
        assert_eq!(home.json(&["install"])["agents"], json!(["Antigravity", "VS Code"]));
    }
    let home = home_with(&[".gemini", ".copilot/hooks"]);
    assert_eq!(home.json(&["install"])["agents"], json!(["Gemini CLI", "Copilot CLI"]));
}

#[test]
fn a_moved_folder_reaches_the_server_and_the_hooks_and_is_remembered() {
    let home = home_with(&[".codex", "work"]);
    let before = tree(&home);
    success(home.command(&["install"]).env("CODEX_HOME", "work").output().unwrap());
    let server = &value(&home, "work/config.toml")["mcp_servers"]["eddy"];
    assert_eq!(server["env"].as_object().unwrap().len(), 1);
    assert_eq!(home.path.join("work"), server["env"]["CODEX_HOME"].as_str().unwrap());
    assert!(read(&home, "work/hooks.json").contains("CODEX_HOME"));
    assert!(!home.path.join(CODEX_CONFIG).exists());

    // Without the variable, the usual folder is a second profile.
    let moved = read(&home, "work/config.toml");
    home.text(&["install"]);
    assert_eq!(read(&home, "work/config.toml"), moved);
    assert!(!read(&home, CODEX_CONFIG).contains("CODEX_HOME") && drift(&home).is_empty());
    home.text(&["uninstall", "--agent", "codex"]);
    assert_eq!(tree(&home), before);
}

#[test]
fn each_variable_moves_its_agents_server() {
    for (variable, present, file) in [
        ("CLAUDE_CONFIG_DIR", "", ".claude.json"),
        ("GEMINI_CLI_HOME", ".gemini", ".gemini/settings.json"),
        ("QWEN_HOME", "", "settings.json"),
        ("COPILOT_HOME", "", "mcp-config.json"),
        ("XDG_CONFIG_HOME", "opencode", "opencode/opencode.json"),
        ("CLINE_DIR", "", "data/settings/cline_mcp_settings.json"),
        ("CLINE_DATA_DIR", "", "settings/cline_mcp_settings.json"),
        ("CURSOR_CONFIG_DIR", "", "mcp.json"),
    ] {
        let home = home_with(&[&format!("moved/{present}")]);
        let before = tree(&home);
        let mut install = home.command(&["install"]);
        success(install.env(variable, home.path.join("moved")).output().unwrap());
        assert!(read(&home, &format!("moved/{file}")).contains(&format!("\"{variable}\"")));
        home.text(&["uninstall"]);
        assert_eq!(tree(&home), before, "{variable}");
    }
}

#[test]
fn what_the_user_must_allow_is_pending_until_they_do() {
    let home = home_with(&[".claude", ".gemini"]);
    let tools = "permission for the tools";
    let report = home.json(&["install"]);
    assert_eq!(column(&report["pending"], "what"), [tools, "trust in this folder", tools]);
    assert!(home.text(&["doctor"]).contains("pending"));

    let change = |name: &str, edit: fn(&mut Value)| {
        let mut settings = value(&home, name);
        edit(&mut settings);
        home.put(name, settings.to_string());
    };
    change(CLAUDE_SETTINGS, |it| it["permissions"] = json!({"allow": ["mcp__eddystone"]}));
    change(".gemini/settings.json", |it| it["mcpServers"]["eddy"]["trust"] = true.into());
    let trust = |rules: Value| home.put(".gemini/trustedFolders.json", rules.to_string());
    let (here, above) = (home.path.as_str(), home.path.parent().unwrap().as_str());
    trust(json!({above: "TRUST_FOLDER", here: "DO_NOT_TRUST"}));
    assert_eq!(pending(&home), [tools, "trust in this folder"]);

    change(CLAUDE_SETTINGS, |it| it["permissions"] = json!({"allow": ["mcp__eddy"]}));
    trust(json!({home.path.join("shop").as_str(): "TRUST_PARENT"}));
    home.text(&["install"]);
    assert!(home.text(&["doctor"]).contains("All is well."));

    change(CLAUDE_SETTINGS, |it| it["disableAllHooks"] = true.into());
    assert_eq!(pending(&home), ["hooks switched off"]);
}

#[test]
fn codex_trusts_a_hook_by_its_place_and_its_hash() {
    // Codex 0.177.4 gave this hash for the hook below.
    const HASH: &str = "sha256:2eeed18cfb06202640c7bdecf61d67eef4f9be4cd4c1703359af8bcdb5c629d9";
    let home = home_with(&[".codex"]);
    home.text(&["install"]);
    assert_eq!(pending(&home), ["trust in the hooks"]);
    assert!(!read(&home, CODEX_CONFIG).contains("trust"));

    let line = "/opt/eddy hook --agent codex 2>/dev/null || true";
    let file = home.path.join(".codex").join("hooks.json");
    for (timeout, group, more, is_pending) in
        [(15, 1, "", false), (16, 1, "", true), (15, 0, "", true), (15, 1, "enabled = false", true)]
    {
        let hooks = json!([{"type": "command", "command": line, "timeout": timeout}]);
        let groups = json!([{"hooks": [{"command": "say"}]}, {"matcher": "Bash", "hooks": hooks}]);
        home.put(CODEX_HOOKS, json!({"hooks": {"PostToolUse": groups}}).to_string());
        let header = format!("[hooks.state.'{file}:post_tool_use:{group}:0']");
        home.put(CODEX_CONFIG, format!("{header}\ntrusted_hash = '{HASH}'\n{more}"));
        let said = String::from_utf8(home.run(&["doctor"]).stdout).unwrap();
        assert_eq!(said.contains("trust in the hooks"), is_pending, "{said}");
    }
}
