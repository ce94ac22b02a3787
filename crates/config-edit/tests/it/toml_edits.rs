//! Servers in TOML files.

use config_edit::{Launch, Piece, Plan, ServerEntry};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::scratch::{OWNER, PROGRAM, Scratch, TOML, installed, outcomes, refused};

const TABLE: &str = "[servers.tool]\ncommand = \"/opt/tool\"\nargs = [\"mcp\"]";

fn server(scratch: &Scratch, name: &str) -> Piece {
    server_with(scratch, name, PROGRAM, &[])
}

fn server_with(scratch: &Scratch, name: &str, program: &str, variables: &[&str]) -> Piece {
    let env = variables.iter().map(|&name| (name.to_owned(), "1".to_owned()));
    let launch = Launch::new(program, &["mcp"]).with_env(env);
    Piece::server(&scratch.path(name), TOML, ServerEntry::stdio(OWNER, &launch))
}

#[test]
fn the_table_goes_last_with_the_files_line_endings() {
    assert_eq!(installed("", server), format!("{TABLE}\n"));
    assert_eq!(installed("a = 1 # mine", server), format!("a = 1 # mine\n\n{TABLE}"));
    let before = "\u{feff}[servers.a]\r\nurl  = 'u'\r\n";
    assert_eq!(
        installed(before, server),
        before.to_owned() + &format!("\n{TABLE}\n").replace('\n', "\r\n")
    );
}

#[test]
fn an_update_keeps_what_was_added_and_removal_takes_only_our_tables() {
    let mut scratch = Scratch::with("file", "a = 1\n");
    scratch.install(&[server_with(&scratch, "file", PROGRAM, &["OURS"])]);
    scratch.replace("file", "[\"mcp\"]", "[\"mcp\"] # why\nenabled = true");
    let later = "MINE = '2'\n\n# next\n[b]\nc = 2\n\n[servers.tool.tools.x]\nask = false\n";
    scratch.write("file", scratch.read("file") + later);

    assert_eq!(
        outcomes(&scratch.install(&[server_with(&scratch, "file", "/new/tool", &[])])),
        ["Update"]
    );
    let table = TABLE.replace("/opt", "/new");
    assert_eq!(
        scratch.read("file"),
        format!("a = 1\n\n{table} # why\nenabled = true\n\n[servers.tool.env]\n{later}")
    );
    scratch.uninstall();
    assert_eq!(scratch.read("file"), "a = 1\n\n# next\n[b]\nc = 2\n");
}

#[test]
fn an_inline_table_gets_a_member_and_loses_only_that() {
    let member = r#"tool = { command = "/opt/tool", args = ["mcp"] }"#;
    for pattern in [
        "servers = {@}",
        "servers = { a = {}, @ } # mine\r\n",
        "servers = {a.url='u', @}\n[b]\n",
        "servers = {\n  a = { url = 'u' }, @, # why\n}\n",
    ] {
        let before = pattern.replace(", @", "").replace('@', "");
        assert_eq!(installed(&before, server), pattern.replace('@', member));

        let mut scratch = Scratch::with("file", &before);
        for variables in [&["A", "B c"][..], &["B c"], &[]] {
            scratch.install(&[server_with(&scratch, "file", PROGRAM, variables)]);
            assert_eq!(scratch.read("file").matches("= \"1\"").count(), variables.len());
        }
        assert_eq!(scratch.read("file"), pattern.replace('@', member));
    }

    let mut scratch = Scratch::with("file", "servers = {}");
    scratch.install(&[server(&scratch, "file")]);
    scratch.replace("file", "] }}", "] }, b = {}}");
    scratch.uninstall();
    assert_eq!(scratch.read("file"), "servers = {b = {}}");
}

#[test]
fn a_file_that_cannot_take_a_table_is_left_alone() {
    for (text, reason) in [
        ("a = 1\nb = ", "line 2: not valid TOML"),
        ("a = 1\nservers = 2", "line 2: this must be written as the table `[servers]`"),
        ("[[servers]]", "line 1: this must be written as the table `[servers]`"),
        ("[servers.tool]\ncommand = 'npx'", "something else already has this name"),
        (&format!("a = {}", "[".repeat(100_000)), "line 1: not valid TOML"),
    ] {
        let found = refused(text, server);
        assert!(found.starts_with(reason), "{found}");
    }
}

#[test]
fn the_diff_masks_the_users_secrets() {
    let before = "[servers.a]\nargs = ['--key', 'sesame']\nenv = { PIN = 'sesame' }\n";
    let scratch = Scratch::with("file", before);
    let diff = Plan::install(OWNER, &scratch.receipt, &[server(&scratch, "file")]).diff();
    assert!(diff.contains("['--key', \"***\"]\n env = { PIN = \"***\" }"), "{diff}");
}

fn toml_file() -> impl Strategy<Value = String> {
    let lines = vec![
        "# [servers.tool]",
        "text = \"\"\"\n[servers.tool]\n\"\"\"",
        "servers.dotted.url = 'u'",
        "[servers.a]\nargs = [\n  1, # one\n]",
        "[[list]]",
        "  [ other . \"é\" ]  # why",
    ];
    let pick = |options: &'static [&'static str]| select(options);
    let layout = (
        pick(&["", "\u{feff}"]),
        pick(&["\n", "\n\n"]),
        pick(&["", "\n", "\n\n", "\n "]),
        pick(&["\n", "\r\n"]),
    );
    (subsequence(lines, 0..=6), layout).prop_map(|(lines, (bom, gap, end, newline))| {
        [bom, &lines.join(gap), end].concat().replace('\n', newline)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn uninstalling_after_updates_restores_every_byte(
        before in toml_file(),
        versions in prop::collection::vec(subsequence(vec!["A", "B c"], 0..=2), 1..4),
    ) {
        let mut scratch = Scratch::with("file", &before);
        for variables in versions {
            let pieces = [server_with(&scratch, "file", r"C:\it's\tool.exe", &variables)];
            scratch.install(&pieces);
            prop_assert_eq!(outcomes(&scratch.install(&pieces)), ["Keep"]);
        }
        prop_assert_eq!(outcomes(&scratch.uninstall()), ["Remove"]);
        prop_assert_eq!(scratch.read("file"), before);
    }
}
