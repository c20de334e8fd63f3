//! Each listing works at each width that it is built for, and refuses the next.

use skyline_catalog::{ALL, Error, Relation, Skyline, SkylineMap, Window, fastest_for, find};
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
        assert_eq!(
            error.to_string(),
            format!("{name} cannot take 17 columns (its limit is 16); use engine")
        );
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

#[test]
fn a_refusal_recommends_the_fastest_algorithm_that_takes_the_query() {
    let windows = [Window::Count(9), Window::CountPerGroup(9), Window::Time(9), Window::PerRow];
    let relations = [1, 16, 17, 64, 65]
        .into_iter()
        .flat_map(|width| [Relation::minimize(width), Relation::reverse(vec![0.0; width])]);
    for (relation, window) in relations.flat_map(|it| windows.map(|window| (it.clone(), window))) {
        let map = |listing| SkylineMap::<u8, ()>::new(listing, relation.clone(), window).err();
        let fastest_map = ALL.iter().find(|&&listing| map(listing).is_none()).unwrap();
        for &listing in ALL {
            let stream = Skyline::new(listing, relation.clone(), window).err();
            for (refusal, fastest) in
                [(stream, fastest_for(&relation, window)), (map(listing), *fastest_map)]
            {
                if let Some(Error::Unsupported { instead, .. }) = refusal {
                    assert_eq!(instead, fastest.name(), "{relation:?} {window:?}");
                } else {
                    assert_eq!(refusal, None);
                }
            }
        }
    }
}
