//! Commands beside other processes that use the data folder. Windows is the system that minds.

use serde_json::json;
use trajectory_format::Agent;

use crate::support::mcp_client::Client;
use crate::support::{APP, Home, chat, prompt};

fn home() -> Home {
    let home = Home::new();
    home.save(&chat(Agent::CASCADE, "first", APP, 1, [prompt("Feed the pelican.")]));
    home.save(&chat(Agent::CASCADE, "second", APP, 2, [prompt("Feed the otter.")]));
    home
}

/// Rebuilds and forgets, between the searches of a reader that stays open.
fn rebuild_and_forget(home: &Home, mut search: impl FnMut() -> String) {
    assert!(search().contains("pelican"));
    home.text(&["index", "--rebuild"]);
    assert!(search().contains("pelican"));
    assert!(!home.files_holding("pelican").is_empty());
    home.text(&["forget", "first", "--yes"]);
    assert_eq!(home.files_holding("pelican"), [""; 0]);
    let answer = search();
    assert!(answer.contains("otter") && !answer.contains("pelican"), "{answer}");
}

#[test]
fn rebuilding_and_forgetting_work_beside_a_server() {
    let home = home();
    let mut client = Client::connect(home.command(&["mcp"]));
    rebuild_and_forget(&home, || client.call("recall", json!({"query": "feed", "project": APP})));
}

/// The browser keeps one, and so does a command that waits for its pager or for a yes.
#[test]
fn rebuilding_and_forgetting_work_beside_an_open_memory() {
    let home = home();
    let environment =
        eddy::Environment::new(&home.path, [], jiff::Timestamp::now, || jiff::tz::TimeZone::UTC);
    let mut memory = eddy::Eddy::load(environment).unwrap().memory().unwrap();
    rebuild_and_forget(&home, || {
        let hits = memory.search(&eddy::Query::new("feed")).unwrap().hits;
        hits.into_iter().map(|hit| hit.summary.title).collect()
    });
}

#[cfg(windows)]
#[test]
fn forget_does_not_claim_success_while_the_index_cannot_be_removed() {
    use std::os::windows::fs::OpenOptionsExt;

    const SHARE_READING: u32 = 1;
    let home = home();
    home.text(&["index"]);
    let hold = |path| std::fs::File::options().read(true).share_mode(SHARE_READING).open(path);
    let files = crate::support::files_below(&home.data_dir().join("index")).into_iter();
    let held: Vec<_> = files.filter(|path| path.extension() == Some("term")).map(hold).collect();
    let refusal = home.error(&["forget", "first", "--yes"], 1);
    assert!(refusal.contains("may still hold words"), "{refusal}");
    drop(held);
    home.text(&["index"]);
    assert_eq!(home.files_holding("pelican"), [""; 0]);
}

#[cfg(windows)]
#[test]
fn the_first_command_moves_the_data_from_under_a_running_server() {
    let home = home();
    let former = home.path.join(r"AppData\Roaming\eddy");
    crate::support::success(home.command(&["index"]).env("EDDY_HOME", &former).output().unwrap());
    std::fs::remove_file(home.sealed_file("first")).unwrap();
    let mut server = home.command(&["mcp"]);
    server.env("EDDY_HOME", &former);
    let mut client = Client::connect(server);
    assert!(client.call("recall", json!({"query": "feed", "project": APP})).contains("pelican"));

    assert!(home.error(&["last"], 0).starts_with("Moved eddy's data from"));
    assert!(!former.exists());
    // Like an older eddy, this server starts a new archive in the former folder.
    client.call("recall", json!({"query": "feed", "project": APP}));
    assert_eq!(home.found("pelican"), ["first"]);
    assert!(!former.exists());
}
