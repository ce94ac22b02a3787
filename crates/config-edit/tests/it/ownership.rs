//! Telling the tool's pieces from other people's.

use config_edit::{PieceState, Plan, Receipt};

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
