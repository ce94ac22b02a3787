//! Conversations as pages that need nothing but a browser, and the page that lists them.
//!
//! A conversation's page is complete in itself. The list holds one [`Row`] for each page of the
//! folder, and loads the parts of the [search index](search) that a query needs.

mod assets;
mod catalog;
mod content;
mod page;
mod passages;
mod scrape;
mod search;
mod tokenizer;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Write};

use askama::Template;
use camino::Utf8PathBuf;
use eddy_files::private;
use eddy_quote::one_line;
use trajectory_format::{Conversation, Form, Kind};

use self::catalog::Row;
use self::page::PageWriter;
use self::passages::{Field, Passage};
use self::search::IndexWriter;
use crate::folder::{self, Folder, WriteError, at};
use crate::outline::{Options, Outline};
use crate::reader::StepReader;
use crate::signature::{INDEX_SIGNATURE, signature};
use crate::steps::{self, LaterSteps};
use crate::words::{count, date, date_and_time};

/// The folder beside the pages that holds the catalog and the search index.
const DATA_FOLDER: &str = "eddy-search";

/// The pages of a folder, while some are added to it.
pub(crate) struct Site<'a> {
    options: &'a Options,
    list_name: String,
    data: Utf8PathBuf,
    index: IndexWriter,
    /// The pages that were indexed in this export, by their keys.
    rows: BTreeMap<String, Row>,
    _lock: File,
}

#[derive(Template)]
#[template(path = "index.html")]
struct ListPage<'a> {
    signature: &'a str,
    rows: &'a [Row],
    json: &'a str,
}

impl<'a> Site<'a> {
    pub fn open(folder: &Folder<'_>, options: &'a Options) -> Result<Self, WriteError> {
        let data = folder.path.join(DATA_FOLDER);
        let open = || {
            private::create_dir(&data)?;
            let lock = private::open(data.join("lock"))?;
            lock.lock()?;
            Ok((lock, IndexWriter::create(&data)?))
        };
        let (_lock, index) = open().map_err(at(&data))?;
        let list_name = folder.index_name();
        Ok(Self { options, list_name, data, index, rows: BTreeMap::new(), _lock })
    }

    /// Lists and indexes a conversation under `file`, and writes that file's content.
    pub fn add(
        &mut self,
        out: &mut dyn Write,
        beginning: &Conversation,
        later: LaterSteps<'_>,
        file: &str,
        project: Option<&str>,
    ) -> io::Result<()> {
        let (zone, signature) = (&self.options.zone, signature(beginning));
        let outline = Outline::of(beginning, self.options);
        let mut row = Row {
            id: beginning.id.clone(),
            title: outline.title.clone(),
            agent: one_line((self.options.agent_name)(&beginning.agent)),
            project: one_line(project.or(beginning.project.as_deref()).unwrap_or_default()),
            time: beginning.updated.map(|time| date_and_time(time, zone)).unwrap_or_default(),
            ..Row::new(&signature, file)
        };
        let mut document = self.index.document(&row.key);
        document.add(&Passage::of_head(Field::Title, &row.title))?;
        let facts = [&row.agent, &row.project, &row.id].into_iter().chain(&beginning.branch);
        for fact in facts {
            document.add(&Passage::of_head(Field::Detail, &one_line(fact)))?;
        }

        let mut page = PageWriter::start(out, beginning, outline, &self.list_name)?;
        let mut reader = StepReader::default();
        for (number, step) in steps::numbered(beginning, later) {
            if step.stands() && step.kind() == Kind::Prompt {
                row.count_prompt(step.at.or(beginning.started).map(|time| date(time, zone)));
            }
            let entry = reader.entry(number, &step);
            for passage in Passage::all_of(&entry, step.origin) {
                document.add(&passage)?;
            }
            page.add(&entry, &step)?;
        }
        page.finish(zone)?;

        row.extent = match beginning.form {
            Form::Memory => "memory".to_owned(),
            Form::Plan => "plan".to_owned(),
            _ if beginning.parent.is_some() => "sub-agent".to_owned(),
            _ => count(row.prompts, "prompt"),
        };
        row.text = document.finish()?;
        self.rows.insert(row.key.clone(), row);
        Ok(())
    }

    /// Writes the index and the list, for the new pages and the earlier ones that are still there.
    pub fn finish(
        mut self,
        folder: &mut Folder<'_>,
        forgotten: &[String],
    ) -> Result<Utf8PathBuf, WriteError> {
        let mut earlier = catalog::read(&self.data);
        earlier.retain(|row| {
            !self.rows.contains_key(&row.key)
                && !forgotten.contains(&row.id)
                && folder.path.join(&row.file).is_file()
        });
        self.adopt_unlisted(folder, &earlier, forgotten)?;

        let kept_keys = earlier.iter().map(|row| row.key.clone()).collect();
        let mut rows: Vec<_> = self.rows.into_values().chain(earlier).collect();
        rows.sort_by(|a, b| (&b.time, &a.file).cmp(&(&a.time, &b.file)));
        let texts = rows.iter().map(|row| (row.key.as_str(), &row.text));
        self.index.finish(&kept_keys, texts).map_err(at(&self.data))?;
        let json = catalog::write(&self.data, &rows).map_err(at(&self.data))?;

        folder.set_aside_if_edited(&self.list_name, "index-earlier")?;
        let list = ListPage { signature: INDEX_SIGNATURE, rows: &rows, json: &json };
        folder.write(&self.list_name, |out| list.write_into(out))
    }

    /// Lists and indexes the exported pages that no row stands for: those of eddy 0.1, of an export
    /// that was stopped, or from another folder.
    fn adopt_unlisted(
        &mut self,
        folder: &Folder<'_>,
        earlier: &[Row],
        forgotten: &[String],
    ) -> Result<(), WriteError> {
        let listed = || self.rows.values().chain(earlier);
        let mut keys: BTreeSet<_> = listed().map(|row| row.key.clone()).collect();
        let mut files: BTreeSet<_> = eddy_files::entries(folder.path)
            .map(|entry| entry.file_name().to_owned())
            .filter(|name| name.ends_with(".html"))
            .collect();
        for row in listed() {
            files.remove(&row.file);
        }
        for file in files {
            let path = folder.path.join(&file);
            let Some(signature) = folder::signature_of(&path) else { continue };
            let row = Row::new(&signature, &file);
            if signature == INDEX_SIGNATURE || !keys.insert(row.key.clone()) {
                continue;
            }
            let row = scrape::page(&path, row, &mut self.index, forgotten).map_err(at(&path))?;
            if let Some(row) = row {
                self.rows.insert(row.key.clone(), row);
            }
        }
        Ok(())
    }
}
