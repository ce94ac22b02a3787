//! The folder of a conversation that names no workspace.

use camino::Utf8Path;
use trajectory_format::Body;
use trajectory_format::builder::Builder;

use crate::logs::json::Json;
use crate::sources::read_side_file;

/// Takes it from the ACP server's note, else from the CLI's list of prompts, else from a command.
pub fn fill_in(builder: &mut Builder, root: Option<&Utf8Path>) {
    if builder.head.project.is_none() {
        let recorded = root.and_then(|root| recorded(root, &builder.head.id));
        builder.head.project = recorded.or_else(|| first_command_folder(builder));
    }
}

fn recorded(root: &Utf8Path, id: &str) -> Option<String> {
    let note = read_side_file(&root.join("conversations").join(format!("{id}.meta")));
    Json::new(&note).get("cwd").string().or_else(|| {
        let prompts = read_side_file(&root.join("history.jsonl"));
        let mut rows = prompts.lines().filter(|line| line.contains(id)).map(Json::new);
        rows.find(|row| row.get("conversationId").text() == id)?.get("workspace").string()
    })
}

/// Without a workspace, the CLI runs commands in a scratch folder of its own.
fn first_command_folder(builder: &mut Builder) -> Option<String> {
    (0..builder.next_slot()).find_map(|slot| match &builder.steps(slot).first()?.body {
        Body::Command(command) => command.cwd.clone().filter(|cwd| !cwd.contains(".gemini")),
        _ => None,
    })
}
