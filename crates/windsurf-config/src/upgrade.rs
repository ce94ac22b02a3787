//! Receipts of version 0.1, which named servers and hooks in this crate's own terms.

use camino::Utf8Path;
use config_edit::Piece;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::{Dialect, Hook, HookFormat, Server};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Server { dialect: Dialect, server: Server },
    Hook { format: HookFormat, hook: Hook },
}

/// Rewrites the JSON of a stored [`Receipt`](config_edit::Receipt) of version 0.1 so that it can
/// be deserialized. A later one stays as it is.
pub fn upgrade_receipt(receipt: &mut Value) {
    let files = receipt.get_mut("files").and_then(Value::as_object_mut);
    for (path, file) in files.into_iter().flatten() {
        let path = Utf8Path::new(path);
        for content in file.get_mut("contents").and_then(Value::as_array_mut).into_iter().flatten()
        {
            let piece = match Entry::deserialize(&*content) {
                Ok(Entry::Server { dialect, server }) => Piece::server(path, dialect, server),
                Ok(Entry::Hook { format, hook }) => hook.piece(path, format),
                Err(_) => continue,
            };
            *content = json!(piece);
        }
    }
}
