//! Writes the terms, postings and positions of a new segment in tantivy's place.
//!
//! tantivy's own writer hashes and copies the text of each occurrence of a term, after a tokenizer
//! has done the same to the word. [`Occurrences`] looks a word up once, and goes on by numbers.
//! So tantivy is shown no text, and this plugin, which runs last, writes its three files anew.
//! They are in tantivy's format, and it reads and merges them as its own.

use std::any::Any;
use std::collections::BTreeMap;

use tantivy::index::SegmentComponent;
use tantivy::indexer::DocIdMapping;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::document::ErasedDocument;
use tantivy::schema::{Field, Schema, Value};
use tantivy::{
    Directory, DocId, PluginMergeContext, PluginWriter, PluginWriterContext, Result, Segment,
    SegmentPlugin, TantivyError,
};

use super::backlog::Queued;
use super::document::TEXT;
use super::occurrences::Occurrences;

const FILES: [SegmentComponent; 3] =
    [SegmentComponent::Terms, SegmentComponent::Postings, SegmentComponent::Positions];

pub(super) struct Inverter;

#[derive(Default)]
struct InvertedSegment {
    text: Occurrences,
    /// The documents of each value of the other indexed fields.
    numbers: BTreeMap<Field, BTreeMap<u64, Vec<DocId>>>,
}

impl SegmentPlugin for Inverter {
    fn extensions(&self) -> &[&str] {
        &[]
    }

    fn create_writer(&self, _: &PluginWriterContext) -> Result<Box<dyn PluginWriter>> {
        Ok(Box::<InvertedSegment>::default())
    }

    fn merge(&self, _: PluginMergeContext) -> Result<()> {
        Ok(())
    }
}

impl PluginWriter for InvertedSegment {
    fn add_document(&mut self, id: DocId, doc: &dyn ErasedDocument, schema: &Schema) -> Result<()> {
        let Queued { document, .. } = (doc.as_any().downcast_ref())
            .ok_or_else(|| TantivyError::InvalidArgument("a document has no text".to_owned()))?;
        self.text.add(id, &document.text);
        for (field, value) in document.numbers.field_values() {
            if schema.get_field_entry(field).is_indexed()
                && let Some(number) = value.as_u64()
            {
                self.numbers.entry(field).or_default().entry(number).or_default().push(id);
            }
        }
        Ok(())
    }

    /// The index is not sorted, so documents keep their numbers.
    fn serialize(self: Box<Self>, segment: &Segment, _: Option<&DocIdMapping>) -> Result<()> {
        for file in FILES {
            let deleted = segment.index().directory().delete(&segment.relative_path(file));
            deleted.map_err(std::io::Error::other)?;
        }
        let mut files = InvertedIndexSerializer::open(segment)?;
        let mut text = files.new_field(TEXT, 0, None)?;
        self.text.write(&mut text)?;
        text.close()?;
        for (field, values) in self.numbers {
            let mut field = files.new_field(field, 0, None)?;
            for (value, documents) in values {
                field.new_term_without_freq(&value.to_be_bytes())?;
                documents.into_iter().for_each(|document| field.write_doc(document, 1, &[]));
                field.close_term()?;
            }
            field.close()?;
        }
        Ok(files.close()?)
    }

    fn mem_usage(&self) -> usize {
        self.text.bytes()
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use tantivy::postings::Postings;
    use tantivy::schema::IndexRecordOption;
    use tantivy::{DocSet, IndexWriter, SegmentReader, TERMINATED, TantivyDocument};

    use super::super::backlog::Backlog;
    use super::super::document::{self, CONVERSATION, StepDocument};
    use super::super::words::{terms, words};
    use super::*;

    type Places = BTreeMap<Vec<u8>, Vec<(DocId, u32)>>;

    fn invert(texts: &[String]) -> Result<SegmentReader> {
        let mut index = tantivy::Index::create_in_ram(document::schema());
        index.register_plugin(Arc::new(Inverter));
        let mut writer: IndexWriter<Queued> = index.writer_with_num_threads(1, 100 << 20)?;
        let document = |(number, text): (u64, &String)| {
            let mut numbers = TantivyDocument::new();
            numbers.add_u64(CONVERSATION, number / 200);
            StepDocument { text: text.clone(), numbers }
        };
        writer.run(Backlog::new().add((0..).zip(texts).map(document).collect()))?;
        writer.commit()?;
        SegmentReader::open(&index.searchable_segments()?[0])
    }

    fn read(segment: &SegmentReader) -> Result<Places> {
        let (inverted, mut found) = (segment.inverted_index(TEXT)?, Places::new());
        let mut all = inverted.terms().stream()?;
        while let Some((term, info)) = all.next() {
            let option = IndexRecordOption::WithFreqsAndPositions;
            let mut postings = inverted.read_postings_from_terminfo(info, option)?;
            while postings.doc() != TERMINATED {
                let mut positions = Vec::new();
                postings.positions(&mut positions);
                let places = positions.into_iter().map(|position| (postings.doc(), position));
                found.entry(term.to_vec()).or_default().extend(places);
                postings.advance();
            }
        }
        Ok(found)
    }

    #[test]
    fn each_term_is_found_where_its_word_stands() -> Result<()> {
        let data = "x".repeat(300);
        let line = format!("getUserName ___ {data} Café a_a a_rather_long_function_name runs ");
        let mut texts = vec![line.repeat(2), "?".to_owned()];
        // Lists of several blocks, documents around a row's length, and gaps of two units.
        texts.extend((0..300).map(|words| "run ".repeat(words) + &format!("n{words}")));
        texts
            .extend([32_767, 32_768, 70_000].map(|gap| format!("far {}far", "x ".repeat(gap - 1))));
        texts.push(line);

        let mut expected = Places::new();
        for (document, text) in (0..).zip(&texts) {
            for (position, word) in (0..).zip(words(text)) {
                for term in terms(&text[word]) {
                    expected.entry(term.into_bytes()).or_default().push((document, position));
                }
            }
        }
        let segment = invert(&texts)?;
        assert!(read(&segment)? == expected);
        let second = tantivy::Term::from_field_u64(CONVERSATION, 1);
        assert_eq!(segment.inverted_index(CONVERSATION)?.doc_freq(&second)?, 106);
        Ok(())
    }
}
