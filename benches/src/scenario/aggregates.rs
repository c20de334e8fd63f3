//! Messages that keep a sum of Gaussian random walks within a bound.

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

/// What an addition costs `annealing-weighted`, in messages. The other planners count only messages.
const PROCESSING_WEIGHT: f64 = 1.0;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    items: usize,
    /// Items at each aggregator.
    size: usize,
    correlation: f64,
    /// For each item, in standard deviations of a step.
    bound: f64,
    /// So many aggregators with random items and precisions. Without it they are exact and disjoint.
    random: Option<usize>,
    /// With so many levels below the top, the `random` aggregators of each are fed by those above, and
    /// the top ones have two items each. Without it, the sources feed them all.
    levels: Option<usize>,
    /// After every so many ticks, another quarter of the items is the volatile one.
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

/// Returns the costs, the messages that the first plan expected, and the replans.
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
        // No copy is looser than half of the bound, however many levels its errors add up over.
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
