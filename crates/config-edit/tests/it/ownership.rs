//! Telling the tool's pieces from other people's.

use config_edit::{Goal, HookEntry, Piece, PieceState, Plan, Receipt};

use crate::scratch::{Layout, OWNER, PROGRAM, Scratch, installed, outcomes, refused};

const FOREIGN: &str = "something else already has this name";
const SKILL: &str = "skills/tool/SKILL.md";

#[test]
fn a_server_that_the_user_wrote_is_never_touched() {
    for (entry, outcome) in [
        (r#"{"command": "npx", "args": ["other"]}"#, FOREIGN),
        (r#"{"command": "tool", "args": ["mcp"]}"#, FOREIGN),
        (r#"{"command": "/opt/tool", "args": ["mcp"]}"#, "Keep"),
    ] {
        let text = format!(r#"{{"mcpServers": {{"tool": {entry}}}}}"#);
        assert_eq!(refused(text, Scratch::server), outcome);
    }
}

#[test]
fn a_server_that_replaced_ours_stays() {
    let mut scratch = Scratch::new();
    scratch.install(&[scratch.server("file")]);
    let theirs = r#"{"mcpServers": {"tool": {"url": "http://localhost"}}}"#;
    scratch.write("file", theirs);
    assert!(scratch.uninstall().is_empty());
    assert_eq!(scratch.read("file"), theirs);
}

#[test]
fn the_users_own_hook_on_the_same_program_stays() {
    let before = r#"{"hooks": {"pre_user_prompt": [{"command": "/opt/tool hook"}, 7]}}"#;
    let after = installed(before, |s, n| s.hook(n, Layout::Flat, "pre_user_prompt", PROGRAM));
    assert_eq!(after.matches(PROGRAM).count(), 2);
}

#[test]
fn a_skill_that_is_someone_elses_or_edited_stays() {
    let mut scratch = Scratch::with(SKILL, "theirs");
    assert_eq!(outcomes(&scratch.install(&[scratch.skill("ours")])), [FOREIGN]);
    scratch.apply(Plan::uninstall(OWNER, &scratch.receipt, &[scratch.skill("ours")]));
    assert_eq!(scratch.read(SKILL), "theirs");

    let mut scratch = Scratch::new();
    scratch.install(&[scratch.skill("ours")]);
    scratch.replace(SKILL, "ours", "mine");
    assert_eq!(scratch.install(&[scratch.skill("newer")])[0].state(), PieceState::Stale);
    assert_eq!(outcomes(&scratch.uninstall()), ["it was edited after it was installed"]);
    assert!(scratch.read(SKILL).contains("mine") && scratch.receipt.is_empty());
}

#[test]
fn a_checkout_with_crlf_is_no_edit() {
    let mut scratch = Scratch::new();
    scratch.install(&[scratch.skill("ours")]);
    scratch.write(SKILL, scratch.read(SKILL).replace('\n', "\r\n"));
    assert_eq!(outcomes(&scratch.install(&[scratch.skill("ours")])), ["Keep"]);
    assert_eq!(outcomes(&scratch.uninstall()), ["Remove"]);
}

#[test]
fn pieces_are_known_again_after_the_receipt_is_lost() {
    for program in [PROGRAM, "/moved away/tool"] {
        let mut scratch = Scratch::new();
        scratch.install(&scratch.everything(PROGRAM));
        scratch.receipt = Receipt::default();
        let pieces = scratch.everything(program);
        let expected = if program == PROGRAM { "Keep" } else { "Update" };
        assert_eq!(outcomes(&scratch.install(&pieces)), [expected; 6]);
        let changes = scratch.apply(Plan::uninstall(OWNER, &scratch.receipt, &pieces));
        assert_eq!(outcomes(&changes), ["Remove"; 6]);
        assert_eq!(scratch.read("hooks.json").replace([' ', '\n'], ""), r#"{"hooks":{}}"#);
    }
}

#[test]
fn a_file_broken_at_uninstall_stays_on_the_receipt() {
    let mut scratch = Scratch::with("file", "{}");
    scratch.install(&[scratch.server("file")]);
    scratch.replace("file", "{", "oops{");
    assert_eq!(scratch.uninstall()[0].state(), PieceState::Blocked);
    scratch.replace("file", "oops", "");
    scratch.uninstall();
    assert_eq!(scratch.read("file"), "{}");
}

#[test]
fn an_untouched_piece_is_neither_mended_nor_forgotten() {
    let mut scratch = Scratch::with("file", "{}");
    let hook = |program| [scratch.hook("file", Layout::Flat, "stop", program)];
    let (old, new, server) = (hook("/old/name"), hook(PROGRAM), scratch.server("file"));
    scratch.install(&[old[0].clone(), server]);
    let goal = Goal { untouched: &new, ..Goal::default() };
    assert_eq!(outcomes(&scratch.apply(Plan::new(OWNER, &scratch.receipt, goal))), ["Remove"]);
    assert!(scratch.read("file").contains("/old/name") && !scratch.read("file").contains("mcp"));
    scratch.uninstall();
    assert_eq!(scratch.read("file"), "{}");
}

#[test]
fn a_header_comes_with_the_first_hook_and_goes_with_the_last() {
    let hook = |scratch: &Scratch, name: &str| {
        let entry = HookEntry::new(Some("hooks"), "stop", vec![("command".into(), PROGRAM.into())])
            .with_header(vec![("version".into(), 1.into())]);
        Piece::hook(&scratch.path(name), entry)
    };
    for (before, version) in [
        ("", Some(1)),
        ("{ }", Some(1)),
        (r#"{"hooks": {}}"#, Some(1)),
        (r#"{"version": 2}"#, Some(2)),
        (r#"{"hooks": {"start": []}}"#, None),
    ] {
        let after: serde_json::Value = serde_json::from_str(&installed(before, hook)).unwrap();
        assert_eq!(after["version"].as_u64(), version, "{before}");
    }

    let mut scratch = Scratch::new();
    scratch.install(&[hook(&scratch, "file")]);
    scratch.replace("file", r#""stop""#, r#""start": [{"command": "mine"}], "stop""#);
    scratch.uninstall();
    assert!(scratch.read("file").contains(r#""version": 1"#));
}

#[test]
fn a_script_has_its_checksum_in_a_comment_of_its_language() {
    let mut scratch = Scratch::new();
    let script = [Piece::script(&scratch.path("hook.sh"), "hook", "tool hook".into(), "#")];
    scratch.install(&script);
    assert!(scratch.read("hook.sh").starts_with("tool hook\n\n# installed by tool, checksum "));
    assert_eq!(outcomes(&scratch.uninstall()), ["Remove"]);
    scratch.install(&script);
    scratch.replace("hook.sh", "tool hook", "tool hook --mine");
    assert_eq!(outcomes(&scratch.uninstall()), ["it was edited after it was installed"]);
}
