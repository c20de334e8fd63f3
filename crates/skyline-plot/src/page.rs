//! A figure as one HTML page, which needs no network and no server.

mod data;
mod objective;

use serde::Serialize;

use crate::figure::Figure;
use data::Data;

/// The `<script>` element of plotly.js.
const PLOTLY: &str = include_str!(concat!(env!("OUT_DIR"), "/plotly.html"));

macro_rules! modules {
    ($($name:literal),*) => { [$(include_str!(concat!("../page/", $name, ".js"))),*] };
}

/// The page's own modules. Each comes after those that it imports.
const MODULES: &[&str] = &modules![
    "data",
    "dom",
    "units",
    "fields",
    "ticks",
    "state",
    "dominance",
    "limits",
    "choice",
    "command",
    "colours",
    "charts",
    "viewport",
    "marks",
    "scatter",
    "parallel",
    "download",
    "table",
    "chooser",
    "details",
    "reload",
    "main"
];

/// How the user states a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Language {
    /// An argument is a word of `skyline front`, with no quoting.
    Shell,
    /// An argument is the source of one of `skyline.front`, such as `min=["price"]`.
    Python,
}

/// The call that finds a figure's exact skyline. The page adds limits and weights to it.
#[derive(Clone, Debug, Serialize)]
pub struct Command {
    /// What the arguments are.
    pub language: Language,
    /// The input and the query, without its filters.
    pub arguments: Vec<String>,
    /// The query's filters, as the user wrote them.
    pub filters: Vec<String>,
    /// Only the arguments that say who beats whom, without constraints. They serve a second call, on the rows
    /// that the first has given, which in a shell are JSON Lines.
    pub relation: Vec<String>,
}

impl Figure<'_> {
    /// The figure as a page to explore it in. A page that `is_live` reloads itself every few seconds.
    pub fn page(&self, command: &Command, is_live: bool) -> String {
        let data = Data::new(self, command, is_live);
        let json = serde_json::to_string(&data).expect("the data has only text, numbers and lists");
        format!(
            include_str!("../page/page.html"),
            title = html_escape::encode_text(data.title),
            style = include_str!("../page/page.css"),
            // With no `<` in the data, no text of a table can end its element.
            data = json.replace('<', "\\u003c"),
            plotly = PLOTLY,
            script = script(),
        )
    }
}

/// The modules as one, since a page cannot import from its own text. They then share their names, and need
/// no imports.
fn script() -> String {
    let without_imports = |module: &str| {
        let mut parts = module.split("\nimport ");
        let head = parts.next().unwrap_or_default().to_owned();
        parts.fold(head, |text, part| text + part.split_once(';').map_or(part, |(_, rest)| rest))
    };
    MODULES.iter().copied().map(without_imports).collect()
}
