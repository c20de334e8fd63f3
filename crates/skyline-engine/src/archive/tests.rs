//! An archive against a plain list, after every step.

use skyline_core::Column::{Max, Min, Near};

use super::*;

/// Tie-heavy rows near a plane that slowly improves, turned for the columns.
fn rows(width: usize, seed: u64) -> impl Iterator<Item = Vec<i64>> {
    let mut state = seed;
    (0..400).map(move |step| {
        let mut roll = |bound: i64| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as i64 % bound
        };
        // With an odd seed, rows move along the front.
        let mut key = Vec::from_iter((1..width).map(|_| roll(12) + step / 3 * (seed % 2) as i64));
        key.push(roll(3) - key.iter().sum::<i64>() - step / 90);
        key.iter().enumerate().map(|(column, &it)| if column % 2 == 0 { it } else { -it }).collect()
    })
}

fn columns(width: usize) -> Vec<Column> {
    (0..width).map(|column| if column % 2 == 0 { Min } else { Max }).collect()
}

fn covers<V: Objective>(a: &[V], b: &[V]) -> bool {
    (0..a.len())
        .all(|column| if column % 2 == 0 { a[column] <= b[column] } else { a[column] >= b[column] })
}

fn check<V: Objective>(convert: fn(i64) -> V) {
    for (width, seed) in (1..6).flat_map(|width| (0..4).map(move |seed| (width, seed))) {
        let (mut archive, mut list) =
            (Archive::new(columns(width)).unwrap(), Vec::<(Vec<V>, usize)>::new());
        for (number, row) in rows(width, seed).enumerate() {
            let row = Vec::from_iter(row.into_iter().map(convert));
            let enters = !list.iter().any(|(member, _)| covers(member, &row));
            assert_eq!(archive.covers(&row), Ok(!enters));
            assert_eq!(archive.add(&row, number), Ok(enters));
            if enters {
                list.retain(|(member, _)| !covers(&row, member));
                list.push((row, number));
            }
            if number % 97 == 96 {
                archive.retain(|_, item| item % 3 == 0);
                list.retain(|(_, item)| item % 3 == 0);
            }
            assert!(archive.iter().eq(list.iter().map(|(values, item)| (&**values, item))));
            let mut in_tree = archive.tree.audit();
            in_tree.sort_unstable();
            assert!(in_tree.iter().eq(archive.members.keys()));
        }
    }
}

#[test]
fn members_are_those_of_a_plain_list() {
    check(|value| if value == 7 { f64::INFINITY } else { value as f64 });
    check(|value| i64::MIN + 1000 + value);
    check(|value| (u64::MAX - 1000).wrapping_add_signed(value));
}

#[test]
fn a_merge_is_the_archive_of_both_streams() {
    let of = |seeds: &[u64]| {
        let mut archive = Archive::new(columns(3)).unwrap();
        seeds.iter().for_each(|&seed| archive.extend(rows(3, seed).zip(1000 * seed..)));
        archive
    };
    let mut merged = of(&[0]);
    merged.merge(of(&[2])).unwrap();
    assert!(merged.iter().eq(of(&[0, 2]).iter()));
    assert!(merged.merge(Archive::new([Min, Min, Min]).unwrap()).is_err());
}

#[test]
fn a_neighbourhood_is_in_the_columns_own_terms() {
    let mut archive = Archive::new([Min, Max]).unwrap();
    archive.extend([([1, 1], ()), ([4, 4], ()), ([7, 7], ()), ([8, 8], ())]);
    let found = archive.neighbourhood(&[3, 5], &[9, 0]).unwrap().unwrap();
    assert_eq!((found.corner, found.members), (vec![7, 1], vec![4, 4]));
    for row in [[4, 4], [9, 9]] {
        assert_eq!(archive.neighbourhood(&row, &[9, 0]), Ok(None));
    }
}

#[test]
fn bad_rows_and_columns_are_refused() {
    let mut archive = Archive::new([Min, Max]).unwrap();
    assert!(matches!(archive.add(&[1.0], ()), Err(Error::Width { .. })));
    assert!(matches!(archive.add(&[1.0, f64::NAN], ()), Err(Error::NotANumber { column: 1, .. })));
    assert!(archive.is_empty());
    assert_eq!([[0.0, 1.0], [-0.0, 1.0]].map(|row| archive.add(&row, ())), [Ok(true), Ok(false)]);
    for relation in [Relation::pareto([]), Relation::pareto([Near(1.0)]), Relation::reverse([1.0])]
    {
        assert!(Archive::<()>::new(relation).is_err());
    }
}

#[cfg(feature = "serde")]
#[test]
fn serde_keeps_the_members_and_checks_them() {
    let text = r#"{"columns":["min","max"],"members":[{"values":[2,18446744073709551615],"item":"b"},{"values":[1,1],"item":"a"}]}"#;
    let archive: Archive<String, u64> = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_string(&archive).unwrap(), text);
    assert!(serde_json::from_str::<Archive<String, u64>>(&text.replace("1,1", "1")).is_err());
}
