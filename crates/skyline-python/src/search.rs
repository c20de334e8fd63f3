//! One question about one frame.

use std::sync::Mutex;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use skyline_io::Plot;
use skyline_select::{Dataset, crowding};
use skyline_table::{
    Error, Front, FrontSettings, Header, Hypervolume, Intake, Member, Notation, Pick,
};

use crate::block::{Block, Piece, serial};
use crate::errors::{bad_argument, raise};
use crate::question::{Asked, Pairs, resolved, targets};

/// The name of the column that Python adds after the frame's own, to mark the rows that `why` asks
/// about.
const SOUGHT: &str = "\0sought";

pub(crate) type Integers<'py> = Bound<'py, PyArray1<i64>>;

/// Takes a frame's blocks in order, and after [`finish`](Self::finish) gives its answers.
#[pyclass(module = "skyline._core")]
pub(crate) struct Search {
    /// The position in the frame of each column that a block must have.
    #[pyo3(get)]
    positions: Vec<usize>,
    header: Header,
    intake: Intake,
    /// The mutex is never locked. It is there because a `pyclass` must be `Sync`.
    front: Mutex<Option<Front>>,
    plot: Option<Plot>,
    members: Vec<Member>,
}

#[pymethods]
impl Search {
    #[new]
    fn new(asked: Asked, names: Vec<String>, seeks: bool, keeps_values: bool) -> PyResult<Self> {
        let mut header = Header::new(names);
        let mut query = resolved(asked.question()?, &header)?;
        if seeks {
            let mut question = query.question().clone();
            question.pick = Pick::Why(
                format!("{SOUGHT}=1").parse().map_err(|error| bad_argument("row", error))?,
            );
            header = Header::new([header.names(), &[SOUGHT.into()]].concat());
            query = resolved(question, &header)?;
        }
        let mut settings = FrontSettings::default();
        (settings.keeps_values, settings.distinct, settings.threads) =
            (keeps_values, asked.distinct, asked.threads);
        let front = Front::new(&query, asked.algorithm(&query)?, settings).map_err(raise)?;
        let mut intake = Intake::new(&query);
        let positions = intake.begin(&header, Notation::default()).map_err(raise)?;
        Ok(Self {
            positions,
            header,
            intake,
            front: Mutex::new(Some(front)),
            plot: None,
            members: Vec::new(),
        })
    }

    /// Starts sampling rows for a plot. Call this before the first block is pushed.
    fn start_plot(
        &mut self,
        label: Option<&str>,
        logarithmic: Vec<String>,
        show: Vec<String>,
    ) -> PyResult<()> {
        self.plot = Some(
            Plot::of_table(&self.intake, &self.header, label, &logarithmic, &show)
                .map_err(raise)?,
        );
        Ok(())
    }

    fn push(
        &mut self,
        py: Python<'_>,
        pieces: Vec<Option<Piece<'_>>>,
        start: usize,
        stop: usize,
    ) -> PyResult<()> {
        let block = Block::new(pieces, (start, stop), 0)?;
        let outcome = py.detach(|| {
            let (batch, outcome) = self.intake.take(&block, &mut (0..stop - start), None);
            outcome.and_then(|()| self.take(batch))
        });
        outcome.map_err(raise)
    }

    /// Ends the input, and returns the positions and ranks of the picked rows. If the query has no
    /// ranks, every rank is 1.
    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<(Integers<'py>, Integers<'py>)> {
        let outcome = py.detach(|| {
            let (last, outcome) = self.intake.finish();
            outcome.and_then(|()| self.take(last))?;
            self.front().take().map_or(Ok(Vec::new()), Front::finish)
        });
        self.members = outcome.map_err(raise)?;
        let positions =
            PyArray1::from_iter(py, self.members.iter().map(|member| serial(&member.record)));
        Ok((
            positions,
            PyArray1::from_iter(
                py,
                self.members.iter().map(|member| member.rank.unwrap_or(1).into()),
            ),
        ))
    }

    /// The crowding distance of each picked row, within its group and rank.
    fn crowding<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let outcome = py.detach(|| {
            let mut distances = vec![0.0; self.members.len()];
            for group in Member::by_group(&self.members) {
                let values = group.iter().map(|&member| &*self.members[member].values);
                let rows = Dataset::new(self.intake.query().relation().clone(), values)?;
                group.iter().zip(crowding(&rows)).for_each(|(&member, it)| distances[member] = it);
            }
            Ok(distances)
        });
        Ok(outcome.map_err(raise)?.into_pyarray(py))
    }

    /// Returns, for each group, the position of one of its rows and the group's hypervolume. Also
    /// returns the default reference, if that was used.
    fn hypervolume(&self, py: Python<'_>, reference: Pairs) -> PyResult<(Vec<(i64, f64)>, Pairs)> {
        let hypervolume = Hypervolume::new(self.intake.query(), &targets("reference", &reference)?)
            .map_err(raise)?;
        let volumes =
            py.detach(|| hypervolume.measure(&self.intake, &self.members)).map_err(raise)?;
        let rows = Member::by_group(&self.members)
            .into_iter()
            .map(|group| serial(&self.members[group[0]].record));
        Ok((
            rows.zip(volumes.groups.iter().map(|group| group.1)).collect(),
            volumes.chosen_reference,
        ))
    }

    /// Draws the plot as SVG. `texts` is a Python function from a row's position to the row's text
    /// in each column.
    fn draw(&mut self, texts: &Bound<'_, PyAny>) -> PyResult<String> {
        let Some(plot) = &mut self.plot else { return Ok(String::new()) };
        plot.check_axes(&self.intake).map_err(raise)?;
        plot.exclude(&self.members);
        let texts = |row: &Member| texts.call1((serial(&row.record),))?.extract();
        plot.draw_with_texts(
            &self.intake,
            [&self.members, &plot.background()],
            self.header.names(),
            texts,
        )
    }
}

impl Search {
    fn front(&mut self) -> &mut Option<Front> {
        self.front.get_mut().expect("a lock that is never taken is never poisoned")
    }

    fn take(&mut self, batch: skyline_table::Batch) -> Result<(), Error> {
        self.plot.iter_mut().for_each(|plot| plot.note(&batch));
        self.front().as_mut().map_or(Ok(()), |front| front.push(batch))
    }
}
