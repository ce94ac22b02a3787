//! Nothing of an excluded or forgotten conversation stays in the spool.

use trajectory_format::{Agent, Body, Conversation, Options, Step};

use super::*;

const EXCLUDE: &str = "exclude = ['~/private']";

/// Starts a conversation in `here`, lets `enter` lead it into the excluded project, and goes on.
#[track_caller]
fn assert_is_dropped(enter: impl Fn(&Home, &Eddy)) {
    let home = Home::new();
    home.put("private/notes.md", "");
    let eddy = load(&home, EXCLUDE);
    for id in ["c1", "other"] {
        send(&eddy, &prompt(id, "pelican"));
    }
    enter(&home, &eddy);
    assert_eq!(spooled(&eddy, "c1"), [] as [Value; 0]);
    send(&eddy, &prompt("c1", "heron"));
    send(&eddy, &cascade("new_event", "c1", json!("heron")));
    let status = status(&eddy);
    assert_eq!((spooled(&eddy, "c1").len(), spooled(&eddy, "other").len()), (0, 1));
    assert_eq!((status.captures.len(), status.probes.len(), status.log.len()), (1, 0, 0));
}

#[test]
fn a_hook_in_another_folder_of_the_workspace() {
    assert_is_dropped(|home, _| send(&in_folder(home, "private/src"), &reply("c1", "Done.")));
}

#[test]
fn a_file_or_command_that_an_event_names() {
    for (name, info) in [
        ("pre_write_code", json!({"file_path": "../private/notes.md"})),
        ("pre_run_command", json!({"command_line": "make", "cwd": "~/private"})),
        ("pre_run_command", json!({"command_line": "cd .. && cd private"})),
        ("pre_run_command", json!({"command_line": "cat ~/private/notes.md"})),
        ("pre_mcp_tool_use", json!({"mcp_tool_arguments": {"path": "~/private"}})),
        (
            "post_setup_worktree",
            json!({"worktree_path": "/wt/a", "root_workspace_path": "~/private"}),
        ),
    ] {
        assert_is_dropped(|_, eddy| send(eddy, &cascade(name, "c1", info.clone())));
    }
}

#[test]
fn an_edit_that_only_the_response_tells_of() {
    assert_is_dropped(|home, eddy| {
        let file = home.path.join("private/notes.md");
        send(
            eddy,
            &reply("c1", &format!("### Planner Response\n\nOK.\n\n*Edited file `{file}`*\n")),
        );
    });
}

#[test]
fn a_worktree_of_the_excluded_repository() {
    assert_is_dropped(|home, _| {
        home.put("private/.git/HEAD", "ref: refs/heads/main\n");
        home.put("private/.git/worktrees/a/commondir", "../..\n");
        home.put("trees/a/.git", format!("gitdir: {}/private/.git/worktrees/a\n", home.path));
        send(&in_folder(home, "trees/a"), &reply("c1", "Done."));
    });
}

#[test]
fn a_folder_that_only_the_editors_own_copy_names() {
    assert_is_dropped(|home, eddy| {
        let conversation = Conversation {
            id: "c1".into(),
            agent: Agent::CASCADE,
            project: Some(home.path.join("private").into()),
            steps: vec![Step::new(Body::Prompt { text: "pelican".into() })],
            ..Conversation::default()
        };
        let sealed = trajectory_format::cascade::write(&conversation, &Options::default());
        home.put(".codeium/windsurf/cascade/c1.pb", sealed);
        send(eddy, &reply("c1", "Done."));
        eddy.serve_captures().unwrap();
    });
}

#[test]
fn a_project_that_is_excluded_while_its_turns_are_in_the_spool() {
    let home = Home::new();
    send(&load(&home, ""), &prompt("c1", "pelican"));
    let eddy = load(&home, "exclude = ['~/here']");
    eddy.open_memory().unwrap();
    send(&in_folder(&home, "elsewhere"), &prompt("c1", "heron"));
    assert!(spooled(&eddy, "c1").is_empty());
}

#[test]
fn speaking_of_an_excluded_project_is_not_working_in_it() {
    let home = Home::new();
    home.put("here/main.rs", "");
    let eddy = load(&home, "exclude = ['~/private', 'vault']");
    send(&eddy, &prompt("c1", "Leave ~/private alone."));
    send(&eddy, &reply("c1", "I skip `~/private/a`.\n* See *`~/private`*\n*Searched for `vault`*"));
    send(&eddy, &reply("c1", "*Ran `git diff origin/vault && curl https://example.com/vault`*"));
    assert_eq!(spooled(&eddy, "c1").len(), 3);
}

#[test]
fn a_forgotten_conversation_is_spooled_again_only_when_it_is_unforgotten() {
    let home = Home::new();
    let eddy = load(&home, "");
    for id in ["c1", "c2"] {
        send(&eddy, &prompt(id, "Hi"));
        forget(&eddy, id);
        send(&eddy, &prompt(id, "pelican"));
        assert!(spooled(&eddy, id).is_empty());
    }
    eddy.unforget(&mut eddy.memory().unwrap(), &["c1".into()]).unwrap();
    for id in ["c1", "c2"] {
        send(&eddy, &prompt(id, "heron"));
    }
    assert_eq!([spooled(&eddy, "c1").len(), spooled(&eddy, "c2").len()], [1, 0]);
}

#[test]
fn a_capture_tells_the_hook_of_what_an_earlier_version_forgot() {
    let home = Home::new();
    let eddy = load(&home, "");
    send(&eddy, &prompt("c1", "Hi"));
    forget(&eddy, "c1");
    fs::remove_file(eddy.config().data_dir.join("capture/forgotten")).unwrap();
    send(&eddy, &reply("c1", "pelican"));
    eddy.serve_captures().unwrap();
    send(&eddy, &prompt("c1", "heron"));
    assert!(spooled(&eddy, "c1").is_empty());
}
