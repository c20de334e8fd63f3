//! One question about one table.

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use skyline_catalog::Listing;
use skyline_plot::Plot;
use skyline_select::{Dataset, crowding};
use skyline_table::{
    Batch, Error, Front, FrontSettings, Header, Hypervolume, Intake, Member, Notation, Pick,
    Picked, Taken,
};

use crate::columns::blocks;
use crate::errors::raise;
use crate::question::{Asked, Pairs, resolved, targets};

/// A batch of this many rows stays in the cache on its way to the engine.
const BATCH_ROWS: usize = 8192;

/// Whether an answer is still wanted is asked once in this many batches.
const ASKING_PERIOD: usize = 256;

/// A table's columns as [`blocks`] takes them, its length, and perhaps a function that says whether the
/// answer is still wanted.
type Rows<'py> = (Bound<'py, PyAny>, usize, Option<Py<PyAny>>);

/// A query that is ready for any table with a given header.
#[pyclass(module = "skyline._core", frozen)]
pub(crate) struct Plan {
    /// The position in the table of each column that the query reads.
    #[pyo3(get)]
    positions: Vec<usize>,
    header: Header,
    intake: Intake,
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
        (settings.distinct, settings.threads, settings.skips_records) =
            (asked.distinct, asked.threads, true);
        let positions = intake.begin(&header, Notation::default()).map_err(raise)?;
        Ok(Self { positions, header, intake, algorithm: asked.algorithm(&query)?, settings })
    }

    /// The positions of the picked rows, in order.
    fn picked<'py>(&self, rows: Rows<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let mut places =
            self.search(&rows, false, |_| (), |front, _| front.finish_places())?.places;
        // With lateness, rows arrive in another order.
        places.sort();
        Ok(PyArray1::from_iter(rows.0.py(), places.into_iter().map(|place| place as i64 - 1)))
    }

    /// Whether each row is picked.
    fn mask<'py>(&self, rows: Rows<'py>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        Ok(self.for_each_row(&rows, |_| true)?.into_pyarray(rows.0.py()))
    }

    /// Each row's rank, or 0 if it is not picked.
    fn ranks<'py>(&self, rows: Rows<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        Ok(self.for_each_row(&rows, i64::from)?.into_pyarray(rows.0.py()))
    }

    /// The crowding distance of each row within its group and rank, or 0 if the row is not picked.
    fn crowding<'py>(&self, rows: Rows<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let len = rows.1;
        let distances = self.search(
            &rows,
            true,
            |_| (),
            |front, intake| {
                let (members, mut distances) = (front.finish()?, vec![0.0; len]);
                for group in Member::by_group(&members) {
                    let values = group.iter().map(|&member| &*members[member].values);
                    let own = crowding(&Dataset::new(intake.query().relation().clone(), values)?);
                    group
                        .iter()
                        .zip(own)
                        .for_each(|(&member, it)| distances[position(&members[member])] = it);
                }
                Ok(distances)
            },
        );
        Ok(distances?.into_pyarray(rows.0.py()))
    }

    /// Returns, for each group, the position of one of its rows and the group's hypervolume. Also
    /// returns the default reference, if that was used.
    fn hypervolume(
        &self,
        reference: Pairs,
        rows: Rows<'_>,
    ) -> PyResult<(Vec<(usize, f64)>, Pairs)> {
        let hypervolume = Hypervolume::new(self.intake.query(), &targets("reference", &reference)?)
            .map_err(raise)?;
        self.search(
            &rows,
            true,
            |_| (),
            |front, intake| {
                let members = front.finish()?;
                let volumes = hypervolume.measure(&intake, &members)?;
                let firsts =
                    Member::by_group(&members).into_iter().map(|it| position(&members[it[0]]));
                Ok((
                    firsts.zip(volumes.groups.iter().map(|it| it.1)).collect(),
                    volumes.chosen_reference,
                ))
            },
        )
    }

    /// Draws the picked rows as SVG. `texts` is a function from a row's position to its text in each column.
    fn plot(
        &self,
        label: Option<&str>,
        log: Vec<String>,
        show: Vec<String>,
        texts: &Bound<'_, PyAny>,
        rows: Rows<'_>,
    ) -> PyResult<String> {
        let mut plot = Plot::new(&self.intake, &self.header, label, &log, &show).map_err(raise)?;
        let (members, intake) = self.search(
            &rows,
            true,
            |batch| plot.note(batch),
            |front, intake| Ok((front.finish()?, intake)),
        )?;
        plot.check(&intake, &members).map_err(raise)?;
        let texts = |row: &Member| texts.call1((position(row),))?.extract();
        plot.draw(&intake, [&members, &plot.background(&members)], self.header.names(), texts)
    }
}

fn position(member: &Member) -> usize {
    member.place as usize - 1
}

impl Plan {
    /// What `of_rank` makes of each picked row's rank, and the default for any other row.
    fn for_each_row<T: Clone + Default + Send>(
        &self,
        rows: &Rows<'_>,
        of_rank: fn(u32) -> T,
    ) -> PyResult<Vec<T>> {
        let len = rows.1;
        self.search(
            rows,
            false,
            |_| (),
            |front, _| {
                let (Picked { places, ranks, .. }, mut all) =
                    (front.finish_places()?, vec![T::default(); len]);
                places
                    .iter()
                    .zip(ranks)
                    .for_each(|(&place, rank)| all[place as usize - 1] = of_rank(rank));
                Ok(all)
            },
        )
    }

    /// Shows each batch to `note` and to a front, and then has `answer` finish it. The GIL is released.
    fn search<T: Send>(
        &self,
        (columns, len, is_wanted): &Rows<'_>,
        keeps_values: bool,
        mut note: impl FnMut(&Batch) + Send,
        answer: impl FnOnce(Front, Intake) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let blocks = blocks(columns, &self.positions, *len, 0)?;
        columns.py().detach(|| {
            let (mut intake, mut settings) = (self.intake.clone(), self.settings);
            settings.keeps_values = keeps_values;
            let mut front = Front::new(intake.query(), self.algorithm, settings).map_err(raise)?;
            let mut push = |(batch, outcome): Taken| {
                note(&batch);
                outcome.and_then(|()| front.push(batch)).map_err(raise)
            };
            let parts =
                blocks.iter().flat_map(|it| it.parts(BATCH_ROWS).map(move |part| (it, part)));
            for (number, (block, mut part)) in (1..).zip(parts) {
                push(intake.take(block, &mut part, None))?;
                if let Some(is_wanted) = is_wanted.as_ref().filter(|_| number % ASKING_PERIOD == 0)
                    && !Python::attach(|py| is_wanted.call0(py)?.is_truthy(py))?
                {
                    return Err(PyKeyboardInterrupt::new_err(()));
                }
            }
            if intake.held() > 0 {
                push(intake.finish())?;
            }
            answer(front, intake).map_err(raise)
        })
    }
}
