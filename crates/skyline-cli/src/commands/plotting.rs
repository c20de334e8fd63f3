//! The flags that ask for a plot.

use std::path::{Path, PathBuf};

use clap::Args;
use skyline_flags::Failure;
use skyline_io::{Input, split_list};
use skyline_plot::Plot;

#[derive(Debug, Args)]
pub(super) struct PlotFlags {
    /// Also draw the rows, as SVG
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(super) plot: Option<PathBuf>,

    /// In the plot, name the skyline's rows by this column
    #[arg(long, value_name = "COLUMN", requires = "plot", help_heading = "Output")]
    label: Option<String>,

    /// In the plot, give these columns logarithmic axes
    #[arg(long, value_name = "COLUMNS", value_parser = split_list, requires = "plot", help_heading = "Output")]
    log: Vec<Vec<String>>,
    /// In the plot, show these columns beside those that other flags name
    #[arg(long, value_name = "COLUMNS", value_parser = split_list, requires = "plot", help_heading = "Output")]
    show: Vec<Vec<String>>,
}

/// A viewer would fail on SVG in a file that is named otherwise.
fn check_plot_name(path: &Path) -> Result<(), Failure> {
    let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    if !is_svg && !path.starts_with("/dev") {
        return Err(Failure::Usage(
            "plots are SVG, so end the name of --plot in .svg; a tool such as rsvg-convert makes other kinds".into(),
        ));
    }
    Ok(())
}

impl PlotFlags {
    pub(super) fn check_name(&self) -> Result<(), Failure> {
        self.plot.iter().try_for_each(|path| check_plot_name(path))
    }

    /// The plot of an input's rows, if one was asked for.
    pub(super) fn start(&self, input: &Input) -> Result<Option<Plot>, Failure> {
        let (header, log, show) =
            (input.layouts()[0].header(), self.log.concat(), self.show.concat());
        let new_plot = |_| Plot::new(input.intake(), header, self.label.as_deref(), &log, &show);
        Ok(self.plot.as_ref().map(new_plot).transpose()?)
    }
}
