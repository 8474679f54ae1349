//! One of an agent's files, being edited in memory.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

use crate::disk;
use crate::receipt::{Origin, Receipt};
use crate::syntax::{json, toml};

const BOM: &str = "\u{feff}";

/// The language of a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    /// With the root that a new file starts from.
    Json(&'static str),
    Toml,
    Markdown,
    /// A file that is wholly ours.
    Script,
}

impl Format {
    pub(crate) const JSON: Self = Self::Json("{}");
}

/// The files of one plan, each opened once.
pub(crate) struct Drafts<'a> {
    pub receipt: &'a Receipt,
    pub all: Vec<Draft>,
}

impl<'a> Drafts<'a> {
    pub(crate) fn new(receipt: &'a Receipt) -> Self {
        Self { receipt, all: Vec::new() }
    }

    pub(crate) fn open(&mut self, path: PathBuf, format: Format) -> Result<&mut Draft> {
        let index = self.all.iter().position(|draft| draft.path == path).unwrap_or(self.all.len());
        if index == self.all.len() {
            self.all.push(Draft::open(path, format, self.receipt)?);
        }
        Ok(&mut self.all[index])
    }
}

#[derive(Clone)]
pub(crate) struct Draft {
    pub path: PathBuf,
    /// As it is on disk.
    pub before: Option<String>,
    /// Without the byte order mark.
    pub text: String,
    /// `None` if the receipt does not know the file.
    pub origin: Option<Origin>,
    /// Nothing of ours was in it before this install.
    pub is_new_to_us: bool,
    /// Nothing of ours is left in it.
    pub is_released: bool,
    /// A key of ours is in it, so it is for the user alone.
    pub holds_key: bool,
    /// Our edits in words. They quote only our own values, since the file may hold secrets.
    pub edits: Vec<String>,
    format: Format,
    value: Value,
}

impl Draft {
    pub(crate) fn open(path: PathBuf, format: Format, receipt: &Receipt) -> Result<Self> {
        let before =
            disk::read(&path).with_context(|| format!("could not read {}", path.display()))?;
        let text =
            before.as_deref().map_or("", |text| text.strip_prefix(BOM).unwrap_or(text)).to_owned();
        let value =
            parse(&text, format).with_context(|| format!("{} does not parse", path.display()))?;
        ensure!(value.is_object(), "{} does not hold a JSON object", path.display());
        Ok(Self {
            origin: receipt.files.get(&path).cloned(),
            is_new_to_us: false,
            is_released: false,
            holds_key: false,
            path,
            before,
            text,
            edits: Vec::new(),
            format,
            value,
        })
    }

    pub(crate) fn get(&self, path: &[&str]) -> Option<&Value> {
        self.value.pointer(&pointer(path))
    }

    /// The object at `path`, if any. Anything else there, or on the way, is an error.
    pub(crate) fn object(&self, path: &[&str]) -> Result<Option<&Map<String, Value>>> {
        for depth in 1..=path.len() {
            if self.get(&path[..depth]).is_some_and(|value| !value.is_object()) {
                bail!("`{}` in {} is not an object", path[..depth].join("."), self.path.display());
            }
        }
        Ok(self.get(path).and_then(Value::as_object))
    }

    /// The list at `path`, empty if there is none.
    pub(crate) fn list(&self, path: &[&str]) -> Result<&[Value]> {
        self.object(split(path).0)?;
        match self.get(path) {
            None => Ok(&[]),
            Some(Value::Array(items)) => Ok(items),
            Some(_) => bail!("`{}` in {} is not a list", path.join("."), self.path.display()),
        }
    }

    /// Makes `value` the value at `path`, creating the objects on the way.
    pub(crate) fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let (parent, key) = split(path);
        let sign = match self.get(path) {
            Some(old) if old == value => return Ok(()),
            Some(_) => '~',
            None => '+',
        };
        match (self.format, sign) {
            (Format::Toml, _) => toml::set(&mut self.text, parent, key, value)?,
            (_, '~') => json::replace(&mut self.text, path, value)?,
            _ => self.append(parent, Some(key), value)?,
        }
        self.edited(format!("{sign} {} = {}", path.join("."), json::render(value, None)))?;
        self.confirm(self.get(path) == Some(value), path)
    }

    /// Adds `value` to the end of the list at `path`.
    pub(crate) fn push(&mut self, path: &[&str], value: &Value) -> Result<()> {
        if self.format == Format::Toml {
            let kept =
                toml::push(&mut self.text, path, value)?.map(|path| (pointer(path), String::new()));
            self.origin.get_or_insert_default().empty.extend(kept);
        } else {
            self.append(path, None, value)?;
        }
        self.edited(format!("+ {}[] = {}", path.join("."), json::render(value, None)))
    }

    /// Removes the value at `path`, and the containers that were only there to hold it.
    pub(crate) fn remove(&mut self, path: &[&str]) -> Result<()> {
        let (parent, key) = split(path);
        if self.format == Format::Toml {
            if self.get(parent).is_some_and(Value::is_array) {
                let empty = self.origin.as_ref().map(|origin| &origin.empty);
                let was_there =
                    |path: &[&str]| empty.is_some_and(|empty| empty.contains_key(&pointer(path)));
                toml::pull(&mut self.text, parent, key.parse()?, was_there)?;
                return self.edited(format!("- {}", path.join(".")));
            }
            toml::remove(&mut self.text, parent, key)?;
            self.edited(format!("- {}", path.join(".")))?;
            return self.confirm(self.get(path).is_none(), path);
        }
        for depth in (0..path.len()).rev() {
            let container = &path[..depth];
            json::remove(&mut self.text, container, path[depth])?;
            let members = self.get(container).map_or(0, |value| match value {
                Value::Array(items) => items.len(),
                other => other.as_object().map_or(0, Map::len),
            });
            if members > 1 {
                break;
            }
            let blanks =
                self.origin.as_ref().and_then(|origin| origin.empty.get(&pointer(container)));
            if blanks.is_some() || !json::is_hollow(&self.text, container)? {
                json::pad(&mut self.text, container, blanks.map_or("", String::as_str))?;
                break;
            }
        }
        self.edited(format!("- {}", path.join(".")))
    }

    /// Starts a new record of how the file was, for a file with nothing of ours in it.
    pub(crate) fn mark_origin(&mut self) -> &mut Origin {
        self.is_new_to_us = true;
        self.origin.insert(Origin { was_missing: self.before.is_none(), ..Origin::default() })
    }

    /// The file as it should be written, or `None` if it should not exist.
    pub(crate) fn after(&self) -> Option<String> {
        if self.edits.is_empty() {
            return self.before.clone();
        }
        let mut text = self.text.as_str();
        if self.is_released {
            let squeezed = |text: &str| text.split_whitespace().collect::<String>();
            let is_bare = |root: &str| text.trim().is_empty() || squeezed(text) == squeezed(root);
            let root =
                self.origin.as_ref().and_then(|origin| origin.root.as_deref()).unwrap_or_default();
            let is_spent = match &self.origin {
                _ if self.format == Format::Script => true,
                Some(origin) => origin.was_missing && is_bare(root),
                None => {
                    let is_new = matches!(self.format, Format::Json(root) if is_bare(root));
                    (is_new || is_bare("{}")) && !self.path.is_symlink()
                }
            };
            if is_spent {
                return None;
            }
            text = text.strip_suffix(root).unwrap_or(text);
        }
        Some(format!("{}{text}", if self.has_bom() { BOM } else { "" }))
    }

    pub(crate) fn has_bom(&self) -> bool {
        self.before.as_ref().is_some_and(|before| before.starts_with(BOM))
    }

    fn append(&mut self, path: &[&str], key: Option<&str>, value: &Value) -> Result<()> {
        if self.get(path).is_none() {
            let (parent, name) = split(path);
            return self.append(
                parent,
                Some(name),
                &key.map_or(json!([value]), |key| json!({ key: value })),
            );
        }
        let origin = self.origin.get_or_insert_default();
        if let (Format::Json(root), true) =
            (self.format, path.is_empty() && json::parse(&self.text)?.is_none())
        {
            origin.root = Some(json::begin(&mut self.text, root));
        }
        if let Some(blanks) = json::append(&mut self.text, path, key, value)? {
            origin.empty.insert(pointer(path), blanks);
        }
        Ok(())
    }

    /// Reads the text again, so that an edit which broke it can never be written.
    fn edited(&mut self, edit: String) -> Result<()> {
        self.value = parse(&self.text, self.format).with_context(|| cannot_edit(&self.path))?;
        self.edits.push(edit);
        Ok(())
    }

    fn confirm(&self, is_done: bool, path: &[&str]) -> Result<()> {
        ensure!(is_done, "{} at `{}`", cannot_edit(&self.path), path.join("."));
        Ok(())
    }
}

fn cannot_edit(file: &Path) -> String {
    format!("{} is laid out in a way that cannot be edited safely", file.display())
}

fn parse(text: &str, format: Format) -> Result<Value> {
    match format {
        Format::Json(_) => Ok(json::parse(text)?.unwrap_or(json!({}))),
        Format::Toml => toml::parse(text),
        Format::Markdown | Format::Script => Ok(json!({})),
    }
}

fn split<'a>(path: &'a [&'a str]) -> (&'a [&'a str], &'a str) {
    path.split_last().map_or((path, ""), |(key, parent)| (parent, key))
}

fn pointer(path: &[&str]) -> String {
    path.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
}
