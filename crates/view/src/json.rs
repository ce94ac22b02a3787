//! A conversation as JSON.

use serde::Serialize;
use trajectory_format::{Conversation, Usage};

use crate::signature::signature;

#[derive(Serialize)]
struct Document {
    generator: String,
    usage: Usage,
    #[serde(flatten)]
    conversation: Conversation,
}

/// The whole conversation with its total `usage`. It reads back as a [`Conversation`].
pub fn json(conversation: &Conversation) -> String {
    let document = Document {
        generator: signature(conversation),
        usage: conversation.usage(),
        conversation: Conversation { title: Some(conversation.heading()), ..conversation.clone() },
    };
    serde_json::to_string_pretty(&document).expect("the model has only string keys") + "\n"
}
