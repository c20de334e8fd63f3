//! `between` needs every live row, and not every checkpoint has them.

use sdrs::{History, QueryError, Relation, Sdrs, Skyline, Window, between};

#[test]
fn between_refuses_a_checkpoint_that_lacks_rows() {
    for window in [Window::Count(10), Window::Unbounded] {
        let new = |history| {
            Skyline::new(Sdrs::<2>::new().history(history), Relation::reverse([0.0]), window)
                .unwrap()
        };
        for (history, expected) in
            [(History::Full, Ok(vec![1])), (History::LastN, Err(QueryError::MissingRows))]
        {
            let (mut writer, mut reader) = (new(history), new(History::Full));
            for value in [3.0, 2.0, 1.0] {
                writer.push(&[value]).unwrap();
            }
            reader.restore(&writer.checkpoint(&[])).unwrap();
            assert_eq!(between(&reader, 3, 2), expected);
        }
    }
}
