//! The checkpoint's frame. The conformance suite checks that every algorithm goes on rightly.

use skyline_core::Column::{Max, Min, Near, Order};
use skyline_core::{
    Error, Naive, PartialOrder, Reason, Row, Skyline, SkylineMap, SkylineOf, Window,
};

/// Written by version 1 from `example`. It must open for ever.
const VERSION_1: &[u8] = include_bytes!("data/version-1.checkpoint");

fn empty(chains: &[[&str; 2]], window: Window) -> SkylineOf<String> {
    let order = PartialOrder::from_chains(chains).unwrap();
    SkylineOf::new(Naive::new(), [Min, Max, Near(5.0), Order(order)], window).unwrap()
}

fn same_query() -> SkylineOf<String> {
    empty(&[["a", "c"], ["b", "c"]], Window::Time(10))
}

fn example() -> Vec<u8> {
    let mut skyline = same_query();
    for (time, value, group) in [(0, 1.0, "x"), (4, 2.0, "x"), (5, 3.0, "")] {
        skyline
            .push(Row::new(&[value, 7.0, 4.0, 1.0]).at(time).group(group), format!("at {time}"))
            .unwrap();
    }
    skyline.checkpoint(b"note", |value| value.clone().into_bytes())
}

fn restore(skyline: &mut SkylineOf<String>, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    skyline.restore(bytes, |value| String::from_utf8(value).ok())
}

#[test]
fn version_1_opens_whole_and_is_written_again_as_version_2() {
    let mut skyline = same_query();
    assert_eq!(restore(&mut skyline, VERSION_1).unwrap(), b"note");
    assert_eq!(skyline.members(), ["at 0", "at 5"]);
    let changes: Vec<_> = skyline
        .advance(10)
        .unwrap()
        .map(|(change, value)| (change.step(), change.reason(), value.clone()))
        .collect();
    assert_eq!(
        changes,
        [(3, Reason::Expired, "at 0".into()), (3, Reason::Promoted, "at 4".into())]
    );
    let (old, _) = skyline_core::Checkpoint::take_from(VERSION_1).unwrap();
    assert_eq!((VERSION_1[8], example()[8]), (1, 2));
    assert_eq!(old.to_bytes(), example());
}

#[test]
fn any_damage_is_refused_and_changes_nothing() {
    let (good, mut skyline) = (example(), same_query());
    restore(&mut skyline, &good).unwrap();
    for place in 0..good.len() {
        let mut flipped = good.clone();
        flipped[place] ^= 1;
        assert!(
            restore(&mut skyline, &flipped).is_err()
                && restore(&mut skyline, &good[..place]).is_err()
        );
    }
    assert_eq!(skyline.restore(&good, |_| None), Err(Error::DamagedCheckpoint));
    assert_eq!(skyline.members(), ["at 0", "at 5"]);
}

#[test]
fn nonsense_with_a_good_checksum_does_not_panic() {
    let good = example();
    for (place, byte) in
        (12..good.len() - 4).flat_map(|place| [0, 1, 0x7f, 0xff].map(|byte| (place, byte)))
    {
        let (mut forged, mut skyline) = (good[..good.len() - 4].to_vec(), same_query());
        forged[place] = byte;
        forged.extend(crc32fast::hash(&forged).to_le_bytes());
        if restore(&mut skyline, &forged).is_ok() {
            let members = skyline.members().len() as i64;
            assert_eq!(
                skyline
                    .advance(i64::MAX)
                    .unwrap()
                    .map(|(change, _)| i64::from(change.diff()))
                    .sum::<i64>(),
                -members
            );
        }
    }
}

#[test]
fn a_newer_version_or_another_query_is_named() {
    let mut newer = example();
    newer[8] = 3;
    assert!(matches!(
        restore(&mut same_query(), &newer),
        Err(Error::NewerCheckpoint { version: 3, .. })
    ));
    assert_eq!(restore(&mut same_query(), b"a,b\n1,2\n"), Err(Error::NotACheckpoint));
    for mut other in [
        empty(&[["a", "c"], ["b", "c"]], Window::Time(11)),
        empty(&[["a", "b"], ["b", "c"]], Window::Time(10)),
    ] {
        assert_eq!(restore(&mut other, &example()), Err(Error::CheckpointOfAnotherQuery));
    }
}

/// Written by version 2, from the two tests below. They must open for ever.
const VERSION_2_KEYED: &[u8] = include_bytes!("data/version-2-keyed.checkpoint");
const VERSION_2_PER_GROUP: &[u8] = include_bytes!("data/version-2-per-group.checkpoint");

const GROUPED: [(f64, &str); 4] = [(1.0, "x"), (2.0, "x"), (5.0, "y"), (3.0, "x")];

#[test]
fn version_2_of_a_map_opens_whole_and_only_in_a_map() {
    let empty = || SkylineMap::new(Naive::new(), [Min], Window::CountPerGroup(3)).unwrap();
    let (mut original, mut restored) = (empty(), empty());
    for (key, (value, group)) in [7, 8, 9, 8].into_iter().zip(GROUPED) {
        original.insert(key, Row::new(&[value]).group(group), ()).unwrap();
    }
    let written = original.checkpoint(b"note", |&key, ()| vec![key]);
    assert_eq!(written, VERSION_2_KEYED);
    assert_eq!(restored.restore(VERSION_2_KEYED, |_| Some((7, ()))), Err(Error::DamagedCheckpoint));
    assert_eq!(restored.restore(VERSION_2_KEYED, |bytes| Some((bytes[0], ()))).unwrap(), b"note");
    let changes = restored.insert(6, Row::new(&[9.0]).group("x"), ()).unwrap();
    assert!(
        changes
            .map(|(change, &key, ())| (change.reason(), key))
            .eq([(Reason::Expired, 7), (Reason::Promoted, 8)])
    );

    let mut plain = Skyline::new(Naive::new(), [Min], Window::CountPerGroup(3)).unwrap();
    assert_eq!(plain.restore(VERSION_2_KEYED), Err(Error::CheckpointOfAnotherQuery));
    assert_eq!(
        restored.restore(VERSION_2_PER_GROUP, |_| None),
        Err(Error::CheckpointOfAnotherQuery)
    );
}

#[test]
fn version_2_of_a_window_for_each_group_opens_whole() {
    let empty = || Skyline::new(Naive::new(), [Min], Window::CountPerGroup(3)).unwrap();
    let (mut original, mut restored) = (empty(), empty());
    for (value, group) in GROUPED {
        original.push(Row::new(&[value]).group(group)).unwrap();
    }
    assert_eq!(original.checkpoint(b"note"), VERSION_2_PER_GROUP);
    assert_eq!(restored.restore(VERSION_2_PER_GROUP).unwrap(), b"note");
    let changes = restored.push(Row::new(&[9.0]).group("x")).unwrap();
    let seen: Vec<_> =
        changes.iter().map(|it| (it.step(), it.at(), it.row(), it.reason())).collect();
    assert_eq!(seen, [(3, 5, 1, Reason::Expired), (3, 5, 2, Reason::Promoted)]);
}
