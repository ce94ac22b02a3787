//! A walk over all free text, for redaction and other rewriting.
//!
//! The patterns here name every field, so that a new one cannot be missed.

use serde_json::Value;

use super::{Body, Command, Conversation, Edit, Lookup, Read, Tool};

/// A piece of free text in a [`Conversation`].
#[derive(Debug)]
#[expect(clippy::exhaustive_enums, reason = "a redactor must not pass over any")]
pub enum Text<'a> {
    /// A string.
    Plain(&'a mut String),
    /// A tool's arguments.
    Json(&'a mut Value),
}

impl Conversation {
    /// Visits everything that a user, model or tool wrote: all text but the ids.
    pub fn visit_texts(&mut self, visit: &mut dyn FnMut(Text<'_>)) {
        let Self {
            id: _,
            aliases: _,
            incarnation: _,
            parent: _,
            forked_from: _,
            copy_of: _,
            opening: _,
            restarts: _,
            agent: _,
            form: _,
            title,
            project,
            project_hash: _,
            folders,
            remote,
            branch,
            started: _,
            updated: _,
            calls,
            steps,
        } = self;
        let models = calls.iter_mut().map(|call| &mut call.model);
        for text in
            [title, project, remote, branch].into_iter().chain(models).flatten().chain(folders)
        {
            visit(Text::Plain(text));
        }
        for step in steps {
            if let Some(folder) = &mut step.folder {
                visit(Text::Plain(folder));
            }
            step.body.visit_texts(visit);
        }
    }
}

impl Body {
    /// Visits all text of this step.
    pub fn visit_texts(&mut self, visit: &mut dyn FnMut(Text<'_>)) {
        let plain = |text| visit(Text::Plain(text));
        match self {
            Self::Prompt { text }
            | Self::Reply { text }
            | Self::Thinking { text }
            | Self::Summary { text }
            | Self::Memory { text }
            | Self::Error { text } => visit(Text::Plain(text)),
            Self::Command(Command { command, cwd, output, exit_code: _, description }) => {
                [command, output, description].into_iter().chain(cwd).for_each(plain);
            }
            Self::Edit(Edit { path, diff: text, change: _, verdict: _ })
            | Self::Read(Read { path, lines: _, content: text }) => {
                [path, text].into_iter().for_each(plain);
            }
            Self::Search(Lookup { query, target, output })
            | Self::Web(Lookup { query, target, output }) => {
                [query, target, output].into_iter().for_each(plain);
            }
            Self::Plan { text, todos } => {
                todos.iter_mut().map(|todo| &mut todo.text).chain([text]).for_each(plain);
            }
            Self::Tool(Tool { server, name, arguments, output })
            | Self::Other(Tool { server, name, arguments, output }) => {
                [name, output].into_iter().chain(server).for_each(plain);
                visit(Text::Json(arguments));
            }
            Self::Unknown(unknown) => {
                // As one object, so that a filter sees each value with its key.
                let mut object = Value::Object(std::mem::take(&mut unknown.fields));
                visit(Text::Json(&mut object));
                if let Value::Object(fields) = object {
                    unknown.fields = fields;
                }
            }
        }
    }
}
