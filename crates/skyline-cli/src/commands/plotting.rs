//! The flags that ask for a picture or a page, and the writing of either.

use std::path::Path;

use clap::Args;
use skyline_flags::Failure;
use skyline_io::{Error, Input, replace_file, split_list};
use skyline_plot::{Command, Figure, Plot, PlotSettings, Scene};
use skyline_table::{Answer, Member};

/// The id of the flag that names the file. It is `--plot`, or in a watch `--current`.
pub(super) const FILE: &str = "plot";

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub(super) struct PlotFlags {
    /// The title of the page or picture
    #[arg(long, value_name = "TEXT", requires = FILE, allow_hyphen_values = true)]
    title: Option<String>,

    /// There, name the skyline's rows by this column
    #[arg(long, value_name = "COLUMN", requires = FILE)]
    label: Option<String>,

    /// There, give these columns logarithmic axes
    #[arg(long, value_name = "COLUMNS", value_parser = split_list, requires = FILE)]
    log: Vec<Vec<String>>,

    /// There, show these columns beside those that other flags name
    #[arg(long, value_name = "COLUMNS", value_parser = split_list, requires = FILE)]
    show: Vec<Vec<String>>,
}

impl PlotFlags {
    pub(super) fn is_empty(&self) -> bool {
        self.title.is_none() && self.label.is_none() && self.log.is_empty() && self.show.is_empty()
    }

    pub(super) fn plot(&self, input: &Input) -> Result<Plot, Failure> {
        let mut settings = PlotSettings::default();
        (settings.title, settings.label) = (self.title.clone(), self.label.clone());
        (settings.logarithmic, settings.show) = (self.log.concat(), self.show.concat());
        Ok(Plot::new(input.intake(), input.layouts()[0].header(), &settings)?)
    }
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub(super) fn is_page(path: &Path) -> bool {
    ends_in(path, "html")
}

/// A viewer would fail on a file that is named otherwise than its content. A device gets SVG.
pub(super) fn check_name(path: &Path) -> Result<(), Failure> {
    if is_page(path)
        || ends_in(path, "svg")
        || (path.starts_with("/dev") && path.extension().is_none())
    {
        return Ok(());
    }
    Err(Failure::Usage(
        "end the name of --plot in .html for a page, or in .svg for a picture; a tool such as rsvg-convert makes other kinds".into(),
    ))
}

/// The figure of an answer, whose records need not be complete.
pub(super) fn figure<'a>(
    plot: &'a Plot,
    input: &'a Input,
    answer: &Answer,
    sought: Option<&Member>,
) -> Result<Figure<'a>, Error> {
    let mut scene = plot.scene(input.intake(), answer, sought)?;
    input.complete(scene.members())?;
    with_texts(scene, input, None)
}

pub(super) fn with_texts<'a>(
    mut scene: Scene<'a>,
    input: &Input,
    second: Option<&Input>,
) -> Result<Figure<'a>, Error> {
    let columns = scene.columns();
    let texts = input.texts(second, scene.members(), columns)?;
    Ok(Figure::new(scene, texts))
}

pub(super) fn write(path: &Path, figure: &Figure<'_>, command: &Command) -> Result<(), Error> {
    let text = if is_page(path) { figure.page(command, false) } else { figure.svg() };
    replace_file(path, text.as_bytes())
}
