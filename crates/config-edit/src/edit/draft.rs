//! One piece put into, or taken out of, the text of one file.

use super::piece::{Claim, Content};
use super::{block, hooks, own_file, servers};
use crate::error::Error;
use crate::json::{self, Origins};

/// A file's text, without any byte order mark, as edits are worked out. `None` is no file.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub text: Option<String>,
    pub origins: Origins,
}

impl Draft {
    /// Puts `wanted` in place, and tells whether some version of it was there.
    pub fn put(&mut self, wanted: &Content, claim: &Claim) -> Result<bool, Error> {
        let before = self.text.clone();
        let (text, origins) = (self.text.get_or_insert_default(), &mut self.origins);
        let found = match wanted {
            Content::Server { syntax, table, entry, .. } => {
                servers::put(&mut *syntax.editor(text, origins), table, entry, claim)?
            }
            Content::Hook(hook) => hooks::put(&mut json::Editor { text, origins }, hook, claim)?,
            Content::Block { body, .. } => block::put(text, body, claim)?,
            Content::File { text: new, comment, .. } => {
                *text = own_file::updated(before.as_deref(), new, comment.as_deref(), claim)?;
                before.is_some()
            }
        };
        let shrinks = text.len() < before.map_or(0, |text| text.len());
        match wanted.limit().and_then(|limit| Some((limit, limit.exceeded_by(text)?))) {
            Some((limit, size)) if !shrinks => Err(Error::OverLimit { limit, size }),
            _ => Ok(found),
        }
    }

    /// Takes out every version of `unwanted`.
    pub fn take(&mut self, unwanted: &Content, claim: &Claim) -> Result<(), Error> {
        let (Some(text), origins) = (&mut self.text, &mut self.origins) else { return Ok(()) };
        match unwanted {
            Content::Server { syntax, table, entry, .. } => {
                servers::take(&mut *syntax.editor(text, origins), table, entry, claim)
            }
            Content::Hook(hook) => hooks::take(&mut json::Editor { text, origins }, hook, claim),
            Content::Block { body, .. } => block::take(text, body, claim),
            Content::File { comment, .. } => {
                own_file::check(text, comment.as_deref(), claim).map(|()| self.text = None)
            }
        }
    }
}
