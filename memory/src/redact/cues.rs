//! Finds the entries of a table in text, with an index that is built at compile time.

const SLOT_BITS: u32 = 14;

pub(super) struct Cues<T: 'static> {
    table: &'static [(&'static str, T)],
    /// By the hash of three bytes: one more than the first entry that may start with them, or 0.
    first: [u8; 1 << SLOT_BITS],
    /// By that number: one more than the last such entry.
    last: [u8; 256],
}

impl<T> Cues<T> {
    /// Takes at most 255 cues of two or more bytes. Of two that match, the earlier one wins.
    pub(super) const fn new(table: &'static [(&'static str, T)]) -> Self {
        assert!(table.len() <= u8::MAX as usize);
        let mut first = [0; 1 << SLOT_BITS];
        let mut last = [0; 256];
        let mut row = 1;
        while row <= table.len() {
            let cue = table[row - 1].0.as_bytes();
            let (mut third, end) = if cue.len() > 2 { (cue[2], cue[2] + 1) } else { (0, u8::MAX) };
            while third < end {
                let first = &mut first[slot(cue[0], cue[1], third)];
                if *first == 0 {
                    *first = row as u8;
                }
                last[*first as usize] = row as u8;
                third += 1;
            }
            row += 1;
        }
        Self { table, first, last }
    }

    /// Calls `read` with the offset and the entry of each cue, in any ASCII letter case.
    /// `read` returns how far it has dealt with the text; cues before that are passed over.
    pub(super) fn scan(
        &self,
        text: &str,
        mut read: impl FnMut(usize, &'static str, &T) -> Option<usize>,
    ) {
        let bytes = text.as_bytes();
        let mut from = 0;
        while let Some((at, first)) = self.next_candidate(bytes, from) {
            let is_here = |cue: &str| {
                bytes[at..].get(..cue.len()).is_some_and(|b| b.eq_ignore_ascii_case(cue.as_bytes()))
            };
            let rows = &self.table[first - 1..usize::from(self.last[first])];
            let row = rows.iter().find(|(cue, _)| is_here(cue));
            from = row.and_then(|(cue, entry)| read(at, cue, entry)).unwrap_or(0).max(at + 1);
        }
    }

    fn next_candidate(&self, bytes: &[u8], from: usize) -> Option<(usize, usize)> {
        let candidate = |at, a, b, c| {
            let first = self.first[slot(a, b, c)];
            (first > 0).then_some((at, usize::from(first)))
        };
        let rest = bytes.get(from..)?;
        let mut triples = rest.windows(3).zip(from..);
        triples.find_map(|(three, at)| candidate(at, three[0], three[1], three[2])).or_else(|| {
            let [a, b] = *rest.last_chunk()?;
            candidate(bytes.len() - 2, a, b, 0)
        })
    }
}

const fn slot(a: u8, b: u8, c: u8) -> usize {
    let lowercase = u32::from_le_bytes([a, b, c, 0]) | 0x0020_2020;
    (lowercase.wrapping_mul(0x9E37_79B1) >> (32 - SLOT_BITS)) as usize
}
