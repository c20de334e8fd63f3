//! One timely worker. Offers are routed by group to the mergers, and the mergers' changes to worker
//! 0.

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{self, Receiver, SyncSender};

use serde::{Deserialize, Serialize};
use skyline_core::Tick;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::operators::{Exchange, Inspect, Probe};
use timely::dataflow::{InputHandle, ProbeHandle};
use timely::worker::Worker;

use crate::conventions::{Convention, Conventions};
use crate::merger::Merger;
use crate::news::News;
use crate::reader::Epoch;
use crate::rows::{ToMerger, ToPrinter};
use crate::{Cluster, ClusterError, Outcome};

/// A worker gets no more than this many epochs ahead of what has been printed. So a fast shard
/// waits for a slow one, and does not fill the mergers' memory.
const LEAD: usize = 8;

/// Maps a signed tick to timely's unsigned timestamp, preserving order.
fn stamp(tick: Tick) -> u64 {
    tick.abs_diff(Tick::MIN)
}

/// Conventions travel with the offers, so a conflict is seen before any change that it would spoil.
#[derive(Clone, Deserialize, Serialize)]
enum FromReader {
    Merge(ToMerger),
    Check(Convention),
}

type Outbox<T> = InputHandle<u64, CapacityContainerBuilder<Vec<(u64, T)>>>;

/// A dataflow that routes each message to the worker it is addressed to, and tracks which times are
/// complete.
struct Stage<T: timely::ExchangeData + Clone> {
    input: Option<Outbox<T>>,
    probe: ProbeHandle<u64>,
    received: Receiver<T>,
}

impl<T: timely::ExchangeData + Clone> Stage<T> {
    fn new(worker: &mut Worker) -> Self {
        let (mut input, probe, (deliver, received)) =
            (InputHandle::new(), ProbeHandle::new(), mpsc::channel());
        worker.dataflow::<u64, _, _>(|scope| {
            input
                .to_stream(scope)
                .exchange(|(to, _): &(u64, T)| *to)
                .inspect(move |(_, message): &(u64, T)| drop(deliver.send(message.clone())))
                .probe_with(&probe);
        });
        Self { input: Some(input), probe, received }
    }

    /// Sends messages, and promises that no later ones concern a time before `frontier`.
    fn send(&mut self, messages: impl IntoIterator<Item = (u64, T)>, frontier: Option<Tick>) {
        if let Some(input) = &mut self.input {
            messages.into_iter().for_each(|message| input.send(message));
            match frontier {
                Some(frontier) => input.advance_to(stamp(frontier)),
                None => self.input = None,
            }
        }
    }

    /// The time before which every message has been received, or `None` once all messages have.
    fn frontier(&self) -> Option<Tick> {
        self.probe.with_frontier(|frontier| {
            frontier.first().map(|&time| Tick::MIN.wrapping_add_unsigned(time))
        })
    }
}

pub(crate) fn work(
    worker: &mut Worker,
    cluster: &Cluster,
    watching: bool,
    epochs: &Receiver<Epoch>,
    news: &SyncSender<News>,
) -> Result<Outcome, ClusterError> {
    let (mut offers, mut changes) =
        (Stage::<FromReader>::new(worker), Stage::<ToPrinter>::new(worker));
    let mut merger = Merger::new(cluster.relation.clone(), watching)?;
    let (mut outcome, mut in_flight, mut unprinted) =
        (Outcome::default(), VecDeque::new(), BTreeMap::new());
    let (mut merged, mut conventions) = (Some(Tick::MIN), Conventions::default());
    loop {
        let mut idle = true;
        while in_flight
            .pop_front_if(|sent| changes.frontier().is_none_or(|printed| printed >= *sent))
            .is_some()
        {}
        if in_flight.len() < LEAD
            && let Ok(epoch) = epochs.try_recv()
        {
            outcome.rows_read += epoch.rows;
            outcome.rows_exchanged += epoch.offers.len() as u64;
            in_flight.extend(epoch.frontier);
            let routed = epoch
                .offers
                .into_iter()
                .map(|offer| (crc32fast::hash(&offer.group).into(), ToMerger::Offer(offer)));
            let clocks = epoch.reached.into_iter().flat_map(|time| {
                (0..worker.peers() as u64).map(move |to| (to, ToMerger::Reached(time)))
            });
            let merges = routed.chain(clocks).map(|(to, message)| (to, FromReader::Merge(message)));
            let checks = epoch.conventions.into_iter().map(|new| (0, FromReader::Check(new)));
            offers.send(checks.chain(merges), epoch.frontier);
            idle = false;
        }

        for message in offers.received.try_iter() {
            match message {
                FromReader::Merge(message) => merger.receive(message),
                FromReader::Check(new) => conventions.check(&new)?,
            }
        }
        if offers.frontier() != merged {
            merged = offers.frontier();
            changes.send(merger.settle(merged)?.into_iter().map(|message| (0, message)), merged);
            idle = false;
        }

        for message in changes.received.try_iter() {
            match message {
                ToPrinter::Change(at, diff, label) => {
                    drop(unprinted.insert((at, diff, label.id), label))
                }
                ToPrinter::Member(label) => outcome.members.push(label.into_member()),
            }
        }
        let complete = unprinted
            .extract_if(.., |&(at, ..), _| changes.frontier().is_none_or(|frontier| at < frontier));
        let complete: Vec<_> =
            complete.map(|((at, diff, _), label)| label.into_change(at, diff)).collect();
        if !complete.is_empty() {
            let _ = news.send(News::Changes(complete));
        }
        if changes.frontier().is_none() {
            // Keep stepping until the dataflows have shut down, since the other workers need this
            // one's final progress updates.
            while worker.has_dataflows() {
                worker.step_or_park(None);
            }
            return Ok(outcome);
        }
        if idle {
            worker.step_or_park(None)
        } else {
            worker.step()
        };
    }
}
