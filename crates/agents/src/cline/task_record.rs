//! What is known of a task besides its messages.

use camino::Utf8Path;
use trajectory_format::{Conversation, ForeignPath, Link};

use super::messages::{ENVIRONMENT, Message};
use crate::logs::json::{Json, record};
use crate::logs::tags;
use crate::sources::read_side_file;

record! {
    #[serde(rename_all = "camelCase")]
    struct Record { id, workspace, cwd, cwd_on_task_initialization, parent_task_id }
}

/// Fills in the id, the project and the parent of the task in `folder`.
pub fn describe(head: &mut Conversation, folder: &Utf8Path, messages: &[Message]) {
    head.id = folder.file_name().unwrap_or("task").to_owned();
    let own = read_side_file(&folder.join("history_item.json"));
    let record: Record = Json::new(&own).parse();
    head.parent = record.parent_task_id.string().map(|id| Link { agent: head.agent.clone(), id });
    head.project = (record.workspace.or(record.cwd).string())
        .or_else(|| messages.iter().find_map(working_folder))
        .or_else(|| listed_folder(folder, &head.id));
}

/// The model that Roo Code and Kilo Code name in a message's environment.
pub fn model(message: &Message) -> Option<String> {
    let (_, rest) = environment(message)?.split_once("\n<model>")?;
    Some(rest.split_once("</model>")?.0.to_owned())
}

fn environment<'a>(message: &'a Message) -> Option<&'a str> {
    let mut texts = message.texts.iter().map(String::as_str);
    texts.rfind(|text| !message.is_answer && tags::opening(text) == Some(ENVIRONMENT))
}

fn working_folder(message: &Message) -> Option<String> {
    let folder = environment(message)?.lines().find_map(|line| {
        let rest = line.strip_prefix("# Current Work")?.split_once(" Directory (")?.1;
        rest.strip_suffix(") Files")
    })?;
    ForeignPath::new(folder).is_absolute().then(|| folder.to_owned())
}

/// Cline has one list of all tasks, which can be long. So it is asked last.
fn listed_folder(folder: &Utf8Path, id: &str) -> Option<String> {
    let list = read_side_file(&folder.parent()?.with_file_name("state").join("taskHistory.json"));
    let mut records = Json::new(&list).items().into_iter().map(Json::parse::<Record>);
    records.find(|record| record.id.text() == id)?.cwd_on_task_initialization.string()
}
