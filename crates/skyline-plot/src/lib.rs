//! A skyline over a sample of the beaten rows: as SVG, or as one HTML page to explore it in.
//!
//! A [`Plot`] samples the rows as they come. With the answer it makes a [`Scene`], which knows what to draw.
//! The rows' texts turn that into a [`Figure`], which gives either kind of file.

mod figure;
mod page;
mod plot;
mod sample;
mod scene;
mod svg;
mod words;

pub use figure::Figure;
pub use page::{Command, Language};
pub use plot::{Plot, PlotSettings};
pub use scene::Scene;
