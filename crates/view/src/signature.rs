//! The words by which an exported file is known again.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use trajectory_format::Conversation;

/// The signature of the page that lists the conversations.
pub(crate) const INDEX_SIGNATURE: &str = "eddy export: index.";

/// What an export of this conversation begins with. It is safe in a comment and in JSON.
pub(crate) fn signature(conversation: &Conversation) -> String {
    let agent = conversation.agent.name().replace(|c: char| !c.is_alphanumeric(), "_");
    format!("eddy export: {agent:.40} {}.", id_digest(&conversation.id))
}

/// The word of a signature that stands for the conversation's id.
pub(crate) fn id_digest(id: &str) -> String {
    format!("{:.16}", digest(id).replace(['+', '/'], ""))
}

/// The [`id_digest`] in a signature.
pub(crate) fn id_digest_in(signature: &str) -> &str {
    signature.trim_end_matches('.').rsplit(' ').next().unwrap_or_default()
}

/// The signature in the first bytes of a file.
pub(crate) fn find_signature(head: &str) -> Option<&str> {
    let rest = &head[head.find("eddy export: ")?..];
    Some(&rest[..=rest.find('.')?])
}

/// The SHA-256 hash, in Base64.
pub(crate) fn digest(text: &str) -> String {
    BASE64_STANDARD.encode(Sha256::digest(text))
}
