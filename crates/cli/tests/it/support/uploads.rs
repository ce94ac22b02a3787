//! Two conversations about uploads, of two agents in two projects.

use trajectory_format::Agent;
use trajectory_format::Conversation;

use super::{Home, chat, command, edit, prompt, reply};

pub const ID: &str = "0a1b2c3d-0000-4000-8000-000000000001";

pub fn upload_chat() -> Conversation {
    let steps = [
        prompt("Why do uploads time out?"),
        command("npm test", "\x1b[31mECONNRESET in putObject\x1b[0m\n", 1),
        edit("/work/app/src/upload.js", "timeout = 5\n", "timeout = 60\n"),
        reply("The timeout was five seconds."),
    ];
    Conversation {
        title: Some("Upload timeouts".to_owned()),
        ..chat(Agent::CASCADE, ID, "/work/app", 1, steps)
    }
}

pub fn two_agents() -> Home {
    let home = Home::new();
    home.save(&upload_chat());
    home.save(&chat(
        Agent::DEVIN,
        "calm-finch",
        "/work/site",
        9,
        [prompt("Resize uploads to thumbnails"), reply("Done.")],
    ));
    home
}
