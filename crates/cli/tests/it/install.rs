//! `install`, `uninstall`, `config` and the installed half of `doctor`.

mod agents;

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};
use trajectory_format::{Agent, Body};

use crate::support::{Home, chat, column, fake_token, success};

const MCP: &str = ".codeium/windsurf/mcp_config.json";
const HOOKS: &str = ".codeium/windsurf/hooks.json";
const RULES: &str = ".codeium/windsurf/memories/global_rules.md";
const SKILL: &str = ".codeium/windsurf/skills/eddy-history/SKILL.md";
const TRANSCRIPT_EVENT: &str = "post_cascade_response_with_transcript";
const DEVIN: &str = if cfg!(windows) { "AppData/Roaming/devin" } else { ".config/devin" };

/// A home with both agents, and files as people keep them.
fn lived_in() -> Home {
    let home = Home::new();
    let server = json!({"command": "gh", "args": [fake_token()], "env": {"PIN": "sesame"}});
    home.put(MCP, format!("// mine\n{{\"mcpServers\": {{\"gh\": {server}}}}}"));
    home.put(HOOKS, "\u{feff}{\r\n\t\"hooks\": {\r\n\t\t\"pre_user_prompt\": [ ]\r\n\t}\r\n}");
    home.put(RULES, "Be brief.");
    home.put(format!("{DEVIN}/config.json"), "{\n  \"theme\": \"dark\" // easier\n}\n");
    fs::create_dir_all(home.data_dir()).unwrap();
    home
}

/// Every file and folder but eddy's own data.
fn tree(home: &Home) -> BTreeMap<Utf8PathBuf, Option<String>> {
    fn below(folder: &Utf8Path, skip: &Utf8Path) -> Vec<Utf8PathBuf> {
        let entries = folder.read_dir_utf8().into_iter().flatten().map(|e| e.unwrap().into_path());
        entries
            .filter(|path| path != skip)
            .flat_map(|p| [below(&p, skip), vec![p]].concat())
            .collect()
    }
    let paths = below(&home.path, &home.data_dir()).into_iter();
    paths.map(|path| (path.clone(), fs::read_to_string(path).ok())).collect()
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path.join(name)).unwrap()
}

fn parsed(home: &Home, name: &str) -> Value {
    serde_json::from_str(read(home, name).trim_start_matches('\u{feff}')).unwrap()
}

/// The file name and state of each piece that has drifted. `doctor` must fail if there are any.
fn drift(home: &Home) -> Vec<String> {
    let output = home.run(&["doctor", "--json"]);
    let rows = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["installed"];
    let rows = column(rows, "path").into_iter().zip(column(rows, "state"));
    let mut drift: Vec<_> = rows
        .filter(|(_, state)| state != "current" && state != "pending")
        .map(|(path, state)| format!("{} {state}", Utf8Path::new(&path).file_stem().unwrap()))
        .collect();
    drift.dedup();
    assert_eq!(output.status.code(), Some(i32::from(!drift.is_empty())), "{drift:?}");
    drift
}

#[test]
fn install_sets_up_both_agents_and_uninstall_restores_every_byte() {
    let home = lived_in();
    let before = tree(&home);
    assert!(drift(&home).is_empty());

    let said = home.text(&["install"]);
    assert!(said.contains("Found Cascade, Devin Local.") && said.contains("unredacted"), "{said}");
    let events =
        parsed(&home, HOOKS)["hooks"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(events, ["post_cascade_response", TRANSCRIPT_EVENT, "pre_user_prompt"]);
    assert_eq!(read(&home, &format!("{DEVIN}/config.json")).matches(" hook 2>").count(), 6);
    let server = &parsed(&home, &format!("{DEVIN}/mcp_config.json"))["mcpServers"]["eddy"];
    assert!(Utf8Path::new(server["command"].as_str().unwrap()).is_absolute());
    let block = read(&home, RULES).replace("Be brief.", "");
    assert!(block.len() < 500 && block.contains("eddy brief --team"));
    assert!(read(&home, ".codeium/windsurf/global_workflows/eddy.md").contains("`/eddy`"));
    assert!(!home.path.join(DEVIN).join("AGENTS.md").exists());
    assert!(!home.path.join(DEVIN).join("skills").exists());
    assert!(home.files_holding("sesame").is_empty() && home.files_holding("Be brief").is_empty());
    assert!(drift(&home).is_empty());

    let once = tree(&home);
    assert!(column(&home.json(&["install"])["steps"], "action").iter().all(|a| a == "keep"));
    assert_eq!(tree(&home), once);

    let said = home.text(&["uninstall"]);
    assert!(!said.contains("transcripts") && said.contains(home.data_dir().as_str()), "{said}");
    assert_eq!(tree(&home), before);
    assert!(drift(&home).is_empty());
    assert!(home.text(&["uninstall"]).starts_with("There is nothing to uninstall."));
}

/// The files are as version 0.1 left them. Its program had another name, so only the record
/// shows which entries are eddy's.
#[cfg(unix)]
#[test]
fn an_install_of_version_0_1_is_undone_exactly_even_after_an_update() {
    let files: BTreeMap<String, String> =
        serde_json::from_str(include_str!("install/version-0.1.json")).unwrap();
    for updates in [false, true] {
        let home = Home::new();
        home.put(MCP, "// mine\n{\"mcpServers\": { }}");
        home.put(RULES, "Be brief.");
        home.put(".config/devin/config.json", "{\r\n\t\"theme\": \"dark\"\r\n}");
        fs::create_dir_all(home.data_dir()).unwrap();
        fs::create_dir(home.path.join("shop")).unwrap();
        let before = tree(&home);
        for (name, text) in &files {
            home.put(name, text.replace("{HOME}", home.path.as_str()));
        }
        if updates {
            home.text(&["install"]);
            home.text(&["install", "--project", "shop"]);
            assert!(drift(&home).is_empty() && !read(&home, HOOKS).contains("renamed"));
        }
        home.text(&["uninstall"]);
        assert_eq!(tree(&home), before);
    }
}

#[test]
fn a_dry_run_shows_masked_diffs_and_writes_nothing() {
    let home = lived_in();
    fs::remove_dir(home.data_dir()).unwrap();
    let before = tree(&home);
    let said = home.text(&["install", "--dry-run"]);
    assert!(said.contains(&format!("+++ {}", home.path)) && said.contains("+<!-- eddy:start -->"));
    let mut headers = said.lines().filter(|line| line.starts_with("+++") || line.starts_with("@@"));
    assert!(headers.next().unwrap().starts_with("+++"), "the first file has no name: {said}");
    assert!(!said.contains("sesame") && !said.contains(&fake_token()), "{said}");
    home.text(&["uninstall"]);
    assert_eq!(tree(&home), before);
    assert!(!home.data_dir().exists());
}

#[test]
fn settings_that_only_the_shell_has_are_named() {
    let home = lived_in();
    for command in ["install", "doctor"] {
        let mut with_variables = home.command(&[command]);
        with_variables.env("EDDY_EXCLUDE", "diary").env("EDDY_HOME", home.data_dir());
        let said = success(with_variables.output().unwrap());
        assert!(said.contains("may not see EDDY_EXCLUDE from this shell"), "{said}");
    }
    assert!(!home.text(&["install"]).contains("may not see"));
}

#[test]
fn leaving_out_transcripts_is_remembered() {
    let home = lived_in();
    for (flags, has_hook) in
        [(&[][..], true), (&["--no-transcripts"], false), (&[], false), (&["--transcripts"], true)]
    {
        home.text(&[&["install"], flags].concat());
        assert_eq!(read(&home, HOOKS).contains(TRANSCRIPT_EVENT), has_hook);
        assert!(drift(&home).is_empty());
    }
}

#[test]
fn devin_alone_gets_its_own_rule_and_skill_and_an_index() {
    let home = Home::new();
    assert!(home.error(&["install"], 1).contains("found no agent"));
    home.save(&chat(Agent::DEVIN, "one", "/work", 1, [Body::Prompt { text: "Hello".into() }]));
    assert_eq!(home.json(&["install"])["conversations"], 1);
    assert!(read(&home, &format!("{DEVIN}/AGENTS.md")).contains("eddy brief --team"));
    assert!(home.path.join(DEVIN).join("skills/eddy-history/SKILL.md").exists());
    assert!(!home.path.join(".codeium").exists());
}

#[test]
fn what_cannot_be_edited_is_skipped_and_the_rest_goes_on() {
    let home = lived_in();
    home.put(MCP, r#"{"mcpServers": {"eddy": {"command": "npx", "args": ["currents"]}}}"#);
    home.put(HOOKS, "{\n\n  oops");
    home.put(RULES, "x".repeat(5_900));
    let before = tree(&home);

    let said = home.text(&["install"]);
    for cause in ["already has this name", "line 3: not valid JSON", "over the limit of 6000"] {
        assert!(said.contains(cause), "{said}");
    }
    assert!(home.path.join(SKILL).exists() && home.path.join(DEVIN).join("AGENTS.md").exists());
    assert_eq!(drift(&home), ["mcp_config blocked", "hooks blocked", "global_rules blocked"]);
    home.text(&["uninstall"]);
    assert_eq!(tree(&home), before);
}

#[test]
fn doctor_names_drift_and_install_mends_it() {
    let home = lived_in();
    home.text(&["install"]);
    let installed = tree(&home);
    home.put(RULES, read(&home, RULES).replace("--team", ""));
    fs::remove_file(home.path.join(SKILL)).unwrap();
    assert_eq!(drift(&home), ["global_rules stale", "SKILL missing"]);
    home.text(&["install"]);
    assert_eq!(tree(&home), installed);
}

#[test]
fn uninstall_keeps_later_changes_and_says_what_it_could_not_do() {
    let home = lived_in();
    home.text(&["install"]);
    home.put(RULES, read(&home, RULES) + "\nUse tabs.\n");
    home.put(HOOKS, read(&home, HOOKS) + "oops");
    assert!(home.error(&["uninstall"], 1).contains("could not be removed"));
    assert_eq!(read(&home, RULES), "Be brief.\nUse tabs.\n");
    home.put(HOOKS, read(&home, HOOKS).replace("oops", ""));
    home.text(&["uninstall"]);
    assert_eq!(parsed(&home, HOOKS), json!({"hooks": {"pre_user_prompt": []}}));
}

#[test]
fn uninstall_works_after_the_data_folder_is_deleted() {
    let home = lived_in();
    home.text(&["install"]);
    fs::remove_dir_all(home.data_dir()).unwrap();
    home.text(&["uninstall"]);
    assert!(tree(&home).into_values().flatten().all(|text| !text.contains("eddy")));
}

#[test]
fn a_project_gets_portable_files_that_hide_nothing() {
    let home = lived_in();
    home.put("app/.windsurf/rules/theirs.md", "---\ntrigger: always_on\n---\n");
    let before = tree(&home);
    home.text(&["install", "--project", "app"]);
    let mut added = tree(&home);
    added.retain(|path, text| text.is_some() && !before.contains_key(path));
    let names = ["app/.agents/skills/eddy-history/SKILL.md", "app/.windsurf/rules/eddy.md"];
    assert!(added.keys().eq(&names.map(|name| home.path.join(name))));
    assert!(added.values().flatten().all(|text| !text.contains(env!("CARGO_BIN_EXE_eddy"))));
    assert!(read(&home, names[1]).starts_with("---\ntrigger: always_on\n"));
    assert!(drift(&home).is_empty());
    home.text(&["uninstall"]);
    assert_eq!(tree(&home), before);

    home.put("app/.devin/skills/eddy-history/SKILL.md", "theirs");
    assert_eq!(
        column(&home.json(&["install", "--project", "app"])["steps"], "action"),
        ["add", "skip"]
    );
}

#[test]
fn an_install_killed_at_any_moment_is_mended_by_the_next_command() {
    const ROUNDS: u32 = 24;
    let home = lived_in();
    let before = tree(&home);
    home.text(&["install"]);
    let installed = tree(&home);
    let started = Instant::now();
    home.text(&["uninstall"]);
    let duration = started.elapsed();

    for round in 0..ROUNDS {
        let mut child = home.command(&["install"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * round / ROUNDS);
        child.kill().unwrap();
        child.wait().unwrap();
        if round % 2 == 0 {
            home.text(&["install"]);
            assert_eq!(tree(&home), installed, "round {round}");
        }
        home.text(&["uninstall"]);
        assert_eq!(tree(&home), before, "round {round}");
    }
}

#[cfg(unix)]
#[test]
fn the_hook_line_finds_a_moved_data_folder_and_is_silent_once_eddy_is_gone() {
    use std::process::Command;

    let home = lived_in();
    let link = home.path.join("my bin (it's)/eddy");
    fs::create_dir(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_eddy"), &link).unwrap();
    let data = home.path.join("my data");
    let mut install = home.command(&["install"]);
    success(install.env("PATH", link.parent().unwrap()).env("EDDY_HOME", &data).output().unwrap());

    let hooks = parsed(&home, HOOKS);
    let fire = |id: &str| {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", hooks["hooks"]["pre_user_prompt"][0]["command"].as_str().unwrap()]);
        shell.env_clear().env("HOME", &home.path).env("EDDY_FINALIZER_QUIET_SECONDS", "0");
        let event = json!({
            "agent_action_name": "pre_user_prompt",
            "trajectory_id": id,
            "tool_info": {"user_prompt": "Hello"},
        });
        let output = crate::support::feed(shell, event.to_string());
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
        data.join(format!("spool/{id}.jsonl")).exists()
    };
    assert!(fire("first"));
    fs::remove_file(link).unwrap();
    assert!(!fire("second"));

    let doctor = home.command(&["doctor", "--json"]).env("EDDY_HOME", &data).output().unwrap();
    let states =
        column(&serde_json::from_slice::<Value>(&doctor.stdout).unwrap()["installed"], "state");
    assert_eq!([&states[..2], &states[states.len() - 2..]], [["stale"; 2], ["blocked"; 2]]);
}

#[test]
fn config_shows_what_loads_and_what_is_wrong_without_secrets() {
    let home = lived_in();
    let server = json!({"url": "https://h/mcp?k=sesame", "headers": {"A": "${env:UNSET}"}});
    home.put("app/.devin/mcp_config.json", json!({"mcpServers": {"gh": server}}).to_string());
    let hooks =
        json!({"pre-commit": [], "pre_read_code": [{"command": "a --token sesame \u{1b}[2J"}]});
    home.put("app/.windsurf/hooks.json", json!({"hooks": hooks}).to_string());
    home.put("app/.windsurf/rules/bad.md", "---\ntrigger: always\n---\n");
    home.put("app/.windsurf/rules/ts.md", "---\ntrigger: glob\nglobs: [\"*.ts\"]\n---\n");

    let report = home.json(&["config", "--project", "app"]);
    let kinds = |agent: usize| column(&report["agents"][agent]["problems"], "kind");
    assert_eq!(kinds(0), ["unknown_event", "doubtful", "bad_trigger"]);
    assert_eq!(
        kinds(1),
        ["unknown_event", "unset_variable", "doubtful", "shadowed", "bad_trigger"]
    );
    let said = home.text(&["config", "--project", "app"]);
    assert!(
        said.contains("bad.md:2: unknown trigger `always`") && !said.contains('\u{1b}'),
        "{said}"
    );
    for shown in [said, report.to_string()] {
        assert!(!shown.contains("sesame") && !shown.contains(&fake_token()), "{shown}");
    }

    let for_file = home.json(&["config", "--project", "app", "--file", "src/a.ts"]);
    assert_eq!(column(&for_file["agents"][0]["rules"], "name"), ["global_rules", "ts"]);
}
