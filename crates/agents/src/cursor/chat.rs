//! A chat of the editor. Its messages, which Cursor calls bubbles, lie in it or in rows of their own.

use std::collections::BTreeMap;

use trajectory_format::json::from_str;
use trajectory_format::{Agent, Error, Options, Reading, Usage, path_from_uri};

use super::bubbles::{Bubble, Bubbles};
use super::editor_tools::Files;
use super::tools::EDITOR_VOCABULARY;
use crate::calls::Dialogue;
use crate::logs::json::{Json, record};
use crate::workspaces;

/// What stands before a chat's id in the key of its row.
pub const KEY_PREFIX: &str = "composerData:";

record! {
    /// The aliases are those of the chat panel of 2024. A chat also holds keys, which are not read.
    #[serde(rename_all = "camelCase")]
    pub struct Chat {
        #[serde(alias = "tabId")] composer_id,
        #[serde(alias = "chatTitle")] name,
        #[serde(alias = "lastSendTime")] last_updated_at,
        #[serde(alias = "bubbles")] conversation,
        created_at, full_conversation_headers_only, model_config, capabilities, code_block_data,
        workspace_identifier, subagent_info, subagent_composer_ids, sub_composer_ids,
        created_on_branch,
    }
}

/// An empty conversation. Its key is its alias, which tells it from a chat of the CLI.
pub fn dialogue<'a>(agent: &Agent, id: &str, options: &'a Options) -> Dialogue<'a> {
    let mut dialogue = Dialogue::new(agent, id, &EDITOR_VOCABULARY, options);
    dialogue.builder.head.aliases.push(format!("{KEY_PREFIX}{id}"));
    dialogue
}

/// `rows` has the id and the JSON of each bubble that lies outside the chat.
pub fn read(
    chat: &Chat,
    rows: &[(String, String)],
    files: Files,
    mut dialogue: Dialogue,
) -> Result<Reading, Error> {
    let mut unlisted = BTreeMap::new();
    for (id, json) in rows {
        if let Ok(bubble) = from_str::<Bubble>(json) {
            unlisted.insert(id.as_str(), bubble);
        } else {
            dialogue.builder.tally.torn();
        }
    }
    let mut listed =
        Vec::from_iter(chat.conversation.items().into_iter().map(Json::parse::<Bubble>));
    let is_inline = !listed.is_empty();
    for header in chat.full_conversation_headers_only.items() {
        let row = unlisted.remove(&*header.get("bubbleId").text());
        if !is_inline {
            listed.extend(row);
        }
    }
    let mut unlisted = Vec::from_iter(unlisted.into_values());
    unlisted.sort_by_cached_key(Bubble::time);

    let head = &mut dialogue.builder.head;
    (head.title, head.branch) = (chat.name.string(), chat.created_on_branch.string());
    (head.started, head.updated) = (chat.created_at.time(), chat.last_updated_at.time());
    if head.project.is_none()
        && let Some(uris) =
            listed.iter().map(|it| it.workspace_uris.items()).find(|it| !it.is_empty())
    {
        workspaces::assign(uris.iter().map(|uri| path_from_uri(&uri.text())).collect(), head);
    }

    // Rows that the chat no longer lists are left over from a prompt that was edited. They are
    // taken to stand if the list is lost.
    let are_rewound = !listed.is_empty();
    let inline_tools = inline_tools(chat);
    let mut bubbles = Bubbles::new(chat.code_block_data, &inline_tools, files);
    bubbles.model = chat.model_config.get("modelName").string();
    let mut unlisted = unlisted.iter().peekable();
    for bubble in &listed {
        while let Some(earlier) = unlisted.next_if(|other| other.time() < bubble.time()) {
            bubbles.add(earlier, are_rewound, &mut dialogue)?;
        }
        bubbles.add(bubble, false, &mut dialogue)?;
    }
    unlisted.try_for_each(|bubble| bubbles.add(bubble, are_rewound, &mut dialogue))?;
    if dialogue.builder.head.calls.is_empty() {
        dialogue.count_total(bubbles.model(), Usage::default());
    }
    dialogue.finish()
}

/// In early 2025 the calls lay apart from their bubbles, as JSON by the bubble's id.
fn inline_tools(chat: &Chat) -> String {
    let maps = chat.capabilities.items().into_iter().map(|it| it.get("data").get("bubbleDataMap"));
    maps.map(|map| map.shown().into_owned()).max_by_key(String::len).unwrap_or_default()
}
