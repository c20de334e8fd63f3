//! Reads one worker's shards, keeps their local skylines, and sends the worker the rows that enter
//! those skylines.
//!
//! The reader has a thread of its own, so that the worker goes on merging while a shard blocks.

use std::cell::Cell;
use std::sync::mpsc::SyncSender;
use std::thread::Thread;

use skyline_core::{Changes, NEVER, Row, SkylineOf, Tick, Window};
use skyline_engine::Engine;

use crate::conventions::Convention;
use crate::rows::{Label, Offer};
use crate::{Cluster, ClusterError, Shard, ShardRowId};

/// The most rows in an epoch. Epochs are large because timely's overhead is mostly per epoch, and
/// hardly per row.
const EPOCH: usize = 8192;

#[derive(Debug, Default)]
pub(crate) struct Epoch {
    pub(crate) offers: Vec<Offer>,
    pub(crate) conventions: Vec<Convention>,
    /// The time of the latest row or clock tick read in this epoch, if there was one.
    pub(crate) reached: Option<Tick>,
    /// No offer in a later epoch has a time before this. `None` once all of the worker's shards
    /// have ended.
    pub(crate) frontier: Option<Tick>,
    pub(crate) rows: u64,
}

/// What is kept of each row so that it can be forwarded, should it ever enter the local skyline.
#[derive(Debug)]
struct Local {
    /// The row's values, group key and payload, in one allocation.
    bytes: Vec<u8>,
    group_length: usize,
    arrived: Tick,
    expiry: Tick,
    /// Prevents a second offer: a row can enter twice, if the row that evicts it expires first.
    forwarded: Cell<bool>,
}

struct Source {
    number: usize,
    shard: Box<dyn Shard>,
    skyline: SkylineOf<Local>,
}

pub(crate) struct Outbox {
    pub(crate) epochs: SyncSender<Epoch>,
    pub(crate) worker: Thread,
}

impl Outbox {
    fn send(&self, epoch: Epoch) {
        // The worker is gone only if the run has failed, and then nobody is listening.
        let _ = self.epochs.send(epoch);
        self.worker.unpark();
    }
}

pub(crate) fn read(
    cluster: &Cluster,
    shards: Vec<(usize, Box<dyn Shard>)>,
    outbox: &Outbox,
) -> Result<(), ClusterError> {
    let window = if cluster.window == Window::Unbounded { Window::PerRow } else { cluster.window };
    let mut sources = Vec::new();
    for (number, shard) in shards {
        sources.push(Source {
            number,
            shard,
            skyline: SkylineOf::new(Engine::new(), cluster.relation.clone(), window)?,
        });
    }
    let (now, width) = (|source: &Source| source.skyline.skyline().now(), cluster.relation.width());
    // Reading the shard that is furthest behind keeps the frontier moving.
    while let Some(index) = (0..sources.len()).min_by_key(|&index| now(&sources[index])) {
        let mut source = sources.swap_remove(index);
        let others = sources.iter().map(now).min();
        let mut epoch = Epoch::default();
        if source.read_epoch(cluster, others, &mut epoch, outbox)? {
            sources.push(source);
        } else {
            // This shard has ended, but its rows go on expiring while other shards run. How long
            // they will run is not known yet, so every future promotion is sent now, and the
            // mergers apply only those whose time the stream reaches.
            forward(source.number, width, source.skyline.advance(NEVER)?, &mut epoch.offers);
        }
        outbox.send(Epoch { frontier: sources.iter().map(now).min(), ..epoch });
    }
    outbox.send(Epoch::default());
    Ok(())
}

impl Source {
    /// Reads up to `EPOCH` rows into `epoch`, and returns `false` if the shard has ended. `others`
    /// is the earliest clock among the worker's other shards.
    fn read_epoch(
        &mut self,
        cluster: &Cluster,
        others: Option<Tick>,
        epoch: &mut Epoch,
        outbox: &Outbox,
    ) -> Result<bool, ClusterError> {
        for _ in 0..EPOCH {
            let (now, number) =
                (self.skyline.skyline().now(), self.skyline.skyline().arrivals() + 1);
            let mut flushed = false;
            let mut flush = || {
                outbox.send(Epoch {
                    frontier: Some(now.min(others.unwrap_or(now))),
                    ..std::mem::take(epoch)
                });
                flushed = true;
            };
            let shard = self.number;
            let row = self.shard.next_row(&mut flush);
            let Some(row) = row.map_err(|cause| ClusterError::Shard { shard, cause })? else {
                return Ok(false);
            };
            let refused = |cause| ClusterError::Row { row: ShardRowId { shard, number }, cause };

            epoch.conventions.extend(
                row.conventions.iter().cloned().map(|(topic, value)| Convention {
                    shard,
                    topic,
                    value,
                }),
            );
            let Some(values) = row.values else {
                let changes = self.skyline.advance(row.time).map_err(refused)?;
                forward(shard, cluster.relation.width(), changes, &mut epoch.offers);
                epoch.reached = Some(row.time);
                break;
            };
            if cluster.window == Window::Unbounded && row.until.is_some() {
                return Err(refused(skyline_core::Error::UnexpectedExpiry));
            }
            let expiry = cluster.window.expiry(row.time, row.until);
            let mut bytes =
                Vec::with_capacity(8 * values.len() + row.group.len() + row.payload.len());
            values.iter().for_each(|value| bytes.extend(value.to_le_bytes()));
            bytes.extend_from_slice(row.group);
            bytes.extend_from_slice(row.payload);
            let local = Local {
                bytes,
                group_length: row.group.len(),
                arrived: row.time,
                expiry,
                forwarded: Cell::new(false),
            };
            let plain = Row::new(values).at(row.time).group(row.group);
            let changes =
                self.skyline.push(row.until.map_or(plain, |until| plain.until(until)), local);
            forward(shard, values.len(), changes.map_err(refused)?, &mut epoch.offers);
            (epoch.reached, epoch.rows) = (Some(row.time), epoch.rows + 1);
            // This shard may block again, so give the worker's other shards a turn: one of them may
            // be further behind.
            if flushed && others.is_some() {
                break;
            }
        }
        Ok(true)
    }
}

fn forward(shard: usize, width: usize, changes: Changes<'_, Local>, offers: &mut Vec<Offer>) {
    for (change, local) in
        changes.filter(|(change, local)| change.diff() == 1 && !local.forwarded.replace(true))
    {
        let (values, rest) = local.bytes.split_at(8 * width);
        let (group, payload) = rest.split_at(local.group_length);
        offers.push(Offer {
            at: change.at(),
            values: values.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect(),
            group: group.into(),
            label: Label {
                id: (shard, change.row()),
                arrived: local.arrived,
                expiry: local.expiry,
                payload: payload.into(),
            },
        });
    }
}
