//! A deserializer for rows that are mostly long strings, of which a reader wants few.
//!
//! `serde_json` stops at every escape of a string that it skips, and reads a raw value twice.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, IntoDeserializer, MapAccess,
    SeqAccess, Visitor,
};
use serde_json::{Error, Number, Result};

use super::scan::{Quoted, Scanner, unescape};

/// As in `serde_json`. A value that is skipped or left [`Unparsed`] may be deeper.
const MAX_DEPTH: usize = 127;

/// The name by which an [`Unparsed`] asks for its text.
const UNPARSED: &str = "$unparsed";

/// Like [`serde_json::from_str`], but several times as fast past long strings, and lenient about
/// what they hold: control characters and unknown escapes stay, and half a surrogate pair
/// becomes U+FFFD. The keys of a map must be strings, and a list is never taken for a struct.
///
/// # Errors
///
/// If `text` is not one JSON value, or that is not a `T`.
pub fn from_str<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    let mut parser = Parser { scanner: Scanner::new(text), depth: 0 };
    match T::deserialize(&mut parser) {
        Ok(value) if parser.scanner.peek().is_none() => Ok(value),
        // `serde_json` tells damage from another shape, and says where it is.
        parsed => Err((serde_json::from_str::<IgnoredAny>(text).err())
            .or(parsed.err())
            .unwrap_or_else(malformed)),
    }
}

/// The text of a value whose end has been found. Only [`from_str`] can make one.
#[derive(Clone, Copy, Debug)]
pub struct Unparsed<'a>(&'a str);

impl<'a> Unparsed<'a> {
    /// The value as it is written.
    pub fn get(self) -> &'a str {
        self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Unparsed<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> std::result::Result<Self, D::Error> {
        struct Text;
        impl<'de> Visitor<'de> for Text {
            type Value = Unparsed<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a value from `json::from_str`")
            }

            fn visit_borrowed_str<E>(self, text: &'de str) -> std::result::Result<Self::Value, E> {
                Ok(Unparsed(text))
            }
        }
        json.deserialize_newtype_struct(UNPARSED, Text)
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    depth: usize,
}

/// The members of an object or the items of a list.
struct Inside<'p, 'a> {
    parser: &'p mut Parser<'a>,
    closer: u8,
    is_first: bool,
}

#[cold]
fn malformed() -> Error {
    de::Error::custom("the JSON has another shape")
}

impl<'a> Parser<'a> {
    fn take(&mut self, sign: u8) -> Result<()> {
        self.scanner.take(sign).ok_or_else(malformed)
    }

    fn value(&mut self) -> Result<&'a str> {
        self.scanner.value().ok_or_else(malformed)
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        let Quoted { content, has_escapes } = self.scanner.string().ok_or_else(malformed)?;
        Ok(if has_escapes { unescape(content).into() } else { content.into() })
    }

    fn inside<T>(
        &mut self,
        [opener, closer]: [u8; 2],
        visit: impl FnOnce(Inside<'_, 'a>) -> Result<T>,
    ) -> Result<T> {
        self.take(opener)?;
        if self.depth == MAX_DEPTH {
            return Err(de::Error::custom("the JSON nests too deeply"));
        }
        self.depth += 1;
        let value = visit(Inside { parser: self, closer, is_first: true })?;
        self.depth -= 1;
        self.take(closer).map(|()| value)
    }
}

impl<'de> Deserializer<'de> for &mut Parser<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.scanner.peek() {
            Some(b'"') => self.deserialize_str(visitor),
            Some(b'{') => self.deserialize_map(visitor),
            Some(b'[') => self.deserialize_seq(visitor),
            _ => match self.value()? {
                "null" => visitor.visit_unit(),
                "true" => visitor.visit_bool(true),
                "false" => visitor.visit_bool(false),
                number => number.parse::<Number>()?.deserialize_any(visitor),
            },
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.string()? {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.inside(*b"{}", |members| visitor.visit_map(members))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.inside(*b"[]", |items| visitor.visit_seq(items))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        if self.scanner.peek() == Some(b'"') {
            return visitor.visit_enum(self.string()?.into_deserializer());
        }
        self.inside(*b"{}", |members| visitor.visit_enum(MapAccessDeserializer::new(members)))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.scanner.peek() == Some(b'n') {
            return self.value().and_then(|_| visitor.visit_none());
        }
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        match name {
            UNPARSED => visitor.visit_borrowed_str(self.value()?),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.value().and_then(|_| visitor.visit_unit())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple
        tuple_struct
    }
}

impl Inside<'_, '_> {
    #[inline]
    fn has_next(&mut self) -> Result<bool> {
        if self.parser.scanner.peek() == Some(self.closer) {
            return Ok(false);
        }
        if !std::mem::take(&mut self.is_first) {
            self.parser.take(b',')?;
        }
        Ok(true)
    }
}

impl<'de> MapAccess<'de> for Inside<'_, 'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if !self.has_next()? {
            return Ok(None);
        }
        if self.parser.scanner.peek() != Some(b'"') {
            return Err(malformed());
        }
        seed.deserialize(&mut *self.parser).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        self.parser.take(b':')?;
        seed.deserialize(&mut *self.parser)
    }
}

impl<'de> SeqAccess<'de> for Inside<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.has_next()?.then(|| seed.deserialize(&mut *self.parser)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::Value;

    use super::*;

    fn any_json() -> impl Strategy<Value = Value> {
        let text = || "([\"\\\\]{1,5}|[ -~]{0,40}|[\\n\\t\\x01é😀]){0,6}";
        let scalar = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            any::<i16>().prop_map(|number| (f64::from(number) / 8.0).into()),
            text().prop_map(Value::from),
        ];
        scalar.prop_recursive(4, 24, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_reads_what_serde_json_writes(value in any_json()) {
            for text in [value.to_string(), format!("{value:#}")] {
                prop_assert_eq!(&from_str::<Value>(&text)?, &value);
                prop_assert_eq!(from_str::<Unparsed<'_>>(&text)?.get(), &text);
            }
        }

        #[test]
        fn a_torn_row_is_damage_whatever_follows_it(value in any_json(), is_followed: bool) {
            let row = serde_json::json!({ "first": value }).to_string();
            for (end, _) in row.char_indices().skip(1) {
                let line = [&row[..end], if is_followed { &row } else { "" }].concat();
                let errors = [from_str::<Value>(&line).err(), from_str::<Unparsed<'_>>(&line).err()];
                prop_assert!(errors.iter().all(|it| it.as_ref().is_some_and(|it| !it.is_data())), "{line}");
            }
        }
    }

    #[test]
    fn a_fault_in_a_string_costs_only_its_character() -> Result<()> {
        let text: String = from_str("\"a\tb \\q \\u12 \\ud83d\\u0041 \\ud83d\\ude00\\u00e9\\/\"")?;
        assert_eq!(text, "a\tb \\q \\u12 \u{fffd}A 😀é/");
        Ok(())
    }

    #[test]
    fn faults_of_grammar_are_found_at_any_depth() {
        for fault in [
            "[1,]",
            "[1 2]",
            "{\"a\"}",
            "{\"a\":1,}",
            "{1:2}",
            "[}",
            "[tru]",
            "[-]",
            "1.2.3",
            "1 1",
        ] {
            for text in [fault.to_owned(), format!("[{{\"a\":{fault}}}]")] {
                assert!(from_str::<Value>(&text).is_err_and(|error| error.is_syntax()), "{text}");
                assert!(from_str::<Unparsed<'_>>(&text).is_err(), "{text}");
            }
        }
    }

    #[test]
    fn only_what_is_parsed_has_a_limit_of_depth() {
        let deep = "[".repeat(100_000) + &"]".repeat(100_000);
        assert!(from_str::<Unparsed<'_>>(&deep).is_ok());
        assert!(from_str::<Value>(&deep).is_err_and(|error| error.is_data()));
    }
}
