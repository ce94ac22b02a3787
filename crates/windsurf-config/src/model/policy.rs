use config_edit::json::{Document, plain};
use config_edit::{Error, without_bom};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::fields::field;
use super::flaw::{Flaw, FlawKind, Parsed};

/// An administrator's `policy.json`, which outranks every setting.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Policy {
    /// `AllowedExtensions`, by publisher or extension.
    pub allowed_extensions: Option<Map<String, Value>>,
    /// `UpdateMode`.
    pub update_mode: Option<String>,
    /// `EnableTelemetry`.
    pub enable_telemetry: Option<bool>,
    /// `EnableFeedback`.
    pub enable_feedback: Option<bool>,
}

impl Policy {
    /// Reads the file. It may be shared with VS Code, so other keys are no flaw.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] if the text is no JSON object.
    pub fn parse(text: &str) -> Result<Parsed<Self>, Error> {
        let Some(root) = Document::parse(without_bom(text))?.root.as_ref().map(plain) else {
            return Ok(Parsed::default());
        };
        let mut flaws = Vec::new();
        // The documented form is an object serialized into a string.
        let unpacked =
            root["AllowedExtensions"].as_str().and_then(|s| serde_json::from_str(s).ok());
        let value = Self {
            allowed_extensions: unpacked
                .or_else(|| setting(&root, "AllowedExtensions", "a JSON object", &mut flaws)),
            update_mode: setting(&root, "UpdateMode", "text", &mut flaws),
            enable_telemetry: setting(&root, "EnableTelemetry", "true or false", &mut flaws),
            enable_feedback: setting(&root, "EnableFeedback", "true or false", &mut flaws),
        };
        Ok(Parsed { value, flaws })
    }
}

fn setting<T: DeserializeOwned>(
    root: &Value,
    name: &str,
    kind: &str,
    flaws: &mut Vec<Flaw>,
) -> Option<T> {
    field(root, name, kind).unwrap_or_else(|cause| {
        flaws.push(Flaw::new(FlawKind::Invalid, None, cause));
        None
    })
}
