//! LookOut against brute force, and on the cases where the paper's text goes wrong.

use lookout::LookOut;
use skyline_testkit::{Suite, members_after};

#[test]
fn conforms() {
    let suite = Suite::new().per_row_expiry().windows_per_group();
    suite.clone().columns(1..=2).check(LookOut::<2>::new()).unwrap();
    suite.clone().columns(1..=5).check(LookOut::<5>::new()).unwrap();
    suite.columns(1..=5).rows(1500).cases(20).check(LookOut::<5>::new()).unwrap();
}

#[test]
fn conforms_when_rows_are_removed() {
    let suite = Suite::new().per_row_expiry().windows_per_group().columns(1..=5);
    suite.clone().cases(300).check_removal(LookOut::<5>::new()).unwrap();
    suite.rows(1000).cases(10).check_removal(LookOut::<5>::new()).unwrap();
}

#[test]
fn mini_searches_what_the_expired_row_dominated_even_in_part() {
    assert_eq!(members_after(LookOut::<2>::new(), 2, &[[0], [1], [9]]), [2]);
    assert_eq!(members_after(LookOut::<2>::new(), 3, &[[0, 0], [0, 1], [1, 0], [9, 9]]), [2, 3]);
}

#[test]
fn what_mini_finds_must_still_pass_is_skyline() {
    assert_eq!(members_after(LookOut::<2>::new(), 3, &[[0], [0], [1], [9]]), [2]);
}

#[test]
fn an_arrival_evicts_what_it_dominates_and_not_itself() {
    assert_eq!(members_after(LookOut::<2>::new(), 2, &[[1], [0]]), [2]);
    assert_eq!(members_after(LookOut::<2>::new(), 2, &[[0, 0], [0, 1]]), [1]);
}

#[test]
fn equal_sums_are_taken_in_dominance_order() {
    assert_eq!(
        members_after(LookOut::<2>::new(), 3, &[[0.0, 0.0], [1e16, 1.0], [1e16, 0.0], [2e16, 9.0]]),
        [3]
    );
}
