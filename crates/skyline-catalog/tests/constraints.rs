//! Every algorithm under Deb's rule, against the definition after every step.

use std::collections::BTreeSet;

use skyline_catalog::Column::{Max, Min};
use skyline_catalog::{
    ALL, Change, ConstraintsFirst, Naive, Relation, Row, Skyline, SkylineMap, Window,
};
use skyline_testkit::{Distribution, Stream};

#[derive(Clone, Copy, Debug)]
struct Design {
    id: u64,
    /// Cost, strength, and two constraints.
    values: [f64; 4],
    group: [u8; 1],
    key: u8,
    time: i64,
    expiry: i64,
}

impl Design {
    fn beats(&self, other: &Self) -> bool {
        let ([a, b, ..], [c, d, ..]) = (self.values, other.values);
        let [own, others] = [self, other].map(|it| it.values[2].max(0.0) + it.values[3].max(0.0));
        let dominates = a <= c && b >= d && (a, b) != (c, d);
        self.group == other.group && (own < others || (own == others && dominates))
    }

    fn is_live(&self, window: Window, later: &[Self]) -> bool {
        let now = later.last().unwrap_or(self).time;
        match window {
            Window::Count(length) => later.len() < length as usize,
            Window::CountPerGroup(length) => {
                later.iter().filter(|it| it.group == self.group).count() < length as usize
            }
            Window::Time(length) => now < self.time + length as i64,
            Window::PerRow => now < self.expiry,
            _ => true,
        }
    }

    fn row(&self, window: Window) -> Row<'_> {
        let row = Row::new(&self.values);
        let row = if self.group == [0] { row } else { row.group(&self.group) };
        match window {
            Window::Time(_) => row.at(self.time),
            Window::PerRow => row.at(self.time).until(self.expiry),
            _ => row,
        }
    }
}

/// From seed to seed, feasible rows go from common to absent.
fn designs(seed: u64) -> Vec<Design> {
    let limit = [9.0, 5.0, 2.0, -1.0][seed as usize % 4];
    let design = |(it, id): (&[f64], u64)| Design {
        id,
        values: [
            it[0] % 4.0,
            it[1] % 4.0,
            ((it[2] - limit) / 4.0).ceil(),
            ((it[3] - limit) / 4.0).ceil(),
        ],
        group: [it[4] as u8 % 2],
        key: it[5] as u8,
        time: id as i64 / 2,
        expiry: id as i64 / 2 + 1 + it[6] as i64,
    };
    Stream::new(Distribution::Ties, 7, seed).rows(150).chunks(7).zip(1..).map(design).collect()
}

fn skyline_of(live: &[&Design]) -> BTreeSet<u64> {
    live.iter().filter(|row| !live.iter().any(|other| other.beats(row))).map(|row| row.id).collect()
}

fn apply(change: Change, members: &mut BTreeSet<u64>) {
    assert!(if change.diff() > 0 {
        members.insert(change.row())
    } else {
        members.remove(&change.row())
    });
}

const WINDOWS: [Window; 5] = [
    Window::Count(9),
    Window::CountPerGroup(5),
    Window::Time(6),
    Window::PerRow,
    Window::Unbounded,
];

fn relation() -> Relation {
    [Min, Max, Min, Min].into()
}

#[test]
fn a_stream_has_the_skyline_of_its_least_violating_rows() {
    let mut checked = 0;
    for (algorithm, window) in ALL.iter().flat_map(|it| WINDOWS.map(|window| (*it, window))) {
        let start = || Skyline::new(ConstraintsFirst::new(algorithm, 2), relation(), window);
        for seed in (0..8).filter(|_| start().is_ok()) {
            let (designs, mut skyline, mut members) =
                (designs(seed), start().unwrap(), BTreeSet::new());
            for (step, design) in designs.iter().enumerate() {
                skyline
                    .push(design.row(window))
                    .unwrap()
                    .iter()
                    .for_each(|&it| apply(it, &mut members));
                let live =
                    (0..=step).filter(|&it| designs[it].is_live(window, &designs[it + 1..=step]));
                let live = Vec::from_iter(live.map(|it| &designs[it]));
                assert_eq!(
                    members,
                    skyline_of(&live),
                    "{} {window:?} {seed} {step}",
                    algorithm.name()
                );
                assert!(skyline.members().iter().eq(&members));

                let probe = &designs[designs.len() - 1 - step];
                match skyline.dominator(probe.row(window)).unwrap() {
                    Some(id) => {
                        assert!(members.contains(&id) && designs[id as usize - 1].beats(probe))
                    }
                    None => assert!(!live.iter().any(|it| it.beats(probe))),
                }
                if step % 17 == 0 {
                    skyline.collect_garbage();
                } else if step % 29 == 0 {
                    let saved = skyline.checkpoint(&[]);
                    skyline = start().unwrap();
                    skyline.restore(&saved).unwrap();
                }
            }
            checked += 1;
        }
    }
    assert!(checked >= 8 * 20, "{checked}");
}

#[test]
fn rows_with_keys_are_replaced_and_removed() {
    for (name, window) in
        ["engine", "naive"].into_iter().flat_map(|it| WINDOWS.map(|window| (it, window)))
    {
        let algorithm = ConstraintsFirst::new(skyline_catalog::find(name).unwrap(), 2);
        let start = || SkylineMap::<u8, u64>::new(algorithm.clone(), relation(), window).unwrap();
        for seed in 0..8 {
            let (designs, mut map, mut members) = (designs(seed), start(), BTreeSet::new());
            let mut live = Vec::<&Design>::new();
            for (step, design) in designs.iter().enumerate() {
                let changes = map.insert(design.key, design.row(window), design.id).unwrap();
                changes.for_each(|(change, ..)| apply(change, &mut members));
                live.retain(|it| {
                    it.key != design.key && it.is_live(window, &designs[it.id as usize..=step])
                });
                live.push(design);
                assert_eq!(members, skyline_of(&live), "{name} {window:?} {seed} {step}");

                let probe = &designs[designs.len() - 1 - step];
                let dominator = map.dominator(probe.row(window)).unwrap();
                assert_eq!(dominator.is_some(), live.iter().any(|it| it.beats(probe)));
                if step % 3 == 0 {
                    map.remove(&probe.key).for_each(|(change, ..)| apply(change, &mut members));
                    live.retain(|it| it.key != probe.key);
                    assert_eq!(members, skyline_of(&live), "{name} {window:?} {seed} {step}");
                } else if step % 29 == 0 {
                    let saved = map.checkpoint(&[], |&key, &id| vec![key, id as u8]);
                    map = start();
                    map.restore(&saved, |bytes| Some((bytes[0], bytes[1].into()))).unwrap();
                }
            }
        }
    }
}

#[test]
fn rows_that_can_never_be_the_least_violating_are_dropped() {
    let algorithm = ConstraintsFirst::new(Naive::new(), 1);
    let mut skyline = Skyline::new(algorithm, [Min, Min], Window::Count(1000)).unwrap();
    for violation in (0..500).rev() {
        skyline.push(&[0.0, f64::from(violation)]).unwrap();
    }
    assert_eq!(skyline.retained(), [500]);
}

#[test]
fn a_query_needs_a_column_besides_its_constraints() {
    let refusal =
        Skyline::new(ConstraintsFirst::new(Naive::new(), 2), [Min, Min], Window::Unbounded);
    assert_eq!(
        refusal.unwrap_err().to_string(),
        "naive cannot take a query that has only constraints"
    );
}
