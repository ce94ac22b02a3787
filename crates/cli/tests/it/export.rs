//! `eddy export`.

use std::fs;

use camino::Utf8PathBuf;
use serde_json::Value;
use trajectory_format::{Agent, Conversation};

use crate::support::{Home, chat, command, edit, fake_token, files_below, prompt, reply};

fn titled(id: &str, title: &str) -> Conversation {
    let conversation = chat(Agent::CASCADE, id, "/work/app", 1, [prompt("Hello"), reply("Hi")]);
    Conversation { title: Some(title.to_owned()), ..conversation }
}

fn export(home: &Home, format: &str) -> (Vec<Utf8PathBuf>, Value) {
    let report = home.json(&["export", "--all", "--format", format, "--out", "out"]);
    let files = report["files"].as_array().unwrap().iter();
    (files.map(|file| home.path.join(file.as_str().unwrap())).collect(), report)
}

#[test]
fn the_demo_reads_well_as_markdown_and_as_stats() {
    let home = Home::new();
    let pages = [&["--demo", "export", "amber-heron"][..], &["--demo", "stats"]];
    insta::assert_snapshot!(pages.map(|args| home.text(args)).join("\n"));
}

#[test]
fn json_holds_what_show_shows_and_no_format_holds_a_secret() {
    let home = Home::new();
    let bodies = [prompt("Deploy"), command("env", &fake_token(), 0), edit("/a.rs", "a\n", "b\n")];
    home.save(&chat(Agent::DEVIN, "calm-fox", "/work/app", 1, bodies));
    let (files, _) = export(&home, "json");
    let exported: Conversation = serde_json::from_slice(&fs::read(&files[0]).unwrap()).unwrap();
    let shown: Conversation = serde_json::from_value(home.json(&["show", "calm-fox"])).unwrap();
    assert_eq!((exported.title, exported.steps), (shown.title, shown.steps));
    for format in ["md", "json", "html"] {
        let text = fs::read_to_string(&export(&home, format).0[0]).unwrap();
        assert!(text.contains("[redacted:") && !text.contains(&fake_token()));
    }
}

#[test]
fn no_title_overwrites_or_escapes_and_a_second_export_replaces_the_first() {
    let home = Home::new();
    let long = "長".repeat(300);
    let titles = ["../../README", "index", "CON", "Same", "same", "/", &long];
    for (number, title) in titles.into_iter().enumerate() {
        home.save(&titled(&format!("00000000-0000-4000-8000-00000000000{number}"), title));
    }
    let mine =
        ["out/index.html", "out/2026-03-01-same-00000000.html"].map(|name| home.put(name, "mine"));
    let (files, report) = export(&home, "html");
    assert_eq!(export(&home, "html").1, report);
    let mut written = files_below(&home.path.join("out"));
    written.retain(|file| !file.starts_with(home.path.join("out/eddy-search")));
    assert_eq!(written.len(), titles.len() + mine.len() + 1);
    assert!(files.iter().all(|file| file.parent() == mine[0].parent()));
    assert!(mine.iter().all(|file| fs::read(file).unwrap() == b"mine"));

    let index = fs::read_to_string(home.path.join("out/index-2.html")).unwrap();
    for file in files {
        assert!(index.contains(&format!("href=\"./{}\"", file.file_name().unwrap())));
        assert!(fs::read_to_string(file).unwrap().contains("href=\"index-2.html\""));
    }
}

#[test]
fn history_adds_nothing_to_a_page() {
    let home = Home::new();
    let markup = "\"'></title></code></pre><script>alert(1)</script><img src=x onerror=alert(1)>";
    let links = "[a](javascript:alert(1)) [b](JaVa&#115;cript:x) <javascript:x> [c](data:text/html,x) \
                 [d](//example.com) ![e](https://example.com/e.png) **bold**";
    let bodies = [
        prompt(markup),
        reply(&format!("{markup}\n\n<div>\n{markup}\n\n{links}\n\n```{markup}\nx\n```")),
        command(markup, markup, 1),
        edit(&format!("/{markup}"), "old\n", markup),
    ];
    let conversation = chat(Agent::DEVIN, "calm-fox", &format!("/{markup}"), 1, bodies);
    home.save(&Conversation { title: Some(markup.to_owned()), ..conversation });
    let page = fs::read_to_string(&export(&home, "html").0[0]).unwrap();
    let index = fs::read_to_string(home.path.join("out/index.html")).unwrap();

    assert_eq!([&page, &index].map(|html| html.matches("<script").count()), [1, 2]);
    assert!(
        [&page, &index]
            .iter()
            .all(|html| !html.contains("<img") && html.contains("default-src 'none'"))
    );
    let addresses = page.split("href=\"").skip(1).filter_map(|rest| rest.split('"').next());
    let addresses: Vec<_> = addresses.filter(|address| !address.starts_with("#step-")).collect();
    assert_eq!(addresses, ["index.html", "https://example.com/e.png"]);
    assert!(page.contains("<strong>bold</strong>") && page.contains("class=\"bad\">-old"));
}

#[test]
fn export_says_what_it_needs() {
    let home = Home::new();
    assert!(home.error(&["export"], 2).contains("--all"));
    assert!(home.error(&["export", "--all"], 2).contains("--out"));
    assert!(home.text(&["export", "--all", "--out", "out"]).contains("nothing was written"));
}
