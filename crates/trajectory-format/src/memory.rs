//! What Cascade kept beside its conversations: `memories/<id>.pb` and `brain/<id>/plan.md`.

use prost::Message;

use crate::builder::{Builder, Meta};
use crate::proto::{self, text, time};
use crate::text::{filled, first_filled, first_line};
use crate::{Agent, Body, Conversation, Error, Form, Options, Step, unseal};

/// The id under which the editor passes the user's global rules off as a memory.
pub(crate) const GLOBAL_RULES_ID: &str = "user_global";

/// Unseals a memory in place and reads it as an entry with one step and the id `memory-<name>`.
///
/// `name` is the file's name without `.pb`; if it is empty, the id inside the file stands in.
///
/// # Errors
///
/// [`Error::Authentication`] if the seal does not hold. No real file has been seen, so anything but
/// a memory with text is an [`Error::Decode`].
pub fn read(sealed: &mut [u8], name: &str, options: &Options) -> Result<Conversation, Error> {
    let memory = proto::Memory::decode(unseal(sealed, options)?)
        .map_err(|fault| Error::Decode(fault.into()))?;
    // A nested message would pass for text too, but it brings the control bytes of its keys.
    let is_text = |text: &str| {
        !text.contains(|c: char| c.is_ascii_control() && !c.is_whitespace() && c != '\x1b')
    };
    let id = text(memory.id);
    let content = filled(text(memory.content.unwrap_or_default().text))
        .filter(|content| is_text(content) && !id.contains(char::is_control))
        .ok_or_else(|| Error::Decode("it holds no memory".into()))?;
    let times = memory.times.unwrap_or_default();
    let folders = memory.scope.and_then(|scope| scope.folders).unwrap_or_default();
    let mut uris = folders.uris.into_iter();
    let folder = uris.next().unwrap_or_default();
    let mut builder = Builder::default();
    builder.head = Conversation {
        id: format!("memory-{}", first_filled([name.into(), id])),
        agent: Agent::CASCADE,
        form: Form::Memory,
        title: first_line(&text(memory.title), options).or(Some("Memory".into())),
        project: filled(proto::path([folder, folders.old_uri])),
        updated: time(times.modified),
        folders: uris.map(|uri| proto::path([uri])).collect(),
        ..Conversation::default()
    };
    let meta = Meta { at: time(times.created), ..Meta::default() };
    builder.add(meta, [Step::new(Body::Memory { text: content })]);
    Ok(builder.finish(options)?.into_conversation())
}

/// A plan file as an entry with one step and the id `plan-<cascade_id>`.
///
/// Its title is the heading that it opens with. The file records no time and no project.
pub fn plan(text: &str, cascade_id: &str) -> Conversation {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let heading = text.trim_start().lines().next().and_then(|line| line.strip_prefix('#'));
    let title = heading.and_then(|line| filled(line.trim_start_matches('#').trim().into()));
    Conversation {
        id: format!("plan-{cascade_id}"),
        agent: Agent::CASCADE,
        form: Form::Plan,
        title: title.or(Some("Plan".into())),
        steps: vec![Step::new(Body::Plan { text, todos: Vec::new() })],
        ..Conversation::default()
    }
}
