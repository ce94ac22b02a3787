//! What one new turn costs in a long log.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::agent;
use crate::clock::{self, medians, row};
use crate::indexing::share;
use crate::store::Store;

const ROUNDS: usize = 11;

/// Copies a Claude Code log, which then gains a turn before each command.
pub fn one_more_turn(original: &Utf8Path) -> Result<()> {
    let store = Store::empty(original.as_str())?;
    let folder = store.home.join(".claude/projects/long");
    fs::create_dir_all(&folder)?;
    let path = folder.join(original.file_name().context("the log has no name")?);
    let megabytes = fs::copy(original, &path)? / 1_000_000;
    let mut log = GrowingLog::open(&path)?;
    let project = log.last["cwd"].as_str().context("the log names no folder")?.to_owned();

    let first = clock::process(&mut store.eddy(&["index"]))?;
    row(&format!("first index of {megabytes} MB"), first, "");
    let search = |_| {
        let word = log.add_turn()?;
        let (took, answer) = clock::output(&mut store.eddy(&["search", &word]), "")?;
        ensure!(answer.contains(&format!("{word} is done")), "the turn was missed");
        Ok(took)
    };
    let took = medians(ROUNDS, &mut [Box::new(search)])?[0];
    let peak = clock::peak_memory(&mut store.eddy(&["search", &log.add_turn()?]))?;
    row("search after one turn", took, &format!("{}, peak {peak}", share(took, first)));

    let brief = |_| {
        log.add_turn()?;
        clock::process(&mut store.eddy(&["brief", "--project", &project]))
    };
    let took = medians(ROUNDS, &mut [Box::new(brief)])?[0];
    row("brief after one turn", took, &share(took, first));

    // The slowest case: the turn is archived, and the hook has to bring the brief up to date.
    let hook = |round| {
        log.add_turn()?;
        clock::process(&mut store.eddy(&["index"]))?;
        let took = agent::start_hook(&store, &project, round);
        agent::wait_for_background();
        took
    };
    let took = medians(ROUNDS, &mut [Box::new(hook)])?[0];
    row("start hook after one turn", took, &share(took, first));
    Ok(())
}

struct GrowingLog {
    file: File,
    /// The last row that has a message.
    last: Value,
    turns: usize,
}

impl GrowingLog {
    fn open(path: &Utf8Path) -> Result<Self> {
        let file = File::options().read(true).append(true).open(path)?;
        let lines = BufReader::new(&file).lines().map_while(Result::ok);
        let rows = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        let last = rows.filter(|row| row["message"].is_object()).last();
        Ok(Self { last: last.context("the log has no message")?, file, turns: 0 })
    }

    /// Returns a word that only this turn has.
    fn add_turn(&mut self) -> Result<String> {
        self.turns += 1;
        let word = format!("zqturn{}", self.turns);
        for (role, text) in
            [("user", format!("Do {word}.")), ("assistant", format!("{word} is done."))]
        {
            self.last = json!({
                "type": role,
                "uuid": format!("{word}-{role}"),
                "parentUuid": self.last["uuid"],
                "sessionId": self.last["sessionId"],
                "cwd": self.last["cwd"],
                "timestamp": Timestamp::now(),
                "message": {"role": role, "content": text},
            });
            self.file.write_all(format!("{}\n", self.last).as_bytes())?;
        }
        Ok(word)
    }
}
