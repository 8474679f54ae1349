//! An id is the hash of an entry as Python, or JavaScript, would write it.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::json::{Json, Object};

const MAX_DEPTH: usize = 64;

/// The SDK hashes an entry with its defaults filled in.
const COMMON: &str = r#"{"parent_ids":[],"tags":[],"schema_version":"1.0"}"#;

fn defaults(list: &str) -> &'static str {
    match list {
        "episodic" => {
            r#"{"timestamp":"","actor":"","observation":"","salience":0.5,"event_type":"observation"}"#
        }
        "semantic" => {
            r#"{"subject":"","predicate":"","object":"","confidence":0.5,"source_event_ids":[]}"#
        }
        "procedural" => {
            r#"{"name":"","description":"","parameters":[],"body":"","language":"natural",
                "preconditions":[],"usage_count":0,"last_used":null}"#
        }
        "working" => r#"{"goals":[],"subgoals":[],"scratch":"","pending_actions":[]}"#,
        _ => {
            r#"{"preferences":{},"persona":"","language":"en","policies":[],"custom_instructions":""}"#
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Sdk,
    Browser,
}

pub(super) struct Checked {
    /// As the entry gives it. One that gives none gets its hash, as in the SDK.
    pub id: String,
    pub is_intact: bool,
}

pub(super) fn check(list: &str, entry: Json) -> Checked {
    let claimed = entry.object().string("id");
    let id = Dialect::of(claimed.as_deref().unwrap_or_default()).id_of(list, entry);
    let is_intact = id.is_some() && (claimed.is_none() || claimed == id);
    Checked { id: claimed.or(id).unwrap_or_default(), is_intact }
}

impl Dialect {
    pub fn of(hash: &str) -> Self {
        if hash.starts_with("sha256:") { Self::Browser } else { Self::Sdk }
    }

    pub fn root_of(self, mut ids: Vec<&str>) -> String {
        ids.sort_unstable();
        self.hash(&match self {
            Self::Sdk => {
                format!("[{}]", ids.iter().map(|id| self.string(id)).collect::<Vec<_>>().join(","))
            }
            Self::Browser => ids.join("|"),
        })
    }

    /// Nothing for what is no object, repeats a key, or is nested too deeply.
    pub fn id_of(self, list: &str, entry: Json) -> Option<String> {
        let own = Object::parse(entry.source())?;
        let filled =
            [COMMON, defaults(list)].map(|it| Object::parse(it).filter(|_| self == Self::Sdk));
        let mut fields: BTreeMap<_, _> = filled.iter().flatten().flat_map(Object::fields).collect();
        fields.extend(sorted(&own)?);
        fields.remove("id");
        let names: Vec<_> = fields.keys().copied().collect();
        let written = fields.into_iter().map(|(name, value)| {
            // The SDK takes a whole number there, and keeps it as a float.
            let is_float = self == Self::Sdk && matches!(name, "salience" | "confidence");
            let float = value.source().parse().ok().filter(|_| is_float).map(|it| self.float(it));
            Some(format!(
                "{}:{}",
                self.string(name),
                float.or_else(|| self.write(value, &names, MAX_DEPTH))?
            ))
        });
        Some(self.hash(&format!("{{{}}}", written.collect::<Option<Vec<_>>>()?.join(","))))
    }

    /// At every depth, the extension hashes only the fields that have one of the entry's own `names`.
    fn write(self, value: Json, names: &[&str], depth: usize) -> Option<String> {
        let inner = |value| self.write(value, names, depth.checked_sub(1)?);
        let source = value.source();
        Some(match source.as_bytes().first()? {
            b'"' => self.string(&value.text()),
            b'[' => {
                format!("[{}]", value.items().map(inner).collect::<Option<Vec<_>>>()?.join(","))
            }
            b'{' => {
                let object = value.object();
                let mut fields = Vec::new();
                for (name, value) in sorted(&object)? {
                    let field = format!("{}:{}", self.string(name), inner(value)?);
                    fields.extend((self == Self::Sdk || names.contains(&name)).then_some(field));
                }
                format!("{{{}}}", fields.join(","))
            }
            b'-' | b'0'..=b'9' if source.contains(['.', 'e', 'E']) => {
                self.float(source.parse().ok()?)
            }
            _ => source.into(),
        })
    }

    fn string(self, text: &str) -> String {
        let json = serde_json::Value::from(text).to_string();
        let mut written = String::with_capacity(json.len());
        for c in json.chars() {
            if self == Self::Browser || c <= '~' {
                written.push(c);
            } else {
                written.extend(
                    c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")),
                );
            }
        }
        written
    }

    /// Both write the shortest digits that read back, and differ in where exponents begin.
    fn float(self, number: f64) -> String {
        let scientific = format!("{number:e}");
        let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
        match (self, exponent.parse().unwrap_or(0)) {
            (Self::Sdk, -4..16) if number.fract() == 0.0 => format!("{number}.0"),
            (Self::Sdk, -4..16) | (Self::Browser, -6..21) => number.to_string(),
            (Self::Sdk, exponent) => format!("{digits}e{exponent:+03}"),
            (Self::Browser, exponent) => format!("{digits}e{exponent:+}"),
        }
    }

    fn hash(self, text: &str) -> String {
        match self {
            Self::Sdk => format!("blake3:{}", blake3::hash(text.as_bytes())),
            Self::Browser => Sha256::digest(text)
                .iter()
                .fold("sha256:".into(), |hex, byte| format!("{hex}{byte:02x}")),
        }
    }
}

/// A repeated key could show one value to the hash, and another to the reader.
fn sorted<'a, 'b>(object: &'b Object<'a>) -> Option<BTreeMap<&'b str, Json<'a>>> {
    let fields: BTreeMap<_, _> = object.fields().collect();
    (fields.len() == object.fields().count()).then_some(fields)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_written_as_python_and_javascript_write_them() {
        let json = r#"[1.0, 0.1, 1E16, 1e15, 0.00001, 1.5e-7, 1e21, 12345678901234567890123, "é\u007f\n\u0001🌊/",
                       {"b": null, "a": true}]"#;
        let write =
            |dialect: Dialect| dialect.write(Json::parse(json).unwrap(), &["b"], 9).unwrap();
        assert_eq!(
            write(Dialect::Sdk),
            r#"[1.0,0.1,1e+16,1000000000000000.0,1e-05,1.5e-07,1e+21,12345678901234567890123,"\u00e9\u007f\n\u0001\ud83c\udf0a/",{"a":true,"b":null}]"#
        );
        assert!(
            write(Dialect::Browser)
                .starts_with("[1,0.1,10000000000000000,1000000000000000,0.00001,1.5e-7,1e+21,")
        );
        assert!(write(Dialect::Browser).ends_with("\"é\u{7f}\\n\\u0001🌊/\",{\"b\":null}]"));
    }
}
