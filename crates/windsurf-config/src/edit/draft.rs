//! One piece put into, or taken out of, the text of one file.

use super::piece::Content;
use super::{block, entries, own_file};
use crate::json::{Document, Editor, Origins};
use crate::{Error, Fit};

/// A file's text, without any byte order mark, as edits are worked out. `None` is no file.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub text: Option<String>,
    pub origins: Origins,
}

/// How a tool tells its own entries from other people's.
pub struct Claim<'a> {
    pub owner: &'a str,
    /// The versions of the piece in the receipt.
    pub recorded: Vec<&'a Content>,
    /// Whether the files show an install that the receipt does not.
    pub unrecorded_install: bool,
}

impl Draft {
    /// Puts `wanted` in place, and tells whether some version of it was there.
    pub fn put(&mut self, wanted: &Content, claim: &Claim) -> Result<bool, Error> {
        let before = self.text.clone();
        let text = self.text.get_or_insert_default();
        let mut editor = Editor { text, origins: &mut self.origins };
        let found = match wanted {
            Content::Server { dialect, server } => {
                entries::put_server(&mut editor, *dialect, server, claim)?
            }
            Content::Hook { format, hook } => entries::put_hook(&mut editor, *format, hook, claim)?,
            Content::Block { body, .. } => block::put(editor.text, body, claim)?,
            Content::File { text: new, .. } => {
                *editor.text = own_file::updated(before.as_deref(), new, claim)?;
                before.is_some()
            }
        };
        if matches!(wanted, Content::Server { .. } | Content::Hook { .. }) {
            Document::parse(editor.text)?;
        }
        let shrinks = editor.text.len() < before.map_or(0, |text| text.len());
        match wanted.cap().map(|cap| (cap, cap.fit(editor.text))) {
            Some((cap, Fit::Over(size))) if !shrinks => Err(Error::OverCap { cap, size }),
            _ => Ok(found),
        }
    }

    /// Takes out every version of `unwanted`.
    pub fn take(&mut self, unwanted: &Content, claim: &Claim) -> Result<(), Error> {
        let Some(text) = &mut self.text else { return Ok(()) };
        let mut editor = Editor { text, origins: &mut self.origins };
        match unwanted {
            Content::Server { server, .. } => entries::take_server(&mut editor, server, claim),
            Content::Hook { format, hook } => entries::take_hook(&mut editor, *format, hook, claim),
            Content::Block { body, .. } => block::take(editor.text, body, claim),
            Content::File { .. } => own_file::check(editor.text, claim).map(|()| self.text = None),
        }
    }
}
