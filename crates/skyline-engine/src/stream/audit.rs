//! Recomputes what each structure caches, and checks these invariants. The tests do so after every call.
//!
//! - No two live points have equal keys.
//! - A point's wake is no earlier than the expiry of any point that beats it, and no later than the expiry
//!   of the last row that beats it. So the points that are awake are exactly the skyline.
//! - A waiting row is beaten until its epoch's deadline, and a deferred row until its deferral is due.
//! - A guard is a row of the stream, and lives until the deadline.
//! - Each point has an alarm for its next event: its wake, or the expiry of one of its rows.
//! - A staircase's steps are in order, and each sleeper is beaten until its wake.

use skyline_core::Tick;

use crate::stream::candidates::Candidates;
use crate::stream::indexed::Indexed;
use crate::stream::state::Live;

impl Live {
    pub(crate) fn audit(&self) {
        match self {
            Self::Flat(small) => small.flat.audit(&small.context.space.relation),
            Self::Indexed(indexed) => indexed.audit(),
            Self::TwoColumns(state) => state.audit(),
        }
    }
}

impl Indexed {
    fn audit(&self) {
        let Self { guards, epoch, candidates, .. } = self;
        candidates.audit();
        assert_eq!(self.next_event(), candidates.next_due().min(epoch.deadline));
        let (relation, width) = (&candidates.space.relation, candidates.space.width());
        let held: Vec<_> = candidates.rows().chain(epoch.waiting(width)).collect();
        let beaten_until = |key: &[f64]| {
            let rivals = held.iter().filter(|rival| relation.excludes(rival.key, key));
            rivals.map(|rival| rival.expiry).max().unwrap_or(Tick::MIN)
        };
        for (key, tag) in candidates.index.points() {
            let wake = candidates.schedule.wake(tag.slot).unwrap_or(Tick::MIN);
            assert!(
                wake <= beaten_until(&key[..width]),
                "a point sleeps for longer than it is beaten"
            );
        }
        for (due, deferral) in candidates.deferrals.iter() {
            let mut live = deferral.rows().filter(|(_, row)| row.expiry > due);
            assert!(
                live.all(|(key, _)| beaten_until(&key[..width]) >= due),
                "a deferral is due too late"
            );
        }
        assert_eq!(epoch.waiting(width).count(), epoch.waiting_len());
        for row in epoch.waiting(width) {
            assert!(row.expiry > epoch.deadline && beaten_until(row.key) >= epoch.deadline);
        }
        for (key, expiry) in guards.audit().filter(|&(_, expiry)| expiry > candidates.index.clock) {
            let is_held = held.iter().any(|row| row.key == key && row.expiry >= expiry);
            assert!(is_held || beaten_until(key) >= expiry, "a guard is no row of the stream");
            assert!(
                epoch.room == 0 || expiry >= epoch.deadline,
                "a guard expires within its epoch"
            );
        }
    }
}

impl Candidates {
    fn audit(&self) {
        let Self { space, index, schedule, deferrals, .. } = self;
        index.audit(space);
        deferrals.audit(space, index.clock);
        let points: Vec<_> =
            index.points().map(|(key, tag)| (&key[..space.width()], tag)).collect();
        schedule.audit(points.iter().map(|(_, tag)| (tag.slot, tag.expiry)), index.clock);
        for &(key, tag) in &points {
            assert_eq!(
                points.iter().filter(|other| other.0 == key).count(),
                1,
                "copies share a point"
            );
            let wake = schedule.wake(tag.slot).unwrap_or(index.clock);
            let mut rivals = points.iter().filter(|rival| space.relation.excludes(rival.0, key));
            assert!(rivals.all(|rival| rival.1.expiry <= wake), "a point wakes while it is beaten");
        }
    }
}
