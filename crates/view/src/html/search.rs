//! Writes the index that the list's search reads. `scripts/data.js` is the reader.
//!
//! A page that is opened from a disk can load nothing but scripts, so each line of these files is a
//! call, `eddy([…]);`. A conversation's words are numbered in order, and its text is cut into chunks.
//!
//! - `text-KEY-N.js` is one chunk, for excerpts. A line is `[first word, step, label, text]`.
//! - `terms-N.js` has the terms whose first letters hash to N. A line is `[key, postings]` for one
//!   chunk, and the postings are ` term,places term,places`.
//!
//! A place is a word's number times four, plus its field. As no line holds two conversations, an
//! export needs memory for one chunk, and replaces a conversation by leaving out its lines.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::{private, retry};
use serde::{Deserialize, Serialize};

use super::passages::Passage;
use super::tokenizer::{fold, words};

/// All are open at once, and macOS allows a process 256 open files.
const SHARDS: usize = 127;
/// A word's longer forms mostly share this many letters with it, and so its shard.
const SHARD_LETTERS: usize = 3;
const CHUNK_BYTES: usize = 256 * 1024;
/// Longer words, such as encoded data, are not indexed.
const TERM_BYTES: usize = 128;
/// So many word numbers are skipped after a passage, so that no match spans two.
const PASSAGE_GAP: u64 = 50;

/// Where a conversation's words are.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct TextLayout {
    words: u64,
    /// The number of each chunk's first word.
    chunks: Vec<u64>,
}

pub(super) struct IndexWriter {
    folder: Utf8PathBuf,
    /// The next versions of the shards, which take their places at the end.
    shards: Vec<BufWriter<File>>,
}

/// One conversation on its way into the index.
pub(super) struct Document<'a> {
    index: &'a mut IndexWriter,
    key: String,
    layout: TextLayout,
    next_word: u64,
    chunk: Vec<u8>,
    postings: HashMap<String, Places>,
}

/// Rising numbers, each written as its distance from the last.
#[derive(Default)]
struct Places {
    last: u64,
    digits: String,
}

impl IndexWriter {
    pub fn create(folder: &Utf8Path) -> io::Result<Self> {
        let create = |shard| {
            let path = next_shard_path(folder, shard);
            private::remove(&path)?;
            private::open(path).map(BufWriter::new)
        };
        let shards = (0..SHARDS).map(create).collect::<io::Result<_>>()?;
        Ok(Self { folder: folder.to_owned(), shards })
    }

    pub fn document(&mut self, key: &str) -> Document<'_> {
        Document {
            index: self,
            key: key.to_owned(),
            layout: TextLayout::default(),
            next_word: 0,
            chunk: Vec::new(),
            postings: HashMap::new(),
        }
    }

    /// Carries over what the old index has under the `kept` keys, and removes all text but that of
    /// the `listed` conversations.
    pub fn finish<'a>(
        self,
        kept: &HashSet<String>,
        listed: impl Iterator<Item = (&'a str, &'a TextLayout)>,
    ) -> io::Result<()> {
        for (shard, mut next) in self.shards.into_iter().enumerate() {
            let path = self.folder.join(format!("terms-{shard}.js"));
            if !kept.is_empty() && path.exists() {
                for line in BufReader::new(File::open(&path)?).lines() {
                    let line = line?;
                    if line.split('"').nth(1).is_some_and(|key| kept.contains(key)) {
                        writeln!(next, "{line}")?;
                    }
                }
            }
            drop(next.into_inner()?);
            retry::rename(next_shard_path(&self.folder, shard), path)?;
        }
        let needed: HashSet<_> = listed
            .flat_map(|(key, layout)| (0..layout.chunks.len()).map(move |n| chunk_name(key, n)))
            .collect();
        for entry in eddy_files::entries(&self.folder) {
            let name = entry.file_name();
            if name.starts_with("text-") && name.ends_with(".js") && !needed.contains(name) {
                retry::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

impl Document<'_> {
    pub fn add(&mut self, passage: &Passage<'_>) -> io::Result<()> {
        let (first, mut term) = (self.next_word, String::new());
        for word in words(&passage.text) {
            let place = self.next_word * 4 + passage.field as u64;
            self.next_word += 1;
            fold(word, &mut term);
            if let Some(places) = self.postings.get_mut(&term) {
                places.push(place);
            } else if term.len() <= TERM_BYTES {
                self.postings.entry(term.clone()).or_default().push(place);
            }
        }
        if self.next_word == first {
            return Ok(());
        }
        self.layout.words += self.next_word - first;
        self.next_word += PASSAGE_GAP;
        if self.chunk.is_empty() {
            self.layout.chunks.push(first);
        }
        write_line(&mut self.chunk, &(first, passage.step, passage.label, &passage.text))?;
        if self.chunk.len() >= CHUNK_BYTES {
            self.write_chunk()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<TextLayout> {
        if !self.chunk.is_empty() {
            self.write_chunk()?;
        }
        Ok(self.layout)
    }

    fn write_chunk(&mut self) -> io::Result<()> {
        let name = chunk_name(&self.key, self.layout.chunks.len() - 1);
        private::replace(self.index.folder.join(name), &self.chunk)?;
        self.chunk.clear();

        let mut postings: Vec<_> = self.postings.drain().collect();
        postings.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut lines = vec![String::new(); SHARDS];
        for (term, places) in &postings {
            lines[shard_of(term)].extend([" ", term, ",", &places.digits]);
        }
        for (shard, line) in self.index.shards.iter_mut().zip(lines) {
            if !line.is_empty() {
                write_line(shard, &(&self.key, line))?;
            }
        }
        Ok(())
    }
}

impl Places {
    /// Writes in base 32, lowest digit first. A number's last digit counts from `0`, and the others
    /// from `^`, so that JSON escapes none.
    fn push(&mut self, place: u64) {
        let mut distance = place - self.last;
        self.last = place;
        while distance >= 32 {
            self.digits.push(char::from(b'^' + (distance % 32) as u8));
            distance /= 32;
        }
        self.digits.push(char::from(b'0' + distance as u8));
    }
}

fn write_line(out: &mut impl Write, values: &impl Serialize) -> io::Result<()> {
    out.write_all(b"eddy(")?;
    serde_json::to_writer(&mut *out, values)?;
    out.write_all(b");\n")
}

fn shard_of(term: &str) -> usize {
    term.chars().take(SHARD_LETTERS).fold(0, |hash, c| (hash * 31 + c as usize) % SHARDS)
}

fn next_shard_path(folder: &Utf8Path, shard: usize) -> Utf8PathBuf {
    folder.join(format!("terms-{shard}.next"))
}

fn chunk_name(key: &str, number: usize) -> String {
    format!("text-{key}-{number}.js")
}
