//! Bytes outside an edit never change.

use config_edit::{Launch, Piece, Plan, ServerEntry};

use crate::scratch::{JSON, Layout, OWNER, PROGRAM, Scratch, installed, outcomes, refused};

const ENTRY: &str = r#""tool": {"command": "/opt/tool", "args": ["mcp"]}"#;
const LINE: &str = "/opt/tool hook 2>/dev/null || true";

#[test]
fn other_servers_comments_order_and_escapes_survive() {
    let before = r#"// mine
{
    "zeta": "a && b <c> \u00e9 \/",
    "mcpServers": {
        "io.x/z": { "command": "z", "args": [], "env": {} } // keep
        /* later */
    },
    "alpha": 1.50
}"#;
    let entry = r#"}, // keep
        "tool": {
            "command": "/opt/tool",
            "args": ["mcp"]
        }"#;
    assert_eq!(installed(before, Scratch::server), before.replace("} // keep", entry));
}

#[test]
fn one_line_files_stay_on_one_line() {
    let after = installed(r#"{"mcpServers":{"a":{"url":"u"}}}"#, Scratch::server);
    assert_eq!(after, format!(r#"{{"mcpServers":{{"a":{{"url":"u"}}, {ENTRY}}}}}"#));
}

#[test]
fn a_bom_tabs_crlf_and_trailing_commas_are_kept_and_copied() {
    let before = "\u{feff}{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {},\r\n\t},\r\n}\r\n";
    let entry = "{},\r\n\t\t\"tool\": {\r\n\t\t\t\"command\": \"/opt/tool\",\r\n\t\t\t\"args\": [\"mcp\"]\r\n\t\t},";
    assert_eq!(installed(before, Scratch::server), before.replace("{},", entry));
}

#[test]
fn a_bom_earns_the_formats_warning() {
    let format = JSON.with_bom_warning("no BOM");
    for (text, warning) in [("\u{feff}{}", Some("no BOM")), ("{}", None)] {
        let mut scratch = Scratch::with("file", text);
        let server = ServerEntry::stdio(OWNER, &Launch::new(PROGRAM, &[]));
        let changes = scratch.install(&[Piece::server(&scratch.path("file"), format, server)]);
        assert_eq!(changes[0].warning.as_deref(), warning);
    }
}

#[test]
fn a_new_or_empty_file_gets_plain_json() {
    let plain = "{\n  \"mcpServers\": {\n    \"tool\": {\n      \"command\": \"/opt/tool\",\n      \"args\": [\"mcp\"]\n    }\n  }\n}\n";
    for before in ["", "{}\n", "{ }\n", "{\n}\n", "{\n  \"mcpServers\": {}\n}\n"] {
        assert_eq!(installed(before, Scratch::server), plain);
    }
    assert_eq!(
        installed("// none yet", Scratch::server),
        format!("// none yet\n\n{}", plain.trim())
    );

    let mut scratch = Scratch::new();
    scratch.install(&[scratch.server("file")]);
    assert_eq!(scratch.read("file"), plain);
}

#[test]
fn a_file_that_does_not_parse_is_left_alone_with_its_line_and_cause() {
    for (text, line, cause) in [
        ("{\n\"a\": 1\n\"b\": 2}", 2, "comma"),
        ("{\n\"mcpServers\": {\n", 2, "Unterminated"),
        ("{\n'a': 1}", 2, "quoted"),
        ("{\n\u{a0}\"a\": 1}", 2, "U+00A0"),
        ("{\"a\": \"x\ty\"}", 1, "control character"),
        ("```json\n{}\n```", 1, "code fence"),
        ("[]", 1, "must hold an object"),
        ("{\n\"mcpServers\": []}", 2, "`mcpServers` must hold an object"),
        ("{\"mcpServers\": {},\n\"mcpServers\": {}}", 2, "appears twice"),
        ("{\"McpServers\": {}}", 1, "only in case"),
        (&"[".repeat(100_000), 1, "nesting"),
    ] {
        let reason = refused(text, Scratch::server);
        assert!(
            reason.starts_with(&format!("line {line}: ")) && reason.contains(cause),
            "{reason}"
        );
    }
    for bytes in [&b"\xff\xfe{\0}\0"[..], b"{\0}\0", b"{\"caf\xe9\": 1}"] {
        assert!(refused(bytes, Scratch::server).contains("not UTF-8"));
    }
    let hook = |s: &Scratch, name: &str| s.hook(name, Layout::Grouped, "Stop", PROGRAM);
    assert_eq!(refused(r#"{"hooks": {"Stop": "x"}}"#, hook), "line 1: this must be a list");
}

#[test]
fn each_hook_format_has_its_own_shape() {
    let shape = |format, event: &'static str| {
        let after = installed("{\"v\": 1}", |s, name| s.hook(name, format, event, PROGRAM));
        after.replace(LINE, "LINE")
    };
    let group = r#""Stop": [{"hooks": [{"command": "LINE"}]}]"#;
    assert_eq!(shape(Layout::GroupedAtTop, "Stop"), format!(r#"{{"v": 1, {group}}}"#));
    assert_eq!(shape(Layout::Grouped, "Stop"), format!(r#"{{"v": 1, "hooks": {{{group}}}}}"#));
    assert_eq!(
        shape(Layout::Flat, "pre_user_prompt"),
        r#"{"v": 1, "hooks": {"pre_user_prompt": [{"command": "LINE"}]}}"#
    );
}

#[test]
fn a_hook_that_the_user_put_in_our_group_stays() {
    let mut scratch = Scratch::with("file", r#"{"v": 1}"#);
    scratch.install(&[scratch.hook("file", Layout::GroupedAtTop, "Stop", PROGRAM)]);
    scratch.replace("file", "true\"}", r#"true"}, {"command": "mine"}"#);
    scratch.uninstall();
    assert_eq!(scratch.read("file"), r#"{"v": 1, "Stop": [{"hooks": [{"command": "mine"}]}]}"#);
}

#[test]
fn what_the_user_adds_beside_our_entry_stays() {
    for (edit, left) in [
        (",\n    \"b\": {}", "{\n  \"mcpServers\": {\n    \"b\": {}\n  }\n}\n"),
        (" // why", "{\n  \"mcpServers\": {\n    // why\n  }\n}\n"),
    ] {
        let mut scratch = Scratch::new();
        scratch.install(&[scratch.server("file")]);
        scratch.replace("file", "]\n    }", &format!("]\n    }}{edit}"));
        scratch.uninstall();
        assert_eq!(scratch.read("file"), left);
    }
}

#[test]
fn dropping_the_first_event_and_then_the_rest_restores_the_file() {
    let before = "{\n  \"hooks\": { }\n}";
    let mut scratch = Scratch::with("file", before);
    let events = ["pre_user_prompt", "post_cascade_response"];
    let hooks = events.map(|event| scratch.hook("file", Layout::Flat, event, PROGRAM));
    scratch.install(&hooks);
    assert_eq!(outcomes(&scratch.install(&hooks[1..])), ["Keep", "Remove"]);
    assert!(!scratch.read("file").contains(events[0]));
    scratch.uninstall();
    assert_eq!(scratch.read("file"), before);
}

#[test]
fn an_update_keeps_the_users_keys_and_drops_the_tools_old_ones() {
    let mut scratch = Scratch::with("file", r#"{"mcpServers": {}}"#);
    scratch.install(&[scratch.server("file")]);
    scratch.replace("file", "]}", r#"], "disabledTools": ["x"]}"#);
    let remote = ServerEntry::new(OWNER, vec![("url".into(), "http://localhost".into())]);
    let piece = Piece::server(&scratch.path("file"), JSON, remote);
    assert_eq!(outcomes(&scratch.install(&[piece])), ["Update"]);
    assert_eq!(
        scratch.read("file"),
        r#"{"mcpServers": {"tool": {"disabledTools": ["x"], "url": "http://localhost"}}}"#
    );
}

#[test]
fn the_users_variables_stay_beside_the_tools() {
    let mut scratch = Scratch::with("file", r#"{"mcpServers": {}}"#);
    let launch = Launch::new(PROGRAM, &["mcp"]).with_env([("OURS".into(), "1".into())]);
    let pieces = [Piece::server(&scratch.path("file"), JSON, ServerEntry::stdio(OWNER, &launch))];
    scratch.install(&pieces);
    scratch.replace("file", r#""1""#, r#""1", "MINE": "2""#);
    assert_eq!(outcomes(&scratch.install(&pieces)), ["Keep"]);
    scratch.install(&[scratch.server("file")]);
    assert!(scratch.read("file").contains(r#""env": {"MINE": "2"}"#));
}

#[test]
fn neither_diff_nor_receipt_holds_the_users_secrets() {
    let before = r#"{"mcpServers": {"a": {"args": ["--key", "sesame", "x://me:sesame@h"], "env": {"PIN": "open sesame"}}}}"#;
    let mut scratch = Scratch::with("file", before);
    let plan = Plan::install(OWNER, &scratch.receipt, &[scratch.server("file")]);
    let diff = plan.diff();
    assert!(diff.contains(&format!(r#""PIN": "***"}}}}, {ENTRY}"#)) && !diff.contains("sesame"));
    assert_eq!(scratch.read("file"), before);
    scratch.apply(plan);
    assert!(!serde_json::to_string(&scratch.receipt).unwrap().contains("sesame"));
}
