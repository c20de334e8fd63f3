//! Replays one case on a `SkylineMap` and on the oracle. Which keys to replace and remove is chosen
//! along the way, from the oracle's state.

use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use skyline_core::algorithm::Algorithm;
use skyline_core::{Change, Error, MapChanges, RowId, SkylineMap};

use super::case::{Call, Case, with_batch};
use super::oracle::{Live, Oracle, beats, equals};

/// Each key is the id of the first row that had that key. Each payload is the id of its own row.
type Map = SkylineMap<RowId, RowId>;

struct Replay<'a> {
    case: &'a Case,
    map: Map,
    oracle: Oracle<'a>,
    random: Pcg64Mcg,
    /// The key of each row so far.
    keys: Vec<RowId>,
}

pub(super) fn replay(algorithm: impl Algorithm, case: &Case) -> Result<(), String> {
    let mut map = SkylineMap::new(algorithm, case.relation(), case.window)
        .map_err(|error| format!("the query was refused: {error}"))?;
    let (mut oracle, mut random) = (
        Oracle::new(case),
        Pcg64Mcg::seed_from_u64(case.summary().len() as u64 + case.calls.len() as u64),
    );
    if random.random_bool(0.15) {
        (map, oracle.refuses_duplicates) = (map.distinct(), true);
    }
    let mut replay = Replay { case, map, oracle, random, keys: Vec::new() };
    for (number, call) in case.calls.iter().enumerate() {
        replay.play(call).map_err(|fault| format!("call {number}: {fault}"))?;
    }
    replay.remove_some(replay.oracle.live.len())
}

impl<'a> Replay<'a> {
    fn play(&mut self, call: &'a Call) -> Result<(), String> {
        let calls = self.case.calls.len() as f64;
        if self.random.random_bool(1.0 / (1.0 + calls)) {
            let encode = |key: &RowId, id: &RowId| [key.to_le_bytes(), id.to_le_bytes()].concat();
            let decode = |bytes: Vec<u8>| match bytes.as_chunks().0 {
                &[key, id] => Some((RowId::from_le_bytes(key), RowId::from_le_bytes(id))),
                _ => None,
            };
            self.map.restore(&self.map.checkpoint(&[], encode), decode).map_err(refusal)?;
        }
        if let Some(row) = call.rows().first() {
            let found = self.map.dominator(row.row(self.case.window));
            self.oracle.check_dominator(row, found.map(|found| found.map(|(_, &id)| id)))?;
        }
        self.arrive(call)?;
        // Now and then, remove up to half of the live rows at once, so that the same dominated rows
        // are re-examined again and again.
        let drains = self.random.random_bool(2.0 / (2.0 + calls));
        let removals = if drains {
            self.oracle.live.len() / 2
        } else {
            usize::from(self.random.random_bool(0.15))
        };
        self.remove_some(removals)
    }

    fn arrive(&mut self, call: &'a Call) -> Result<(), String> {
        let (window, first) = (self.case.window, self.keys.len());
        self.oracle.changes.clear();
        for row in call.rows() {
            let key = self.random.random_bool(0.3).then(|| self.aim()).flatten();
            self.oracle.replace(key.and_then(|key| self.latest_row_of(key)), row);
            self.keys.push(key.unwrap_or(self.oracle.arrivals));
        }
        let (map, keys, ids) = (&mut self.map, &self.keys[first..], first as RowId + 1..);
        let changes = match call {
            Call::Push(row) => map.insert(keys[0], row.row(window), ids.start),
            Call::Batch(rows) => {
                with_batch(rows, window, |batch| map.insert_batch(keys.to_vec(), batch, ids))
            }
            Call::Advance(time) => {
                self.oracle.advance(*time);
                map.advance(*time)
            }
        };
        let changes = with_right_payloads(changes.map_err(refusal)?, &self.keys)?;
        self.compare(&changes)
    }

    fn remove_some(&mut self, count: usize) -> Result<(), String> {
        for _ in 0..count {
            let key = self.aim().unwrap_or(0);
            self.oracle.changes.clear();
            self.oracle.remove(self.latest_row_of(key).unwrap_or(0));
            let changes = with_right_payloads(self.map.remove(&key), &self.keys)?;
            self.compare(&changes).map_err(|fault| format!("removing key {key}: {fault}"))?;
        }
        Ok(())
    }

    fn latest_row_of(&self, key: RowId) -> Option<RowId> {
        self.keys.iter().rposition(|&other| other == key).map(|row| row as RowId + 1)
    }

    /// Picks a key to replace or remove: the key of a member, of a row with a duplicate, of a
    /// dominated row that dominates another, or of any row so far.
    fn aim(&mut self) -> Option<RowId> {
        let Self { case: Case { judge, .. }, oracle: Oracle { live, .. }, random, .. } = self;
        let (kind, other) = (random.random_range(0..10), live.iter().choose(random)?);
        let fits = |row: &&Live<'_>| match kind {
            0..5 => row.beaten_by == 0,
            5..7 => row.id != other.id && equals(judge, row.row, other.row),
            7..9 => row.beaten_by > 0 && beats(judge, row.row, other.row),
            _ => false,
        };
        match live.iter().filter(fits).choose(random) {
            Some(row) => Some(self.keys[row.id as usize - 1]),
            None => self.keys.iter().copied().choose(random),
        }
    }

    fn compare(&mut self, changes: &[Change]) -> Result<(), String> {
        self.oracle.check_changes(changes)?;
        let (found, expected) = (
            (self.map.len(), self.map.live_len()),
            (self.oracle.skyline.len(), self.oracle.live.len()),
        );
        if found != expected {
            return Err(format!(
                "the members and live rows number {found:?}, but should be {expected:?}"
            ));
        }
        if self.random.random_bool(0.05) {
            self.oracle.check_members(self.map.iter())
        } else {
            Ok(())
        }
    }
}

fn refusal(error: Error) -> String {
    format!("refused: {error}")
}

fn with_right_payloads(
    changes: MapChanges<'_, RowId, RowId>,
    keys: &[RowId],
) -> Result<Vec<Change>, String> {
    let check = |(change, &key, &id): (Change, &RowId, &RowId)| {
        let is_right = id == change.row() && keys[id as usize - 1] == key;
        is_right.then_some(change).ok_or(format!("{change:?} came with key {key} and payload {id}"))
    };
    changes.map(check).collect()
}
