//! Numbers the groups of rows at rest.

use std::hash::BuildHasher;

use foldhash::HashMap;
use hashbrown::HashTable;

use crate::batch::Batch;
use crate::block::Block;
use crate::column::{Column, Identity};
use crate::labels::Labels;

/// Keys below this are looked up by position, and not by hash.
const KEYS: f64 = (1 << 20) as f64;

/// Gives each group a code, from 0. Groups are told apart by their labels alone, so they compare as they print.
#[derive(Debug, Default)]
pub(crate) struct GroupCodes {
    /// Each code's label.
    pub(crate) labels: Labels,
    by_label: HashTable<u32>,
    /// The codes of the fields of `last_column`, so that a field is spelled as a label only once.
    by_identity: HashMap<Identity, u32>,
    /// The same for the fields that have small [keys](Column::keys), each code plus one.
    by_key: Vec<u32>,
    last_column: Option<Column>,
}

impl GroupCodes {
    /// Appends the code of each of a batch's rows.
    pub(crate) fn read(&mut self, batch: &Batch, codes: &mut Vec<u32>) {
        let (columns, records) = (batch.group_columns(), &batch.rows.records);
        let ([column], []) = (columns, &*batch.carried) else {
            return codes.extend((0..batch.len()).map(|row| self.of_label(batch.group(row))));
        };
        let last_column = self.last_column.replace(column.clone());
        if !last_column.is_some_and(|it| it.shares_identities_with(column)) {
            self.by_identity.clear();
            self.by_key.clear();
        }
        codes.reserve(records.len());
        // Rows that were put back in time order cannot be read in bulk.
        let keys = (batch.query.question.lateness == 0).then(|| column.keys(records)).flatten();
        let keys =
            keys.filter(|keys| keys.iter().fold(true, |all, key| all & (0.0..KEYS).contains(key)));
        let Some(keys) = keys else {
            return column.identify(records, |record, identity| {
                let known = identity.and_then(|it| self.by_identity.get(&it).copied());
                codes
                    .push(known.unwrap_or_else(|| self.of_new_identity(columns, record, identity)));
            });
        };
        codes.extend(records.iter().zip(keys).map(|(&record, key)| {
            let key = key as u32 as usize;
            if self.by_key.get(key).is_none_or(|&known| known == 0) {
                self.by_key.resize(self.by_key.len().max(key + 1), 0);
                self.by_key[key] = self.of_record(columns, record) + 1;
            }
            self.by_key[key] - 1
        }));
    }

    #[cold]
    fn of_new_identity(&mut self, columns: &[Column], record: u32, own: Option<Identity>) -> u32 {
        let code = self.of_record(columns, record);
        // In a sparse table, a lookup seldom takes a second step that the processor cannot foresee.
        self.by_identity.reserve((8 * self.by_identity.len()).min(1024));
        self.by_identity.extend(own.zip(Some(code)));
        code
    }

    #[inline(never)]
    fn of_record(&mut self, columns: &[Column], record: u32) -> u32 {
        self.labels.read(columns, record as usize);
        self.of_last_label()
    }

    pub(crate) fn of_label(&mut self, label: &[u8]) -> u32 {
        self.labels.push(label);
        self.of_last_label()
    }

    /// The code of the label that has just been added, which is taken back unless it is new.
    fn of_last_label(&mut self) -> u32 {
        let (last, hasher) = (self.labels.len() as u32 - 1, self.by_identity.hasher());
        let label = |code: &u32| self.labels.get(*code as usize);
        let hash = |code: &u32| hasher.hash_one(label(code));
        let entry = self.by_label.entry(hash(&last), |it| label(it) == label(&last), hash);
        let code = *entry.or_insert(last).get();
        if code != last {
            self.labels.pop();
        }
        code
    }
}

/// A code from 0 for each record of some blocks. Records share one if a query would put them in one group by
/// all the blocks' columns.
pub fn group_codes(blocks: &[Block]) -> Vec<u32> {
    let mut codes = GroupCodes::default();
    let records =
        blocks.iter().flat_map(|block| (0..block.len() as u32).map(move |record| (block, record)));
    records.map(|(block, record)| codes.of_record(&block.columns, record)).collect()
}

/// For each record of some blocks, whose columns all name groups, a hash of its group. It is the same in every
/// process, and for every spelling of one group.
pub fn group_hashes(blocks: &[Block]) -> impl Iterator<Item = u32> {
    let mut label = Labels::default();
    blocks.iter().flat_map(|block| (0..block.len()).map(move |record| (block, record))).map(
        move |(block, record)| {
            label.pop();
            label.read(block.columns(), record);
            crc32fast::hash(label.get(0))
        },
    )
}
