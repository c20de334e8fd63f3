//! Workloads that are not skyline queries. Their settings are a table in a suite.

mod aggregates;
mod neighbours;
mod network;

use anyhow::Result;

use crate::figures::Figures;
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
