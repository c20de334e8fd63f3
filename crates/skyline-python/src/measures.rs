//! Hypervolumes and the other indicators of a table's rows.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyList, PyTuple};
use skyline_table::{
    ChosenReference, Error, Figure, Growth, Hypervolume, Indicator, Intake, Measuring, Numbered,
    Points, Target, group_codes,
};

use crate::columns::blocks;
use crate::errors::raise;
use crate::question::{target, targets};
use crate::search::{Plan, Rows};

/// Pairs of a column's name and its value as text, or none for the default reference. Or just the values,
/// as floats or text, in the order in which the table has the compared columns.
type Reference<'py> = Bound<'py, PyList>;

/// For each group, the position of one of its rows, and its figure.
type Figures = Vec<(i64, f64)>;

fn position(place: u64) -> i64 {
    place as i64 - 1
}

fn by_position(figures: Vec<Figure>) -> Figures {
    figures.into_iter().map(|it| (position(it.place), it.value)).collect()
}

fn hypervolume(plan: &Plan, reference: Reference<'_>) -> PyResult<Hypervolume> {
    let query = plan.intake.query();
    if reference.iter().next().is_none_or(|first| first.is_instance_of::<PyTuple>()) {
        return Hypervolume::new(query, &targets("reference", &reference.extract()?)?)
            .map_err(raise);
    }
    let compared = &plan.positions[..query.relation().width()];
    let convert = |position: &usize| {
        let value =
            reference.get_item(compared.iter().filter(|other| *other < position).count())?;
        let plain = value.cast::<PyFloat>().ok().and_then(|it| Target::of_number(it.value()));
        plain.map_or_else(|| target("reference", &value.to_string()), Ok)
    };
    Hypervolume::in_order(query, compared.iter().map(convert).collect::<PyResult<_>>()?)
        .map_err(raise)
}

fn measured<T: Send>(
    plan: &Plan,
    reference: Reference<'_>,
    rows: &Rows<'_>,
    measure: impl FnOnce(&Measuring<'_>) -> Result<T, Error> + Send,
) -> PyResult<(T, ChosenReference)> {
    let hypervolume = hypervolume(plan, reference)?;
    plan.search(rows, true, None, |front, intake| {
        let points = front.finish_points()?;
        let measuring = hypervolume.of(&intake, &points)?;
        Ok((measure(&measuring)?, measuring.chosen_reference))
    })
}

/// Each group's hypervolume, or an estimate of it.
#[pyfunction]
pub(crate) fn volumes(
    plan: &Plan,
    reference: Reference<'_>,
    samples: Option<usize>,
    rows: Rows<'_>,
) -> PyResult<(Figures, ChosenReference)> {
    measured(plan, reference, &rows, |it| it.volumes(samples).map(by_position))
}

/// Each row's contribution.
#[pyfunction]
pub(crate) fn contributions<'py>(
    plan: &Plan,
    reference: Reference<'_>,
    rows: Rows<'py>,
) -> PyResult<(Bound<'py, PyArray1<f64>>, ChosenReference)> {
    let mut all = vec![0.0; rows.1];
    let note = |place, volume| all[position(place) as usize] = volume;
    let ((), chosen) = measured(plan, reference, &rows, |it| it.contributions(note))?;
    Ok((all.into_pyarray(rows.0.py()), chosen))
}

/// The positions of each group's greedy subset.
#[pyfunction]
pub(crate) fn subset<'py>(
    plan: &Plan,
    reference: Reference<'_>,
    count: usize,
    rows: Rows<'py>,
) -> PyResult<(Bound<'py, PyArray1<i64>>, ChosenReference)> {
    let (places, chosen) = measured(plan, reference, &rows, |it| it.subsets(count))?;
    Ok((PyArray1::from_iter(rows.0.py(), places.into_iter().map(position)), chosen))
}

/// For each row that makes its group's volume grow, that volume, and for any other row 0.
#[pyfunction]
pub(crate) fn growth<'py>(
    plan: &Plan,
    reference: Reference<'_>,
    rows: Rows<'py>,
) -> PyResult<(Bound<'py, PyArray1<f64>>, ChosenReference)> {
    let growth =
        Growth::new(plan.intake.query(), hypervolume(plan, reference)?, false).map_err(raise)?;
    let (steps, chosen) = plan.feed(
        &rows,
        (growth, Vec::new()),
        |(growth, steps), batch, intake: &mut Intake| growth.push(&batch, intake, steps),
        |(mut growth, mut steps), intake| {
            growth.finish(&intake, &mut steps).map(|chosen| (steps, chosen))
        },
    )?;
    let mut all = vec![0.0; rows.1];
    steps.iter().for_each(|step| all[position(step.place) as usize] = step.volume);
    Ok((all.into_pyarray(rows.0.py()), chosen))
}

/// For each row, the greatest of the `steps` of its group so far. Rows that a query leaves out have groups too.
#[pyfunction]
pub(crate) fn carried_on<'py>(
    steps: PyReadonlyArray1<'py, f64>,
    groups: Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (mut volumes, mut greatest) = (steps.as_array().to_vec(), Vec::new());
    for (volume, code) in volumes.iter_mut().zip(group_codes(&blocks(
        &groups,
        &[],
        steps.len()?,
        Numbered::default(),
    )?)) {
        greatest.resize(greatest.len().max(code as usize + 1), 0.0);
        *volume = volume.max(greatest[code as usize]);
        greatest[code as usize] = *volume;
    }
    Ok(volumes.into_pyarray(groups.py()))
}

/// The rows that distances are measured from.
#[pyclass(module = "skyline._core", frozen)]
pub(crate) struct Targets(Intake, Points);

#[pymethods]
impl Targets {
    #[new]
    fn new(plan: &Plan, rows: Rows<'_>) -> PyResult<Self> {
        plan.search(&rows, true, None, |front, intake| Ok(Self(intake, front.finish_points()?)))
    }
}

/// How far each group's rows are from some targets, by the indicator of this name.
#[pyfunction]
pub(crate) fn distances(
    plan: &Plan,
    name: &str,
    targets: &Targets,
    rows: Rows<'_>,
) -> PyResult<Figures> {
    let indicator = match name {
        "igd" => Indicator::Igd,
        "igd+" => Indicator::IgdPlus,
        _ => Indicator::Epsilon,
    };

    plan.search(&rows, true, None, |front, intake| {
        indicator
            .measure((&intake, &front.finish_points()?), (&targets.0, &targets.1))
            .map(by_position)
    })
}
