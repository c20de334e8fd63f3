//! Merges forwarded rows into the global skyline of one worker's groups, and nets the changes at
//! each time.

use std::collections::BTreeMap;

use skyline_core::algorithm::net;
use skyline_core::{Changes, Error, Relation, Row, RowId, SkylineOf, Tick, Window};
use skyline_engine::Engine;

use crate::rows::{Label, Offer, ToMerger, ToPrinter};

type Moment = (Tick, (usize, RowId));

#[derive(Debug)]
pub(crate) struct Merger {
    skyline: SkylineOf<Label>,
    waiting: BTreeMap<Moment, Offer>,
    /// The latest time of any row in any shard. The clock never passes it, so the end of the input
    /// does not expire the final skyline.
    reached: Option<Tick>,
    wants_changes: bool,
}

impl Merger {
    pub(crate) fn new(relation: Relation, wants_changes: bool) -> Result<Self, Error> {
        let skyline = SkylineOf::new(Engine::new(), relation, Window::PerRow)?;
        Ok(Self { skyline, waiting: BTreeMap::new(), reached: None, wants_changes })
    }

    pub(crate) fn receive(&mut self, message: ToMerger) {
        match message {
            ToMerger::Offer(offer) => drop(self.waiting.insert((offer.at, offer.label.id), offer)),
            ToMerger::Reached(time) => self.reached = self.reached.max(Some(time)),
        }
    }

    /// Processes every time before `frontier`, and returns the net changes. `None` means that the
    /// input has ended: all remaining times are processed, and the final members are returned too.
    pub(crate) fn settle(&mut self, frontier: Option<Tick>) -> Result<Vec<ToPrinter>, Error> {
        let mut reports = Vec::new();
        if let Some(last) =
            frontier.map_or(self.reached, |frontier| frontier.checked_sub(1).min(self.reached))
        {
            let mut note = |changes: Changes<'_, Label>| {
                let wanted = changes.filter(|_| self.wants_changes);
                reports.extend(
                    wanted.map(|(change, label)| (change.at(), change.diff(), label.clone())),
                );
            };
            while let Some(first) = self.waiting.first_entry().filter(|first| first.key().0 <= last)
            {
                let Offer { at, values, group, label } = first.remove();
                note(
                    self.skyline
                        .push(Row::new(&values).at(at).until(label.expiry).group(&group), label)?,
                );
            }
            note(self.skyline.advance(last)?);
        }
        let members = if frontier.is_none() { self.skyline.members() } else { Vec::new() };
        let changes = net(&mut reports, |(at, _, label)| (*at, label.id)).cloned();
        let changes = changes.map(|(at, diff, label)| ToPrinter::Change(at, diff, label));
        Ok(changes.chain(members.into_iter().cloned().map(ToPrinter::Member)).collect())
    }
}
