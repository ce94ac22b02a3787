//! What is installed reads back as the agents would read it.

use std::collections::BTreeMap;

use camino::Utf8Path;
use config_edit::{Change, ChangeKind};
use windsurf_config::{
    Dialect, Error, Hook, HookFormat, Launch, Os, Piece, Plan, Receipt, Rule, Server, Transport,
};

use crate::scratch::Scratch;

/// Installs a piece into a file that holds `before`.
fn install(before: &str, piece: impl Fn(&Utf8Path) -> Piece) -> (String, Change) {
    let scratch = Scratch::with("file", before);
    let plan = Plan::install("tool", &Receipt::default(), &[piece(&scratch.path("file"))]);
    let change = plan.apply(|_| Ok(())).unwrap().remove(0);
    (std::fs::read_to_string(scratch.path("file")).unwrap(), change)
}

#[test]
fn each_hook_format_has_its_own_shape() {
    let hook = Hook::new("Stop", "x");
    let group = r#""Stop": [{"hooks": [{"type": "command", "command": "x"}]}]"#;
    for (format, members) in [
        (HookFormat::DevinV1, group),
        (HookFormat::DevinConfig, &format!(r#""hooks": {{{group}}}"#)),
        (HookFormat::Cascade, r#""hooks": {"Stop": [{"command": "x"}]}"#),
    ] {
        let (after, _) = install(r#"{"v": 1}"#, |file| hook.piece(file, format));
        assert_eq!(after, format!(r#"{{"v": 1, {members}}}"#));
    }
}

#[test]
fn a_hook_with_a_matcher_reads_back() {
    let mut hook = Hook::new("PreToolUse", "guard");
    (hook.matcher, hook.timeout) = (Some("^exec$".into()), Some(5.into()));
    let (after, _) = install("", |file| hook.piece(file, HookFormat::DevinV1));
    assert_eq!(Hook::parse_all(&after, HookFormat::DevinV1).unwrap().value, [hook]);
}

#[test]
fn a_windows_hook_has_a_line_for_each_shell_escaped_once() {
    let launch = Launch::new(r"C:\Users\Jo O'Neil\tool.exe", &["hook"]);
    let hook = Hook::quiet(Os::Windows, "pre_user_prompt", &launch);
    let (after, _) = install("", |file| hook.piece(file, HookFormat::Cascade));
    let read = Hook::parse_all(&after, HookFormat::Cascade).unwrap().value.remove(0);
    assert_eq!(read.command.unwrap(), r"'C:/Users/Jo O'\''Neil/tool.exe' hook 2>/dev/null || true");
    assert_eq!(
        read.powershell.unwrap(),
        r"try { & 'C:\Users\Jo O''Neil\tool.exe' hook 2>$null } catch {}; exit 0"
    );
}

#[test]
fn only_cascade_spells_server_url_and_minds_a_bom() {
    let remote = Transport::Remote { url: "http://localhost".into(), headers: BTreeMap::new() };
    for (dialect, key) in [(Dialect::Cascade, "\"serverUrl\""), (Dialect::Devin, "\"url\"")] {
        let server =
            |file: &Utf8Path| Piece::server(file, dialect, Server::new("tool", remote.clone()));
        let (after, change) = install("\u{feff}{}", server);
        assert!(after.contains(key), "{after}");
        assert_eq!(change.warning.is_some(), dialect == Dialect::Cascade);
    }
}

#[test]
fn an_oversized_rule_is_not_written() {
    let rule = Rule::always_on("big", &"x".repeat(12_000));
    let (_, change) = install("", |file| rule.piece(file.parent().unwrap(), Dialect::Cascade));
    assert!(
        matches!(change.kind, ChangeKind::Skip(Error::OverLimit { limit, .. }) if limit.max() == 12_000)
    );
}
