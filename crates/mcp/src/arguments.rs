//! A call's arguments, as models really send them: left out, null, or numbers in quotes.

use rmcp::model::JsonObject;
use serde_json::Value;

use crate::error::Refusal;

pub(crate) struct Arguments(pub JsonObject);

impl Arguments {
    pub fn text(&self, name: &str) -> Result<Option<&str>, Refusal> {
        match self.0.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            Some(_) => Err(Refusal(format!("`{name}` must be a string."))),
        }
    }

    pub fn required(&self, name: &str) -> Result<&str, Refusal> {
        self.text(name)?.ok_or_else(|| Refusal(format!("`{name}` is required.")))
    }

    pub fn number(&self, name: &str) -> Result<Option<usize>, Refusal> {
        let number = match self.0.get(name) {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(text)) => text.trim().parse().ok(),
            Some(other) => other.as_f64(),
        };
        match number.filter(|number| *number >= 0.0 && number.fract() == 0.0) {
            Some(number) => Ok(Some(number.min(u32::MAX.into()) as usize)),
            None => Err(Refusal(format!("`{name}` must be a whole number, 0 or more."))),
        }
    }
}
