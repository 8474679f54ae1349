//! The word lists as a hash table that the compiler fills, so that nothing is set up at run time.

use super::{Class, Entry, HEADINGS, Key, LISTS, Role};

const SLOTS: usize = 4096;

#[allow(long_running_const_eval, reason = "bounded by the length of the lists")]
static TABLE: Table = Table::read();

pub fn find(key: Key) -> Option<Entry> {
    TABLE.entries[TABLE.slot(key)]
}

struct Table {
    keys: [u64; SLOTS],
    entries: [Option<Entry>; SLOTS],
    filled: usize,
}

impl Table {
    const fn read() -> Self {
        assert!(LISTS.len() <= u16::MAX as usize, "places in the lists no longer fit 16 bits");
        let mut table = Self { keys: [0; SLOTS], entries: [None; SLOTS], filled: 0 };
        let (mut role, mut line) = (Role::Word, 0);
        while line < LISTS.len() {
            let end = next(b'\n', line, LISTS.len());
            match LISTS.as_bytes()[line] {
                b'#' => {}
                b'[' => role = heading(key(line + 1, next(b']', line, end))),
                _ => table.add_line(role, line, end),
            }
            line = end + 1;
        }
        table
    }

    const fn add_line(&mut self, role: Role, line: usize, end: usize) {
        let mut group = if role.is_class() { next(b':', line, end) + 2 } else { line };
        while group < end {
            let group_end = next(b' ', group, end);
            // A name that is in several classes keeps the meaning of its first mention.
            let sense = match self.entries[self.slot(key(group, next(b'|', group, group_end)))] {
                Some(known) => known.group,
                None => group as u16,
            };
            while group < group_end {
                let word_end = next(b'|', group, group_end);
                self.add(key(group, word_end), role, sense, line as u16);
                group = word_end + 1;
            }
            group = group_end + 1;
        }
    }

    const fn add(&mut self, key: Key, role: Role, group: u16, line: u16) {
        let slot = self.slot(key);
        let mut entry = match self.entries[slot] {
            Some(known) => known,
            None => {
                self.filled += 1;
                assert!(self.filled < SLOTS * 3 / 4, "the lists have outgrown SLOTS");
                Entry { role, group, classes: [None; 3], is_runner: false, ecosystem: None }
            }
        };
        entry.is_runner |= matches!(role, Role::Runner);
        if matches!(role, Role::Ecosystem) {
            entry.ecosystem = Some(line);
        }
        if role.is_class() {
            let mut free = 0;
            while entry.classes[free].is_some() {
                free += 1;
            }
            entry.classes[free] =
                Some(Class { line, is_exclusive: matches!(role, Role::Exclusive) });
        }
        (self.keys[slot], self.entries[slot]) = (key.0, Some(entry));
    }

    const fn slot(&self, key: Key) -> usize {
        let mut slot = (key.0 >> 24) as usize % SLOTS;
        while self.entries[slot].is_some() && self.keys[slot] != key.0 {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}

/// Where the next `byte` is in the lists, or `end`.
const fn next(byte: u8, mut at: usize, end: usize) -> usize {
    let bytes = LISTS.as_bytes();
    while at < end && bytes[at] != byte {
        at += 1;
    }
    at
}

const fn key(start: usize, end: usize) -> Key {
    Key::of(LISTS.split_at(end).0.split_at(start).1.trim_ascii_end())
}

const fn heading(name: Key) -> Role {
    let mut at = 0;
    while Key::of(HEADINGS[at].0).0 != name.0 {
        at += 1;
    }
    HEADINGS[at].1
}
