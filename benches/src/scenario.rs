//! Workloads that are no skylines. Their settings are a table in `suites.toml`.

mod aggregates;
mod neighbours;

use anyhow::Result;

use crate::outcome::Figures;
use crate::workload::Kind;

pub(crate) fn algos(kind: Kind) -> Vec<String> {
    let names: &[&str] = if kind == Kind::Cann { &neighbours::ALGOS } else { &aggregates::ALGOS };
    names.iter().map(|name| name.to_string()).collect()
}

pub(crate) fn run(
    kind: Kind,
    algo: &str,
    settings: &toml::Table,
    seed: u64,
    figures: &mut Figures,
) -> Result<()> {
    match kind {
        Kind::Cann => neighbours::run(algo, &settings.clone().try_into()?, seed, figures),
        _ => aggregates::run(algo, &settings.clone().try_into()?, seed, figures),
    }
}

/// Every way to take one value from each list.
pub(crate) fn combinations(lists: &toml::Table) -> Vec<toml::Table> {
    lists.iter().fold(vec![toml::Table::new()], |tables, (key, list)| {
        let values = list.as_array().map_or(std::slice::from_ref(list), |values| values);
        let with = |table: &toml::Table, value: &toml::Value| {
            table.clone().into_iter().chain([(key.clone(), value.clone())]).collect()
        };
        tables.iter().flat_map(|table| values.iter().map(|value| with(table, value))).collect()
    })
}
