//! `config.toml` and the variables.

use std::error::Error as _;
use std::time::Duration;

use eddy::{Config, ConfigError, EntryFault, Error};

use crate::support::Home;

fn fault(loaded: eddy::Result<eddy::Eddy>) -> Option<EntryFault> {
    match loaded {
        Err(Error::Config(ConfigError::Entry { fault, .. })) => Some(fault),
        other => other.map(|_| None).unwrap(),
    }
}

#[test]
fn every_key_is_read_from_the_file_and_a_variable_overrides_it() {
    let home = Home::new();
    let toml = "home = 'data'\nwindsurf_root = ['~/a', '$HOME/b']\ndevin_db = 'c.db'\n\
        agents = ['Devin']\nmin_serialize_interval = 1.5\nfinalizer_quiet_seconds = '0'\n\
        disable = true\nmin_messages = 7\nauto_recall = 'off'\nsummariser = ['sum', '-q']\n\
        summarizer_timeout = inf";
    let eddy = home.load(toml, &[]).unwrap();
    let config = eddy.config();
    assert_eq!(config.data_dir, home.path.join("data"));
    assert_eq!(config.windsurf_roots, ["a", "b"].map(|name| home.path.join(name)));
    assert_eq!(config.devin_stores, [home.path.join("c.db")]);
    assert_eq!(config.agents, ["devin".into()]);
    assert_eq!(config.min_serialize_interval, Duration::from_millis(1500));
    assert_eq!(config.finalizer_quiet, Duration::ZERO);
    assert_eq!((config.disabled, config.min_messages, config.auto_recall), (true, 7, false));
    assert_eq!(config.summarizer, ["sum", "-q"]);
    assert!(config.summarizer_timeout > Duration::from_secs(1 << 28));

    let roots = std::env::join_paths(["x", "y"]).unwrap().into_string().unwrap();
    let variables = [
        ("EDDY_HOME", "data"),
        ("EDDY_WINDSURF_ROOT", &roots),
        ("EDDY_AGENTS", "cascade, codex"),
        ("EDDY_DISABLE", "0"),
        ("EDDY_MIN_MESSAGES", ""),
        ("EDDY_SUMMARIZER", "sum | cat"),
        ("EDDY_NO_SUCH_SETTING", "1"),
    ];
    let eddy = home.load(toml, &variables).unwrap();
    let (config, here) = (eddy.config(), home.path.join("here"));
    assert_eq!(config.data_dir, here.join("data"));
    assert_eq!(config.windsurf_roots, [here.join("x"), here.join("y")]);
    assert_eq!(config.agents, ["cascade".into(), "codex".into()]);
    assert_eq!((config.disabled, config.min_messages), (false, 7));
    assert_eq!(config.summarizer.last().unwrap(), "sum | cat");
}

#[test]
fn the_file_is_read_in_any_encoding_that_a_byte_order_mark_names() {
    let (home, text) = (Home::new(), "\u{feff}exclude = ['Café']\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for bytes in [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert!(home.load(bytes, &[]).unwrap().config().exclusions.covers("/work/Café"));
    }
    let latin1 = home.load(b"exclude = ['Caf\xe9']", &[]).unwrap_err();
    assert_eq!(latin1.source().unwrap().to_string(), "it is neither UTF-8 nor UTF-16");
}

#[test]
fn an_exclude_entry_covers_what_its_author_meant() {
    let home = Home::new();
    for folder in ["clients/acme", "Smith, John", "100%cotton%"] {
        home.put(format!("{folder}/README"), "");
    }
    let in_home = |folder: &str| home.path.join(folder).into_string();
    for (entry, folder) in [
        (" acme/ ", "/work/acme/src".to_owned()),
        ("acme/**", "/work/acme".to_owned()),
        ("my notes", "/work/my notes".to_owned()),
        ("Doe, Jane/", "/work/Doe, Jane".to_owned()),
        ("~/gone/*", in_home("gone/app")),
        ("${HOME}/gone", in_home("gone")),
        ("clients/acme", in_home("clients/acme")),
        ("~/Smith, John", in_home("Smith, John")),
        ("~/100%cotton%", in_home("100%cotton%")),
        ("file:///srv/my%20app", "/srv/my app".to_owned()),
        (r"\\wsl$\Ubuntu\srv\app", "/srv/app".to_owned()),
        (r"D:\bank\reports", r"d:\Bank\reports\q1".to_owned()),
    ] {
        let eddy = home.load(format!("exclude = ['{entry}']"), &[]).unwrap();
        let exclusions = &eddy.config().exclusions;
        assert!(exclusions.covers(&folder) && !exclusions.covers("/work/other"), "{entry}");
    }
}

#[test]
fn an_exclude_entry_that_would_exclude_nothing_is_refused_with_the_cause() {
    let home = Home::new();
    for (value, expected) in [
        ("'clients/acme'", EntryFault::Relative),
        ("'~bob/acme'", EntryFault::Relative),
        ("'acme, diary'", EntryFault::List),
        ("'acme;diary'", EntryFault::List),
        ("'~/acme/, ~/diary/'", EntryFault::List),
        ("'/srv/acme:/srv/diary'", EntryFault::List),
        ("'/srv/acme /srv/diary'", EntryFault::List),
        ("'$WORK/acme'", EntryFault::Variable),
        ("'/home/${USER}/acme'", EntryFault::Variable),
        ("'%CLIENT%'", EntryFault::Variable),
        (r#""D:\bank\reports""#, EntryFault::Escape),
        (r#""D:\temp""#, EntryFault::Escape),
        (r#"'"acme"'"#, EntryFault::Quoted),
        ("'acme*'", EntryFault::Wildcard),
        ("'**/acme'", EntryFault::Wildcard),
        ("['acme', ' ']", EntryFault::Empty),
    ] {
        assert_eq!(fault(home.load(format!("exclude = {value}"), &[])), Some(expected), "{value}");
    }
    assert_eq!(fault(home.load("", &[("EDDY_EXCLUDE", "acme,diary")])), Some(EntryFault::List));
    let unparsed = home.load(r#"exclude = "D:\work""#, &[]).unwrap_err();
    assert!(unparsed.hint().contains("single quotes"), "{unparsed}");
}

#[test]
fn variables_add_to_the_exclusions_and_patterns_of_the_file() {
    let home = Home::new();
    let more = ["diary", r"D:\bank"].join(if cfg!(windows) { ";" } else { ":" });
    let variables = [("EDDY_EXCLUDE", more.as_str()), ("EDDY_REDACT", r"ZED-\d{2,}")];
    let eddy = home.load("exclude = 'acme'\nredact = 'ACME-\\d+'", &variables).unwrap();
    let Config { exclusions, redactor, .. } = eddy.config();
    let folders = ["/work/acme", "/work/diary", r"D:\bank\app", "/work/d"];
    assert_eq!(folders.map(|folder| exclusions.covers(folder)), [true, true, true, false]);
    assert_eq!(redactor.redact("ACME-12 ZED-34"), "[redacted:custom] [redacted:custom]");
}

#[test]
fn the_allow_list_spares_what_a_rule_finds() {
    let home = Home::new();
    let [spared, other] =
        ["x7Kq2mVb9RtL", "p3Wn8sZc5HyD"].map(|part| ["gh", "p_", &part.repeat(3)].concat());
    let eddy = home.load("redact_allow = ['x7Kq2m']", &[]).unwrap();
    let text = eddy.config().redactor.redact(&format!("{spared} {other}")).into_owned();
    assert!(text.contains(&spared) && !text.contains(&other), "{text}");
}

#[test]
fn an_error_names_the_setting_and_quotes_no_value() {
    let home = Home::new();
    for (toml, variables, expected) in [
        ("redact = ['ok', 'pelican(']", &[][..], ["`redact` in", "pattern 2"]),
        ("redact = 'ok'", &[("EDDY_REDACT", "pelican(")], ["EDDY_REDACT", "unclosed group"]),
        ("redact_allow = 'pelican['", &[], ["`redact_allow` in", "pattern 1"]),
        (r#"redact = "\bpelican\b""#, &[], ["`redact` in", "backslash in double quotes"]),
        ("redact = ['pelican', 5]", &[], ["`redact` in", "must be a string or a list of strings"]),
        ("\nredact = ['pelican]", &[], ["config.toml", "line 2"]),
        ("exclude = ['ok', 'work/pelican']", &[], ["`exclude` in", "entry 2"]),
        ("disable = 'pelican'", &[], ["`disable` in", "must be true or false"]),
        ("", &[("EDDY_MIN_MESSAGES", "pelican")], ["EDDY_MIN_MESSAGES", "whole number"]),
        ("summarizer_timeout = nan", &[], ["`summarizer_timeout` in", "seconds"]),
        ("agents = ['pelican']", &[], ["`agents` in", "cascade"]),
        ("exclude = 'a'\nEDDY_EXCLUDE = 'pelican'", &[], ["`exclude` in", "twice"]),
    ] {
        let error = home.load(toml, variables).unwrap_err();
        let cause = error.source().map(ToString::to_string).unwrap_or_default();
        let message = format!("{error}: {cause} {}", error.hint());
        assert!(expected.iter().all(|part| message.contains(part)), "{message}");
        assert!(!format!("{message} {error:?}").contains("pelican"), "{message}");
    }
}

#[test]
fn the_data_folder_is_salvaged_from_settings_that_fail() {
    let home = Home::new();
    assert!(home.load("home = 'data'\ndisable = 'maybe'\nexlude = 1", &[]).is_err());
    assert_eq!(Config::salvage(&home.environment(&[])), (home.path.join("data"), false));
    assert!(Config::salvage(&home.environment(&[("EDDY_DISABLE", "1")])).1);
}
