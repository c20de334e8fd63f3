//! Finds the row that stands in a newcomer's way.

use super::State;
use crate::{Relation, RowId, Tick, is_live};

/// A member that beats or equals a key. In a reverse skyline, a member that equals the key, or else
/// any live row that excludes it. See [`State::rival`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rival {
    /// The rival's arrival number.
    pub row: RowId,
    /// Whether the rival's key equals the key that was asked about.
    pub is_equal: bool,
}

/// Looks at every retained row.
pub(super) fn scan<S: State + ?Sized>(
    state: &S,
    relation: &Relation,
    now: Tick,
    key: &[f64],
) -> Option<Rival> {
    let (mut members, mut found) = (Vec::new(), None::<Rival>);
    state.members(&mut |row| members.push(row));
    members.sort_unstable();
    state.retained(&mut |row| {
        let is_equal = row.key == key;
        let stands = || {
            members.binary_search(&row.id).is_ok()
                || (relation.reverse_point().is_some() && is_live(row.expiry, now))
        };
        if is_equal && members.binary_search(&row.id).is_ok() {
            found = Some(Rival { row: row.id, is_equal });
        } else if found.is_none() && relation.excludes(row.key, key) && stands() {
            found = Some(Rival { row: row.id, is_equal: false });
        }
    });
    found
}
