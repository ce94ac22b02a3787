//! A small history of animals, for the tests of `backup`, `restore`, `forget` and `exclude`.

use camino::Utf8PathBuf;
use serde_json::json;
use trajectory_format::{Agent, Conversation};

use super::{Home, chat, column, prompt, reply};

pub const WALRUS: &str = "11111111-aaaa-4aaa-8aaa-111111111111";
pub const HERON: &str = "22222222-bbbb-4bbb-8bbb-222222222222";
pub const OTTER: &str = "quiet-otter";

/// Two prompts and replies about `word`.
pub fn talk(agent: Agent, id: &str, project: &str, day: i64, word: &str) -> Conversation {
    let bodies = [
        prompt(&format!("Where is the {word}?")),
        reply("In the cellar."),
        prompt("Bring it upstairs."),
        reply(&format!("The {word} is upstairs.")),
    ];
    chat(agent, id, project, day, bodies)
}

pub fn walrus() -> Conversation {
    talk(Agent::CASCADE, WALRUS, "/work/zoo", 1, "walrus")
}

/// The conversation as it was before its second prompt.
pub fn first_half(mut conversation: Conversation) -> Conversation {
    conversation.steps.truncate(2);
    Conversation { updated: conversation.steps[1].at, ..conversation }
}

/// Two conversations of Cascade's and one of Devin's, in two projects.
pub fn furnished() -> Home {
    let home = Home::new();
    home.save(&walrus());
    home.save(&talk(Agent::CASCADE, HERON, "/work/pond", 2, "heron"));
    home.save(&talk(Agent::DEVIN, OTTER, "/work/zoo", 3, "marmot"));
    home
}

/// The ids of the dialogues, oldest first.
pub fn listed(home: &Home) -> Vec<String> {
    column(&home.json(&["last", "-n", "1000"])["conversations"], "id").into_iter().rev().collect()
}

/// Backs up into the folder `backup` of the home.
pub fn back_up(home: &Home) -> Utf8PathBuf {
    home.text(&["backup", "backup"]);
    home.path.join("backup")
}

/// A transcript, which names no project.
pub fn put_transcript(home: &Home, id: &str, text: &str) -> Utf8PathBuf {
    let row = json!({"type": "user_input", "user_input": {"user_response": text}});
    home.put(format!(".windsurf/transcripts/{id}.jsonl"), format!("{row}\n"))
}

/// The library's view of the home's archive, for what no command shows alone.
pub fn memory(home: &Home) -> eddy_recall::Memory {
    let settings = eddy_recall::Settings { data_dir: home.data_dir(), ..Default::default() };
    eddy_recall::Memory::open(settings).unwrap()
}

pub fn project(home: &Home, path: &str) -> eddy_recall::Project {
    memory(home).archive().project_of(path).unwrap()
}

pub fn add_note(home: &Home, folder: &str, text: &str) {
    memory(home)
        .archive()
        .add_note(&project(home, folder), eddy_archive::Note::new(text, jiff::Timestamp::now()))
        .unwrap();
}

pub fn notes(home: &Home, folder: &str) -> Vec<String> {
    memory(home)
        .archive()
        .notes(&project(home, folder))
        .unwrap()
        .into_iter()
        .map(|note| note.text)
        .collect()
}
