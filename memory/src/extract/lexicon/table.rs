//! The word lists as an open-addressed hash table, filled by the compiler.

use super::class::{Class, NAMES};

const LISTS: [&str; 4] = [
    include_str!("grammar.txt"),
    include_str!("verbs.txt"),
    include_str!("cues.txt"),
    include_str!("subjects.txt"),
];

const SLOTS: usize = 8192;

struct Table {
    keys: [u64; SLOTS],
    classes: [Class; SLOTS],
}

#[allow(long_running_const_eval, reason = "bounded by the length of the lists")]
static TABLE: Table = Table::of(&LISTS);

/// The FNV-1a hash of a word or phrase, which can be extended without copying the text.
#[derive(Clone, Copy)]
pub struct Key(u64);

impl Key {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub const fn then(mut self, text: &str) -> Self {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            bytes = rest;
        }
        self
    }

    pub const fn with(self, number: u64) -> Self {
        Self((self.0.rotate_left(23) ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    pub const fn number(self) -> u64 {
        self.0
    }

    pub fn classes(self) -> Class {
        TABLE.classes[TABLE.slot(self)]
    }
}

impl Table {
    const fn of(mut lists: &[&str]) -> Self {
        let mut table = Self { keys: [0; SLOTS], classes: [Class::NONE; SLOTS] };
        let mut entries = 0;
        while let [list, rest @ ..] = lists {
            entries += table.add(list);
            lists = rest;
        }
        assert!(entries < SLOTS * 3 / 4, "the word lists have outgrown SLOTS");
        table
    }

    /// Adds a list's words under their headings, and counts them.
    const fn add(&mut self, mut list: &str) -> usize {
        let (mut section, mut in_heading, mut entries) = (Class::NONE, false, 0);
        while let [first, ..] = list.as_bytes() {
            let length = match first {
                b'#' => length_until(list, b'\n'),
                b'[' | b']' | b' ' | b'\r' | b'\n' => 1,
                _ => length_until(list, b' '),
            };
            let (word, rest) = list.split_at(length);
            match first {
                b'[' => (section, in_heading) = (Class::NONE, true),
                b']' => in_heading = false,
                b'#' | b' ' | b'\r' | b'\n' => {}
                _ if in_heading => section = section.with(class_named(word)),
                _ => {
                    let key = Key::EMPTY.then(word);
                    let slot = self.slot(key);
                    (self.keys[slot], self.classes[slot]) =
                        (key.0, self.classes[slot].with(section));
                    entries += 1;
                }
            }
            list = rest;
        }
        entries
    }

    /// The slot that holds the key, or the empty one where it would go.
    const fn slot(&self, key: Key) -> usize {
        let mut slot = (key.0 ^ key.0 >> 32) as usize % SLOTS;
        while self.keys[slot] != 0 && self.keys[slot] != key.0 {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}

/// Bytes up to `end`, a closing bracket or the end of the line.
const fn length_until(text: &str, end: u8) -> usize {
    let (bytes, mut length) = (text.as_bytes(), 0);
    while length < bytes.len()
        && bytes[length] != end
        && !matches!(bytes[length], b']' | b'\r' | b'\n')
    {
        length += 1;
    }
    length
}

const fn class_named(name: &str) -> Class {
    let (key, mut names) = (Key::EMPTY.then(name), NAMES);
    while let [(known, class), rest @ ..] = names {
        if known.len() == name.len() && Key::EMPTY.then(known).0 == key.0 {
            return *class;
        }
        names = rest;
    }
    panic!("a heading in a word list names an unknown class")
}
