//! Search by meaning, and `eddy model`.

mod download;
mod tiny;

use std::fs;

use serde_json::json;
use trajectory_format::{Agent, Body};

use crate::hook::eventually;
use crate::support::mcp_client::Client;
use crate::support::{APP, Home, chat, column, command, prompt, reply, success};

/// A slot of the file of vectors, under the tiny model.
const SLOT_BYTES: usize = 13 + 4 + 16;

fn save(home: &Home, id: &str, steps: impl IntoIterator<Item = Body>) {
    home.save(&chat(Agent::CASCADE, id, APP, 1, steps));
}

fn put_model(home: &Home, folder: &str, synonyms: &[&[&str]]) {
    for (name, content) in tiny::files(synonyms) {
        home.put(format!("{folder}/{name}"), content);
    }
}

/// Three conversations and a model, with no background process to make the vectors.
fn furnished() -> Home {
    let home = Home::new();
    save(
        &home,
        "garage",
        [prompt("Please wash the automobile"), reply("It is clean and dry now.")],
    );
    save(
        &home,
        "speed",
        [prompt("Everything feels sluggish"), reply("An index was missing here.")],
    );
    save(
        &home,
        "pond",
        [prompt("Count all that lives there"), reply("One heron lives there, alone.")],
    );
    put_model(&home, "tiny", &tiny::SYNONYMS);
    home.configure("model = '~/tiny'\ndisable = true");
    home
}

/// The slots that are not all zeros, sorted.
fn stored_vectors(home: &Home) -> Vec<Vec<u8>> {
    let file = fs::read(home.data_dir().join("vectors/slots")).unwrap_or_default();
    let used = file.chunks(SLOT_BYTES).filter(|slot| slot.iter().any(|&byte| byte != 0));
    let mut slots = Vec::from_iter(used.map(<[u8]>::to_vec));
    slots.sort();
    slots
}

#[test]
fn a_conversation_is_found_by_words_that_it_does_not_have() {
    let home = furnished();
    home.text(&["index"]);
    assert_eq!(home.found("why is the car slow").len(), 2);
    assert_eq!([home.found("car"), home.found("bird")], [["garage"], ["pond"]]);
    assert!(home.text(&["search", "bird"]).contains("1 reply    (by meaning) One heron lives"));
    assert_eq!(home.found("login"), [""; 0]);
    assert_eq!(home.json(&["search", "bird", "--kind", "prompt"])["hits"], json!([]));
    assert_eq!(home.json(&["search", "bird", "--project", "/elsewhere"])["hits"], json!([]));

    let mut client = Client::connect(home.command(&["mcp"]));
    for _ in 0..2 {
        let answer = client.call("recall", json!({"query": "bird", "project": "all"}));
        assert!(answer.contains("step=1 reply (by meaning): One heron"), "{answer}");
    }
    home.configure("");
    let answer = client.call("recall", json!({"query": "bird", "project": "all"}));
    assert!(answer.contains("eddy model get") && !answer.contains("heron"), "{answer}");
}

#[test]
fn how_finds_a_command_by_words_that_it_does_not_have() {
    let home = furnished();
    let work = ["./automobile", "./heron"].map(|line| command(line, "", 0));
    save(&home, "scripts", [prompt("Go on")].into_iter().chain(work));
    let offered = || column(&home.json(&["how", "car"])["commands"], "command");
    assert_eq!(offered(), ["./automobile"]);
    home.configure("");
    assert!(offered().is_empty());
}

#[test]
fn a_word_that_the_model_knows_is_not_taken_for_a_slip() {
    let home = furnished();
    save(&home, "socket", [prompt("It cannot bind to the port")]);
    home.text(&["index"]);
    assert_eq!([home.found("bird"), home.found("binf")], [["pond"], ["socket"]]);
}

#[test]
fn without_a_model_a_poor_answer_hints_at_one() {
    let home = furnished();
    home.configure("");
    let hints = |query| home.text(&["search", query]).contains("eddy model get");
    assert_eq!(["bird", "bird car login wash", "heron"].map(hints), [true, true, false]);
    assert_eq!(home.json(&["model"])["path"], json!(null));
    assert!(!home.data_dir().join("vectors").exists());
}

#[test]
fn names_errors_and_phrases_come_before_what_is_only_similar() {
    let home = furnished();
    let output = "error: the car is slow to start\nat slow_car";
    save(&home, "exact", [prompt("Run the checks once more"), command("make", output, 1)]);
    save(&home, "similar", [prompt("A slow automobile, a sluggish car that does not start")]);
    home.text(&["index"]);
    assert_eq!(home.found("sluggish automobile")[0], "similar");
    assert_eq!(home.found("error: the car is slow to start")[0], "exact");
    assert_eq!(home.found("why is the slow_car slow")[0], "exact");
    assert_eq!(home.found("\"car is slow\" automobile"), ["exact"]);
    assert_eq!([home.found("slow_car").len(), home.found("slow_bird").len()], [1, 0]);
}

#[test]
fn a_search_does_not_wait_for_vectors_and_has_them_made() {
    let home = furnished();
    let early = home.json(&["search", "heron"]);
    assert_eq!(
        (column(&early["hits"], "id"), &early["unembedded"]),
        (vec!["pond".into()], &json!(3))
    );
    assert!(stored_vectors(&home).is_empty());

    home.configure("model = '~/tiny'");
    eventually(|| home.found("bird") == ["pond"]);
    assert_eq!(home.json(&["model"])["unembedded"], 0);
}

#[test]
fn vectors_that_followed_a_growing_conversation_are_those_of_a_fresh_start() {
    let home = furnished();
    let steps = [
        prompt("Look at the automobile first"),
        reply("The automobile is in order."),
        prompt("Then look at whatever is left"),
        reply("I begin with the heron outside."),
        reply("In the end it was the signin."),
    ];
    for length in 1..=steps.len() {
        save(&home, "growing", steps[..length].to_vec());
        home.text(&["index"]);
    }
    assert_eq!([home.found("login"), home.found("bird")], [["growing"], ["pond"]]);
    let followed = stored_vectors(&home);
    home.text(&["index", "--rebuild"]);
    assert_eq!(followed, stored_vectors(&home));
}

#[test]
fn forget_and_rescrub_reach_the_vectors_even_while_the_model_is_off() {
    let home = furnished();
    home.text(&["index"]);
    assert_eq!(stored_vectors(&home).len(), 6);
    home.configure("redact = ['heron']");
    home.text(&["forget", "garage", "--yes"]);
    assert_eq!(stored_vectors(&home).len(), 4);
    home.text(&["index", "--rescrub", "--yes"]);
    assert_eq!(stored_vectors(&home).len(), 2);

    home.configure("model = '~/tiny'");
    home.text(&["index"]);
    assert_eq!(stored_vectors(&home).len(), 4);
    assert_eq!(["car", "bird", "slow"].map(|query| home.found(query).len()), [0, 0, 1]);
}

#[test]
fn another_model_or_damaged_caches_give_new_vectors() {
    let home = furnished();
    home.text(&["index"]);
    for file in ["slots", "state.json", "model"] {
        let path = home.data_dir().join("vectors").join(file);
        let content = fs::read(&path).unwrap();
        fs::write(&path, &content[..content.len() / 2]).unwrap();
        assert_eq!(home.found("heron"), ["pond"], "{file}");
        home.text(&["index"]);
        assert_eq!(home.found("bird"), ["pond"], "{file}");
    }
    put_model(&home, "other", &[&["bird", "automobile"]]);
    let run = |args| success(home.command(args).env("EDDY_MODEL", "other").output().unwrap());
    assert!(!run(&["search", "bird"]).contains("pond"));
    run(&["index"]);
    assert!(run(&["search", "bird"]).contains("garage"));
}

#[test]
fn a_broken_model_is_named_and_the_words_still_answer() {
    let cut = |content: &[u8]| content[..content.len() - 9].to_vec();
    let [(config, text), (tokenizer, pieces), (weights, floats)] = tiny::files(&tiny::SYNONYMS);
    let text = String::from_utf8(text).unwrap();
    for (file, content, problem) in [
        (config, text.replace("bert", "mpnet").into(), "only BERT"),
        (config, text.replace(":16", ":32").into(), "not of the size"),
        (config, text.replace("heads\":2", "heads\":0").into(), "do not fit"),
        (tokenizer, cut(&pieces), "tokenizer.json"),
        (weights, cut(&floats), "cut short"),
        (weights, b"version https://git-lfs".into(), "not a safetensors file"),
        ("1_Pooling/config.json", br#"{"pooling_mode_mean_tokens":false}"#.into(), "mean pooling"),
    ] {
        let home = furnished();
        home.put(format!("tiny/{file}"), content);
        let searched = home.run(&["search", "heron"]);
        assert!(String::from_utf8_lossy(&searched.stderr).contains(problem), "{searched:?}");
        assert!(success(searched).contains("pond"));
        assert!(home.error(&["index"], 1).contains(problem));
    }
}

#[test]
fn remove_deletes_the_download_and_the_vectors_but_not_the_users_folder() {
    let home = furnished();
    let downloaded = home.data_dir().join("model");
    put_model(&home, downloaded.as_str(), &tiny::SYNONYMS);
    assert_eq!(home.json(&["model"])["path"], home.path.join("tiny").as_str());
    home.text(&["index"]);
    assert!(home.text(&["model", "remove"]).contains("still names"));
    assert!(!downloaded.exists() && !home.data_dir().join("vectors").exists());
    assert!(home.path.join("tiny/config.json").exists());
    assert!(home.error(&["model", "get", "klingon"], 2).contains("`multilingual`"));
}

#[cfg(unix)]
#[test]
fn the_browser_searches_by_meaning_when_the_user_pauses() {
    let home = furnished();
    home.text(&["index"]);
    let mut terminal = crate::support::terminal::Terminal::run(&home, "eddy browse");
    terminal.wait_for("3 conversations").send("car").wait_for("(by meaning) Please wash");
}
