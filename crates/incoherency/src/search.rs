//! The searches for sub-queries: greedy, by annealing and exhaustive.

use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::cost::{Group, Model};
use crate::{Error, Problem, Strategy};

const ANNEALING_STEPS: usize = 4000;

/// The starting temperature, as a fraction of the cost. At first, a move that raises the cost by
/// this fraction is accepted about one time in three.
const FIRST_TEMPERATURE: f64 = 0.2;
const LAST_TEMPERATURE: f64 = 0.002;

const MOST_PLANS: usize = 2_000_000;
const MOST_ITEMS_TO_EXHAUST: usize = 16;

/// One group for each item, at the item's most precise aggregator.
pub(crate) fn alone(problem: &Problem, items: impl IntoIterator<Item = usize>) -> Vec<Group> {
    items
        .into_iter()
        .filter_map(|item| {
            Some(Group { aggregator: problem.most_precise(item)?, items: vec![item] })
        })
        .collect()
}

/// Picks sub-queries one at a time, by the score of `strategy`. A candidate is taken only if the
/// remaining items could still be served within the bound. A single item at its most precise
/// aggregator always qualifies, so a feasible query always gets a plan.
pub(crate) fn greedy(model: &mut Model<'_>, strategy: Strategy) -> Vec<Group> {
    let problem = model.problem;
    let (mut chosen, mut left) = (Vec::new(), Vec::from_iter(0..problem.items.len()));
    while !left.is_empty() {
        let whole = |aggregator| Group {
            aggregator,
            items: left.iter().copied().filter(|&item| problem.serves(aggregator, item)).collect(),
        };
        let mut candidates: Vec<Group> = (0..problem.aggregators.len())
            .map(whole)
            .filter(|group| group.items.len() > 1)
            .collect();
        candidates.retain(|group| {
            let rest =
                alone(problem, left.iter().copied().filter(|item| !group.items.contains(item)));
            problem.allows(model.floor(&[&chosen[..], std::slice::from_ref(group), &rest].concat()))
        });
        candidates.extend(alone(problem, left.iter().copied()));

        let scored = candidates.into_iter().map(|group| {
            let together = model.sumdiff(&group.items);
            let apart: f64 = group.items.iter().map(|&item| model.sumdiff(&[item])).sum();
            let score = match strategy {
                Strategy::MinCost => together.cbrt() / group.items.len() as f64,
                // The gain is narrowed to `f32`, so that rounding noise does not break ties between
                // sub-queries that gain nothing.
                _ => {
                    -((apart.max(f64::MIN_POSITIVE) / together.max(f64::MIN_POSITIVE)) as f32)
                        as f64
                }
            };
            (score, group)
        });
        let best =
            scored.min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.items.len().cmp(&a.1.items.len())));
        let (_, group) = best.expect("an item is left");
        left.retain(|item| !group.items.contains(item));
        chosen.push(group);
    }
    chosen
}

pub(crate) fn anneal(model: &mut Model<'_>) -> Vec<Group> {
    let starts = [
        alone(model.problem, 0..model.problem.items.len()),
        greedy(model, Strategy::MinCost),
        greedy(model, Strategy::MaxGain),
    ];
    let mut best = starts
        .map(|groups| (model.cost(&groups), groups))
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("three starts");
    let (mut current, mut random) = (best.clone(), Pcg64Mcg::seed_from_u64(1));
    for step in 0..ANNEALING_STEPS {
        let temperature = FIRST_TEMPERATURE
            * (LAST_TEMPERATURE / FIRST_TEMPERATURE).powf(step as f64 / ANNEALING_STEPS as f64);
        let groups = neighbour(model.problem, &current.1, &mut random);
        let cost = model.cost(&groups);
        if cost.is_finite()
            && (cost <= current.0
                || random.random::<f64>() < ((1.0 - cost / current.0) / temperature).exp())
        {
            current = (cost, groups);
        }
        if current.0 < best.0 {
            best = current.clone();
        }
    }
    best.1
}

/// One annealing move: moves a random item to an aggregator that serves it, usually into an
/// existing sub-query. Now and then, every other item that the aggregator serves moves too.
fn neighbour(problem: &Problem, groups: &[Group], random: &mut Pcg64Mcg) -> Vec<Group> {
    let item = random.random_range(0..problem.items.len());
    let aggregator = *problem.precisions[item].keys().choose(random).expect("every item is served");
    let all = random.random_bool(0.1);
    let moved: Vec<usize> = (0..problem.items.len())
        .filter(|&other| other == item || (all && problem.serves(aggregator, other)))
        .collect();

    let mut groups = groups.to_vec();
    groups.iter_mut().for_each(|group| group.items.retain(|item| !moved.contains(item)));
    match groups.iter_mut().filter(|group| group.aggregator == aggregator).choose(random) {
        Some(group) if random.random_bool(0.9) => {
            group.items.extend(moved);
            group.items.sort_unstable();
        }
        _ => groups.push(Group { aggregator, items: moved }),
    }
    groups.retain(|group| !group.items.is_empty());
    groups
}

pub(crate) fn exhaust(model: &mut Model<'_>) -> Result<Vec<Group>, Error> {
    struct Search {
        groups: Vec<Group>,
        best: (f64, Vec<Group>),
        tried: usize,
    }

    fn place(item: usize, model: &mut Model<'_>, search: &mut Search) -> Result<(), Error> {
        let problem = model.problem;
        if item == problem.items.len() {
            let cost = model.cost(&search.groups);
            if cost < search.best.0 {
                search.best = (cost, search.groups.clone());
            }
            search.tried += 1;
            return if search.tried > MOST_PLANS { Err(Error::TooManyPlans) } else { Ok(()) };
        }
        for index in 0..search.groups.len() {
            if problem.serves(search.groups[index].aggregator, item) {
                search.groups[index].items.push(item);
                place(item + 1, model, search)?;
                search.groups[index].items.pop();
            }
        }
        for &aggregator in problem.precisions[item].keys() {
            search.groups.push(Group { aggregator, items: vec![item] });
            place(item + 1, model, search)?;
            search.groups.pop();
        }
        Ok(())
    }

    let count = Some(model.problem.items.len())
        .filter(|&count| count <= MOST_ITEMS_TO_EXHAUST)
        .ok_or(Error::TooManyPlans)?;
    let mut search = Search {
        groups: Vec::new(),
        best: (f64::INFINITY, alone(model.problem, 0..count)),
        tried: 0,
    };
    place(0, model, &mut search).map(|()| search.best.1)
}
