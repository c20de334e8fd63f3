//! The bound holds, whatever the plan, and bad queries are refused.

use incoherency::{
    Client, Error, Planner, Problem, Replanner, Simulation, Strategy, Trace, Update,
};
use proptest::collection::vec;
use proptest::prelude::{prop_assert, proptest};
use proptest::test_runner::{Config, RngSeed};

const STRATEGIES: [Strategy; 5] = [
    Strategy::PerItem,
    Strategy::MinCost,
    Strategy::MaxGain,
    Strategy::Annealing,
    Strategy::Exhaustive,
];

/// One aggregator serves everything, so there is always a plan. `offers` adds others.
fn problem(weights: &[f64], offers: &[(u8, usize, u8)], bound: f64) -> Problem {
    let all = (0..weights.len()).map(|item| (9, item, 3));
    let problem = Problem::sum(
        weights.iter().enumerate().map(|(item, &weight)| (item.to_string(), weight)),
        bound,
    )
    .unwrap();
    all.chain(offers.iter().copied()).fold(problem, |problem, (aggregator, item, precision)| {
        problem
            .served(&aggregator.to_string(), &(item % weights.len()).to_string(), precision.into())
            .unwrap()
    })
}

/// Simulates a `Replanner` over `ticks`. Returns the number of messages, the number of replans and
/// the worst error.
fn run(
    planner: Planner,
    problem: &Problem,
    weights: &[f64],
    ticks: &[Vec<f64>],
    period: usize,
) -> (usize, u64, f64) {
    let mut replanner = Replanner::new(
        planner,
        problem.clone(),
        &Trace::new(problem, &ticks[..20]).unwrap(),
        period,
    )
    .unwrap();
    let (mut simulation, mut messages, mut worst) =
        (Simulation::new(replanner.current_plan()), 0, 0f64);
    for values in ticks {
        let sent = simulation.observe(values).unwrap();
        let truth: f64 = values.iter().zip(weights).map(|(value, weight)| value * weight).sum();
        (messages, worst) =
            (messages + sent, worst.max((simulation.value().unwrap() - truth).abs()));
        if let Some(plan) = replanner.observe(values, sent).unwrap() {
            simulation.switch(plan);
        }
    }
    (messages, replanner.current_plan().number(), worst)
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_error_never_exceeds_the_bound(
        weights in vec(-3..4i8, 1..6),
        offers in vec((0..3u8, 0..6usize, 0..3u8), 0..8),
        slack in 0..30u8,
        steps in vec(vec(-2..3i8, 5), 90),
    ) {
        let weights: Vec<f64> = weights.into_iter().map(f64::from).collect();
        let bound = problem(&weights, &offers, 0.0).tightest_bound().unwrap() + f64::from(slack);
        let (problem, mut values) = (problem(&weights, &offers, bound), vec![0.0; weights.len()]);
        // Every 30 ticks, another item is the volatile one.
        let ticks: Vec<Vec<f64>> = steps.iter().enumerate().map(|(tick, steps)| {
            for (item, (value, &step)) in values.iter_mut().zip(steps).enumerate() {
                *value += f64::from(step) * if item == tick / 30 { 4.0 } else { 0.25 };
            }
            values.clone()
        }).collect();
        for strategy in STRATEGIES {
            prop_assert!(run(Planner::new().strategy(strategy), &problem, &weights, &ticks, 30).2 <= bound + 1e-9);
        }
        let trace = Trace::new(&problem, &ticks).unwrap();
        let costs = STRATEGIES.map(|strategy| Planner::new().strategy(strategy).processing_weight(0.1).plan(&problem, &trace).unwrap().expected_cost());
        prop_assert!(costs[4] <= costs[3] + 1e-9 && costs[..3].iter().all(|&cost| costs[3] <= cost), "{:?}", costs);
    }
}

#[test]
fn replanning_follows_a_shift_within_the_bound() {
    let problem = problem(&[1.0, 1.0], &[(0, 0, 0), (1, 1, 0)], 5.0);
    let wobble = |tick: u32| f64::from(tick % 2 * 4);
    let ticks: Vec<Vec<f64>> = (0..1000)
        .map(|tick| if tick < 100 { vec![wobble(tick), 0.0] } else { vec![0.0, wobble(tick)] })
        .collect();
    let [fixed, adaptive] =
        [usize::MAX, 50].map(|period| run(Planner::new(), &problem, &[1.0, 1.0], &ticks, period));
    assert!(
        fixed.1 == 0 && adaptive.1 == 1 && 10 * adaptive.0 < fixed.0 && adaptive.2 <= 5.0,
        "{fixed:?} {adaptive:?}"
    );
}

#[test]
fn the_filter_leaves_room_for_the_aggregators_own_error() {
    let problem = problem(&[1.0], &[(0, 0, 1)], 2.0);
    let mut simulation = Simulation::new(
        &Planner::new().plan(&problem, &Trace::new(&problem, [[0.0], [1.0]]).unwrap()).unwrap(),
    );
    assert_eq!([0.0, 2.0, 3.0].map(|value| simulation.observe(&[value]).unwrap()), [1, 1, 0]);
}

#[test]
fn the_client_never_mixes_plans_or_takes_an_overtaken_update() {
    let problem = problem(&[1.0, 1.0], &[], 10.0);
    let old = Planner::new()
        .strategy(Strategy::PerItem)
        .plan(&problem, &Trace::new(&problem, [[0.0; 2]; 2]).unwrap())
        .unwrap();
    let (mut client, update) = (Client::new(&old), Update::new);
    assert_eq!(client.receive(update(1, 0, 1, 0.0)), Err(Error::UnknownUpdate));
    client.switch(&old.clone().numbered(1));
    let updates = [
        (0, 0, 2, 1.0),
        (0, 1, 1, 2.0),
        (0, 0, 1, 50.0),
        (1, 0, 1, 10.0),
        (0, 1, 2, 3.0),
        (1, 1, 1, 20.0),
        (0, 1, 3, 7.0),
    ];
    let shown = updates.map(|(plan, part, sequence, sum)| {
        client.receive(update(plan, part, sequence, sum)).map(|()| client.value()).unwrap()
    });
    assert_eq!(shown, [None, Some(3.0), Some(3.0), Some(3.0), Some(4.0), Some(30.0), Some(30.0)]);
}

#[test]
fn an_infeasible_query_names_the_tightest_bound() {
    let offers = [("a", "x", 0.5), ("b", "x", 1.0), ("b", "y", 0.1), ("a", "z", 0.2)];
    let problem = Problem::sum([("x", 60.0), ("y", 190.0), ("z", 150.0)], 75.0).unwrap();
    let problem = offers.into_iter().fold(problem, |problem, (aggregator, item, precision)| {
        problem.served(aggregator, item, precision).unwrap()
    });
    let error =
        Planner::new().plan(&problem, &Trace::new(&problem, [[0.0; 3]; 2]).unwrap()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "a bound of 75 cannot be kept; the tightest that these aggregators allow is 79"
    );
}

#[test]
fn bad_items_and_numbers_are_refused() {
    let one = || Problem::average(["x"], 1.0).unwrap();
    assert!(
        matches!(one().served("a", "y", 0.0), Err(Error::UnknownItem { item, .. }) if item == "y")
    );
    assert!(matches!(one().tightest_bound(), Err(Error::Unserved { item, .. }) if item == "x"));
    assert!(matches!(one().served("a", "x", -1.0), Err(Error::Negative { .. })));
    assert!(matches!(Problem::average(["x"], -1.0), Err(Error::Negative { .. })));
    assert!(matches!(Problem::average(["x"], f64::NAN), Err(Error::NotFinite { .. })));
    assert!(matches!(Problem::average(["x", "x"], 1.0), Err(Error::RepeatedItem { .. })));
    assert!(matches!(Problem::average([""; 0], 1.0), Err(Error::NoItems)));
    assert!(matches!(Trace::new(&one(), [[0.0], [f64::NAN]]), Err(Error::NotFinite { .. })));
    assert!(matches!(Trace::new(&one(), [[0.0]]), Err(Error::TooShort)));
}

#[test]
fn rounding_does_not_make_a_query_infeasible() -> Result<(), Error> {
    let items = ["a", "b", "c"];
    let mut problem = Problem::sum(items.map(|item| (item, 1.0)), 0.3)?;
    for item in items {
        problem = problem.served("only", item, 0.1)?;
    }
    let trace = Trace::new(&problem, [[0.0; 3], [1.0; 3]])?;
    for strategy in STRATEGIES {
        Planner::new().strategy(strategy).plan(&problem, &trace)?;
    }
    Ok(())
}

#[test]
fn an_item_that_stood_still_gets_some_slack_and_any_plan_can_follow_any() -> Result<(), Error> {
    let problem = Problem::sum([("a", 1.0), ("b", 1.0)], 10.0)?
        .served("x", "a", 0.0)?
        .served("y", "b", 0.0)?;
    let plan = Planner::new().plan(&problem, &Trace::new(&problem, [[0.0, 0.0], [1.0, 0.0]])?)?;
    let mut simulation = Simulation::new(&plan);
    assert_eq!(simulation.observe(&[0.0, 0.0])?, 2);
    assert_eq!(simulation.observe(&[0.0, 0.1])?, 0);
    assert_eq!(simulation.observe(&[50.0, 50.0])?, 2);
    simulation.switch(&plan);
    simulation.observe(&[200.0, 200.0])?;
    assert_eq!(simulation.value(), Some(400.0));
    Ok(())
}
