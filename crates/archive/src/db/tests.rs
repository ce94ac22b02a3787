//! A merge whose steps lie in pages gives the same rows as one that has them all in memory.

use std::sync::Arc;

use camino::Utf8Path;
use eddy_agent_logs::Format;
use eddy_redact::Redactor;
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rusqlite::types::Value;
use tempfile::TempDir;
use trajectory_format::{Agent, Body, Command, Conversation, ModelCall, Status, Step, Tool, Usage};

use super::{Absorbed, Arrival, Db, Gathered, Key, Writer};
use crate::admit::Record;
use crate::growth::Mark;
use crate::merge::Fresh;

const KEY: Key = Key(1);

struct Store {
    db: Db,
    _folder: TempDir,
}

/// One reading of a source.
#[derive(Clone, Debug)]
struct Reading {
    steps: Vec<Step>,
    /// Its place among Cascade's formats, which differ in fidelity and in being whole.
    format: usize,
    file: bool,
    version: u32,
}

impl Reading {
    fn of(steps: Vec<Step>) -> Self {
        Self { steps, format: 0, file: false, version: 1 }
    }

    fn format(&self) -> &'static Format {
        let formats = eddy_agent_logs::profile(&Agent::CASCADE).unwrap().formats;
        formats[self.format % formats.len()]
    }
}

impl Store {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(folder.path()).unwrap().join("archive.db");
        let db = super::open(&path, "".into(), Timestamp::UNIX_EPOCH).unwrap();
        db.sql.execute_batch("PRAGMA synchronous = OFF").unwrap();
        Self { db, _folder: folder }
    }

    /// Hands a reading over in pieces of so many steps. Each step has a model call.
    fn merge(&self, reading: &Reading, piece_steps: usize, room: usize) -> Absorbed {
        let redactor = Redactor::new();
        let session = Arc::new(redactor.session());
        let times = Vec::from_iter(reading.steps.iter().filter_map(|step| step.at));
        let call = |step: &Step| ModelCall {
            id: step.id.clone(),
            at: step.at,
            model: None,
            usage: Usage { input_tokens: 1, output_tokens: step.kind() as u64, ..Usage::default() },
        };
        let mut pieces = reading.steps.chunks(piece_steps).map(|steps| {
            let conversation = Conversation {
                id: "c".to_owned(),
                agent: Agent::CASCADE,
                updated: times.iter().copied().max(),
                calls: steps.iter().map(call).collect(),
                steps: steps.to_vec(),
                ..Conversation::default()
            };
            let row_times = steps.iter().filter_map(|step| step.at).collect();
            Arrival {
                record: session.scrub(Record { conversation, visits: [].into() }),
                file: reading.file.to_string(),
                version: reading.version,
                fresh: Fresh { format: reading.format(), row_times, was_read_worse: false },
                encoded: None,
                session: Arc::clone(&session),
            }
        });
        let mut writer = Writer::new(&self.db, "".into(), Timestamp::UNIX_EPOCH).unwrap();
        let mut gathered = Gathered::new(&self.db, pieces.next().unwrap(), room).unwrap();
        for piece in pieces {
            gathered.add(Mark::end_of(gathered.draft()), piece).unwrap();
        }
        let absorbed = writer.merge(gathered.finish(), None).unwrap();
        writer.commit().unwrap();
        absorbed
    }

    fn rows(&self) -> Vec<Vec<Value>> {
        let tables = ["conversations", "pages", "copies", "actions", "kinds", "changes"];
        let select = |table| {
            let values = |row: &rusqlite::Row<'_>| {
                (0..row.as_ref().column_count()).map(|column| row.get(column)).collect()
            };
            self.db.rows(&format!("SELECT * FROM {table} ORDER BY 1, 2, 3"), [], values).unwrap()
        };
        tables.into_iter().flat_map(select).collect()
    }

    fn steps(&self) -> Vec<Step> {
        self.db.load(KEY).unwrap().map(|conversation| conversation.steps).unwrap_or_default()
    }
}

fn run(command: String, output: String) -> Body {
    Body::Command(Command { command, output, ..Command::default() })
}

/// Few ids, times and texts, so that steps often agree in some. A few fill a page.
fn step() -> impl Strategy<Value = Step> {
    let texts = ["cart", "cart total", "to [redacted:custom]", "to tarn", "heron417x", ""];
    let text = prop::sample::select(texts.to_vec()).prop_map(|text| match text {
        "" => "DB_PASSWORD=heron417x".to_owned(),
        _ => format!("{}{text}", " ".repeat(2_000)),
    });
    let facts = (prop::option::of(0..6_u8), prop::option::weighted(0.7, 0..12_i64), 0..24_usize);
    (0..9_u8, text, facts).prop_map(|(kind, text, (id, second, mark))| {
        let emptied = |name: &str| Body::Other(Tool { name: name.to_owned(), ..Tool::default() });
        let body = match kind {
            0 | 1 => Body::Prompt { text },
            2 | 3 => Body::Reply { text },
            4 => Body::Thinking { text },
            5..8 => run(format!("make {}", kind % 2), text),
            _ => emptied(["run_command", "planner_response"][mark % 2]),
        };
        let status = match mark {
            _ if kind == 8 => Status::Cleared,
            0..3 => Status::Running,
            _ => Status::Done,
        };
        Step::new(body)
            .with_id(id.map(|id| id.to_string()))
            .with_time(second.map(|second| Timestamp::from_second(second).unwrap()))
            .with_status(status)
            .with_reverted(mark == 3)
            .with_side_branch(mark == 4)
    })
}

/// Each reading is the one before with a run of its steps replaced.
fn readings() -> impl Strategy<Value = Vec<Reading>> {
    let format = prop_oneof![6 => Just(0), 1 => 0..4_usize];
    let source = (format, prop::bool::weighted(0.25), 1..4_u32);
    let change = (0..30_usize, 0..8_usize, prop::collection::vec(step(), 1..14), source);
    prop::collection::vec(change, 2..6).prop_map(|changes| {
        let mut steps = Vec::new();
        let readings = changes.into_iter().map(|(at, removed, added, (format, file, version))| {
            steps.splice(at.min(steps.len())..steps.len().min(at + removed), added);
            Reading { steps: steps.clone(), format, file, version }
        });
        readings.collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_paged_merge_is_the_whole_merge(
        readings in readings(),
        piece_steps in 1..9_usize,
        room in prop_oneof![Just(0), 0..40_000_usize],
    ) {
        let (paged, whole) = (Store::new(), Store::new());
        for reading in &readings {
            let absorbed = paged.merge(reading, piece_steps, room);
            prop_assert_eq!(absorbed, whole.merge(reading, usize::MAX, usize::MAX));
            prop_assert_eq!(paged.steps(), whole.steps());
            prop_assert!(paged.rows() == whole.rows());
        }
    }
}

/// Commands of which two fill a page.
fn noisy(count: i64) -> Vec<Step> {
    let noise = |seed| {
        let words = (0..600).map(|word| eddy_files::stamp::of_numbers([seed, word]).to_string());
        Vec::from_iter(words).join(" ")
    };
    let step = |number| {
        Step::new(run("make".to_owned(), noise(number)))
            .with_time(Timestamp::from_second(number).ok())
    };
    (0..count).map(step).collect()
}

#[test]
fn steps_that_move_are_read_before_their_pages_are_written() {
    let (store, steps) = (Store::new(), noisy(40));
    store.merge(&Reading::of(steps[1..].to_vec()), 7, 0);
    // A better reader finds a step before all others.
    store.merge(&Reading { version: 2, ..Reading::of(steps.clone()) }, 7, 0);
    assert!(store.steps() == steps);
}

#[test]
fn only_the_pages_that_changed_are_written() {
    let (store, mut steps) = (Store::new(), noisy(40));
    store.merge(&Reading::of(steps.clone()), 7, 0);
    let log = "CREATE TEMP TABLE written (first_step);
        CREATE TEMP TRIGGER i AFTER INSERT ON pages BEGIN INSERT INTO written VALUES (new.first_step); END;
        CREATE TEMP TRIGGER u AFTER UPDATE ON pages BEGIN INSERT INTO written VALUES (new.first_step); END";
    store.db.sql.execute_batch(&format!("PRAGMA temp_store = MEMORY; {log}")).unwrap();
    let written =
        || store.db.column::<i64>("DELETE FROM written RETURNING first_step", []).unwrap();

    for version in [1, 2] {
        let absorbed = store.merge(&Reading { version, ..Reading::of(steps.clone()) }, 7, 0);
        assert_eq!((absorbed, written()), (Absorbed::Unchanged(KEY), vec![]));
    }
    steps[21].status = Status::Failed;
    let generation = store.db.state().unwrap().generation;
    assert_eq!(store.merge(&Reading::of(steps), 7, 0), Absorbed::Changed(KEY));
    assert_eq!(written(), [20]);
    assert_eq!(store.db.changes_since(generation).unwrap()[0].first_step, 20);
}

#[test]
fn an_older_copy_does_not_take_a_call_back_to_an_earlier_state() {
    let (store, [early, late]) = (Store::new(), [1, 9].map(|at| Timestamp::from_second(at).ok()));
    for (at, file) in [(late, false), (early, true)] {
        let step = Step::new(run("make".to_owned(), String::new())).with_id(Some("a".to_owned()));
        store.merge(&Reading { file, ..Reading::of(vec![step.with_time(at)]) }, 1, 0);
    }
    assert_eq!(Vec::from_iter(store.db.calls(KEY).unwrap().iter().map(|call| call.at)), [late]);
}

#[test]
fn a_page_that_cannot_be_loaded_stops_the_write() {
    let store = Store::new();
    store.merge(&Reading::of(noisy(6)), 6, 0);
    let pager = store.db.pager(0);
    let copies = store.db.copies(KEY, &pager).unwrap();
    store.db.run("UPDATE pages SET data = x'00' WHERE first_step = 2", []).unwrap();
    let before = store.rows();

    let mut writer = Writer::new(&store.db, "".into(), Timestamp::UNIX_EPOCH).unwrap();
    let error = writer.rewrite(KEY, &copies, pager, &[]).unwrap_err();
    assert!(matches!(error, crate::Error::DamagedArchive(_)), "{error}");
    drop(writer);
    assert!(store.rows() == before);
}
