//! Settings in an algorithm's name, and the lists that they are swept over.

use std::cell::{Cell, RefCell};
use std::str::FromStr;

use anyhow::Result;

use crate::failure::usage;

/// The settings that follow an algorithm's name, as in `stars:mapping=minmax:granularity=20`.
///
/// The runner refuses a setting that the algorithm never asks for, or whose value does not parse.
#[derive(Debug, Default)]
pub struct Settings {
    /// Each setting's key and value, and whether the algorithm has read and parsed it.
    given: Vec<(String, String, Cell<bool>)>,
    asked_for: RefCell<Vec<String>>,
}

impl Settings {
    /// The value of a setting, if it was given.
    pub fn get<T: FromStr>(&self, key: &str) -> Option<T> {
        self.read(key, |value| value.parse().ok())
    }

    pub(crate) fn read<T>(&self, key: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        self.asked_for.borrow_mut().push(key.into());
        let (_, value, is_understood) = self.given.iter().find(|(given, ..)| given == key)?;
        parse(value).inspect(|_| is_understood.set(true))
    }

    /// Splits a name such as `sdrs:recent=0` into the algorithm's bare name and its settings. A key
    /// with no value is set to `true`.
    pub(crate) fn of(name: &str) -> (&str, Self) {
        let mut parts = name.split(':');
        let bare = parts.next().unwrap_or_default();
        let given = parts.map(|part| part.split_once('=').unwrap_or((part, "true")));
        let given =
            given.map(|(key, value)| (key.into(), value.into(), Cell::new(false))).collect();
        (bare, Self { given, ..Self::default() })
    }

    /// Fails if a setting was never read, or did not parse. Call this after the algorithm has been
    /// built, since building it is what reads the settings.
    pub(crate) fn check(&self, algorithm: &str) -> Result<()> {
        let Some((key, value, _)) =
            self.given.iter().find(|(.., is_understood)| !is_understood.get())
        else {
            return Ok(());
        };
        let known = self.asked_for.borrow();
        Err(usage(match &known[..] {
            [] => format!("{algorithm} has no settings; leave out {key:?}"),
            _ if known.contains(key) => format!(
                "{value:?} is no value for the {key} of {algorithm}, or that is given twice"
            ),
            _ => format!("{algorithm} has no setting {key:?}; it has {}", known.join(", ")),
        }))
    }
}

/// The Cartesian product of `lists`. A value that is not a list counts as a list of one.
pub(crate) fn combinations(lists: &toml::Table) -> Vec<toml::Table> {
    lists.iter().fold(vec![toml::Table::new()], |tables, (key, list)| {
        let values = list.as_array().map_or(std::slice::from_ref(list), |values| values);
        let with = |table: &toml::Table, value: &toml::Value| {
            table.clone().into_iter().chain([(key.clone(), value.clone())]).collect()
        };
        tables.iter().flat_map(|table| values.iter().map(|value| with(table, value))).collect()
    })
}

/// A TOML value as text, with no quotes around a string.
pub(crate) fn bare(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The names that an entry of a suite's `algos` stands for: itself, or all the combinations of a
/// table such as `{ name = "sdrs", recent = [0, 64] }`.
pub(crate) fn swept(entry: &toml::Value) -> Result<Vec<String>> {
    let Some(lists) = entry.as_table() else { return Ok(vec![bare(entry)]) };
    let spell = |mut table: toml::Table| {
        let name = table.remove("name").ok_or_else(|| usage("a table among algos needs a name"))?;
        Ok(table
            .iter()
            .fold(bare(&name), |name, (key, value)| format!("{name}:{key}={}", bare(value))))
    };
    let tables = combinations(lists);
    if tables.is_empty() {
        return Err(usage("a list of settings among algos is empty"));
    }
    tables.into_iter().map(spell).collect()
}
