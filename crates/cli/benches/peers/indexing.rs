//! First indexes and catch-ups.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use trajectory_format::{Agent, Options, cascade, unseal};

use crate::clock::{self, Trial, medians, row};
use crate::invent::Author;
use crate::peer::{Peer, against};
use crate::store::Store;

/// Returns the program's time.
pub fn first_index(store: &Store, peers: &[Peer]) -> Result<Duration> {
    let mut trials: Vec<Trial<'_>> = vec![
        Box::new(|_| store.forget_all().and_then(|()| clock::process(&mut store.eddy(&["index"])))),
        Box::new(|_| {
            store
                .forget_all()
                .and_then(|()| clock::call(|| anyhow::Ok(store.memory()?.catch_up()?)))
        }),
    ];
    for peer in peers {
        trials.push(Box::new(|_| peer.first_index()));
    }
    let times = medians(if store.name.ends_with("x10") { 3 } else { 5 }, &mut trials)?;
    store.forget_all()?;
    let peak = clock::peak_memory(&mut store.eddy(&["index"]))?;
    row(
        "first index, program",
        times[0],
        &format!("peak {peak}  {}", against(times[0], peers, &times[2..])),
    );
    row("first index, library", times[1], "");
    Ok(times[0])
}

/// One conversation, in a folder of its own beside the store's, gains a turn before each run.
pub fn one_change(store: &Store, first_index: Duration) -> Result<()> {
    let folder = store.scratch.join("live/cascade");
    fs::create_dir_all(&folder)?;
    let roots =
        std::env::join_paths([store.home.join(".codeium/windsurf"), store.scratch.join("live")])?;
    let trial = |round| {
        let conversation = Author::new(2).conversation(Agent::CASCADE, 40, 0);
        let so_far = trajectory_format::Conversation {
            steps: conversation.steps[..30 + 2 * round].to_vec(),
            ..conversation
        };
        fs::write(folder.join("growing.pb"), cascade::write(&so_far, &Options::default()))?;
        let (took, report) =
            clock::output(store.eddy(&["index"]).env("EDDY_WINDSURF_ROOT", &roots), "")?;
        ensure!(!report.contains("0 new, 0 updated"), "the change was missed");
        Ok(took)
    };
    let took = medians(21, &mut [Box::new(trial)])?[0];
    row("catch up on one changed conversation", took, &share(took, first_index));
    store.forget_all()?;
    clock::process(&mut store.eddy(&["index"])).map(drop)
}

pub fn ten_times(store: &Store, at_one_tenth: Duration) -> Result<()> {
    let first = first_index(store, &[])?;
    println!("{:.1}x the time of a tenth of the history", first.div_duration_f64(at_one_tenth));
    let idle = medians(
        11,
        &mut [Box::new(|_| clock::process(&mut store.eddy(&["last", "--limit", "1"])))],
    )?[0];
    row("catch up on nothing, and list one", idle, &share(idle, first));
    Ok(())
}

/// The time that one core spends in AES-GCM for a first index.
pub fn unsealing(store: &Store) -> Result<()> {
    let (mut bytes, mut took) = (0, Duration::ZERO);
    for entry in store.sealed_dir().read_dir_utf8()? {
        let mut sealed = fs::read(entry?.path())?;
        bytes += sealed.len();
        took += clock::call(|| unseal(&mut sealed, &Options::default()).map(<[u8]>::len))?;
    }
    row(
        "unsealing alone, one core",
        took,
        &format!("{} MB at {:.1} GB/s", bytes / 1_000_000, bytes as f64 / 1e9 / took.as_secs_f64()),
    );
    Ok(())
}

pub fn share(part: Duration, first_index: Duration) -> String {
    format!("{:.2}% of a first index", 100.0 * part.div_duration_f64(first_index))
}
