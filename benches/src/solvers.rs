//! Algorithms that answer for all rows at once: ours, and other people's.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pareto_front::{Dominate, ParetoFront};
use skyline_core::algorithm::dominates;
use skyline_core::{Relation, Skyline, Window};

use crate::python;

/// The positions of the skyline's rows, in order, and the time that it took to find them.
pub(crate) type Answer = (Vec<usize>, Duration);

/// A static skyline algorithm. Calling it with no rows checks that it supports the relation.
pub(crate) type Solver = fn(&Relation, Calls<'_>) -> Result<Answer>;

/// Rows that are cut into separate questions. Asking a small question again and again instead would
/// let the processor learn its branches.
#[derive(Clone, Copy)]
pub(crate) struct Calls<'a> {
    pub(crate) rows: &'a [f64],
    pub(crate) width: usize,
    /// The rows in each call.
    pub(crate) size: usize,
}

impl Calls<'_> {
    /// Times all the calls. Each gets its rows, and returns the positions of its skyline among them.
    pub(crate) fn timed(
        self,
        mut solve: impl FnMut(&[f64]) -> Result<Vec<usize>>,
    ) -> Result<Answer> {
        let calls = self
            .rows
            .chunks(self.size * self.width)
            .chain(self.rows.is_empty().then_some(self.rows));
        let (answers, time) = timed(|| calls.map(&mut solve).collect::<Result<Vec<_>>>())?;
        let answers = answers.iter().zip((0..).step_by(self.size));
        Ok((
            answers.flat_map(|(own, start)| own.iter().map(move |row| start + row)).collect(),
            time,
        ))
    }
}

pub(crate) const ALL: &[(&str, Solver)] = &[
    ("engine", |relation, calls| {
        calls.timed(|rows| Ok(skyline_engine::skyline(relation.clone(), rows)?))
    }),
    ("bbs", |relation, calls| {
        calls.timed(|rows| Ok(skyline_catalog::bbs(relation.clone(), rows)?))
    }),
    ("pareto_front", with_pareto_front),
    ("moocore", |relation, calls| in_python("moocore", "moocore_skyline", relation, calls)),
    ("paretoset", |relation, calls| in_python("paretoset", "paretoset_skyline", relation, calls)),
    ("mask-numpy", |relation, calls| in_python("mask-numpy", "mask_numpy", relation, calls)),
    ("mask-polars", |relation, calls| in_python("mask-polars", "mask_polars", relation, calls)),
];

pub(crate) fn timed<T>(solve: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let began = Instant::now();
    Ok((solve()?, began.elapsed()))
}

pub(crate) fn with_threads(
    threads: usize,
    relation: &Relation,
    calls: Calls<'_>,
) -> Result<Answer> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    pool.install(|| calls.timed(|rows| Ok(skyline_engine::par_skyline(relation.clone(), rows)?)))
}

/// Finds a static skyline with a streaming algorithm, by pushing all rows into an unbounded window.
pub(crate) fn by_streaming(mut skyline: Skyline, rows: &[f64]) -> Result<Vec<usize>> {
    debug_assert_eq!(skyline.window(), Window::Unbounded);
    skyline.push_batch(rows)?;
    Ok(skyline.members().into_iter().map(|id| id as usize - 1).collect())
}

/// Validates `rows` and converts them to keys in which smaller is better, so that rival libraries
/// do not pay for either in their timing. Refuses partial orders and reverse skylines.
pub(crate) fn plain_keys(name: &str, relation: &Relation, rows: &[f64]) -> Result<Vec<f64>> {
    ensure!(
        !relation.has_partial_order() && relation.reverse_point().is_none(),
        "{name} takes only plain skylines"
    );
    Ok(relation.keys(rows, &mut Vec::new())?.to_vec())
}

fn with_pareto_front(relation: &Relation, calls: Calls<'_>) -> Result<Answer> {
    struct Row<const D: usize>([f64; D], usize);

    impl<const D: usize> Dominate for Row<D> {
        fn dominate(&self, other: &Self) -> bool {
            dominates(&self.0, &other.0)
        }
    }

    /// The width is a constant because users of `pareto_front` would write it so, and because that
    /// is the crate's best case.
    fn solve<const D: usize>(calls: Calls<'_>) -> Result<Answer> {
        calls.timed(|keys| {
            let front: ParetoFront<Row<D>> = keys
                .as_chunks()
                .0
                .iter()
                .zip(0..)
                .map(|(key, position)| Row(*key, position))
                .collect();
            let mut positions: Vec<usize> = front.iter().map(|row| row.1).collect();
            positions.sort_unstable();
            Ok(positions)
        })
    }

    let widths = [
        solve::<1>, solve::<2>, solve::<3>, solve::<4>, solve::<5>, solve::<6>, solve::<7>,
        solve::<8>,
    ];
    let keys = plain_keys("pareto_front", relation, calls.rows)?;
    let solve =
        widths.get(calls.width - 1).context("pareto_front is built in for up to 8 columns")?;
    solve(Calls { rows: &keys, ..calls })
}

fn in_python(algo: &str, task: &str, relation: &Relation, calls: Calls<'_>) -> Result<Answer> {
    let keys = plain_keys(algo, relation, calls.rows)?;
    ensure!(
        python::is_installed(algo),
        "{algo} is not installed; docs/benchmarks.md says how to get it"
    );
    ensure!(algo != "moocore" || relation.width() > 1, "moocore needs at least 2 columns");
    if keys.is_empty() {
        Ok(Answer::default())
    } else {
        python::timed(task, &[calls.width, calls.size], &keys)
    }
}
