//! SDRS, its queries and the baseline against the definition, and the paper's counterexamples.

use sdrs::{
    Dcrs, History, Naive, Relation, Row, Sdrs, Skyline, SubWindowError, Window, between, last_n,
};
use skyline_testkit::{Distribution, Stream, Suite};

fn suite() -> Suite {
    Suite::new().reverse().columns(1..=4)
}

#[test]
fn sdrs_conforms() {
    suite().check(Sdrs::<4>::new().history(History::None)).unwrap();
    suite().rows(2000).cases(30).check(Sdrs::<4>::new()).unwrap();
}

#[test]
fn n_of_n_conforms() {
    let queries =
        suite().sub_windows(|skyline, n1, n2| (n2 == 0).then(|| last_n(skyline, n1).unwrap()));
    queries.check(Sdrs::<4>::new()).unwrap();
    queries.seed(2).check(Sdrs::<4>::new().history(History::Full)).unwrap();
}

#[test]
fn n1_n2_of_n_conforms() {
    let queries = suite().sub_windows(|skyline, n1, n2| Some(between(skyline, n1, n2).unwrap()));
    queries.check(Sdrs::<4>::new().history(History::Full)).unwrap();
}

#[test]
fn the_baseline_conforms() {
    suite().check(Dcrs::new()).unwrap();
    suite().rows(2000).cases(60).check(Dcrs::new()).unwrap();
}

fn after<const D: usize>(history: History, window: u64, rows: &[[f64; D]]) -> Skyline {
    let sdrs = Sdrs::<3>::new().history(history);
    let mut skyline =
        Skyline::new(sdrs, Relation::reverse([0.0; D]), Window::Count(window)).unwrap();
    skyline.push_batch(rows.as_flattened()).unwrap();
    skyline
}

fn members<const D: usize>(window: u64, rows: &[[i8; D]]) -> Vec<u64> {
    after(History::LastN, window, &rows.iter().map(|row| row.map(f64::from)).collect::<Vec<_>>())
        .members()
}

#[test]
fn a_fully_dominated_predecessor_still_counts_until_it_expires() {
    assert_eq!(members(2, &[[3], [2]]), []);
    assert_eq!(members(2, &[[3], [2], [0]]), [2, 3]);
    assert_eq!(members(3, &[[2], [3], [2], [0]]), [4]);
    assert_eq!(members(2, &[[2], [3]]), []);
}

#[test]
fn points_on_the_axes_are_ordinary() {
    assert_eq!(members(2, &[[1], [0]]), [1, 2]);
    assert_eq!(members(3, &[[0, 1], [1, 0], [1, 1]]), [1, 2]);
    assert_eq!(members(3, &[[1], [0], [1], [0]]), [2, 3, 4]);
    assert_eq!(members(2, &[[0, 1], [-1, 1]]), [1]);
    assert_eq!(members(3, &[[-1], [-4], [-1]]), []);
}

#[test]
fn tiny_values_do_not_underflow() {
    assert_eq!(after(History::None, 2, &[[1e-200], [1e-200]]).members(), []);
}

#[test]
fn n_of_n_minds_younger_rows_and_n1_n2_discarded_ones() {
    assert_eq!(last_n(&after(History::LastN, 2, &[[2.0], [3.0]]), 2), Ok(vec![]));
    assert_eq!(between(&after(History::Full, 3, &[[9.0], [2.0], [1.0]]), 2, 1), Ok(vec![2]));
}

#[test]
fn copies_and_axis_points_take_little_room() {
    assert_eq!(after(History::LastN, 10_000, &[[1.0, 0.0]; 5000]).retained_len(), 2);

    let mut wide =
        Skyline::new(Sdrs::<16>::new(), Relation::reverse([0.0; 16]), Window::Unbounded).unwrap();
    for step in 0..5000 {
        wide.push(&std::array::from_fn::<_, 16, _>(|column| f64::from(column == step % 16)))
            .unwrap();
    }
    assert_eq!(wide.retained_len(), 32);
}

#[test]
fn the_retained_rows_are_enough_to_rebuild_the_answer() {
    let (relation, values) =
        (Relation::reverse([5.0, 5.0]), Stream::new(Distribution::Ties, 2, 1).rows(400));
    let mut skyline = Skyline::new(Sdrs::<2>::new(), relation.clone(), Window::Count(30)).unwrap();
    for row in values.chunks(2) {
        skyline.push(row).unwrap();
        let (retained, mut rebuilt) = (
            skyline.retained(),
            Skyline::new(Naive::new(), relation.clone(), Window::Unbounded).unwrap(),
        );
        for &id in &retained {
            rebuilt.push(&values[2 * id as usize - 2..][..2]).unwrap();
        }
        assert!(
            rebuilt
                .members()
                .iter()
                .map(|&place| retained[place as usize - 1])
                .eq(skyline.members())
        );
    }
}

#[test]
fn labels_too_large_for_f64_stay_apart() {
    let mut skyline =
        Skyline::new(Sdrs::<2>::new(), Relation::reverse([0.0]), Window::Time(100)).unwrap();
    for (value, time) in [(1.0, 0), (5.0, 1), (-1.0, 2)] {
        skyline.push(Row::new(&[value]).at((1 << 62) + time)).unwrap();
    }
    assert_eq!([1, 2, 3].map(|n| last_n(&skyline, n).unwrap()), [vec![3], vec![2, 3], vec![1, 3]]);
}

#[test]
fn queries_out_of_range_or_without_history_are_refused() {
    let [none, recent, full] =
        [History::None, History::LastN, History::Full].map(|history| after(history, 5, &[[1.0]]));
    assert_eq!(
        last_n(&recent, 6).unwrap_err().to_string(),
        "cannot look at the last 6; give a length from 1 to 5"
    );
    assert!(matches!(last_n(&recent, 0), Err(SubWindowError::OutOfRange { .. })));
    assert!(matches!(between(&full, 3, 3), Err(SubWindowError::EmptyRange { .. })));
    assert!(matches!(
        last_n(&none, 1),
        Err(SubWindowError::NoHistory { needed: History::LastN, .. })
    ));
    assert!(matches!(
        between(&recent, 2, 1),
        Err(SubWindowError::NoHistory { needed: History::Full, .. })
    ));
}

/// The paper's Figures 2 and 3, on points that we placed to fit its text. They are called a to i.
#[test]
fn the_papers_example_has_its_results_candidate_and_assistants() {
    let points =
        [[-5., 5.], [-2., 2.], [3., 4.], [4., 3.], [5., -3.], [2., -5.], [-5., -3.], [-2., -5.]];
    let mut skyline = after(History::LastN, 8, &points);
    assert_eq!((skyline.members(), skyline.retained()), (vec![2, 6, 8], (2..=8).collect()));
    // Only the assistant e semi-dominates i.
    skyline.push(&[6.0, -2.0]).unwrap();
    assert_eq!(skyline.members(), [2, 6, 8]);
    // The candidate d enters when c expires.
    skyline.push_batch(&[0.0; 4][..]).unwrap();
    assert_eq!(skyline.members(), [4, 6, 8, 10, 11]);
}
