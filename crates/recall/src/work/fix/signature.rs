//! What makes an error the same error.

use eddy_shell::error_line;

use super::atoms::{Atom, QUOTES, atoms};
use crate::index::words::{terms, words};

/// How much of the key line is compared.
const MAX_LINE_BYTES: usize = 2000;

/// How many of a pasted error's other lines are compared.
const MAX_OTHER_LINES: usize = 40;

/// How many terms are looked up in the index.
const MAX_TERMS: usize = 16;

/// A line of only these, codes and paths fits many errors, unless it quotes a name.
#[rustfmt::skip]
const VAGUE_WORDS: &[&str] = &[
    "fatal", "task", "job", "step", "build", "command", "process", "script", "code", "status",
    "with", "in", "at", "to", "non-zero", "returned", "mismatched", "types", "segmentation",
    "fault", "core", "dumped", "invalid", "syntax", "killed", "aborted", "unknown", "unexpected",
    "an", "occurred", "make", "npm", "err", "e", "false", "true", "is", "not",
];

/// The same, for any word that starts so.
const VAGUE_STEMS: &[&str] = &["error", "fail", "test", "assert", "exit", "compil"];

/// How long a line of history is quoted, in characters.
const QUOTED_CHARS: usize = 240;

/// What runners and loggers put before a message.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "e", "failed", "error", "err", "npm", "info", "warn", "warning", "fatal", "uncaught",
    "stderr",
];

pub(super) struct Signature {
    /// The line that tells what went wrong.
    pub line: String,
    key: Vec<Atom>,
    /// If the key is vague, the other lines, half of which must occur too.
    others: Vec<Vec<Atom>>,
    /// Nothing but a number or an address was asked for, so it is meant as it stands.
    literal: bool,
}

impl Signature {
    pub fn of(error: &str) -> Self {
        let error = eddy_quote::plain(error);
        let lines: Vec<_> = error
            .lines()
            .map(|line| eddy_quote::line(line, MAX_LINE_BYTES))
            .filter(|line| !line.is_empty())
            .collect();
        let line = key_line(&lines);
        let literal = atoms(&line).iter().all(|atom| atom.varies);
        let key = without_prefix(stable_atoms(&line, literal));
        let needs_others = key.iter().all(is_vague) && !line.contains(QUOTES);
        let others = lines.iter().filter(|other| needs_others && !line.contains(other.as_str()));
        let others =
            others.map(|other| stable_atoms(other, literal)).filter(|atoms| atoms.len() > 1);
        Self { others: others.take(MAX_OTHER_LINES).collect(), line, key, literal }
    }

    /// Terms that the index holds for every step in which the error occurs.
    pub fn terms(&self) -> Vec<String> {
        let names = self.key.iter().filter(|atom| !atom.is_temporary() || self.key.len() == 1);
        let mut found: Vec<_> = names
            .map(Atom::file_name)
            .flat_map(|name| words(name).filter_map(|word| terms(&name[word]).into_iter().next()))
            .collect();
        found.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        found.dedup();
        found.truncate(MAX_TERMS);
        found
    }

    /// The line of `text` that shows this error.
    pub fn find(&self, text: &str) -> Option<String> {
        let all = stable_atoms(text, self.literal);
        let found = runs(&self.key, &all).find(|run| self.is_whole(run, text))?;
        let shared = self.others.iter().filter(|other| runs(other, &all).next().is_some()).count();
        (2 * shared >= self.others.len()).then(|| quoted(text, found))
    }

    /// The line of `text` that has most of this error's words, if it has more than half.
    pub fn find_similar(&self, text: &str) -> Option<String> {
        let scored = text.lines().map(|line| {
            let own = stable_atoms(line, self.literal);
            let shared = self.key.iter().filter(|atom| own.iter().any(|other| atom.matches(other)));
            (shared.count(), line)
        });
        let (shared, line) = scored.max_by_key(|&(shared, _)| shared)?;
        (2 * shared > self.key.len()).then(|| eddy_quote::line(line, QUOTED_CHARS))
    }

    /// Whether the run starts and stops where the key does. `KeyError: 'user id'` holds the words
    /// of `KeyError: 'user'` and of `KeyError: 12345`, and is neither.
    fn is_whole(&self, run: &[Atom], text: &str) -> bool {
        let (own_before, own_after) = around(&self.key, &self.line);
        let (before, after) = around(run, text);
        let rest_of_line = after.split('\n').next().unwrap_or_default();
        let word_follows =
            words(rest_of_line).next().is_some_and(|word| !after[word].contains(char::is_numeric));
        let should_stop = if own_after.starts_with(QUOTES) {
            after.starts_with(' ')
        } else {
            own_after.contains(char::is_numeric)
        };
        let starts_late = own_before.ends_with(QUOTES) && !before.ends_with(QUOTES);
        !(starts_late || (should_stop && word_follows))
    }
}

/// The line of a pasted output that says what went wrong.
fn key_line(lines: &[String]) -> String {
    if let [only] = lines {
        return unquoted(only).to_owned();
    }
    // A test runner's summary may cut the message short just where it would differ.
    let whole =
        lines.iter().map(String::as_str).filter(|line| !line.ends_with("...")).map(untagged);
    error_line(&whole.collect::<Vec<_>>().join("\n"))
}

/// Without the `[lint:go]` or `web-1 |` that a task runner puts before each line.
fn untagged(line: &str) -> &str {
    match line.split_once(' ') {
        Some((tag, rest))
            if tag.starts_with('[')
                && tag.ends_with(']')
                && !tag.eq_ignore_ascii_case("[error]") =>
        {
            rest
        }
        Some((_, rest)) => rest.strip_prefix("| ").unwrap_or(line),
        None => line,
    }
}

fn is_vague(atom: &Atom) -> bool {
    VAGUE_WORDS.contains(&atom.text.as_str())
        || VAGUE_STEMS.iter().any(|stem| atom.text.starts_with(stem))
        || names_error(atom)
        || atom.text.contains(|c: char| c.is_ascii_digit() || c == '/' || c == '.')
}

fn names_error(atom: &Atom) -> bool {
    ["error", "exception"].iter().any(|end| atom.text.ends_with(end))
}

fn unquoted(line: &str) -> &str {
    let inside =
        |quote| line.strip_prefix(quote)?.strip_suffix(quote).filter(|rest| !rest.contains(quote));
    QUOTES.into_iter().find_map(inside).unwrap_or(line)
}

/// The atoms of `text` that are the same in every run, or all of them if `literal`.
fn stable_atoms(text: &str, literal: bool) -> Vec<Atom> {
    let mut atoms = atoms(text);
    atoms.retain(|atom| literal || !atom.varies);
    atoms
}

/// Drops the places and log levels before the name of the error, unless too little would be left:
/// `src/a.py: ERROR KeyError: no such user` becomes `KeyError: no such user`.
fn without_prefix(mut key: Vec<Atom>) -> Vec<Atom> {
    let is_prefix = |atom: &Atom| {
        PREFIXES.contains(&atom.text.as_str())
            || atom.text.starts_with("test")
            || atom.text.contains(['.', '/'])
    };
    let reach = key.iter().take_while(|atom| is_prefix(atom)).count() + 1;
    let start = key.iter().take(reach).rposition(names_error).unwrap_or(0);
    if key.len() - start >= 3 {
        key.drain(..start);
    }
    key
}

/// The places in `all` where the `wanted` atoms follow one another.
fn runs<'a>(wanted: &[Atom], all: &'a [Atom]) -> impl Iterator<Item = &'a [Atom]> {
    let is_run = |run: &&[Atom]| wanted.iter().zip(*run).all(|(a, b)| a.matches(b));
    all.windows(wanted.len().max(1)).filter(is_run).filter(|_| !wanted.is_empty())
}

/// What stands before and after a run of the atoms of `text`.
fn around<'a>(run: &[Atom], text: &'a str) -> (&'a str, &'a str) {
    (&text[..run[0].range.start], &text[run[run.len() - 1].range.end..])
}

/// The lines that `run` lies in, without a long lead.
fn quoted(text: &str, run: &[Atom]) -> String {
    const LEAD_BYTES: usize = 100;
    let (start, end) = (run[0].range.start, run[run.len() - 1].range.end);
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[end..].find('\n').map_or(text.len(), |at| end + at);
    let from = if start - line_start > LEAD_BYTES { start } else { line_start };
    eddy_quote::line(&text[from..line_end], QUOTED_CHARS)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Signature;

    fn is_same(asked: &str, recorded: &str) -> bool {
        Signature::of(asked).find(&format!("compiling\n{recorded}\ndone\n")).is_some()
    }

    #[test]
    fn what_changes_from_run_to_run_is_passed_over() {
        for (a, b) in [
            ("src/a.c:12:5: error: expected ';'", "lib/b.c:340:1: error: expected ';'"),
            (
                "app.ts(12,5): error TS2304: Cannot find name 'x'.",
                "app.ts(7,31): error TS2304: Cannot find name 'x'.",
            ),
            ("run.sh: line 3: jq: command not found", "./run.sh: line 41: jq: command not found"),
            (
                "Expecting value: line 1 column 1 (char 0)",
                "Expecting value: line 9 column 14 (char 310)",
            ),
            ("cannot open /tmp/tmpab12cd/x.db", "cannot open /var/folders/zz/k1/T/tmpq_w/x.db"),
            (
                "cannot open /tmp/qwerty.sock",
                r"cannot open 'C:\Users\A B\AppData\Local\Temp\zx.sock'",
            ),
            ("no such file /home/a/app/.env", "no such file /srv/ci/build/.env"),
            ("segfault at 0x7ffe3a10 in worker[4411]", "segfault at 0x55d0c0de12 in worker[90210]"),
            ("connect ECONNREFUSED 127.0.0.1:5432", "connect ECONNREFUSED 10.0.3.7:54321"),
            ("listen EADDRINUSE :::3000", "listen EADDRINUSE 0.0.0.0:8080"),
            ("timed out after 30.2s (took 1m3s)", "timed out after 45 seconds (took 900ms)"),
            (
                "2026-03-01T09:00:01.5Z job 9f86d081a died",
                "2027-11-30 23:59:59,120 job 2c26b46b6 died",
            ),
            (
                "thread 'main' (812345) panicked at src/a.rs:2:5:\nno user",
                "thread 'main' panicked at src/a.rs:90:1:\nno user",
            ),
            ("E   KeyError: 'user id'", "KeyError: 'user id'"),
            ("/srv/app/.bin/tidy: line 2: node: not found", "tidy: line 2: node: not found"),
            ("错误：找不到模块 a", "错误：找不到模块 a。"),
        ] {
            assert!(is_same(a, b) && is_same(b, a), "{a}");
        }
        assert!(is_same("\"out of memory\"", "the heap is out of memory again"));
        assert!(is_same(
            "\x1b[31mno module named a\x1b[0m\r\n",
            "ImportError: No module named 'a'"
        ));
    }

    #[test]
    fn an_error_that_only_shares_words_is_another() {
        for (a, b) in [
            ("No module named 'a'", "No module named 'b'"),
            ("No module named 'a'", "No module named 'a.b'"),
            ("No module named 'boto3'", "No module named 'boto'"),
            ("Cannot find module './utils'", "Cannot find module 'lodash/utils'"),
            ("error: expected ';' here", "error: expected ')' here"),
            ("error[E0308]: bad call", "error[E0277]: bad call"),
            ("failed with status code 404", "failed with status code 500"),
            ("{\"status\":401}", "{\"status\":403}"),
            ("exited with code 0xC0000005", "exited with code 0xC0000135"),
            ("requires python 3.11", "requires python 3.12"),
            ("assert 3 == 4", "assert 3 == 5"),
            ("no such file: /tmp/x1/users.csv", "no such file: /tmp/x2/orders.csv"),
            ("no such file: /tmp/x1.csv", "no such file: data/orders.csv"),
            ("GET /api/users/list failed", "GET /api/orders/list failed"),
            ("loading users: Error: access is denied", "loading orders: Error: access is denied"),
            ("0xC0000005", "0xC0000135"),
            ("KeyError: 'user'", "KeyError: 'user id'"),
            ("KeyError: 12345", "KeyError: 'user'"),
            ("'cache' is not set", "'disk cache' is not set"),
        ] {
            assert!(!is_same(a, b) && !is_same(b, a), "{a}");
            assert!(is_same(a, a) && is_same(b, b), "{a}");
        }
    }

    #[test]
    fn pasted_output_is_known_by_its_key_line() {
        let traceback = |file, name| {
            format!(
                "Traceback (most recent call last):\n  File \"{file}\", line 3\nKeyError: '{name}'"
            )
        };
        assert!(is_same(&traceback("a.py", "id"), &traceback("b.py", "id")));
        assert!(!is_same(&traceback("a.py", "id"), &traceback("a.py", "name")));

        let lint =
            |finding| format!("[lint] $ vet\n[lint] a.go:3:1: {finding}\n[lint] ERROR task failed");
        assert!(is_same(&lint("x is unused"), "a.go:90:2: x is unused"));
        assert!(!is_same(&lint("x is unused"), &lint("y is shadowed")));
        assert!(is_same(
            "Deploying the site\nsh: jq: command not found",
            "sh: jq: command not found"
        ));

        let mismatch = |line, code, note| {
            format!(
                "error[E0308]: mismatched types\n --> src/a.rs:{line}:9\n{line} | {code}\n  | ^^ {note}"
            )
        };
        let asked = mismatch(4, "let n: u32 = name;", "expected `u32`, found `&str`");
        assert!(is_same(
            &asked,
            &mismatch(71, "let n: u32 = name;", "expected `u32`, found `&str`")
        ));
        assert!(!is_same(&asked, &mismatch(4, "return rows;", "expected `()`, found `Vec`")));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_line_is_the_same_as_itself(line in r#"[a-cé数0-9 :/\\.'"(),|~-]{0,30} oops"#) {
            prop_assert!(Signature::of(&line).find(&eddy_quote::one_line(&line)).is_some());
        }
    }
}
