//! Counts the messages that each planner needs to keep a sum of Gaussian random walks within an
//! error bound.

use anyhow::{Result, ensure};
use incoherency::{Planner, Replanner, Strategy, Trace};
use rand::seq::IteratorRandom;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

use super::network::{self, Costs, Network, Offer};
use crate::figures::Figures;

pub(super) const ALGOS: [&str; 7] = [
    "per-item",
    "min-cost",
    "max-gain",
    "annealing",
    "annealing-weighted",
    "exhaustive",
    "adaptive",
];

const LEARNT_TICKS: usize = 1000;
const COUNTED_TICKS: usize = 8000;
const REPLAN_PERIOD: usize = 200;
const INSTANCES: u64 = 8;

/// The cost of one addition, in messages, for `annealing-weighted`. The other planners count only
/// messages.
const PROCESSING_WEIGHT: f64 = 1.0;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    items: usize,
    /// The number of items that each aggregator serves.
    size: usize,
    correlation: f64,
    /// The error bound per item, in standard deviations of a step. The sum's bound is `items` times
    /// this.
    bound: f64,
    /// The number of aggregators, on each level, that serve random items at random precisions.
    /// Without this setting, the aggregators are exact and serve disjoint items.
    random: Option<usize>,
    /// The number of levels of `random` aggregators below a top level, whose aggregators have two
    /// items each. Each level is fed by the levels above it. Without this setting, the sources feed
    /// every aggregator directly.
    levels: Option<usize>,
    /// With a value of N, a quarter of the items is volatile, and every N ticks the next quarter
    /// takes over.
    shift: Option<usize>,
}

pub(super) fn run(algo: &str, settings: &Settings, seed: u64, figures: &mut Figures) -> Result<()> {
    let Settings { items, size, correlation, shift, .. } = *settings;
    ensure!(
        (1..=items).contains(&size)
            && (0.0..=1.0).contains(&correlation)
            && (1e-100..1e100).contains(&settings.bound)
            && shift != Some(0),
        "size must be from 1 to items, correlation from 0 to 1, bound finite and above 0, and shift above 0"
    );
    for instance in 0..INSTANCES {
        let random = &mut Pcg64Mcg::seed_from_u64(seed.wrapping_add(instance << 32));
        let (offers, ticks) = (settings.offers(random), settings.walks(random));
        let (own, expected, replans) = follow(algo, settings, &offers, &ticks)?;
        let (baseline, ..) = follow("per-item", settings, &offers, &ticks)?;
        for (name, value) in [
            ("messages", own.messages as f64),
            ("running_additions", own.running_additions as f64),
            ("baseline_running_additions", baseline.running_additions as f64),
            ("additions", own.additions as f64),
            ("all_messages", (own.messages + own.refreshes) as f64),
            ("baseline_messages", baseline.messages as f64),
            ("baseline_additions", baseline.additions as f64),
            ("baseline_all_messages", (baseline.messages + baseline.refreshes) as f64),
            ("expected_messages", expected),
            ("replans", replans as f64),
        ] {
            figures.set(name, figures.get(name).unwrap_or(0.0) + value / INSTANCES as f64);
        }
    }
    Ok(())
}

/// Plans on the first `LEARNT_TICKS` ticks and simulates the rest. Returns the costs, the number of
/// messages that the first plan expected, and the number of replans.
fn follow(
    algo: &str,
    settings: &Settings,
    offers: &[Offer],
    ticks: &[Vec<f64>],
) -> Result<(Costs, f64, u64)> {
    let planner = match algo {
        "per-item" => Planner::new().strategy(Strategy::PerItem),
        "min-cost" => Planner::new().strategy(Strategy::MinCost),
        "max-gain" => Planner::new().strategy(Strategy::MaxGain),
        "exhaustive" => Planner::new().strategy(Strategy::Exhaustive),
        "annealing-weighted" => Planner::new().processing_weight(PROCESSING_WEIGHT),
        _ => Planner::new(),
    };
    let (bound, (past, future)) =
        (settings.bound * settings.items as f64, ticks.split_at(LEARNT_TICKS));
    let problem = network::problem(offers, settings.items, bound)?;
    let period = if algo == "adaptive" { REPLAN_PERIOD } else { usize::MAX };
    let mut replanner =
        Replanner::new(planner, problem.clone(), &Trace::new(&problem, past)?, period)?;
    let expected = replanner.current_plan().expected_messages() * future.len() as f64;
    let mut network = Network::new(offers, replanner.current_plan());
    for values in future {
        let sent = network.observe(values)?;
        let error = network
            .client
            .value()
            .map_or(f64::INFINITY, |shown| (shown - values.iter().sum::<f64>()).abs());
        ensure!(error <= bound + 1e-9, "{algo} broke the bound");
        replanner.observe(values, sent)?.into_iter().for_each(|plan| network.switch(plan));
    }
    Ok((network.costs, expected, replanner.current_plan().number()))
}

impl Settings {
    fn offers(&self, random: &mut Pcg64Mcg) -> Vec<Offer> {
        let levels = self.levels.unwrap_or(0);
        // Errors add up over the levels. This step keeps every copy's precision within half of the
        // per-item bound.
        let step = self.bound / 2.0 / (levels + 1) as f64;
        let top = |item| {
            let (aggregator, precision) = match (self.levels, self.random) {
                (Some(_), _) => (item / 2, random.random_range(0.0..step)),
                // Beside random aggregators, each item's own source is there as a last resort.
                (None, Some(_)) => (item, 0.0),
                (None, None) => (item / self.size, 0.0),
            };
            Offer { aggregator, item, precision, parent: None }
        };
        let mut offers: Vec<Offer> = (0..self.items).map(top).collect();
        let mut aggregators = self.items..;
        for _ in 0..levels.max(1) {
            let above = offers.len();
            for aggregator in aggregators.by_ref().take(self.random.unwrap_or(0)) {
                for item in sample(random, self.items, self.size) {
                    let feeders = (0..above).filter(|&offer| offers[offer].item == item);
                    let parent = self.levels.and_then(|_| feeders.choose(random));
                    let precision = parent.map_or(0.0, |it| offers[it].precision)
                        + random.random_range(0.0..step);
                    offers.push(Offer { aggregator, item, precision, parent });
                }
            }
        }
        offers
    }

    fn walks(&self, random: &mut Pcg64Mcg) -> Vec<Vec<f64>> {
        let mut values = vec![0.0; self.items];
        let tick = |tick: usize| {
            let common: f64 = random.sample(StandardNormal);
            for (item, value) in values.iter_mut().enumerate() {
                let volatility = self.shift.map_or(1.0, |shift| {
                    if 4 * item / self.items == tick / shift % 4 { 2.0 } else { 0.2 }
                });
                let own: f64 = random.sample(StandardNormal);
                *value += volatility
                    * (self.correlation.sqrt() * common + (1.0 - self.correlation).sqrt() * own);
            }
            values.clone()
        };
        (0..LEARNT_TICKS + COUNTED_TICKS).map(tick).collect()
    }
}
