//! Brings what earlier releases stored up to date.

use foldhash::HashSet;
use skyline_core::{Checkpoint, NEVER, Window};
use skyline_text::Notation;

use super::{KeyedRow, append, v1, v2, v3};
use crate::filter::{Operand, parts};
use crate::intake::Intake;
use crate::labels;

/// Rewrites a filter that was stored with version 1 or 2 of an intake, so that it still means what
/// it meant then: text is this very text, and a comma in a number is no list.
pub fn migrate_filter(filter: &str) -> String {
    let Ok((.., value)) = parts(filter) else { return filter.into() };
    let quote = if value.contains('"') { '\'' } else { '"' };
    let rewritten = match (Operand::parse(value), Notation::default().plain(value)) {
        (Ok(Operand::Text(text)), _) if text == value => format!("{quote}{text}{quote}"),
        (Ok(Operand::Value(_)), Ok(Some((digits, unit)))) => digits + &String::from_iter(unit),
        _ => value.into(),
    };
    let filter = filter.trim_end();
    format!("{}{rewritten}", &filter[..filter.len() - value.len()])
}

impl Intake {
    /// As [`restore`](Self::restore), for version 1 or 2 at the start of `bytes`. Returns the bytes
    /// that follow.
    pub fn restore_old<'a>(&mut self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let (old, rest) = postcard::take_from_bytes::<v1::Intake>(bytes).ok()?;
        let has_withdrawals = self.query().has_withdrawals();
        let (added, rest) = match has_withdrawals {
            true => postcard::take_from_bytes(rest).ok()?,
            false => (v2::Intake { held: vec![(vec![], true); old.held.len()], filtered: 0 }, rest),
        };
        (added.held.len() == old.held.len()).then_some(())?;
        let has_expiries = self.query().window == Window::PerRow;
        let held = old.held.iter().zip(&added.held).map(|(row, (key, arrives))| {
            let migrated = v3::Row {
                values: (&row.values).into(),
                time: Some(row.time),
                expiry: has_expiries.then_some(row.until.unwrap_or(NEVER)),
                group: &row.group,
                key,
                arrives: has_withdrawals.then_some(*arrives),
                record: &row.record,
                doubt: None,
            };
            (row.turn, migrated)
        });
        let (read, skipped, dropped) = (old.read, old.skipped, old.dropped);
        let filtered = added.filtered;
        let state = v3::State {
            decimal: old.decimal,
            date_order: old.date_order,
            doubts_points: old.doubts_points,
            numbers: old.numbers,
            time_style: old.time_style,
            latest: old.latest,
            watermark: old.watermark,
            waiting: Vec::new(),
            counts: v3::Counts { read, skipped, dropped, filtered, strays: 0, blanks_filtered: 0 },
        };
        self.restore_from(v3::Intake { state, held: held.collect(), taken: old.taken })?;
        Some(rest)
    }

    /// Respells the groups and keys of the held rows, and those in a [`Watch`](crate::Watch)'s
    /// checkpoint. `respell` gets a row's record if the row is an arrival, one of the
    /// [query's columns](crate::Query::names), and that column's field as it was spelled.
    ///
    /// A label stays as it is if another row already has its new spelling, since the checkpoint's
    /// rows were chosen, and its changes printed, with the two apart.
    pub fn respell_labels(
        &mut self,
        checkpoint: &mut Checkpoint,
        respell: impl Fn(Option<&[u8]>, usize, &[u8]) -> Vec<u8>,
    ) {
        let query = self.query();
        let starts = [query.group_columns().start, query.key_columns().start];
        let is_keyed = !query.question.key.is_empty();
        let mut taken = [HashSet::default(), HashSet::default()];
        for (group, payload) in checkpoint.groups_and_payloads() {
            taken[0].insert(group.clone());
            let row = postcard::from_bytes::<KeyedRow<'_>>(payload).ok().filter(|_| is_keyed);
            taken[1].extend(row.map(|row| row.key.to_vec()));
        }
        let [group_of, key_of] = [0, 1].map(|kind| {
            let (respell, taken) = (&respell, &taken[kind]);
            move |label: &[u8], record: Option<&[u8]>| {
                let new = labels::respelled(label, |field, text| {
                    respell(record, starts[kind] + field, text)
                });
                if taken.contains(label) && taken.contains(&new) { label.to_vec() } else { new }
            }
        });
        for (group, payload) in checkpoint.groups_and_payloads() {
            if !is_keyed {
                *group = group_of(group, Some(payload));
            } else if let Ok(KeyedRow { id, key, record }) = postcard::from_bytes(payload) {
                *group = group_of(group, Some(record));
                let key = &key_of(key, Some(record));
                *payload = append(Vec::new(), &KeyedRow { id, key, record });
            }
        }
        for row in self.held_rows() {
            let record = Some(&*row.record.bytes).filter(|_| row.arrives != Some(false));
            (row.group, row.key) = (group_of(&row.group, record), key_of(&row.key, record));
        }
    }
}
