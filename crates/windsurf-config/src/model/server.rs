use std::collections::{BTreeMap, BTreeSet};

use config_edit::json::{Document, Key, plain};
use config_edit::{
    BOM, Error, Fields, Launch, ServerEntry, ServerFormat, Syntax, mask, without_bom,
};
use jsonc_parser::common::Ranged;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::dialect::Dialect;
use super::fields::{field, present};
use super::flaw::{Flaw, FlawKind, Parsed};

const SERVERS_KEY: &str = "mcpServers";
const MCP_BOM_WARNING: &str =
    "Cascade does not load this file while it starts with a BOM; save it as UTF-8 without one";

/// An MCP server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Server {
    /// Its key, which may hold dots and slashes.
    pub name: String,
    /// How the agent reaches it.
    #[serde(flatten)]
    pub transport: Transport,
    /// Whether the user has turned it off.
    pub disabled: bool,
    /// The tools that the user has turned off.
    pub disabled_tools: Vec<String>,
}

/// How an agent reaches a [`Server`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "transport", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Transport {
    /// A program that the agent starts.
    Stdio {
        /// Its name or path.
        command: String,
        /// Its arguments.
        args: Vec<String>,
        /// The variables that are set for it.
        env: BTreeMap<String, String>,
    },
    /// An address, from `serverUrl` or `url`.
    Remote {
        /// The address.
        url: String,
        /// What is sent with each request.
        headers: BTreeMap<String, String>,
    },
}

impl Server {
    /// A server that is a program. No shell is involved, so nothing is quoted.
    pub fn stdio(name: &str, Launch { program, args, env, .. }: Launch) -> Self {
        Self::new(name, Transport::Stdio { command: program, args, env })
    }

    /// A server with everything turned on.
    pub fn new(name: &str, transport: Transport) -> Self {
        Self { name: name.into(), transport, disabled: false, disabled_tools: Vec::new() }
    }

    /// Reads the servers of a file, in its order. Those that cannot start are left out, as flaws.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] if the text is no JSON object, or `mcpServers` is doubled or no object.
    pub fn parse_all(text: &str, dialect: Dialect) -> Result<Parsed<Vec<Self>>, Error> {
        let document = Document::parse(without_bom(text))?;
        let mut parsed = Parsed::<Vec<Self>>::default();
        if dialect == Dialect::Cascade && text.starts_with(BOM) {
            parsed.flaws.push(Flaw::new(FlawKind::Bom, Some(1), MCP_BOM_WARNING));
        }
        let Some(servers) = document.find(&[Key::Name(SERVERS_KEY)])? else {
            if let Some(misplaced) = document.find(&[Key::Name("servers")])? {
                let line = Some(document.line(misplaced.value.start()));
                let message = "`servers` is ignored; the key is `mcpServers`";
                parsed.flaws.push(Flaw::new(FlawKind::Invalid, line, message));
            }
            return Ok(parsed);
        };
        let mut names = BTreeSet::new();
        // Backwards, because the last of two entries with one name is the one that counts.
        for property in document.properties(servers.value, "`mcpServers`")?.iter().rev() {
            let name = property.name.as_str();
            let server = if names.insert(name) {
                Self::from_entry(name, &plain(&property.value))
            } else {
                Err("a later entry has the same name".into())
            };
            match server {
                Ok(server) => parsed.value.push(server),
                Err(cause) => parsed.flaws.push(Flaw::new(
                    FlawKind::Invalid,
                    Some(document.line(property.start())),
                    format!("server `{name}`: {cause}"),
                )),
            }
        }
        parsed.value.reverse();
        parsed.flaws.extend(document.first_extension().map(Flaw::json_extension));
        parsed.flaws.sort_by_key(|flaw| flaw.line);
        Ok(parsed)
    }

    fn from_entry(name: &str, entry: &Value) -> Result<Self, String> {
        let list = |key| field(entry, key, "a list of strings").map(Option::unwrap_or_default);
        let map = |key| field(entry, key, "an object of strings").map(Option::unwrap_or_default);
        let text = |key| {
            field::<String>(entry, key, "text").map(|text| text.filter(|text| !text.is_empty()))
        };
        let transport = match (text("command")?, text("serverUrl")?.or(text("url")?)) {
            (Some(command), _) => {
                Transport::Stdio { command, args: list("args")?, env: map("env")? }
            }
            (None, Some(url)) => Transport::Remote { url, headers: map("headers")? },
            (None, None) => return Err("it needs `command`, `serverUrl` or `url`".into()),
        };
        Ok(Self {
            disabled: field(entry, "disabled", "true or false")?.unwrap_or_default(),
            disabled_tools: list("disabledTools")?,
            ..Self::new(name, transport)
        })
    }

    /// A copy fit to show, with its secrets [masked](mask::json).
    #[must_use]
    #[expect(clippy::missing_panics_doc, reason = "masking changes only the text of strings")]
    pub fn masked(&self) -> Self {
        let transport = serde_json::from_value(mask::json("", &json!(self.transport)));
        Self { transport: transport.expect("masking keeps the shape"), ..self.clone() }
    }

    fn fields(&self) -> Fields {
        let unless_empty = |map: &BTreeMap<_, _>| (!map.is_empty()).then(|| json!(map));
        let mut fields = match &self.transport {
            Transport::Stdio { command, args, env } => present([
                ("command", Some(json!(command))),
                ("args", Some(json!(args))),
                ("env", unless_empty(env)),
            ]),
            Transport::Remote { url, headers } => {
                present([("url", Some(json!(url))), ("headers", unless_empty(headers))])
            }
        };
        let tools = &self.disabled_tools;
        fields.extend(present([
            ("disabled", self.disabled.then_some(Value::Bool(true))),
            ("disabledTools", (!tools.is_empty()).then(|| json!(tools))),
        ]));
        fields
    }

    /// Every text in which variables are expanded.
    pub(super) fn texts_mut(&mut self) -> Vec<&mut String> {
        match &mut self.transport {
            Transport::Stdio { command, args, env } => {
                [command].into_iter().chain(args).chain(env.values_mut()).collect()
            }
            Transport::Remote { url, headers } => {
                [url].into_iter().chain(headers.values_mut()).collect()
            }
        }
    }
}

impl From<Server> for ServerEntry {
    fn from(server: Server) -> Self {
        Self::new(&server.name, server.fields())
    }
}

impl From<Dialect> for ServerFormat {
    fn from(dialect: Dialect) -> Self {
        let usual = Self::new(Syntax::Json, SERVERS_KEY);
        match dialect {
            Dialect::Cascade => usual.with_url_key("serverUrl").with_bom_warning(MCP_BOM_WARNING),
            Dialect::Devin => usual,
        }
    }
}
