//! Reads `config.toml` into a table with the keys in their usual spelling.

use std::fs::File;
use std::io::{self, ErrorKind, Read};

use camino::Utf8Path;
use toml::Table;

use super::error::{ConfigError, Setting};

const MAX_BYTES: u64 = 1 << 20;

/// A file that does not exist is an empty table.
pub(super) fn read(file: &Utf8Path) -> Result<Table, ConfigError> {
    let text = match text(file) {
        Ok(text) => text,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Table::new());
        }
        Err(source) => return Err(ConfigError::Unreadable { file: file.to_owned(), source }),
    };
    let written = text.parse::<Table>().map_err(|error| {
        // The parser's full message quotes the line, which may be a pattern for a secret.
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        let line = before.split(|&byte| byte == b'\n').count();
        ConfigError::Syntax { file: file.to_owned(), line, message: error.message().to_owned() }
    })?;
    let mut table = Table::new();
    for (key, value) in written {
        let key = usual_spelling(&key);
        if table.insert(key.clone(), value).is_some() {
            return Err(ConfigError::Repeated(Setting { key, file: Some(file.to_owned()) }));
        }
    }
    Ok(table)
}

fn text(file: &Utf8Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(file)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is neither UTF-8 nor UTF-16")),
    }
}

/// People also write a key like its variable, with dashes, or in British spelling.
fn usual_spelling(key: &str) -> String {
    let key = key.to_lowercase().replace('-', "_").replace("summariser", "summarizer");
    key.trim_start_matches("eddy_").to_owned()
}
