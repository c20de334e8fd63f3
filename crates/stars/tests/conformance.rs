//! STARS on longer streams, and on the cases where the report's text goes wrong.

use skyline_testkit::{Dag, Distribution, Stream, Suite};
use stars::algorithm::Algorithm;
use stars::{Change, Column, Mapping, Naive, PartialOrder, Relation, Skyline, Stars, Window};

#[test]
fn conforms_past_the_choice_of_a_mapping() {
    Suite::new().categories().columns(1..=6).rows(1500).cases(60).check(Stars::new()).unwrap();
}

fn changes(algorithm: impl Algorithm, distribution: Distribution) -> (Vec<Change>, Skyline) {
    let columns = [1, 2, 3].map(|seed| Column::Order(Dag::tree(30, 4, 0.3).order(seed).unwrap()));
    let mut skyline = Skyline::new(algorithm, columns, Window::Count(300)).unwrap();
    (
        skyline
            .push_batch(&Stream::of_ranks(distribution, &[30; 3], 1).rows(1500))
            .unwrap()
            .to_vec(),
        skyline,
    )
}

#[test]
fn every_mapping_gives_the_changes_of_brute_force() {
    for distribution in
        [Distribution::Independent, Distribution::Correlated, Distribution::AntiCorrelated]
    {
        for mapping in
            [Mapping::Pair(0, 1), Mapping::Pair(2, 0), Mapping::Pair(1, 2), Mapping::MinMax]
        {
            assert_eq!(
                changes(Stars::new().mapping(mapping), distribution).0,
                changes(Naive::new(), distribution).0
            );
        }
    }
}

#[test]
fn over_budget_it_says_so_and_stays_exact() {
    let (found, skyline) = changes(Stars::new().edge_budget(200), Distribution::AntiCorrelated);
    assert_eq!(found, changes(Naive::new(), Distribution::AntiCorrelated).0);
    assert!((1..skyline.counters()["entries"]).contains(&skyline.counters()["over_budget"]));
}

fn digits(width: usize) -> Relation {
    let digits = PartialOrder::from_chains([(0..10).map(|digit| digit.to_string())]).unwrap();
    Relation::pareto(vec![Column::Order(digits); width])
}

fn members<const D: usize>(mapping: Mapping, window: u64, rows: &[[u8; D]]) -> Vec<u64> {
    let mut skyline =
        Skyline::new(Stars::new().mapping(mapping), digits(D), Window::Count(window)).unwrap();
    skyline
        .push_batch(&rows.as_flattened().iter().map(|&rank| rank.into()).collect::<Vec<f64>>())
        .unwrap();
    skyline.members()
}

#[test]
fn mending_tests_candidates_against_each_other() {
    assert_eq!(members(Mapping::MinMax, 3, &[[0], [1], [2], [9]]), [2]);
}

#[test]
fn an_expiry_does_not_take_an_equal_tuple_with_it() {
    assert_eq!(members(Mapping::MinMax, 1, &[[0], [0]]), [2]);
    assert_eq!(members(Mapping::MinMax, 2, &[[0], [0], [9]]), [2]);
}

#[test]
fn lines_that_meet_on_the_axis_are_parallel_or_are_identical_all_count() {
    for mapping in [Mapping::Pair(0, 1), Mapping::MinMax] {
        assert_eq!(members(mapping, 2, &[[0, 0], [0, 1]]), [1]);
        assert_eq!(members(mapping, 2, &[[0, 0], [1, 0]]), [1]);
        assert_eq!(members(mapping, 2, &[[0, 1], [1, 1]]), [1]);
        assert_eq!(members(mapping, 2, &[[0, 0, 0], [0, 0, 1]]), [1]);
        assert_eq!(members(mapping, 2, &[[0, 0, 1], [0, 1, 1]]), [1]);
    }
}

#[test]
fn every_tuple_of_a_class_is_tested() {
    assert_eq!(members(Mapping::MinMax, 3, &[[0, 1], [1, 0], [0, 2]]), [1, 2]);
    assert_eq!(members(Mapping::MinMax, 3, &[[1, 0], [0, 1], [0, 2]]), [1, 2]);
}

#[test]
fn focused_search_includes_equal_groups() {
    assert_eq!(members(Mapping::MinMax, 2, &[[0, 0], [0, 1], [9, 9]]), [2]);
}

#[test]
fn a_pair_of_columns_that_are_not_there_is_refused() {
    let error =
        Skyline::new(Stars::new().mapping(Mapping::Pair(0, 2)), digits(2), Window::Unbounded)
            .unwrap_err();
    assert!(error.to_string().contains("2 columns of categories (it needs 3)"), "{error}");
}

/// Checks what the report's text says about the order in its Figure 1.
#[test]
fn preference_is_transitive_and_incomparable_values_both_stay() {
    let order = PartialOrder::from_chains([&["a", "c", "d"][..], &["b"], &["e"]]).unwrap();
    for (values, members) in [(["a", "d"], &[1][..]), (["a", "b"], &[1, 2]), (["d", "e"], &[1, 2])]
    {
        let column = [Column::Order(order.clone())];
        let mut skyline = Skyline::new(Stars::new(), column, Window::Count(2)).unwrap();
        skyline.push_batch(&values.map(|value| order.rank(value).unwrap())[..]).unwrap();
        assert_eq!(skyline.members(), members);
    }
}
