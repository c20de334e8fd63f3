//! Pictures and pages of a table's rows.

use numpy::PyArray1;
use pyo3::prelude::*;
use skyline_plot::{Command, Figure, Language, Plot, PlotSettings, Scene};

use crate::comparison::Comparison;
use crate::errors::raise;
use crate::search::{Plan, Rows, position};

/// How to draw, mirroring `Drawing` in `_plot.py`.
#[derive(FromPyObject)]
pub(crate) struct Drawing {
    title: Option<String>,
    label: Option<String>,
    log: Vec<String>,
    show: Vec<String>,
    arguments: Vec<String>,
    filters: Vec<String>,
    relation: Vec<String>,
    /// From some rows' positions and some columns' positions, to each of those columns' texts.
    texts: Py<PyAny>,
}

impl Drawing {
    fn plot(&self, plan: &Plan) -> PyResult<Plot> {
        let mut settings = PlotSettings::default();
        (settings.title, settings.label) = (self.title.clone(), self.label.clone());
        (settings.logarithmic, settings.show) = (self.log.clone(), self.show.clone());
        Plot::new(&plan.intake, &plan.header, &settings).map_err(raise)
    }

    /// The SVG and the page.
    fn draw(self, py: Python<'_>, mut scene: Scene<'_>) -> PyResult<(String, String)> {
        let rows = PyArray1::from_iter(py, scene.members().iter().map(|it| position(it) as i64));
        let texts = self.texts.call1(py, (rows, scene.columns()))?.extract(py)?;
        let (figure, Self { arguments, filters, relation, .. }) = (Figure::new(scene, texts), self);
        let command = Command { language: Language::Python, arguments, filters, relation };
        Ok(py.detach(|| (figure.svg(), figure.page(&command, false))))
    }
}

#[pyfunction]
pub(crate) fn plot(plan: &Plan, drawing: Drawing, rows: Rows<'_>) -> PyResult<(String, String)> {
    let mut plot = drawing.plot(plan)?;
    let (answer, intake) = plan.search(&rows, true, Some(&mut plot), |front, intake| {
        Ok((front.finish_answer()?, intake))
    })?;
    drawing.draw(rows.0.py(), plot.scene(&intake, &answer, None).map_err(raise)?)
}

/// `plan` is that of the old table. The old rows come first among those whose texts are asked for.
#[pyfunction]
pub(crate) fn plot_comparison(
    py: Python<'_>,
    plan: &Plan,
    drawing: Drawing,
    comparison: &Comparison,
) -> PyResult<(String, String)> {
    let plot = drawing.plot(plan)?;
    drawing
        .draw(py, plot.scene_of_comparison(&comparison.0, ["against=", "the data"]).map_err(raise)?)
}
