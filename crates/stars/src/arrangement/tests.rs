//! Checks the arrangement against crossings that are computed directly from the lines' equations.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

impl Arrangement {
    /// Checks the topology, that edges lie on their lines, and that every face is convex and runs
    /// counter-clockwise. Returns the number of edges.
    pub(crate) fn audit(&self) -> usize {
        let dcel = &self.dcel;
        for edge in dcel.audit().0 {
            if dcel.label(edge) != FRAME {
                assert!(self.lines[dcel.label(edge) as usize].side_of(dcel.start(edge)).is_eq());
            }
            if dcel.face(edge) != OUTSIDE {
                let corner = [edge, dcel.next(edge), dcel.next(dcel.next(edge))]
                    .map(|edge| dcel.start(edge));
                let [p, q, r] = corner.map(|point| [point.x, point.y, point.w].map(i128::from));
                let minor = |i: usize, j: usize| q[i] * r[j] - q[j] * r[i];
                assert!(p[0] * minor(1, 2) - p[1] * minor(0, 2) + p[2] * minor(0, 1) > 0);
            }
        }
        dcel.edge_count()
    }
}

fn meet(p: Line, q: Line) -> bool {
    p.a != q.a && (p.a - q.a) * (p.b - q.b) >= 0
}

fn distinct_crossings(lines: &[Line]) -> usize {
    let mut points = BTreeSet::new();
    for (&p, &q) in
        lines.iter().flat_map(|p| lines.iter().map(move |q| (p, q))).filter(|(p, q)| meet(**p, **q))
    {
        let point = p.crossing(q);
        // Identify a crossing by the set of lines through it, since its coordinates are not
        // reduced.
        points.insert(lines.iter().filter(|line| line.side_of(point).is_eq()).collect::<Vec<_>>());
    }
    points.len()
}

/// Random lines. Small coefficients make parallel lines, concurrent lines and crossings on the axis
/// common. The largest coefficients test the arithmetic for overflow.
fn line() -> impl Strategy<Value = Line> {
    let coefficient = || prop_oneof![6 => 0..6, 1 => 19_998..=20_000, 1 => 0..=20_000];
    (coefficient(), coefficient()).prop_map(|(a, b)| Line { a, b })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_stays_exact_as_lines_come_and_go(steps in vec((line(), line()), 1..40)) {
        let (mut arrangement, mut present) = (Arrangement::new(), BTreeMap::new());
        for (label, (line, query)) in (0..).zip(steps) {
            let most_edges = arrangement.most_edges_after_insert();
            if present.remove(&line).is_some() {
                arrangement.remove(line);
            } else {
                arrangement.insert(line, label);
                present.insert(line, label);
            }
            prop_assert!(arrangement.audit() <= most_edges);
            let lines: Vec<Line> = present.keys().copied().collect();
            prop_assert_eq!(arrangement.dcel.audit().1, 4 + 2 * lines.len() + distinct_crossings(&lines));

            let mut met: Vec<Line> = arrangement.lines_met(query).map(|label| arrangement.lines[label as usize]).collect();
            let x = |line: &Line| [line.crossing(query).x, line.crossing(query).w].map(i64::from);
            prop_assert!(met.is_sorted_by(|p, q| x(p)[0] * x(q)[1] <= x(q)[0] * x(p)[1]));
            met.sort();
            prop_assert!(met.iter().eq(lines.iter().filter(|&&line| meet(line, query))));
        }
        for line in present.into_keys() {
            arrangement.remove(line);
            arrangement.audit();
        }
        prop_assert_eq!((arrangement.audit(), arrangement.dcel.audit().2), (4, 2));
    }
}
