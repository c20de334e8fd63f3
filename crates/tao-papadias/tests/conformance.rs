//! Both algorithms against brute force, and on the cases where the paper's text goes wrong.

use skyline_testkit::{Distribution, Stream, Suite, members_after};
use tao_papadias::algorithm::{Algorithm, dominates};
use tao_papadias::{Batch, Eager, Lazy, Relation, Row, Skyline, Window};

fn conforms<const D: usize>(algorithm: impl Algorithm + Clone) {
    let suite = Suite::new().windows_per_group().columns(1..=D);
    suite.check(algorithm.clone()).unwrap();
    suite.rows(1500).cases(20).check(algorithm).unwrap();
}

#[test]
fn lazy_conforms() {
    conforms::<2>(Lazy::<2>::new());
    conforms::<5>(Lazy::<5>::new());
    Suite::new().columns(1..=5).check(Lazy::<5>::new().as_published(true)).unwrap();
}

#[test]
fn eager_conforms() {
    conforms::<2>(Eager::<2>::new());
    conforms::<5>(Eager::<5>::new());
}

#[test]
fn eager_waits_for_dominators_that_are_not_yet_members() {
    assert_eq!(members_after(Eager::<2>::new(), 3, &[[0], [1], [2], [9]]), [2]);
}

#[test]
fn equal_rows_are_outside_each_others_regions() {
    assert_eq!(members_after(Eager::<2>::new(), 2, &[[0], [0]]), [1, 2]);
    assert_eq!(members_after(Lazy::<2>::new(), 2, &[[0], [0]]), [1, 2]);
}

#[test]
fn a_purged_or_expired_row_does_not_return() {
    assert_eq!(members_after(Eager::<2>::new(), 3, &[[0], [1], [0], [9]]), [3]);
    assert_eq!(members_after(Lazy::<2>::new(), 3, &[[0], [1], [0], [9], [9], [9]]), [4, 5, 6]);
}

#[test]
fn eager_drops_a_row_that_would_enter_at_its_own_expiry() {
    let mut skyline =
        Skyline::new(Eager::<2>::new(), Relation::minimize(1), Window::Time(5)).unwrap();
    skyline.push_batch(Batch::new(&[0.0, 1.0]).at(&[0, 0])).unwrap();
    assert_eq!(skyline.retained(), [1]);
}

#[test]
fn lazy_checks_the_remaining_skyline_above_two_columns() {
    assert_eq!(members_after(Lazy::<3>::new(), 3, &[[0; 3], [0; 3], [1; 3], [9; 3]]), [2]);
    assert_eq!(
        members_after(Lazy::<3>::new(), 3, &[[0, 0, 1], [0, 1, 1], [1, 1, 0], [9; 3]]),
        [2, 3]
    );
}

#[test]
fn the_exclusive_region_is_closed_below_open_above_and_empty_with_a_copy() {
    assert_eq!(members_after(Lazy::<2>::new(), 2, &[[0, 0], [0, 1], [9, 9]]), [2]);
    assert_eq!(members_after(Lazy::<2>::new(), 3, &[[0, 1], [1, 0], [1, 1], [9, 9]]), [2]);
    assert_eq!(members_after(Lazy::<2>::new(), 3, &[[0, 0], [0, 0], [0, 1], [9, 9]]), [2]);
}

#[test]
fn eager_retains_only_rows_that_no_younger_row_dominates() {
    let values = Stream::new(Distribution::Ties, 3, 1).rows(900);
    let mut skyline =
        Skyline::new(Eager::<3>::new(), Relation::minimize(3), Window::Count(500)).unwrap();
    skyline.push_batch(&values).unwrap();
    let rows: Vec<_> = values.chunks(3).collect();
    let needed =
        (400..900).filter(|&old| !rows[old..].iter().any(|young| dominates(young, rows[old])));
    assert!(needed.map(|index| index as u64 + 1).eq(skyline.retained()));
}

#[test]
fn what_they_cannot_take_is_refused_with_a_way_out() {
    let error = Skyline::new(Lazy::<2>::new(), Relation::minimize(2), Window::PerRow)
        .unwrap_err()
        .to_string();
    assert!(error.starts_with("lazy cannot take per-row expiry"));
    let error =
        Skyline::new(Eager::<2>::new(), Relation::minimize(3), Window::Count(9)).unwrap_err();
    assert_eq!(error.to_string(), "eager cannot take 3 columns (its limit is 2)");
}

/// The paper's Figure 2a, on points that we placed to fit its text.
#[test]
fn a_tuple_that_arrives_beaten_is_put_aside_until_its_dominator_expires() {
    let (d, f) = ([2.0, 2.0], [3.0, 4.0]);
    let algorithms: [Box<dyn Algorithm>; 2] =
        [Box::new(Lazy::<2>::new()), Box::new(Eager::<2>::new())];
    for algorithm in algorithms {
        let mut skyline = Skyline::new(algorithm, Relation::minimize(2), Window::Time(10)).unwrap();
        skyline.push(Row::new(&d).at(8)).unwrap();
        assert_eq!(skyline.push(Row::new(&f).at(14)).unwrap(), []);
        assert_eq!((skyline.members(), skyline.retained()), (vec![1], vec![1, 2]));
        skyline.advance(18).unwrap();
        assert_eq!(skyline.members(), [2]);
    }
}
