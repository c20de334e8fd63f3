//! What the three skyline types answer beside their changes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use skyline_core::Column::{Max, Min};
use skyline_core::{Batch, Error, Naive, Relation, Row, Skyline, SkylineMap, SkylineOf, Window};

fn hotels<T>() -> SkylineOf<T> {
    SkylineOf::new(Naive::new(), [Min, Max], Window::Unbounded).unwrap()
}

#[test]
fn rows_compare_by_their_values() {
    let relation = Relation::pareto([Min, Max]);
    assert_eq!(relation.beats(&[1.0, 5.0], &[1.0, 4.0]), Ok(true));
    assert_eq!(relation.beats(&[1.0, 4.0], &[1.0, 5.0]), Ok(false));
    assert_eq!(relation.beats(&[1.0, 4.0], &[1.0, 4.0]), Ok(false));
    assert_eq!(*relation.key(&[1.0, 4.0]).unwrap(), [1.0, -4.0]);
    assert!(
        relation.beats(&[1.0], &[1.0, 5.0]).is_err() && relation.key(&[f64::NAN, 0.0]).is_err()
    );
}

#[test]
fn members_come_with_their_values_groups_and_payloads() {
    let (mut plain, mut map) =
        (hotels(), SkylineMap::new(Naive::new(), [Min, Max], Window::Unbounded).unwrap());
    for (name, city, values, is_accepted) in [
        ("Astor", "Rome", [90.0, 3.0], true),
        ("Bell", "Oslo", [99.0, 2.0], true),
        ("Crown", "Rome", [80.0, 4.0], true),
        ("Dune", "Rome", [85.0, 4.0], false),
    ] {
        plain.push(Row::new(&values).group(city), name).unwrap();
        map.insert(name, Row::new(&values).group(city), ()).unwrap();
        assert_eq!([plain.was_accepted(), map.was_accepted()], [is_accepted; 2]);
    }
    assert_eq!([plain.groups(), map.groups()], [[b"Oslo", b"Rome"]; 2]);
    assert_eq!(plain.dominator(Row::new(&[99.0, 1.0]).group("Rome")), Ok(Some(&"Crown")));
    assert_eq!(
        (map.members_of("Oslo"), map.get("Dune"), map.live_len()),
        (vec![(&"Bell", &())], Some(&()), 4)
    );

    let expected = [(2, vec![99.0, 2.0], "Bell"), (3, vec![80.0, 4.0], "Crown")];
    assert!(plain.iter().map(|it| (it.row, it.values, *it.payload)).eq(expected.clone()));
    assert!(
        plain
            .into_members()
            .into_iter()
            .map(|it| (it.row, it.values, it.payload))
            .eq(expected.clone())
    );
    assert!(
        map.into_members().into_iter().map(|it| (it.row, it.values, it.payload.0)).eq(expected)
    );
}

#[test]
fn an_archive_turns_duplicates_away_within_their_groups() {
    let mut archive = hotels().distinct().unwrap();
    archive.push(&[0.0, 1.0], 0).unwrap();
    assert!(archive.push(&[-0.0, 1.0], 1).unwrap().len() == 0 && !archive.was_accepted());
    let rows = Batch::new(&[0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 2.0, 2.0]).group(&["", "a", "a", ""]);
    archive.push_batch(rows, 2..).unwrap();
    assert_eq!(archive.members(), [&0, &3, &5]);

    let windowed = Skyline::new(Naive::new(), [Min], Window::Count(3)).unwrap();
    assert_eq!(windowed.distinct().unwrap_err(), Error::DuplicatesInWindow);
}

#[test]
fn payloads_may_be_endless_but_not_too_few_or_too_many() {
    let (mut skyline, rows) = (hotels(), [1.0, 1.0, 2.0, 2.0]);
    let found = |error| {
        if let Error::BatchLength { found, .. } = error { found } else { panic!("{error}") }
    };
    assert_eq!(found(skyline.push_batch(&rows, 0..1).unwrap_err()), 1);
    assert_eq!(found(skyline.push_batch(&rows, (0..9).filter(|_| true)).unwrap_err()), 9);
    assert!(skyline.push_batch(&rows, std::iter::from_fn(|| Some(0))).is_err());
    skyline.push_batch(&rows, 7..).unwrap();
    assert_eq!(skyline.members(), [&7, &8]);
}

#[test]
fn a_payload_iterator_that_panics_changes_nothing() {
    let mut skyline = hotels();
    let payloads = (0..2).map(|number| if number == 0 { "lost" } else { panic!("as planned") });
    assert!(
        catch_unwind(AssertUnwindSafe(|| drop(
            skyline.push_batch(&[1.0, 1.0, 2.0, 2.0], payloads)
        )))
        .is_err()
    );
    skyline.push_batch(&[3.0, 3.0, 4.0, 4.0], ["first", "second"]).unwrap();
    assert_eq!(skyline.members(), [&"first", &"second"]);
}

#[test]
fn a_refused_insert_leaves_the_keys_old_row() {
    let mut map = SkylineMap::new(Naive::new(), [Min], Window::Count(5)).unwrap();
    map.insert("a", &[1.0], 1).unwrap();
    assert!(map.insert("a", &[f64::NAN], 2).is_err());
    assert!(map.insert_batch(["a", "b"], &[0.0, f64::NAN], 2..).is_err());
    assert!(map.insert_batch(["a"], &[0.0, 0.0], 2..).is_err());
    assert_eq!((map.members(), map.arrivals()), (vec![(&"a", &1)], 1));
}

#[test]
fn a_map_lets_go_of_what_has_left() {
    let payload = std::rc::Rc::new(());
    let mut map = SkylineMap::new(Naive::new(), [Min], Window::Count(1 << 40)).unwrap();
    for turn in 0..1000 {
        map.insert(
            turn % 3,
            Row::new(&[f64::from(turn)]).group(&turn.to_string()),
            payload.clone(),
        )
        .unwrap();
    }
    assert_eq!((map.remove(&9).len(), std::rc::Rc::strong_count(&payload)), (0, 4));
    assert!(format!("{map:?}").len() < 5000, "groups or expiries pile up: {map:?}");
}

#[cfg(feature = "serde")]
#[test]
fn plain_types_go_through_serde() {
    use serde_json::{from_value, json, to_value};
    use skyline_core::{Change, Column, PartialOrder};

    let order =
        PartialOrder::from_chains([vec!["c"], vec!["a", "b", "d"], vec!["a", "d"], vec!["c", "d"]])
            .unwrap();
    let relation = Relation::pareto([Min, Column::Near(2.0), Column::Order(order)]);
    let order =
        json!({"values": ["c", "a", "b", "d"], "pairs": [["c", "d"], ["a", "b"], ["b", "d"]]});
    assert_eq!(
        to_value(&relation).unwrap(),
        json!({"pareto": ["min", {"near": 2.0}, {"order": order}]})
    );
    for relation in [relation, Relation::reverse([1.0])] {
        assert_eq!(from_value::<Relation>(to_value(&relation).unwrap()).unwrap(), relation);
    }
    assert!(from_value::<PartialOrder>(json!({"values": ["a"], "pairs": [["a", "a"]]})).is_err());
    assert_eq!(to_value(Window::CountPerGroup(3)).unwrap(), json!({"count_per_group": 3}));

    let mut skyline = hotels();
    let (change, _) = skyline.push(&[1.0, 2.0], "x").unwrap().next().unwrap();
    let stored = json!({"step": 1, "at": 1, "row": 1, "reason": "arrived"});
    assert_eq!(from_value::<Change>(stored).unwrap(), change);
    let member = json!({"row": 1, "values": [1.0, 2.0], "group": [], "payload": "x"});
    assert_eq!(to_value(skyline.iter().next()).unwrap(), member);
}
