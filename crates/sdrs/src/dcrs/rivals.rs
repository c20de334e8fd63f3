//! The index that answers window queries.

use skyline_core::Relation;

use super::tree::Live;

/// The rows of an orthant's first and second skylines, sorted by their distance from the query point
/// in each column. A window query scans the column in which the fewest rows are near enough.
#[derive(Debug, Default)]
pub(super) struct Rivals {
    /// In arrival order.
    rows: Vec<u64>,
    columns: Vec<Vec<(f64, u64)>>,
}

fn distances<'a>(relation: &'a Relation, key: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    key.iter().zip(relation.reverse_point().unwrap_or_default()).map(|(value, q)| (value - q).abs())
}

/// The rows of one sorted list that another lacks.
pub(super) fn not_in<'a>(rows: &'a [u64], others: &'a [u64]) -> impl Iterator<Item = u64> + 'a {
    let mut others = others.iter().peekable();
    rows.iter().copied().filter(move |row| {
        while others.next_if(|other| *other < row).is_some() {}
        others.peek() != Some(&row)
    })
}

impl Rivals {
    /// Makes `rows` the indexed rows. The rows that this removes must still be live, for their keys.
    pub(super) fn replace(&mut self, live: &Live, mut rows: Vec<u64>) {
        rows.sort_unstable();
        self.columns.resize(live.relation.width(), Vec::new());
        for row in not_in(&self.rows, &rows).chain(not_in(&rows, &self.rows)) {
            for (column, distance) in
                self.columns.iter_mut().zip(distances(&live.relation, live.key(row)))
            {
                let place = column.partition_point(|entry| *entry < (distance, row));
                if column.get(place).is_some_and(|entry| entry.1 == row) {
                    column.remove(place);
                } else {
                    column.insert(place, (distance, row));
                }
            }
        }
        self.rows = rows;
    }

    /// Whether an indexed row excludes `row`. Rounding keeps the order of distances, so none is missed.
    pub(super) fn exclude(&self, live: &Live, row: u64) -> bool {
        let key = live.key(row);
        let within =
            self.columns.iter().zip(distances(&live.relation, key)).map(|(column, distance)| {
                &column[..column.partition_point(|entry| entry.0 <= 2.0 * distance)]
            });
        let fewest = within.min_by_key(|rivals| rivals.len()).unwrap_or_default();
        let excludes =
            |&(_, rival): &(f64, u64)| rival != row && live.relation.excludes(live.key(rival), key);
        let found = fewest.iter().position(excludes);
        live.meter.add_tests(found.map_or(fewest.len(), |position| position + 1));
        found.is_some()
    }
}
