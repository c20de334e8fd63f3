//! Each listing works at each width that it is built for, and refuses the next.

use skyline_catalog::{Relation, Skyline, Window, fastest_for, find};
use skyline_testkit::Suite;

#[test]
fn the_tree_algorithms_take_1_to_16_columns() {
    for name in ["eager", "lazy", "lookout"] {
        let algorithm = find(name).unwrap();
        for width in 1..=16 {
            Suite::new()
                .windows_per_group()
                .columns(width..=width)
                .cases(25)
                .check(algorithm)
                .unwrap();
        }
        let error = Skyline::new(algorithm, Relation::minimize(17), Window::Count(9)).unwrap_err();
        assert_eq!(error.to_string(), format!("{name} cannot take 17 columns (its limit is 16)"));
    }
}

#[test]
fn the_default_is_the_engine_for_as_long_as_it_fits() {
    assert_eq!(fastest_for(&Relation::minimize(64), Window::PerRow).name(), "engine");
    assert_eq!(fastest_for(&Relation::minimize(65), Window::PerRow).name(), "naive");
}

#[test]
fn the_reverse_algorithms_take_1_to_16_columns() {
    for (name, width) in
        ["sdrs", "dcrs"].into_iter().flat_map(|name| (1..=16).map(move |width| (name, width)))
    {
        Suite::new()
            .windows_per_group()
            .reverse()
            .columns(width..=width)
            .cases(25)
            .check(find(name).unwrap())
            .unwrap();
    }
    let default = |width, window| fastest_for(&Relation::reverse(vec![0.0; width]), window).name();
    assert_eq!(
        [
            default(16, Window::Unbounded),
            default(17, Window::Unbounded),
            default(2, Window::PerRow)
        ],
        ["sdrs", "naive", "naive"]
    );
}
