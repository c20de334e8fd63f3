//! Whatever needs the members' values names the setting that keeps them.

use skyline_io::{Input, Reading};
use skyline_plot::{Plot, PlotSettings};
use skyline_table::{Front, FrontSettings, Query, Question};

#[test]
fn a_plot_of_members_without_values_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "a,b\n1,2\n").unwrap();
    let mut question = Question::default();
    question.min = vec!["a".into(), "b".into()];
    let query = Query::new(question).unwrap();
    let mut input = Input::open(&[file.path()], &query, Reading::default()).unwrap();
    let engine = skyline_engine::Engine::new();
    let mut front = Front::new(&query, engine, FrontSettings::default()).unwrap();
    while let Some(batch) = input.next_batch(usize::MAX).unwrap() {
        front.push(batch).unwrap();
    }
    let answer = front.finish_answer().unwrap();

    let plot =
        Plot::new(input.intake(), input.layouts()[0].header(), &PlotSettings::default()).unwrap();
    assert!(
        plot.scene(input.intake(), &answer, None).unwrap_err().to_string().contains("keeps_values")
    );
}
