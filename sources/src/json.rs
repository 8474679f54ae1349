//! A lazy, forgiving view of JSON.
//!
//! Only the level that is asked for is split, and only the strings that are asked for are decoded,
//! so bookkeeping costs one scan. A field that is absent or of another type reads as empty: a
//! surprise in one field never costs the record.

use std::borrow::Cow;
use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

/// Each level is scanned anew, so what lies deeper is taken as its source text.
const MAX_DEPTH: usize = 16;

/// The source text of a valid JSON value; empty for an absent one.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a str);

#[derive(Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

/// Bytes as text, less a byte order mark, with anything that is not UTF-8 replaced.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // The strict check is several times faster than the lossy one.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

impl<'a> Json<'a> {
    /// `None` unless `source` is one whole value.
    pub fn parse(source: &'a str) -> Option<Self> {
        serde_json::from_str::<&RawValue>(source).ok().map(|value| Self(value.get()))
    }

    /// Every string, number and flag at any depth, after the name of the field that holds it.
    pub fn leaves(self) -> Vec<(String, Cow<'a, str>)> {
        let mut leaves = Vec::new();
        self.gather("", MAX_DEPTH, &mut leaves);
        leaves
    }

    fn gather(self, name: &str, depth: usize, leaves: &mut Vec<(String, Cow<'a, str>)>) {
        match self.0.as_bytes().first() {
            Some(b'{') if depth > 0 => {
                self.object()
                    .fields()
                    .for_each(|(name, value)| value.gather(name, depth - 1, leaves));
            }
            Some(b'[') if depth > 0 => {
                self.items().for_each(|item| item.gather(name, depth - 1, leaves))
            }
            Some(b'"') => leaves.push((name.to_owned(), self.text())),
            _ => leaves.push((name.to_owned(), Cow::Borrowed(self.0))),
        }
    }

    /// What the fields with these names hold, at any depth, a line each.
    pub fn text_under(self, names: &[&str]) -> String {
        let leaves = self.leaves().into_iter().filter(|(name, _)| names.contains(&name.as_str()));
        leaves.map(|(_, text)| text).collect::<Vec<_>>().join("\n")
    }

    pub fn is_text(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn source(self) -> &'a str {
        self.0
    }

    /// The bytes of its source text.
    pub fn size(self) -> usize {
        self.0.len()
    }

    pub fn text(self) -> Cow<'a, str> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            None => Cow::Borrowed(""),
            Some(plain) if !plain.contains('\\') => Cow::Borrowed(plain),
            // Read as bytes, since serde_json refuses a lone surrogate in a string.
            Some(_) => Deserializer::from_str(self.0)
                .deserialize_bytes(LossyText)
                .map_or(Cow::Borrowed(""), Cow::Owned),
        }
    }

    pub fn object(self) -> Object<'a> {
        Object::parse(self.0).unwrap_or_default()
    }

    /// `None` for a value of another type.
    pub fn whole_object(self) -> Option<Object<'a>> {
        self.0.starts_with('{').then(|| self.object())
    }

    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.0).unwrap_or_default();
        items.into_iter().map(|item| Json(item.get()))
    }

    /// A string, or the strings of a list with `separator` between them.
    pub fn joined(self, separator: &str) -> String {
        if self.is_text() {
            return self.text().into_owned();
        }
        self.items().map(Json::text).collect::<Vec<_>>().join(separator)
    }

    /// The texts of a message's content, which is a string or a list of blocks.
    pub fn texts(self) -> Vec<Cow<'a, str>> {
        if self.is_text() {
            return vec![self.text()];
        }
        let is_text = |block: &Object| block.text("type").to_lowercase().ends_with("text");
        self.items().map(Json::object).filter(is_text).map(|block| block.text("text")).collect()
    }
}

impl<'a> Object<'a> {
    /// `None` unless `source` is one whole object.
    pub fn parse(source: &'a str) -> Option<Self> {
        let mut deserializer = Deserializer::from_str(source);
        let mut fields = Vec::with_capacity(16);
        deserializer.deserialize_map(Fields(&mut fields)).ok()?;
        deserializer.end().ok().map(|()| Self(fields))
    }

    /// The fields of an object up to where it is cut off or broken. The last may have no value.
    pub fn opening(source: &'a str) -> Self {
        let mut fields = Vec::new();
        let _ = Deserializer::from_str(source).deserialize_map(Fields(&mut fields));
        Self(fields)
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), *value))
    }

    pub fn get(&self, name: &str) -> Json<'a> {
        self.fields().find(|field| field.0 == name).map(|field| field.1).unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        !matches!(self.get(name).0, "" | "null")
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name).0 == "true"
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        self.get(name).0.parse().ok()
    }

    pub fn text(&self, name: &str) -> Cow<'a, str> {
        self.get(name).text()
    }

    /// A string that is present and not empty.
    pub fn string(&self, name: &str) -> Option<String> {
        Some(self.text(name).into_owned()).filter(|text| !text.is_empty())
    }

    pub fn object(&self, name: &str) -> Object<'a> {
        self.get(name).object()
    }

    pub fn objects(&self, name: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
        self.get(name).items().map(Json::object)
    }

    /// A time in RFC 3339 (UTC if it names no offset), or in seconds or milliseconds since 1970.
    pub fn time(&self, name: &str) -> Option<Timestamp> {
        /// As seconds this is the year 5138; as milliseconds, 1973.
        const FIRST_MILLISECOND: i64 = 100_000_000_000;
        match self.integer(name) {
            Some(count @ FIRST_MILLISECOND..) => Timestamp::from_millisecond(count).ok(),
            Some(count) => Timestamp::from_second(count).ok(),
            None if !self.get(name).is_text() => {
                let count: f64 = self.get(name).0.parse().ok()?;
                let scale = if count < FIRST_MILLISECOND as f64 { 1e3 } else { 1.0 };
                Timestamp::from_millisecond((count * scale).round() as i64).ok()
            }
            None => {
                let text = self.string(name)?;
                let in_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
                text.parse().ok().or_else(in_utc)
            }
        }
    }
}

struct Fields<'a, 'b>(&'b mut Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Visitor<'a> for Fields<'a, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(name) = map.next_key::<&RawValue>()? {
            let value = map.next_value::<&RawValue>();
            let source = value.as_ref().map_or("", |value| value.get());
            self.0.push((Json(name.get()).text(), Json(source)));
            value?;
        }
        Ok(())
    }
}

struct LossyText;

impl Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(decode(bytes).into_owned())
    }
}
