//! Keyword arguments as a query.

use std::fmt::Display;
use std::str::FromStr;

use pyo3::prelude::*;
use skyline_catalog::{ALL, Listing};
use skyline_table::{
    Front, FrontSettings, Header, Late, Missing, Pick, Query, Question, Target, Tolerance, Unit,
    Watch, parse_duration,
};
use skyline_text::quoted;

use crate::errors::{bad_argument, raise};

type Pairs = Vec<(String, String)>;

/// The keyword arguments, mirroring `Asked` in `_query.py`. Each value is spelled as it would be in
/// the command-line program's flags.
#[derive(FromPyObject)]
pub(crate) struct Asked {
    min: Vec<String>,
    max: Vec<String>,
    prefer: Vec<(String, Vec<String>)>,
    near: Pairs,
    reverse: Pairs,
    violation: Vec<String>,
    by: Vec<String>,
    key: Vec<String>,
    filters: Vec<String>,
    missing: String,
    window: Option<String>,
    per_group: bool,
    time: Option<String>,
    time_unit: Option<String>,
    until: Option<String>,
    lateness: String,
    late: String,
    tolerance: Pairs,
    priority: Vec<(String, Option<String>)>,
    weights: Option<Vec<(String, f64)>>,
    layers: Option<u32>,
    top: Option<usize>,
    pub(crate) distinct: bool,
    algo: Option<String>,
    pub(crate) threads: usize,
}

fn one_of<T: Copy>(argument: &str, given: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0 == given).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<String> = choices.iter().map(|choice| quoted(choice.0)).collect();
        bad_argument(argument, format_args!("{} is none of {}", quoted(given), names.join(", ")))
    })
}

fn parsed<T: FromStr<Err: Display>>(argument: &str, text: &str) -> PyResult<T> {
    text.parse().map_err(|error| bad_argument(argument, error))
}

pub(crate) fn target(argument: &str, value: &str) -> PyResult<Target> {
    value.parse().map_err(|_| {
        bad_argument(
            argument,
            format_args!("{} must be a finite number, a date or a duration", quoted(value)),
        )
    })
}

pub(crate) fn targets(argument: &str, pairs: &Pairs) -> PyResult<Vec<(String, Target)>> {
    pairs.iter().map(|(column, value)| Ok((column.clone(), target(argument, value)?))).collect()
}

pub(crate) fn tolerances(pairs: &Pairs) -> PyResult<Vec<(String, Tolerance)>> {
    pairs.iter().map(|(column, size)| Ok((column.clone(), parsed("tolerance", size)?))).collect()
}

impl Asked {
    pub(crate) fn question(&self) -> PyResult<Question> {
        let mut question = Question::default();
        (question.min, question.max, question.prefer) =
            (self.min.clone(), self.max.clone(), self.prefer.clone());
        (question.near, question.reverse) =
            (targets("near", &self.near)?, targets("reverse", &self.reverse)?);
        (question.by, question.key, question.per_group) =
            (self.by.clone(), self.key.clone(), self.per_group);
        question.violation.clone_from(&self.violation);
        (question.time, question.until) = (self.time.clone(), self.until.clone());
        question.filters =
            self.filters.iter().map(|text| parsed("where", text)).collect::<PyResult<_>>()?;
        question.window = self.window.as_deref().map(|text| parsed("window", text)).transpose()?;
        question.lateness =
            parse_duration(&self.lateness).map_err(|error| bad_argument("lateness", error))?;

        let rules = [("error", Missing::Error), ("skip", Missing::Skip), ("worst", Missing::Worst)];
        question.missing = one_of("missing", &self.missing, &rules)?;
        question.late =
            one_of("late", &self.late, &[("error", Late::Error), ("drop", Late::Drop)])?;
        let units = [("s", Unit::S), ("ms", Unit::Ms), ("us", Unit::Us), ("ns", Unit::Ns)];
        question.time_unit =
            self.time_unit.as_deref().map(|name| one_of("time_unit", name, &units)).transpose()?;

        question.tolerance = tolerances(&self.tolerance)?;
        question.pick = self.pick()?;
        Ok(question)
    }

    fn pick(&self) -> PyResult<Pick> {
        let step = |(column, slack): &(String, Option<String>)| {
            Ok((column.clone(), slack.as_deref().map(|it| parsed("priority", it)).transpose()?))
        };
        let steps: Vec<_> = self.priority.iter().map(step).collect::<PyResult<_>>()?;
        let picks = [
            ("layers", self.layers.map(Pick::Layers)),
            ("top", self.top.map(Pick::Top)),
            ("priority", (!steps.is_empty()).then_some(Pick::Priority(steps))),
            ("weights", self.weights.clone().map(Pick::Weights)),
        ];
        let mut given = picks.into_iter().filter_map(|(name, pick)| Some((name, pick?)));
        match (given.next(), given.next()) {
            (Some((first, _)), Some((second, _))) => {
                Err(bad_argument(second, format_args!("give it or {first}=, not both")))
            }
            (first, _) => Ok(first.map(|(_, pick)| pick).unwrap_or_default()),
        }
    }

    /// The algorithm that `algo=` names, or else the fastest that supports the query.
    pub(crate) fn algorithm(&self, query: &Query) -> PyResult<Listing> {
        let listed: Vec<_> = ALL.iter().map(|listing| (listing.name(), *listing)).collect();
        let fastest = query.first_to_take(ALL);
        match &self.algo {
            Some(name) => {
                let named = one_of("algo", name, &listed)?;
                match (Front::new(query, named, FrontSettings::default()), fastest) {
                    (Err(refusal), Some(other)) => {
                        Err(bad_argument("algo", format_args!("{refusal}; use {}", other.name())))
                    }
                    _ => Ok(named),
                }
            }
            None => Ok(fastest.unwrap_or(ALL[0])),
        }
    }
}

pub(crate) fn resolved(question: Question, header: &Header) -> PyResult<Query> {
    Query::new(question).and_then(|query| query.resolve(header)).map_err(raise)
}

/// Checks that a query can be watched, before there is any frame.
#[pyfunction]
pub(crate) fn check(asked: Asked) -> PyResult<()> {
    let query = Query::new(asked.question()?).map_err(raise)?;
    Watch::new(&query, asked.algorithm(&query)?).map(drop).map_err(raise)
}

/// A filter of a pickle of version 1, as it must now be written to mean the same.
#[pyfunction]
pub(crate) fn migrate_filter(filter: &str) -> String {
    skyline_table::migrate_filter(filter)
}

/// The position of the column that a name stands for.
#[pyfunction]
pub(crate) fn position(names: Vec<String>, name: &str) -> PyResult<usize> {
    Header::new(names).position(name).map_err(raise)
}

/// The name of every column that a query reads.
#[pyfunction]
pub(crate) fn columns_read(asked: Asked) -> PyResult<Vec<String>> {
    Ok(Query::new(asked.question()?).map_err(raise)?.names().map(|(name, _)| name.into()).collect())
}
