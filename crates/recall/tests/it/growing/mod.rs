//! A log that grows is read from where it was left, with the result of one reading of the whole.

mod logs;
mod other_logs;

use std::fs::{self, OpenOptions};
use std::io::Write;

use eddy_archive::Selection;
use eddy_recall::{Filter, Kind, Memory, Query};
use serde_json::{Value, json};

use self::logs::{CLAUDE, CODEX, Log, WORDS, password};
use self::other_logs::{COPILOT, DROID, GEMINI, PI, QWEN};
use crate::support::Scratch;

const ID: &str = "5e55";

fn append(scratch: &Scratch, file: &str, bytes: impl AsRef<[u8]>) {
    let path = scratch.home.join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = OpenOptions::new().create(true).append(true).open(path).unwrap();
    file.write_all(bytes.as_ref()).unwrap();
}

/// Adds turns that refer to nothing earlier, and gives their rows.
fn turns(log: &mut Log, count: usize, word: &str) -> String {
    let start = log.text.len();
    for _ in 0..count {
        log.prompt(word);
        log.tool("Bash", json!({"command": "make"}), "built", Value::Null);
    }
    log.text[start..].to_owned()
}

/// A log of 60 turns that has been read since it last grew, so that it has cuts.
fn followed() -> (Scratch, Log) {
    let (scratch, mut log) = (Scratch::new(), Log::new(0, 6_000));
    for word in ["first", "second"] {
        append(&scratch, CLAUDE, turns(&mut log, 30, word));
        scratch.memory();
    }
    (scratch, log)
}

/// All that can be asked, one line for each thing, so that a failure shows the first difference.
fn answers(memory: &mut Memory) -> Vec<String> {
    let (archive, mut lines) = (memory.archive(), Vec::new());
    for summary in archive.list(&Filter::default(), usize::MAX).unwrap() {
        let conversation = archive.load(&summary).unwrap();
        lines.extend(conversation.steps.iter().map(|step| format!("{step:?}")));
        lines.extend(conversation.calls.iter().map(|call| format!("{call:?}")));
        lines.extend([json!(conversation.head()), json!(summary)].map(|json| json.to_string()));
        for kind in [Kind::Command, Kind::Edit] {
            lines.extend(
                archive.actions(&summary, kind).unwrap().iter().map(|it| format!("{it:?}")),
            );
        }
        let filter = Filter::project(archive.project_of("/srv/other").unwrap());
        lines.push(format!("{:?}", archive.scope(&filter).steps(&summary).unwrap().ranges()));
    }
    for report in archive.sources().unwrap() {
        lines.extend(report.skipped.iter().map(|skipped| format!("{:?}", skipped.rows)));
    }
    for text in [&WORDS[..3].join(" "), WORDS[3], "\"cart total\"", &password(0), &password(1)] {
        lines.push(json!(memory.search(&Query::new(text)).unwrap()).to_string());
    }
    lines
}

#[track_caller]
fn assert_same(grown: &[String], whole: &[String], case: &str) {
    for (number, (grown, whole)) in grown.iter().zip(whole).enumerate() {
        assert_eq!(grown, whole, "line {number} of {case}");
    }
    assert_eq!(grown.len(), whole.len(), "{case}");
}

fn count(scratch: &Scratch, sql: &str) -> i64 {
    let db = rusqlite::Connection::open(scratch.home.join("eddy/archive.db")).unwrap();
    db.query_row(sql, [], |row| row.get(0)).unwrap()
}

fn any_way_of_growing(file: &str, event: fn(&mut Log)) {
    let mut cuts = 0;
    for seed in 0..6 {
        let mut log = Log::new(seed, 5_000);
        (0..110).for_each(|_| event(&mut log));
        let (grown, text) = (Scratch::new(), log.text.clone());
        let mut ends: Vec<_> = (0..9).map(|_| log.below(text.len())).collect();
        for end in ends.iter_mut().step_by(2) {
            // Most bytes are padding, so this is how a cut comes to lie inside a row.
            *end =
                text[..*end].rfind('\n').map_or(0, |start| start + log.below(80)).min(text.len());
        }
        ends.extend([0, text.len()]);
        ends.sort_unstable();
        for (number, range) in ends.windows(2).enumerate() {
            append(&grown, file, &text[range[0]..range[1]]);
            let mut memory = grown.memory();
            cuts += count(&grown, "SELECT count(*) FROM cuts");
            if number % 5 == 4 {
                let whole = Scratch::new();
                append(&whole, file, &text[..range[1]]);
                let case = format!("seed {seed} at byte {}", range[1]);
                assert_same(&answers(&mut memory), &answers(&mut whole.memory()), &case);
            }
        }
        assert_eq!(count(&grown, "SELECT count(*) FROM cursors WHERE instr(data, 'heron')"), 0);
        assert_eq!(count(&grown, "SELECT count(*) FROM cuts WHERE instr(state, 'heron')"), 0);
    }
    assert!(cuts >= 50, "the logs had only {cuts} cuts");
}

#[test]
fn any_way_of_growing_a_claude_log_gives_one_whole_reading() {
    any_way_of_growing(CLAUDE, Log::claude_event);
}

#[test]
fn any_way_of_growing_a_codex_log_gives_one_whole_reading() {
    any_way_of_growing(CODEX, Log::codex_event);
}

#[test]
fn any_way_of_growing_a_qwen_log_gives_one_whole_reading() {
    any_way_of_growing(QWEN, Log::qwen_event);
}

#[test]
fn any_way_of_growing_a_gemini_log_gives_one_whole_reading() {
    any_way_of_growing(GEMINI, Log::gemini_event);
}

#[test]
fn any_way_of_growing_a_copilot_log_gives_one_whole_reading() {
    any_way_of_growing(COPILOT, Log::copilot_event);
}

#[test]
fn any_way_of_growing_a_pi_log_gives_one_whole_reading() {
    any_way_of_growing(PI, Log::pi_event);
}

#[test]
fn any_way_of_growing_a_droid_log_gives_one_whole_reading() {
    any_way_of_growing(DROID, Log::droid_event);
}

/// Changes a log again and again, so that it must be read from its start. With padding that is
/// done in many pieces, and without it in one.
fn any_way_of_changing(file: &str, event: fn(&mut Log)) {
    let mut cuts = 0;
    for seed in 0..3 {
        let mut log = Log::new(seed, 0);
        (0..60).for_each(|_| event(&mut log));
        let mut rows: Vec<_> = log.text.lines().map(str::to_owned).collect();
        let homes = [(Scratch::new(), 5_000), (Scratch::new(), 0)];
        for round in 0..7 {
            let at = 1 + log.below(rows.len() - 1);
            let end = rows.len().min(at + 1 + log.below(8));
            let mut sql = "";
            match (round + seed) % 7 {
                _ if round == 0 => {}
                0 => sql = "UPDATE sources SET stamp = NULL; DELETE FROM cursors",
                1 => rows.truncate(at.max(rows.len() / 2)),
                2 => rows[at..].iter_mut().for_each(|row| *row = row.replace(WORDS[0], WORDS[3])),
                3 => drop(rows.drain(at..end)),
                4 => sql = "UPDATE sources SET stamp = NULL, version = 0",
                5 => rows[at..end].rotate_left(1),
                _ => rows.iter_mut().for_each(|row| *row = row.replace(WORDS[1], &password(0))),
            }
            let start = log.text.len();
            (0..log.below(6)).for_each(|_| event(&mut log));
            rows.extend(log.text[start..].lines().map(str::to_owned));

            let [pieces, whole] = homes.each_ref().map(|(scratch, padding)| {
                let end = " ".repeat(*padding) + "\n";
                scratch.put(file, rows.join(&end) + &end);
                if round > 0 {
                    let db = rusqlite::Connection::open(scratch.home.join("eddy/archive.db"));
                    let forget = "PRAGMA foreign_keys = ON; UPDATE state SET sources_digest = NULL";
                    db.unwrap().execute_batch(&format!("{forget}; {sql}")).unwrap();
                }
                answers(&mut scratch.memory())
            });
            assert_same(&pieces, &whole, &format!("seed {seed}, round {round}"));
            cuts += count(&homes[0].0, "SELECT count(*) FROM cuts");
        }
    }
    assert!(cuts >= 3, "the logs had only {cuts} cuts");
}

#[test]
fn a_changed_claude_log_is_merged_in_pieces_as_it_is_whole() {
    any_way_of_changing(CLAUDE, Log::claude_event);
}

#[test]
fn a_changed_codex_log_is_merged_in_pieces_as_it_is_whole() {
    any_way_of_changing(CODEX, Log::codex_event);
}

#[test]
fn changed_logs_of_other_agents_are_merged_in_pieces_as_they_are_whole() {
    any_way_of_changing(QWEN, Log::qwen_event);
    any_way_of_changing(GEMINI, Log::gemini_event);
    any_way_of_changing(COPILOT, Log::copilot_event);
    any_way_of_changing(PI, Log::pi_event);
    any_way_of_changing(DROID, Log::droid_event);
}

/// A log that has grown once, by rows that refer to nothing earlier, so that it has cuts.
fn with_cuts(file: &str, first_rows: &[Value], prompt: impl Fn(&str) -> Value) -> Scratch {
    let (scratch, mut log) = (Scratch::new(), Log::new(0, 20_000));
    first_rows.iter().for_each(|row| log.push(row.clone()));
    for text in ["cart and total", "more"] {
        (0..10).for_each(|_| log.push(prompt(text)));
        append(&scratch, file, std::mem::take(&mut log.text));
        scratch.memory();
    }
    assert!(count(&scratch, "SELECT count(*) FROM cuts") > 0);
    scratch
}

#[test]
fn a_total_in_a_side_file_counts_once() {
    let header = json!({"type": "session_start", "cwd": "/srv/shop"});
    let prompt =
        |text: &str| json!({"type": "message", "message": {"role": "user", "content": text}});
    let scratch = with_cuts(DROID, &[header], prompt);
    for tokens in [5, 70] {
        let settings = json!({"tokenUsage": {"inputTokens": tokens}});
        scratch.put(&DROID.replace("jsonl", "settings.json"), settings.to_string());
        let calls = scratch.load(ID).calls;
        assert_eq!(Vec::from_iter(calls.iter().map(|call| call.usage.input_tokens)), [tokens]);
    }
}

#[test]
fn a_title_in_a_side_file_is_taken_unless_it_was_cut_from_the_first_prompt() {
    let start = json!({"type": "session.start", "data": {"cwd": "/srv/shop"}});
    let prompt = |text: &str| json!({"type": "user.message", "data": {"content": text}});
    let scratch = with_cuts(COPILOT, &[start], prompt);
    for (name, title) in [("cart and to", None), ("Checkout", Some("Checkout"))] {
        scratch.put(&COPILOT.replace("events.jsonl", "workspace.yaml"), format!("name: {name}"));
        assert_eq!(scratch.load(ID).title.as_deref(), title);
    }
}

#[test]
fn a_large_log_is_first_read_in_pieces() {
    for (file, event) in [(CLAUDE, Log::claude_event as fn(&mut Log)), (CODEX, Log::codex_event)] {
        let [mut small, mut large] = [0, 70_000].map(|padding| {
            let (scratch, mut log) = (Scratch::new(), Log::new(9, padding));
            while log.rows.len() < 130 {
                event(&mut log);
            }
            append(&scratch, file, &log.text);
            (scratch.memory(), scratch)
        });
        assert_same(&answers(&mut large.0), &answers(&mut small.0), file);
        assert!(count(&large.1, "SELECT count(*) FROM cuts") > 0);
        assert_eq!(count(&small.1, "SELECT count(*) FROM cuts"), 0);
    }
}

#[test]
fn earlier_pieces_are_not_read_again() {
    let (scratch, mut log) = followed();
    let generation = scratch.memory().archive().position().unwrap().generation;
    // Going on from any cut but the last would now fail.
    let db = rusqlite::Connection::open(scratch.home.join("eddy/archive.db")).unwrap();
    db.execute("UPDATE cuts SET state = '' WHERE byte < (SELECT max(byte) FROM cuts)", []).unwrap();
    append(&scratch, CLAUDE, turns(&mut log, 1, "third"));
    let changes = scratch.memory().archive().changes_since(generation).unwrap();
    assert_eq!((changes[0].first_step, changes[0].steps), (120, 122));
    assert_eq!(scratch.found("third").len(), 1);
}

#[test]
fn a_secret_leaves_earlier_and_later_turns() {
    for number in 0..3 {
        let (scratch, mut log) = (Scratch::new(), Log::new(0, 6_000));
        let value = password(number);
        let bare = format!("try {value} there");
        for (count, text) in
            [(1, &*bare), (20, "a"), (1, &format!("DB_PASSWORD={value}")), (20, "b"), (1, &bare)]
        {
            append(&scratch, CLAUDE, turns(&mut log, count, text));
            scratch.memory();
        }
        let script = scratch.script(ID);
        assert_eq!(script.matches("try [redacted:password] there").count(), 2, "{value}");
        // Each value has a place, so no part of the log is parsed again for it.
        let sql = "SELECT json_array_length(CAST(data AS TEXT), '$.secrets.unplaced') FROM cursors";
        assert_eq!(count(&scratch, sql), 0, "{value}");
        for folder in ["eddy", "eddy/index"] {
            for file in scratch.home.join(folder).read_dir().unwrap() {
                let bytes = fs::read(file.unwrap().path()).unwrap_or_default();
                assert!(!String::from_utf8_lossy(&bytes).contains("heron"));
            }
        }
    }
}

#[test]
fn a_secret_in_another_file_leaves_later_turns() {
    let (scratch, mut log) = followed();
    let (start, value) = (log.text.len(), password(0));
    let output = format!("DB_PASSWORD={value}");
    let file = scratch.put(&CLAUDE.replace(".jsonl", "/tool-results/a.txt"), output);
    log.tool("Bash", json!({"command": "env"}), "DB_", json!({"persistedOutputPath": file}));
    append(&scratch, CLAUDE, &log.text[start..]);
    for (count, text) in [(20, "a"), (20, "b"), (1, &*format!("try {value} there"))] {
        append(&scratch, CLAUDE, turns(&mut log, count, text));
        scratch.memory();
    }
    assert!(scratch.script(ID).contains("try [redacted:password] there"));
}

#[test]
fn a_log_that_was_changed_is_noticed_and_loses_nothing() {
    let changes: [fn(&str) -> String; 3] = [
        |text| text.replacen("first", "fresh", 1),
        |text| text.replacen("first", "a fresh one", 1),
        |text| {
            text[..text.len() / 3].rsplit_once('\n').unwrap().0.replacen("first", "fresh", 1) + "\n"
        },
    ];
    for (change, more) in changes.into_iter().flat_map(|change| [(change, 0), (change, 1)]) {
        let (scratch, mut log) = followed();
        scratch.put(CLAUDE, change(&log.text) + &turns(&mut log, more, "third"));
        let script = scratch.script(ID);
        let counts = ["fresh", "first", "second", "third"].map(|word| script.matches(word).count());
        assert_eq!(counts, [1, 30, 30, more]);

        // It is followed again, after the steps that only the archive has.
        for word in ["fourth", "fifth"] {
            append(&scratch, CLAUDE, turns(&mut log, 15, word));
            let script = scratch.script(ID);
            assert_eq!(
                ["fresh", "first", "second", word].map(|word| script.matches(word).count()),
                [1, 30, 30, 15]
            );
        }
        assert!(count(&scratch, "SELECT count(*) FROM cuts") > 0);
    }
}

#[test]
fn an_output_stays_when_its_file_is_deleted() {
    let (scratch, mut log) = (Scratch::new(), Log::new(0, 0));
    let file =
        scratch.put(&CLAUDE.replace(".jsonl", "/tool-results/a.txt"), "all of the long output");
    log.tool("Bash", json!({"command": "make"}), "all of", json!({"persistedOutputPath": file}));
    append(&scratch, CLAUDE, &log.text);
    scratch.memory();
    fs::remove_file(file).unwrap();
    append(&scratch, CLAUDE, turns(&mut log, 1, "more"));
    assert_eq!(scratch.script(ID), "$ make => all of the long output | > more | $ make => built");
}

#[test]
fn a_log_that_is_left_out_is_not_parsed_again() {
    for is_excluded in [false, true] {
        let (mut scratch, mut log) = followed();
        if is_excluded {
            scratch.exclude.push("/srv/other".to_owned());
            log.tool("Read", json!({"file_path": "/srv/other/a.rs"}), "", Value::Null);
            scratch.put(CLAUDE, &log.text);
        } else {
            let mut memory = scratch.memory();
            let selection = Selection { ids: vec![ID.to_owned()], ..Selection::default() };
            memory
                .change(|archive, lock| {
                    archive.forget(lock, &archive.plan_forgetting(&selection, &scratch.home)?)
                })
                .unwrap();
        }
        assert_eq!(scratch.memory().archive().count().unwrap(), 0);
        assert_eq!(count(&scratch, "SELECT count(*) FROM cuts"), 0);

        let db = rusqlite::Connection::open(scratch.home.join("eddy/archive.db")).unwrap();
        db.execute("UPDATE sources SET problem = 'a reading clears this'", []).unwrap();
        append(&scratch, CLAUDE, turns(&mut log, 1, "third"));
        assert!(scratch.found("third").is_empty());
        assert_eq!(count(&scratch, "SELECT count(problem) FROM sources"), 1);

        scratch.exclude.clear();
        assert_eq!(scratch.found("third").len(), usize::from(is_excluded));
    }
}

#[test]
fn a_reader_that_stays_open_blocks_no_writer() {
    let (scratch, mut log) = followed();
    let mut reader = scratch.memory();
    answers(&mut reader);
    let db = rusqlite::Connection::open(scratch.home.join("eddy/archive.db")).unwrap();
    db.execute_batch("PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE; COMMIT").unwrap();
    fs::File::open(scratch.home.join("eddy/catch-up.lock")).unwrap().try_lock().unwrap();

    append(&scratch, CLAUDE, turns(&mut log, 1, "third"));
    let mut writer = scratch.memory();
    reader.catch_up().unwrap();
    assert_same(&answers(&mut reader), &answers(&mut writer), "the reader");
}
