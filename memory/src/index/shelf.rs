//! Shelves: small records of one length, by `seq`, packed into blocks.
//!
//! A search reads one for every turn, and SQLite gives them several times faster this way than as
//! a row each.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Index;

/// A block holds the records whose `seq` differ only in the last byte. It is the length of a
/// record, and then each record behind that byte.
const BLOCK_BITS: u32 = 8;

impl Index {
    /// Adds or replaces `records`, which are in order of `seq` or the reverse.
    pub fn shelve(&self, shelf: &str, records: Vec<(i64, Vec<u8>)>) -> Result<()> {
        for records in records.chunk_by(|a, b| a.0 >> BLOCK_BITS == b.0 >> BLOCK_BITS) {
            self.rewrite_block(shelf, records[0].0, |slots| {
                slots.extend(records.iter().map(|(seq, record)| (*seq as u8, record.clone())));
            })?;
        }
        Ok(())
    }

    pub fn unshelve(&self, shelf: &str, seq: i64) -> Result<()> {
        self.rewrite_block(shelf, seq, |slots| drop(slots.remove(&(seq as u8))))
    }

    pub fn clear_shelf(&self, shelf: &str) -> Result<()> {
        self.run("DELETE FROM shelves WHERE shelf = ?", [shelf]).map(drop)
    }

    /// In order of `seq`.
    pub fn each_shelved(&self, shelf: &str, mut visit: impl FnMut(i64, &[u8])) -> Result<()> {
        let sql = "SELECT block, records FROM shelves WHERE shelf = ? ORDER BY block";
        let blocks = self.rows(sql, [shelf], |row| {
            let first = row.get::<_, i64>(0)? << BLOCK_BITS;
            for (slot, record) in slots(row.get_ref(1)?.as_bytes()?) {
                visit(first + i64::from(slot), record);
            }
            Ok(())
        });
        blocks.map(drop)
    }

    fn rewrite_block(
        &self,
        shelf: &str,
        seq: i64,
        change: impl FnOnce(&mut BTreeMap<u8, Vec<u8>>),
    ) -> Result<()> {
        let key = (shelf, seq >> BLOCK_BITS);
        let sql = "SELECT records FROM shelves WHERE shelf = ? AND block = ?";
        let before: Vec<u8> = self.value(sql, key)?.unwrap_or_default();
        let mut records = slots(&before).map(|(slot, record)| (slot, record.to_vec())).collect();
        change(&mut records);
        let length = records.values().next().map_or(0, Vec::len) as u16;
        let mut after = length.to_le_bytes().to_vec();
        for (slot, record) in records {
            after.push(slot);
            after.extend(record);
        }
        self.run("INSERT OR REPLACE INTO shelves VALUES (?, ?, ?)", (key.0, key.1, after)).map(drop)
    }
}

fn slots(block: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let (length, slots) = block.split_first_chunk().unwrap_or((&[0, 0], &[]));
    slots
        .chunks_exact(1 + usize::from(u16::from_le_bytes(*length)))
        .map(|slot| (slot[0], &slot[1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_in_order_across_blocks_and_changes() {
        let index = Index::scratch().unwrap();
        let records = |seqs: &[i64], mark| seqs.iter().map(|&seq| (seq, vec![mark; 3])).collect();
        index.shelve("a", records(&[70_000, 256, 255, 1], 1)).unwrap();
        index.shelve("a", records(&[255, 257], 2)).unwrap();
        index.shelve("b", records(&[2], 3)).unwrap();
        index.unshelve("a", 70_000).unwrap();
        let mut found = Vec::new();
        index.each_shelved("a", |seq, record| found.push((seq, record.to_vec()))).unwrap();
        assert_eq!(
            found,
            [(1, 1), (255, 2), (256, 1), (257, 2)].map(|(seq, mark)| (seq, vec![mark; 3]))
        );
    }
}
