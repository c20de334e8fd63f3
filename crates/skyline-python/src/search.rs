//! One question about one table.

use std::ops::Range;

use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use skyline_catalog::Listing;
use skyline_plot::Plot;
use skyline_select::{Dataset, crowding};
use skyline_table::{
    Batch, Block, Error, Front, FrontSettings, Header, Intake, Member, Notation, Numbered, Pick,
    Picked, Remarks,
};

use crate::columns::blocks;
use crate::errors::raise;
use crate::question::{Asked, resolved};

/// A batch of this many rows stays in the cache on its way to the engine.
const BATCH_ROWS: usize = 16_384;

/// Whether an answer is still wanted is asked once in this many batches.
const ASKING_PERIOD: usize = 128;

/// A table's columns as [`blocks`] takes them, its length, and perhaps a function that says whether the
/// answer is still wanted.
pub(crate) type Rows<'py> = (Bound<'py, PyAny>, usize, Option<Py<PyAny>>);

/// A query that is ready for any table with a given header.
#[pyclass(module = "skyline._core", frozen)]
pub(crate) struct Plan {
    /// The position in the table of each column that the query reads.
    #[pyo3(get)]
    pub(crate) positions: Vec<usize>,
    pub(crate) header: Header,
    pub(crate) intake: Intake,
    algorithm: Listing,
    settings: FrontSettings,
}

#[pymethods]
impl Plan {
    /// If the query is to say why a row is beaten, `sought` has the positions that the row may have.
    #[new]
    fn new(asked: Asked, names: Vec<String>, sought: Option<Vec<u64>>) -> PyResult<Self> {
        let (header, mut question) = (Header::new(names), asked.question()?);
        if let Some(positions) = sought {
            question.pick = Pick::WhyAt(positions.iter().map(|position| position + 1).collect());
        }
        let query = resolved(question, &header)?;
        let (mut intake, mut settings) = (Intake::new(&query), FrontSettings::default());
        (settings.distinct, settings.threads) = (asked.distinct, asked.threads);
        settings.skips_records = true;
        let positions = intake.begin(&header, Notation::default()).map_err(raise)?;
        Ok(Self { positions, header, intake, algorithm: asked.algorithm(&query)?, settings })
    }

    /// The positions of the picked rows, in order.
    fn picked<'py>(&self, rows: Rows<'py>) -> PyResult<Remarked<'py, i64>> {
        let Picked { mut places, remarks, .. } = self.places(&rows)?;
        // With lateness, rows arrive in another order.
        places.sort();
        Ok(remarked(rows.0.py(), positions(&places), &remarks))
    }

    /// Whether each row is picked.
    fn mask<'py>(&self, rows: Rows<'py>) -> PyResult<Remarked<'py, bool>> {
        let picked = self.places(&rows)?;
        Ok(remarked(rows.0.py(), spread(&picked, rows.1, |_| true), &picked.remarks))
    }

    /// Each row's rank, or 0 if it is not picked.
    fn ranks<'py>(&self, rows: Rows<'py>) -> PyResult<Remarked<'py, i64>> {
        let picked = self.places(&rows)?;
        Ok(remarked(rows.0.py(), spread(&picked, rows.1, i64::from), &picked.remarks))
    }

    /// The crowding distance of each row within its group and rank, or 0 if the row is not picked.
    fn crowding<'py>(&self, rows: Rows<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (members, intake) = self.members(&rows)?;
        let (relation, mut distances) = (intake.query().relation(), vec![0.0; rows.1]);
        let measured = rows.0.py().detach(|| {
            for group in Member::rivals(&members) {
                let own = group.iter().map(|&member| &members[member]);
                let values = Dataset::new(relation.clone(), own.clone().map(|it| &*it.values))?;
                own.zip(crowding(&values)).for_each(|(row, it)| distances[position(row)] = it);
            }
            Ok(distances)
        });
        Ok(measured.map_err(raise)?.into_pyarray(rows.0.py()))
    }
}

/// An answer, and a clause that says in which groups no row is feasible, if that is so in any.
pub(crate) type Remarked<'py, T> = (Bound<'py, PyArray1<T>>, Option<String>);

pub(crate) fn remarked<'py, T: Element>(
    py: Python<'py>,
    answer: Vec<T>,
    remarks: &Remarks,
) -> Remarked<'py, T> {
    (answer.into_pyarray(py), remarks.infeasibility.as_ref().map(ToString::to_string))
}

pub(crate) fn positions(places: &[u64]) -> Vec<i64> {
    places.iter().map(|&place| place as i64 - 1).collect()
}

/// The ranges of rows that an intake takes at a time, each with its block.
pub(crate) fn parts(blocks: &[Block]) -> impl Iterator<Item = (&Block, Range<usize>)> {
    blocks.iter().flat_map(|block| block.parts(BATCH_ROWS).map(move |part| (block, part)))
}

pub(crate) fn position(member: &Member) -> usize {
    member.place as usize - 1
}

/// For each of `len` rows, what `of_rank` makes of its rank, or the default if it is not picked.
fn spread<T: Clone + Default>(picked: &Picked, len: usize, of_rank: fn(u32) -> T) -> Vec<T> {
    let (mut all, ranks) = (vec![T::default(); len], picked.ranks.iter().copied().map(of_rank));
    picked.places.iter().zip(ranks).for_each(|(&place, it)| all[place as usize - 1] = it);
    all
}

impl Plan {
    fn places(&self, rows: &Rows<'_>) -> PyResult<Picked> {
        self.search(rows, false, None, |front, _| front.finish_places())
    }

    pub(crate) fn members(&self, rows: &Rows<'_>) -> PyResult<(Vec<Member>, Intake)> {
        self.search(rows, true, None, |front, intake| Ok((front.finish()?, intake)))
    }

    pub(crate) fn front(&self, keeps_values: bool) -> PyResult<Front> {
        let mut settings = self.settings;
        settings.keeps_values = keeps_values;
        Front::new(self.intake.query(), self.algorithm, settings).map_err(raise)
    }

    /// Gives the rows to a front and to any plot, and has `answer` finish the front. The GIL is released.
    pub(crate) fn search<T: Send>(
        &self,
        rows: &Rows<'_>,
        keeps_values: bool,
        mut plot: Option<&mut Plot>,
        answer: impl FnOnce(Front, Intake) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let front = self.front(keeps_values)?;
        let push = |front: &mut Front, batch, intake: &mut Intake| {
            plot.iter_mut().for_each(|plot| plot.note(&batch));
            front.push(batch)?;
            // A plot shows beaten rows too.
            if plot.is_none() {
                front.cut_off(intake);
            }
            Ok(())
        };
        self.feed(rows, front, push, answer)
    }

    /// Has `push` add each batch of the rows to a state, and `answer` finish that. The GIL is released.
    pub(crate) fn feed<S: Send, T: Send>(
        &self,
        (columns, len, is_wanted): &Rows<'_>,
        mut state: S,
        mut push: impl FnMut(&mut S, Batch, &mut Intake) -> Result<(), Error> + Send,
        answer: impl FnOnce(S, Intake) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let blocks = blocks(columns, &self.positions, *len, Numbered::default())?;

        columns.py().detach(|| {
            let (mut intake, mut parts) =
                (self.intake.clone(), (1..).zip(parts(&blocks)).peekable());
            while parts.peek().is_some() || intake.held() > 0 {
                let (number, (batch, outcome)) = match parts.next() {
                    Some((number, (block, mut part))) => {
                        (number, intake.take(block, &mut part, None))
                    }
                    None => (0, intake.finish()),
                };
                outcome.and_then(|()| push(&mut state, batch, &mut intake)).map_err(raise)?;
                if let Some(is_wanted) = is_wanted.as_ref().filter(|_| number % ASKING_PERIOD == 0)
                    && !Python::attach(|py| is_wanted.call0(py)?.is_truthy(py))?
                {
                    return Err(PyKeyboardInterrupt::new_err(()));
                }
            }
            answer(state, intake).map_err(raise)
        })
    }
}
