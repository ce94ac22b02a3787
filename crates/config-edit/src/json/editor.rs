//! Edits by path, which create the containers they need and remember how to take them away.

use std::collections::BTreeMap;

use jsonc_parser::common::Ranged;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::document::{Document, plain};
use crate::error::Error;
use crate::text::{append_paragraph, remove_paragraph};
use crate::tree::{Key, Tree};

/// What became of the containers around our entries, by path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origins(BTreeMap<String, Origin>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Origin {
    Created,
    /// It was there, holding only these blanks.
    Empty(String),
}

impl Origins {
    /// Leaves `{}` in a file that would otherwise end up with nothing in it.
    pub fn keep_root(&mut self) {
        self.set(&[], Origin::Empty(String::new()));
    }

    fn get(&self, path: &[Key]) -> Option<&Origin> {
        self.0.get(&Self::name(path)?)
    }

    fn set(&mut self, path: &[Key], origin: Origin) {
        if let Some(name) = Self::name(path) {
            self.0.insert(name, origin);
        }
    }

    /// A position in an array does not last, so it has no name.
    fn name(path: &[Key]) -> Option<String> {
        let step = |key: &Key| match key {
            Key::Name(name) => Some(format!("/{name}")),
            Key::Index(_) => None,
        };
        path.iter().map(step).collect()
    }
}

pub struct Editor<'a> {
    pub text: &'a mut String,
    pub origins: &'a mut Origins,
}

impl Editor<'_> {
    /// The elements of the array at `path`; none if it is missing.
    pub fn list(&self, path: &[Key]) -> Result<Vec<Value>, Error> {
        let document = Document::parse(self.text)?;
        let Some(node) = document.find(path)? else { return Ok(Vec::new()) };
        match plain(node.value) {
            Value::Array(elements) => Ok(elements),
            _ => Err(document.malformed(node.start, "this must be a list".into())),
        }
    }

    /// Gives a missing member the `value`, and notes that it was not there.
    pub fn add_default(&mut self, path: &[Key], value: &Value) -> Result<(), Error> {
        if self.get(path)?.is_none() {
            self.set(path, value)?;
            self.origins.set(path, Origin::Created);
        }
        Ok(())
    }

    /// Removes a member if [`Self::add_default`] added it.
    pub fn remove_default(&mut self, path: &[Key]) -> Result<(), Error> {
        if self.origins.get(path) == Some(&Origin::Created) {
            self.remove(path)?;
        }
        Ok(())
    }

    fn add(&mut self, path: &[Key], rendered: &str) -> Result<(), Error> {
        let Some((key, parent)) = path.split_last() else {
            append_paragraph(self.text, rendered);
            return Ok(());
        };
        let member = match *key {
            Key::Name(name) => format!("{}: {rendered}", Value::from(name)),
            Key::Index(_) => rendered.to_owned(),
        };
        let document = Document::parse(self.text)?;
        if let Some(container) = document.find(parent)? {
            *self.text = document.with_member(container, &member);
        }
        Ok(())
    }
}

impl Tree for Editor<'_> {
    fn get(&self, path: &[Key]) -> Result<Option<Value>, Error> {
        Ok(Document::parse(self.text)?.find(path)?.map(|node| plain(node.value)))
    }

    /// A missing index means the end of its array.
    fn set(&mut self, path: &[Key], value: &Value) -> Result<(), Error> {
        let document = Document::parse(self.text)?;
        if let Some(node) = document.find(path)? {
            if plain(node.value) != *value {
                let range = node.value.start()..node.value.end();
                self.text.replace_range(range, &value.to_string());
            }
            return Ok(());
        }

        let mut present = 0;
        while let Some(node) = document.find(&path[..present])? {
            if let Some(inside) = document.blank_inside(node.value) {
                self.origins.set(&path[..present], Origin::Empty(self.text[inside].to_owned()));
            }
            present += 1;
        }
        for depth in present..=path.len() {
            let rendered = match path.get(depth) {
                Some(Key::Name(_)) => "{}".to_owned(),
                Some(Key::Index(_)) => "[]".to_owned(),
                None => value.to_string(),
            };
            self.add(&path[..depth], &rendered)?;
            if depth < path.len() {
                self.origins.set(&path[..depth], Origin::Created);
            }
        }
        Document::parse(self.text).map(drop)
    }

    fn remove(&mut self, path: &[Key]) -> Result<(), Error> {
        let document = Document::parse(self.text)?;
        let Some(node) = document.find(path)? else { return Ok(()) };
        let Some((key, parent)) = path.split_last() else {
            let range = node.value.start()..node.value.end();
            remove_paragraph(self.text, range);
            return Ok(());
        };
        if let Some(container) = document.find(parent)? {
            *self.text = document.without_member(container.value, node.start);
        }

        let document = Document::parse(self.text)?;
        let inside = document.find(parent)?.and_then(|node| document.blank_inside(node.value));
        match (inside, self.origins.get(parent), key) {
            (Some(inside), Some(Origin::Empty(blanks)), _) => {
                self.text.replace_range(inside, blanks);
                Ok(())
            }
            // An emptied list says nothing, whoever made it.
            (Some(_), Some(Origin::Created), _) | (Some(_), None, Key::Index(_)) => {
                self.remove(parent)
            }
            _ => Ok(()),
        }
    }
}
