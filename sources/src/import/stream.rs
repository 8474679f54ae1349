//! The objects of a JSON file of any size, one at a time. A damaged one costs only itself.
//!
//! They are the items of an array, which is at the top or under a key, or else the bare objects at
//! the top. After broken syntax, reading goes on at the next object that has a telling key.

use std::io::{self, Read};
use std::ops::Range;

use anyhow::{Context, Result, bail};
use crosslore_memory::redact;
use serde::de::IgnoredAny;
use serde_json::Deserializer;

use super::{Entry, Sink};
use crate::json::{self, Json, Object};

const MAX_ITEM_MIB: usize = 64;
const CHUNK_BYTES: usize = 64 << 10;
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

/// Where a value stops being valid, and why.
struct Break {
    at: usize,
    cause: Cause,
}

#[derive(Clone, Copy)]
enum Cause {
    Syntax,
    CutOff,
    TooLarge,
    Encoding,
    NoObject,
}

type Found = Result<Range<usize>, String>;

impl<'a> Stream<'a> {
    pub fn new(text: &'a mut dyn Read, layout: Layout) -> Self {
        let window = Window { text, bytes: Vec::new(), start: 0, at: 0, end: None };
        let (lost, first_key) = (None, None);
        let (is_in_list, was_lost, is_cut_off) = (false, false, false);
        Self {
            window,
            layout,
            is_in_list,
            wrappers: 0,
            lost,
            was_lost,
            is_cut_off,
            count: 0,
            first_key,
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

/// The part of the text that is in memory. Places count from the start of the text.
struct Window<'a> {
    text: &'a mut dyn Read,
    bytes: Vec<u8>,
    start: usize,
    /// What lies before it is done with.
    at: usize,
    /// How the text ended, once it has.
    end: Option<io::Result<()>>,
}

impl Window<'_> {
    fn limit(&self) -> usize {
        self.start + self.bytes.len()
    }

    fn slice(&self, range: Range<usize>) -> &[u8] {
        let index = |place: usize| place.min(self.limit()) - self.start;
        &self.bytes[index(range.start)..index(range.end)]
    }

    /// Doubles what is held, so that parsing a value anew each time stays linear.
    fn grow(&mut self) -> Result<(), Cause> {
        let done = self.at.min(self.limit()) - self.start;
        let held = self.bytes.len() - done;
        if self.end.is_some() {
            return Err(Cause::CutOff);
        } else if held >= MAX_ITEM_MIB << 20 {
            return Err(Cause::TooLarge);
        }
        self.bytes.drain(..done);
        self.start += done;
        let wanted = held.min((MAX_ITEM_MIB << 20) - held).max(CHUNK_BYTES);
        self.bytes.shrink_to(held + wanted);
        self.bytes.reserve_exact(wanted);
        match self.text.take(wanted as u64).read_to_end(&mut self.bytes) {
            Ok(count) if count == wanted => {}
            outcome => self.end = Some(outcome.map(drop)),
        }
        Ok(())
    }

    /// The first place from `at` that holds neither a blank nor one of `ignored`, and its byte.
    fn after(&mut self, mut at: usize, ignored: &[u8]) -> (usize, Option<u8>) {
        let is_in_item = at > self.at;
        loop {
            match self.slice(at..at + 1).first() {
                Some(byte) if *byte <= b' ' || ignored.contains(byte) => at += 1,
                Some(&byte) => return (at, Some(byte)),
                None => {
                    self.at = if is_in_item { self.at } else { at };
                    if self.grow().is_err() {
                        return (at, None);
                    }
                }
            }
        }
    }

    /// Moves to the next `byte`.
    fn seek(&mut self, byte: u8) -> Option<usize> {
        loop {
            if let Some(offset) = memchr::memchr(byte, self.slice(self.at..usize::MAX)) {
                self.at += offset;
                return Some(self.at);
            }
            self.at = self.limit();
            self.grow().ok()?;
        }
    }

    fn value_end(&mut self, start: usize) -> Result<usize, Break> {
        loop {
            let bytes = self.slice(start..usize::MAX);
            let mut values = Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
            let (length, is_whole) = match values.next() {
                Some(Ok(_)) => (values.byte_offset(), true),
                Some(Err(error)) if !error.is_eof() => (offset_of(&error, bytes), false),
                _ => (bytes.len(), false),
            };
            // At the edge, a number may go on.
            let stop = if length + 1 < bytes.len() { Err(Cause::Syntax) } else { self.grow() };
            match stop {
                Ok(()) => {}
                Err(_) if is_whole => return Ok(start + length),
                Err(cause) => return Err(Break { at: start + length, cause }),
            }
        }
    }

    /// A stray bracket ends an item early. That shows in the fields that follow it.
    fn item_end(&mut self, start: usize) -> Result<usize, Break> {
        let end = self.value_end(start)?;
        let is_early = match self.after(end, b",") {
            (key, Some(b'"')) => {
                self.value_end(key).is_ok_and(|end| self.after(end, b"").1 == Some(b':'))
            }
            (_, byte) => matches!(byte, Some(b':' | b'}')),
        };
        if is_early { Err(Break { at: end, cause: Cause::Syntax }) } else { Ok(end) }
    }
}

/// Of the byte that `error` is about.
fn offset_of(error: &serde_json::Error, bytes: &[u8]) -> usize {
    let line = error.line().checked_sub(2).and_then(|n| memchr::memchr_iter(b'\n', bytes).nth(n));
    (line.map_or(0, |end| end + 1) + error.column()).saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each item's id, or what is said of it.
    fn read(text: impl AsRef<[u8]>) -> Vec<String> {
        let (mut text, mut all) = (text.as_ref(), Vec::new());
        let layout = Layout { lists: &["data", "chats", "more"], marks: &["turns"] };
        let mut stream = Stream::new(&mut text, layout);
        while let Some(item) = stream.next().unwrap() {
            all.push(item.map_or_else(|damage| damage, |object| object.text("id").into()));
        }
        all
    }

    fn chat(id: &str) -> String {
        format!(
            r#"{{"id":"{id}","meta":{{"id":"m"}},"turns":[{{"a":"}},{{\""}},{{"b":[1.5]}}],"z":1}}"#
        )
    }

    #[test]
    fn items_are_found_in_a_list_under_keys_or_bare() {
        let (a, b) = (chat("a"), chat("b"));
        for text in [
            format!("[\r\n{a} ,\r\n{b}\r\n]\r\n"),
            format!(r#"{{"x":[{a}],"chats":[{a},{b}],"y":1}}"#),
            format!(r#"{{"data":{{"more":[{a}],"n":null,"chats":[{b}]}},"chats":[]}}"#),
            format!("{a}\n{b}"),
        ] {
            assert_eq!(read(&text), ["a", "b"], "{text}");
        }
        assert!(read("[]").is_empty() && read(r#"{"chats":[]}"#).is_empty());
    }

    #[test]
    fn each_kind_of_damage_is_named_once_and_the_rest_arrives() {
        let deep = format!(r#"{{"id":"b","turns":{}}}"#, r#"{"a":"#.repeat(200_000));
        for (bad, told) in [
            (&br#"{"id":"b","title":"T","turns":[oops]}"#[..], "\"T\" (b) is not valid JSON"),
            (br#"{"id":"b","turns":["open]}"#, "b is not valid JSON"),
            (br#"{"id":"b","turns":[]"#, "b is not valid JSON"),
            (br#"{"id":"b","turns":[{"a":1}"#, "b is cut off; get the file again"),
            (br#"{"id":"b","turns":{}},"z":1}"#, "b is not valid JSON"),
            (b"{\"id\":\"b\",\"turns\":\"\xff\"}", "b is not valid UTF-8; save the file as UTF-8"),
            (b"42", "item 2 is not a JSON object"),
            (deep.as_bytes(), "b is not valid JSON"),
        ] {
            let (before, after) = (format!("[{},", chat("a")), format!(",{}]", chat("c")));
            assert_eq!(read([before.as_bytes(), bad, after.as_bytes()].concat()), ["a", told, "c"]);
        }
        let twice = format!(r#"[{{"id":"a","x":!}},{{"id":"b","x":!,"turns":1}},{}]"#, chat("c"));
        assert_eq!(read(twice), ["a is not valid JSON", "b is not valid JSON", "c"]);
        assert_eq!(read(format!("[{},", chat("a"))), ["a", "the file is cut off; get it again"]);
    }

    #[test]
    fn an_item_over_the_limit_is_passed_over() {
        let long = "x".repeat((MAX_ITEM_MIB + 1) << 20);
        let all = read(format!(r#"[{{"id":"a","turns":"{long}"}},{}]"#, chat("b")));
        assert_eq!(all, ["a is over 64 MiB, the limit for one item", "b"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..Default::default() })]

        #[test]
        fn an_edit_inside_one_item_costs_no_other(
            place in 1..55_usize,
            length in 0..5_usize,
            insert in r#"[\[\]{}",:\\a1 ]{0,3}"#,
            padding in CHUNK_BYTES - 200..CHUNK_BYTES,
        ) {
            let mut bad = chat("b");
            bad.replace_range(place..place + length, &insert);
            let (first, padding) = (chat("a"), " ".repeat(padding));
            let all = read(format!("[{padding}{first},{bad},{},{}]", chat("c"), chat("d")));
            prop_assert!(all[0] == "a" && all.ends_with(&["c".into(), "d".into()]), "{bad}: {all:?}");
            prop_assert!(all.len() > 3, "{bad}: {all:?}");
        }

        #[test]
        fn any_text_comes_to_an_end(text in r#"([\[\]{}",:\\1 \n]|"turns":|"chats":|"data":){0,40}"#) {
            prop_assert!(read(&text).len() <= text.len() + 1);
        }
    }
}
