//! Puts the rows of a transcript in order. Each is written when its step ends, not when it begins.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use trajectory_format::Error;
use trajectory_format::builder::{Builder, MAX_TEXT_BYTES};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;

use crate::logs::json::record;

record! {
    pub struct Row { step_index, source, r#type, status, created_at, content, thinking, tool_calls }
}

pub struct Rows<'a> {
    builder: &'a mut Builder,
    /// By the number of rewinds before them, and by their index.
    rows: BTreeMap<(usize, u64), String>,
    /// The time of the latest row with each index.
    times: HashMap<u64, Option<Timestamp>>,
    /// The index that each rewind went back to.
    rewinds: Vec<u64>,
    bytes: usize,
}

impl<'a> Rows<'a> {
    pub fn new(builder: &'a mut Builder) -> Self {
        Self {
            builder,
            rows: BTreeMap::new(),
            times: HashMap::new(),
            rewinds: Vec::new(),
            bytes: 0,
        }
    }

    /// Each row with its index, and whether it was rewound.
    pub fn in_order(mut self) -> Result<impl Iterator<Item = (u64, String, bool)> + use<>, Error> {
        if self.bytes > MAX_TEXT_BYTES {
            return Err(Error::TooLarge { limit: MAX_TEXT_BYTES as u64, unit: "bytes of text" });
        }
        // A later rewind may go further back.
        for later in (1..self.rewinds.len()).rev() {
            self.rewinds[later - 1] = self.rewinds[later - 1].min(self.rewinds[later]);
        }
        let rewinds = self.rewinds;
        Ok(self.rows.into_iter().map(move |((before, index), row)| {
            (index, row, rewinds.get(before).is_some_and(|&first| index >= first))
        }))
    }
}

impl RowReader for Rows<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        let at = row.created_at.time();
        self.builder.tally.row(at);
        let Some(index) = row.step_index.number() else {
            self.builder.tally.incomplete("row", "step_index");
            return Ok(());
        };
        self.bytes += json.len();
        if self.bytes > MAX_TEXT_BYTES {
            return Ok(());
        }
        // After a rewind, a new prompt takes the index of an earlier step.
        let is_reused = self.times.insert(index, at).is_some_and(|earlier| earlier != at);
        if is_reused && row.r#type.text() == "USER_INPUT" {
            self.rewinds.push(index);
        }
        self.rows.insert((self.rewinds.len(), index), json.to_owned());
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}
