//! Searches, and the answers from commands and edits. All queries are drawn from the history.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use eddy_recall::Query;
use trajectory_format::{Body, Conversation};

use crate::clock::{self, Trial, medians, row};
use crate::peer::{Peer, against};
use crate::store::Store;

const ROUNDS: usize = 41;

/// For each of some prompts: its rarest word, two words of middling frequency, and a question.
pub fn queries(history: &[Conversation]) -> Vec<[String; 3]> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split([' ', '.', ','])
            .filter(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()))
    }
    let mut frequency: HashMap<&str, usize> = HashMap::new();
    for step in history.iter().flat_map(|conversation| &conversation.steps) {
        if let Body::Prompt { text } | Body::Reply { text } = &step.body {
            words(text).for_each(|word| *frequency.entry(word).or_default() += 1);
        }
    }
    let prompts =
        history.iter().filter_map(|conversation| match &conversation.steps.first()?.body {
            Body::Prompt { text } => Some(words(text).collect::<Vec<_>>()),
            _ => None,
        });
    let made = prompts.filter(|words| words.len() >= 12).map(|mut words| {
        let question = format!("why did we say that {}?", words[..8].join(" "));
        words.sort_by_key(|word| (frequency[word], *word));
        words.dedup();
        [words[0].to_owned(), words[words.len() / 3..][..2].join(" "), question]
    });
    made.take(ROUNDS).collect()
}

pub fn search(store: &Store, peers: &[Peer]) -> Result<()> {
    let queries = queries(&store.sample(1_000)?);
    ensure!(!queries.is_empty(), "no prompt is long enough for a query");
    let mut ratios = vec![1.0; peers.len()];
    for (shape, name) in ["a rare word", "two words", "a question"].into_iter().enumerate() {
        let query = |round: usize| queries[round % queries.len()][shape].as_str();
        let mut memory = store.memory()?;
        let mut trials: Vec<Trial<'_>> = vec![
            Box::new(|round| found(store, &["search", query(round)])),
            Box::new(|round| clock::call(|| memory.search(&Query::new(query(round))))),
        ];
        for peer in peers {
            trials.push(Box::new(|round| peer.search(query(round))));
        }
        let times = medians(ROUNDS, &mut trials)?;
        for (ratio, time) in ratios.iter_mut().zip(&times[2..]) {
            *ratio *= time.div_duration_f64(times[0]).cbrt();
        }
        let peak = clock::peak_memory(&mut store.eddy(&["search", query(0)]))?;
        row(
            &format!("search for {name}, program"),
            times[0],
            &format!("peak {peak}  {}", against(times[0], peers, &times[2..])),
        );
        row(&format!("search for {name}, library, no catch-up"), times[1], "");
    }
    for (peer, ratio) in peers.iter().zip(ratios) {
        println!("{} takes {ratio:.1}x as long, as the geometric mean", peer.name());
    }
    Ok(())
}

pub fn work(store: &Store) -> Result<()> {
    let history = store.sample(50)?;
    let bodies =
        || history.iter().flat_map(|conversation| &conversation.steps).map(|step| &step.body);
    let failures = bodies().filter_map(|body| match body {
        Body::Command(run) if run.exit_code != Some(0) => run.output.lines().last(),
        _ => None,
    });
    let errors: Vec<_> = failures.collect();
    let edited = bodies().filter_map(|body| {
        if let Body::Edit(edit) = body { Some(edit.path.as_str()) } else { None }
    });
    let (paths, queries): (Vec<_>, _) = (edited.collect(), queries(&history));
    let mut trials: Vec<Trial<'_>> = vec![
        Box::new(|round| found(store, &["search", &queries[round % queries.len()][1]])),
        Box::new(|round| found(store, &["blame", paths.get(round).context("too few edits")?])),
        Box::new(|_| found(store, &["how", "pytest"])),
        Box::new(|round| found(store, &["fix", errors[round % errors.len()]])),
    ];
    let times = medians(ROUNDS, &mut trials)?;
    row(
        "search for two words, program",
        times[0],
        &format!("peak {}", clock::peak_memory(&mut store.eddy(&["search", &queries[0][1]]))?),
    );
    for (name, time) in ["blame", "how", "fix"].into_iter().zip(&times[1..]) {
        row(
            &format!("{name}, program"),
            *time,
            &format!("{:.1}x a search", time.div_duration_f64(times[0])),
        );
    }
    Ok(())
}

/// An empty answer is one line, and would be quick for the wrong reason.
fn found(store: &Store, args: &[&str]) -> Result<std::time::Duration> {
    let (took, answer) = clock::output(&mut store.eddy(args), "")?;
    ensure!(answer.lines().count() > 1, "{args:?} found nothing");
    Ok(took)
}
