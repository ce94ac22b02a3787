//! Keeps values that others derive from a conversation or a project.
//!
//! They are redacted, and go when their text may no longer be shown. They can always be made again.

use eddy_files::stamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::archive::Archive;
use crate::db::Summary;
use crate::error::Result;
use crate::project::Project;

impl Archive {
    /// Stores values derived from conversations, in one write. Each replaces the last of its `name`.
    pub fn attach<'a>(
        &self,
        name: &str,
        values: impl IntoIterator<Item = (&'a Summary, Value)>,
    ) -> Result<()> {
        let name = self.under_patterns(name);
        self.db.write(|| {
            values.into_iter().try_for_each(|(summary, value)| {
                self.db.attach(summary, &name, &self.settings.redactor.scrub(value))
            })
        })
    }

    /// An [attached](Self::attach) value, and whether the conversation is unchanged since.
    /// `None` if there is none of this shape.
    pub fn attachment<T: DeserializeOwned>(
        &self,
        summary: &Summary,
        name: &str,
    ) -> Result<Option<(T, bool)>> {
        let found = self.db.attachment(summary, &self.under_patterns(name))?;
        Ok(found.and_then(|(json, generation)| {
            Some((serde_json::from_str(&json).ok()?, generation == summary.generation))
        }))
    }

    /// Stores a value derived from a project. It replaces the last of its `name`.
    pub fn cache(&self, project: &Project, name: &str, value: Value) -> Result<()> {
        self.db.cache(
            project.root().as_str(),
            name,
            self.privacy()?,
            &self.settings.redactor.scrub(value),
        )
    }

    /// A [cached](Self::cache) value, unless text was removed, or the exclusions or the user's
    /// patterns have changed, since. Keep the [`project_stamp`](Self::project_stamp) in it, to tell
    /// whether it is out of date.
    pub fn cached<T: DeserializeOwned>(&self, project: &Project, name: &str) -> Result<Option<T>> {
        let found = self.db.cached(project.root().as_str(), name, self.privacy()?)?;
        Ok(found.and_then(|json| serde_json::from_str(&json).ok()))
    }

    /// A number that changes whenever one of a project's conversations does.
    pub fn project_stamp(&self, project: &Project) -> Result<i64> {
        self.db.generations_in(&Vec::from_iter(project.folders.iter().copied()))
    }

    fn privacy(&self) -> Result<i64> {
        let patterns = self.settings.redactor.patterns_fingerprint().unwrap_or(0).cast_signed();
        Ok(stamp::of_numbers([self.db.state()?.epoch, self.settings.exclusions.digest(), patterns]))
    }

    /// A value may hold a cut piece of what a new pattern matches, so each set of patterns has its own.
    fn under_patterns(&self, name: &str) -> String {
        match self.settings.redactor.patterns_fingerprint() {
            Some(patterns) => format!("{name} {patterns:x}"),
            None => name.to_owned(),
        }
    }
}
