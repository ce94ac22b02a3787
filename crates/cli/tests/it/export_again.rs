//! `eddy export` into a folder that has earlier exports.

use std::fs;

use camino::Utf8PathBuf;
use serde_json::{Value, json};
use trajectory_format::Agent;

use crate::support::{Home, chat, claude, files_below, prompt, reply};

fn home_with_two() -> Home {
    let home = Home::new();
    home.save(&chat(Agent::CASCADE, "one", "/work/app", 1, [prompt("First"), reply("quokka")]));
    home.save(&chat(Agent::CASCADE, "two", "/work/app", 2, [prompt("Second"), reply("wombat")]));
    home
}

fn export(home: &Home, id: &str, format: &str) -> (Utf8PathBuf, Value) {
    let report = home.json(&["export", id, "--format", format, "--out", "out"]);
    (home.path.join(report["files"][0].as_str().unwrap()), report["kept"].clone())
}

fn rows(home: &Home) -> Vec<Value> {
    let list = fs::read_to_string(home.path.join("out/index.html")).unwrap();
    let (_, rest) = list.split_once("id=\"rows\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn titles(home: &Home) -> Vec<Value> {
    rows(home).iter().map(|row| row["title"].clone()).collect()
}

/// How many files of the search index hold the word: its shard and its chunk of text, or none.
fn indexed(home: &Home, word: &str) -> usize {
    let files = files_below(&home.path.join("out/eddy-search"));
    files.iter().filter(|file| fs::read_to_string(file).unwrap().contains(word)).count()
}

#[test]
fn an_edited_file_is_kept_and_an_unedited_one_replaced() {
    let edits: [fn(&str) -> String; 3] = [
        |text| format!("{text}My notes\n"),
        |text| text.replace("quokka", "Quokka"),
        |text| text[..150].to_owned(),
    ];
    let home = home_with_two();
    for format in ["md", "json", "html"] {
        for edit in edits {
            let (file, _) = export(&home, "one", format);
            assert_eq!(export(&home, "one", format), (file.clone(), json!([])));
            let edited = edit(&fs::read_to_string(&file).unwrap());
            fs::write(&file, &edited).unwrap();

            let (beside, kept) = export(&home, "one", format);
            assert_eq!(kept, json!([file.strip_prefix(&home.path).unwrap()]));
            assert_eq!(fs::read_to_string(&file).unwrap(), edited);
            assert!(fs::read_to_string(&beside).unwrap().contains("quokka"));
        }
    }
    assert_eq!(rows(&home).len(), 1);
}

#[test]
fn the_list_keeps_a_page_until_it_is_deleted_or_forgotten() {
    let home = home_with_two();
    let (page, _) = export(&home, "one", "html");
    export(&home, "two", "html");
    assert_eq!(
        (titles(&home), indexed(&home, "quokka")),
        (vec![json!("Second"), json!("First")], 2)
    );

    fs::remove_file(&page).unwrap();
    export(&home, "two", "html");
    assert_eq!((titles(&home), indexed(&home, "quokka")), (vec![json!("Second")], 0));

    export(&home, "one", "html");
    home.text(&["forget", "one", "--yes"]);
    export(&home, "two", "html");
    assert_eq!((titles(&home), indexed(&home, "quokka")), (vec![json!("Second")], 0));
    assert!(!page.exists());
}

#[test]
fn a_retitled_conversation_has_one_file_unless_the_old_one_is_the_users() {
    for format in ["md", "json", "html"] {
        let home = home_with_two();
        let retitle = |title: &str| {
            let mut one =
                chat(Agent::CASCADE, "one", "/work/app", 1, [prompt("First"), reply("quokka")]);
            one.title = Some(title.to_owned());
            home.save(&one);
            export(&home, "one", format).0
        };
        let (other, _) = export(&home, "two", format);
        let first = retitle("Alpha");
        let stem = first.file_stem().unwrap();
        let copies = [format!("{stem} copy"), format!("my-{stem}"), format!("{stem}-final")]
            .map(|name| home.put(format!("out/{name}.{format}"), fs::read(&first).unwrap()));

        let second = retitle("Beta");
        assert!(!first.exists() && second.exists(), "{format}");
        fs::write(&second, fs::read_to_string(&second).unwrap() + "My notes\n").unwrap();
        let third = retitle("Gamma");
        assert!(copies.iter().chain([&other, &second, &third]).all(|file| file.exists()));
    }
}

#[test]
fn a_forgotten_conversation_goes_with_its_sub_agents_unless_its_file_was_edited() {
    for format in ["md", "json", "html"] {
        let home = home_with_two();
        claude::put_log(&home, "main", &claude::rows("main", &["Find the numbat", "Found"]));
        claude::put_sub_agent(&home, "main", "a1", &["Look for a numbat", "Seen"]);
        let all = ["export", "--all", "--format", format, "--out", "out"];
        assert_eq!(home.json(&all)["files"].as_array().unwrap().len(), 4);
        let (edited, _) = export(&home, "two", format);
        fs::write(&edited, fs::read_to_string(&edited).unwrap() + "My notes\n").unwrap();

        home.text(&["forget", "main", "one", "two", "--yes"]);
        let said = home.text(&all);
        assert!(said.contains("Removed 3 earlier files") && said.contains("Kept 1"), "{said}");
        let mut left = files_below(&home.path.join("out"));
        left.retain(|file| {
            let text = fs::read_to_string(file).unwrap();
            ["numbat", "quokka", "wombat"].iter().any(|word| text.contains(word))
        });
        assert_eq!(left, [edited]);
    }
}

#[test]
fn another_session_of_the_same_name_keeps_its_file() {
    let homes = [1, 9].map(|day| {
        let home = Home::new();
        home.save(&chat(
            Agent::DEVIN,
            "calm-fox",
            "/work/app",
            day,
            [prompt("Hi"), reply("Hello")],
        ));
        home
    });
    let folder = homes[0].path.join("out");
    for home in &homes {
        home.text(&["export", "--all", "--out", folder.as_str()]);
    }
    assert_eq!(files_below(&folder).len(), 2);
}

#[test]
fn a_folder_of_the_first_release_stays_whole_and_listed() {
    // The markup of eddy 0.1, without its style.
    const LIST: &str = "<!doctype html>\n<!-- eddy export: index. -->\n<ol class=\"list\"></ol>";
    const PAGE: &str = r#"<!doctype html>
<!-- eddy export: devin 0123456789abcdef. -->
<body>
<main>
<header>
  <h1 dir="auto">Fish &#38; &#60;chips&#62;</h1>
  <dl>
    <div><dt>Agent</dt><dd>Devin</dd></div>
    <div><dt>Project</dt><dd>/work/shop</dd></div>
    <div><dt>Id</dt><dd>calm-fox</dd></div>
  </dl>
</header>
<section class="user">
<h2>You <time>2025-11-24 10:15</time></h2>
<div id="step-0" class="message">
<p class="plain" dir="auto">Feed the numbat</p>
</div>
</section>
</main>"#;
    let home = home_with_two();
    let page = home.put("out/2025-11-24-fish-chips-calm-fox.html", PAGE);
    home.put("out/index.html", LIST);
    for kept in [1, 0] {
        assert_eq!(export(&home, "one", "html").1.as_array().unwrap().len(), kept);
        let old = &rows(&home)[1];
        assert_eq!(
            json!([old["file"], old["title"], old["agent"], old["project"], old["days"]]),
            json!([page.file_name(), "Fish & <chips>", "Devin", "/work/shop", {"2025-11-24": 1}])
        );
        assert_eq!(indexed(&home, "numbat"), 2);
    }
    assert_eq!(fs::read_to_string(page).unwrap(), PAGE);
    assert_eq!(fs::read_to_string(home.path.join("out/index-earlier.html")).unwrap(), LIST);
}
