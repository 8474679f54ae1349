//! The objects of a JSON file of any size, one at a time. A damaged one costs only itself.
//!
//! They are the items of an array, which is at the top or under a key, or else the bare objects at
//! the top. After broken syntax, reading goes on at the next object that has a telling key.

#[cfg(test)]
mod tests;
mod window;

use std::io::Read;
use std::ops::Range;

use anyhow::{Context, Result, bail};
use crosslore_memory::redact;

use self::window::{Break, Cause, MAX_ITEM_MIB, Window};
use super::{Entry, Sink};
use crate::json::{self, Json, Object};

/// Every object around a break fails on it anew, so without a limit deep ones take quadratic time.
const MAX_RETRIES: usize = 32;
const MAX_TITLE_CHARS: usize = 80;

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// The keys whose arrays hold the items, and those of the objects on the way to them.
    pub lists: &'static [&'static str],
    /// An item has one of these keys, and no object inside it has.
    pub marks: &'static [&'static str],
}

/// An object, or the name of a damaged one and what is wrong with it.
pub(crate) type Item<'a> = Result<Object<'a>, String>;

/// Visits each whole object of `entry`, and tells `sink` of the damaged ones. It fails at the end
/// of a file that is cut off.
pub(crate) fn each_object(
    entry: &Entry,
    layout: Layout,
    sink: &mut dyn Sink,
    mut visit: impl FnMut(&Object, &mut dyn Sink) -> Result<()>,
) -> Result<()> {
    entry.with_text(|text| {
        let mut stream = Stream::new(text, layout);
        // An unclosed item looks cut off until another is found in it.
        let mut last_damage: Option<String> = None;
        while let Some(item) = stream.next()? {
            if let Some(damage) = last_damage.take() {
                sink.skip(&damage);
            }
            match item {
                Ok(object) => visit(&object, sink)?,
                Err(damage) => last_damage = Some(damage),
            }
        }
        match last_damage {
            Some(damage) if stream.is_cut_off => bail!(damage),
            Some(damage) => sink.skip(&damage),
            None => {}
        }
        Ok(())
    })
}

/// Its title and its id, as far as it has them.
pub(crate) fn name_of(item: &Object) -> Option<String> {
    let first = |keys: &[&str]| {
        let text = keys.iter().find_map(|key| item.string(key))?;
        Some(redact(&text).chars().take(MAX_TITLE_CHARS).collect::<String>())
    };
    match (first(&["title", "name"]), first(&["uuid", "id", "conversation_id"])) {
        (Some(title), Some(id)) => Some(format!("\"{title}\" ({id})")),
        (title, id) => title.map(|title| format!("\"{title}\"")).or(id),
    }
}

pub(crate) struct Stream<'a> {
    window: Window<'a>,
    layout: Layout,
    is_in_list: bool,
    /// How many objects around the list are open.
    wrappers: usize,
    lost: Option<Lost>,
    /// Since then, brackets need not pair up.
    was_lost: bool,
    /// The last damage was that the text ended.
    is_cut_off: bool,
    count: usize,
    /// That of the last item. The next is likely to begin alike.
    first_key: Option<String>,
}

/// The search for the next item after a break.
#[derive(Default)]
struct Lost {
    /// Where in the text the break is.
    at: usize,
    retries: usize,
}

type Found = Result<Range<usize>, String>;

impl<'a> Stream<'a> {
    pub fn new(text: &'a mut dyn Read, layout: Layout) -> Self {
        Self {
            window: Window::new(text),
            layout,
            is_in_list: false,
            wrappers: 0,
            lost: None,
            was_lost: false,
            is_cut_off: false,
            count: 0,
            first_key: None,
        }
    }

    /// Fails only if the file cannot be read on.
    pub fn next(&mut self) -> Result<Option<Item<'_>>> {
        let Some(found) = self.find() else {
            let end = self.window.end.replace(Ok(())).unwrap_or(Ok(()));
            return end.map(|()| None).context("it cannot be read to its end; get it again");
        };
        self.count += 1;
        Ok(Some(found.and_then(|range| {
            self.is_cut_off = false;
            let bytes = self.window.slice(range);
            let Some(object) = str::from_utf8(bytes).ok().and_then(Object::parse) else {
                let cause = if bytes[0] == b'{' { Cause::Encoding } else { Cause::NoObject };
                return Err(cause.told_of(&Object::opening(&json::decode(bytes)), self.count));
            };
            self.first_key = object.fields().next().map(|(key, _)| key.into());
            Ok(object)
        })))
    }

    fn find(&mut self) -> Option<Found> {
        loop {
            if self.lost.is_some() {
                return self.recover();
            }
            let (at, byte) = self.window.after(self.window.at, b",");
            self.window.at = at;
            match byte {
                None if self.is_in_list || self.wrappers > 0 => {
                    (self.is_in_list, self.wrappers) = (false, 0);
                    self.is_cut_off = true;
                    return Some(Err("the file is cut off; get it again".into()));
                }
                None => return None,
                Some(b']') if self.is_in_list => {
                    (self.is_in_list, self.window.at) = (false, at + 1);
                }
                Some(_) if self.is_in_list => return Some(self.item()),
                Some(_) if self.was_lost => self.lost = Some(Lost { at, retries: 0 }),
                Some(_) if self.wrappers > 0 => {
                    if let Err(broken) = self.seek_list(at, self.wrappers) {
                        return Some(Err(self.lose(broken)));
                    }
                }
                Some(b'[') => (self.is_in_list, self.window.at) = (true, at + 1),
                Some(b'{') if self.seek_list(at + 1, 1).is_ok() && self.is_in_list => {}
                Some(_) => {
                    self.window.at = at;
                    return Some(self.item());
                }
            }
        }
    }

    /// Moves over the fields from `at`, into the next list or out of the last wrapper.
    fn seek_list(&mut self, mut at: usize, mut wrappers: usize) -> Result<(), Break> {
        while wrappers > 0 && !self.is_in_list {
            let (start, byte) = self.window.after(at, b",");
            if byte == Some(b'}') {
                (at, wrappers) = (start + 1, wrappers - 1);
                continue;
            }
            let end = self.window.value_end(start)?;
            let key = json::decode(self.window.slice(start..end));
            let is_listed =
                Json::parse(&key).is_some_and(|key| self.layout.lists.contains(&&*key.text()));
            let (value, byte) = self.window.after(end, b":");
            at = value + 1;
            match byte {
                Some(b'[') if is_listed => self.is_in_list = true,
                Some(b'{') if is_listed => wrappers += 1,
                _ => at = self.window.value_end(value)?,
            }
        }
        (self.window.at, self.wrappers) = (at, wrappers);
        Ok(())
    }

    fn item(&mut self) -> Found {
        let start = self.window.at;
        let end = self.window.item_end(start).map_err(|broken| self.lose(broken))?;
        self.window.at = end;
        Ok(start..end)
    }

    /// Gives up the item at hand. It may have swallowed others, so the search begins inside it.
    fn lose(&mut self, Break { at, cause }: Break) -> String {
        let source = json::decode(self.window.slice(self.window.at..at));
        let opening = Object::opening(&source);
        self.first_key = opening.fields().next().map(|(key, _)| key.into());
        self.is_cut_off = matches!(cause, Cause::CutOff);
        let damage = cause.told_of(&opening, self.count + 1);
        (self.lost, self.was_lost) = (Some(Lost { at, retries: 0 }), true);
        self.window.at += 1;
        damage
    }

    fn recover(&mut self) -> Option<Found> {
        let mut lost = self.lost.take()?;
        loop {
            let Some(start) = self.window.seek(b'{') else {
                (self.is_in_list, self.wrappers) = (false, 0);
                return None;
            };
            let outcome = self.window.item_end(start);
            let end = outcome.as_ref().map_or_else(|broken| broken.at, |end| *end);
            let source = json::decode(self.window.slice(start..end));
            let opening = Object::opening(&source);
            let is_marked = opening.fields().any(|(key, _)| self.layout.marks.contains(&key));
            let first_key = opening.fields().next().map(|(key, _)| key);
            let begins_alike = first_key.is_some() && first_key == self.first_key.as_deref();
            match outcome {
                Ok(_) if is_marked => {
                    (self.is_in_list, self.window.at) = (true, end);
                    return Some(Ok(start..end));
                }
                Ok(_) => self.window.at = end,
                Err(broken) if start >= lost.at => {
                    // The last object in an item is followed by its parent's fields, and is whole.
                    let is_whole = Object::parse(&source).is_some();
                    if is_marked || begins_alike && !is_whole {
                        return Some(Err(self.lose(broken)));
                    }
                    (lost, self.window.at) = (Lost { at: end, retries: 0 }, start + 1);
                }
                Err(_) => {
                    lost.retries += 1;
                    self.window.at = if lost.retries < MAX_RETRIES { start + 1 } else { lost.at };
                }
            }
        }
    }
}

impl Cause {
    fn told_of(self, item: &Object, number: usize) -> String {
        let name = name_of(item).unwrap_or_else(|| format!("item {number}"));
        match self {
            Self::Syntax => format!("{name} is not valid JSON"),
            Self::CutOff => format!("{name} is cut off; get the file again"),
            Self::TooLarge => format!("{name} is over {MAX_ITEM_MIB} MiB, the limit for one item"),
            Self::Encoding => format!("{name} is not valid UTF-8; save the file as UTF-8"),
            Self::NoObject => format!("{name} is not a JSON object"),
        }
    }
}
