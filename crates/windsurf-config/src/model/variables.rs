//! `${env:NAME}` and `${file:PATH}` in MCP servers.

use std::collections::BTreeMap;
use std::fmt;

use camino::Utf8PathBuf;
use config_edit::{read_text, without_bom};

use super::flaw::{Flaw, FlawKind, Parsed};
use super::server::Server;

/// What the agent would expand variables from.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Environment {
    /// The folder that `~` stands for.
    pub home: Utf8PathBuf,
    /// The environment variables.
    pub variables: BTreeMap<String, String>,
}

impl Server {
    /// The server as Cascade starts it. An unset variable becomes empty, and the name of an
    /// unreadable file stays as it is written; both are flaws.
    pub fn expanded(&self, environment: &Environment) -> Parsed<Self> {
        let mut server = self.clone();
        let mut causes = Vec::new();
        for text in server.texts_mut() {
            *text = environment.expand(text, &mut causes);
        }
        let flaw = |cause| {
            Flaw::new(FlawKind::UnsetVariable, None, format!("server `{}`: {cause}", self.name))
        };
        Parsed { value: server, flaws: causes.into_iter().map(flaw).collect() }
    }
}

/// Leaves out the variables, which often hold secrets.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment").field("home", &self.home).finish_non_exhaustive()
    }
}

impl Environment {
    /// An environment with this home folder and these variables, such as [`std::env::vars`].
    pub fn new(
        home: impl Into<Utf8PathBuf>,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        Self { home: home.into(), variables: variables.into_iter().collect() }
    }

    fn expand(&self, mut text: &str, causes: &mut Vec<String>) -> String {
        let mut out = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((reference, after)) = rest.split_once('}')
        {
            let value = match reference.split_once(':') {
                Some(("env", name)) => self.variables.get(name).cloned().or_else(|| {
                    causes.push(format!("the variable {name} is not set"));
                    Some(String::new())
                }),
                Some(("file", path)) => self.file(path).or_else(|| {
                    causes.push(format!("the file {path} cannot be read"));
                    None
                }),
                _ => None,
            };
            out.extend([before, &value.unwrap_or_else(|| format!("${{{reference}}}"))]);
            text = after;
        }
        out + text
    }

    fn file(&self, path: &str) -> Option<String> {
        let in_home = path.strip_prefix("~/").or_else(|| path.strip_prefix("~\\"));
        let path = in_home.map_or_else(|| path.into(), |rest| self.home.join(rest));
        Some(without_bom(&read_text(&path).ok()??).trim().to_owned())
    }
}
