//! The state of a session, from one document or from a log of changes to it.

use std::fs;

use camino::Utf8Path;
use serde_json::Value;
use trajectory_format::builder::Builder;
use trajectory_format::cascade::MAX_FILE_BYTES;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Error, json};

use crate::logs;

/// The whole state is held in memory, unlike the rows of other logs.
const MAX_LOG_BYTES: u64 = 1 << 30;
/// The state nests by this much more than one row may, which keeps its depth bounded.
const MAX_PATH_LENGTH: usize = 16;

#[derive(Default)]
pub struct State {
    pub session: Value,
    /// The requests that the log has cut off. It also does that to write one again.
    pub dropped: Vec<Value>,
}

pub fn document(path: &Utf8Path) -> Result<State, Error> {
    if fs::metadata(path)?.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge { limit: MAX_FILE_BYTES, unit: "bytes" });
    }
    let session = logs::document(&fs::read(path)?, |session| Ok(session.parse()))?;
    Ok(State { session, dropped: Vec::new() })
}

pub fn log(path: &Utf8Path, builder: &mut Builder) -> Result<State, Error> {
    if fs::metadata(path)?.len() > MAX_LOG_BYTES {
        return Err(Error::TooLarge { limit: MAX_LOG_BYTES, unit: "bytes" });
    }
    let mut replay = Replay { state: State::default(), builder };
    logs::read(path, &mut replay)?;
    Ok(replay.state)
}

struct Replay<'a> {
    state: State,
    builder: &'a mut Builder,
}

impl RowReader for Replay<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let mut row: Value = serde_json::from_str(json)?;
        self.builder.tally.row(None);
        let value = row["v"].take();
        let State { session, dropped } = &mut self.state;
        let path = json::list(&row["k"]);
        let kind = row["kind"].as_u64();
        if kind == Some(0) {
            *session = value;
            return Ok(());
        }
        match (kind, place(session, path)) {
            (Some(1 | 3), Some(target)) => *target = value,
            (Some(2), Some(target)) => {
                let mut items = items_of(target.take());
                let kept = row["i"].as_u64().and_then(|kept| kept.try_into().ok());
                let cut = items.split_off(kept.unwrap_or(usize::MAX).min(items.len()));
                if path == ["requests"] {
                    dropped.extend(cut);
                }
                items.extend(items_of(value));
                *target = items.into();
            }
            (Some(1..=3), None) => self.builder.tally.incomplete("change", "its target"),
            _ => self.builder.tally.unknown(&row["kind"].to_string()),
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

/// The value at a path of keys and indexes. Missing keys are added.
fn place<'a>(state: &'a mut Value, path: &[Value]) -> Option<&'a mut Value> {
    if path.is_empty() || path.len() > MAX_PATH_LENGTH {
        return None;
    }
    path.iter().try_fold(state, |value, step| match step {
        Value::String(key) if value.is_object() || value.is_null() => Some(&mut value[key]),
        _ => value.get_mut(usize::try_from(step.as_u64()?).ok()?),
    })
}

fn items_of(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        _ => Vec::new(),
    }
}
