//! `Watch` and `Front` against the definition, on tie-heavy rows that come in batches of any size.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::Int64Array;
use skyline_engine::Engine;
use skyline_table::*;
use skyline_testkit::{Distribution, Stream};

const LATENESS: i64 = 2;
const SECOND: i64 = 1_000_000_000;
/// In seconds, as the offers' times are.
const DAY: i64 = 86_400;

#[derive(Clone, Copy, Debug)]
struct Offer {
    price: i64,
    stars: i64,
    shop: i64,
    time: i64,
}

impl Offer {
    fn beats(&self, other: &Self) -> bool {
        self.price <= other.price
            && self.stars >= other.stars
            && (self.price, self.stars) != (other.price, other.stars)
    }

    fn value(&self, column: &str) -> i64 {
        match column {
            "price" => self.price,
            "stars" => self.stars,
            "shop" => self.shop,
            _ => self.time,
        }
    }

    fn record(&self) -> Box<[u8]> {
        format!("{self:?}").into_bytes().into()
    }
}

struct Offers {
    offers: Vec<Offer>,
    /// The size in bytes that each record reports. A large size makes short streams reach the
    /// memory limits.
    record_size: usize,
}

impl Records for Offers {
    fn size(&self) -> usize {
        self.record_size * self.offers.len()
    }

    fn place(&self, record: usize) -> Place {
        Place::Row(record as u64 + 1)
    }

    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError> {
        records.iter().for_each(|&record| keep(&self.offers[record as usize].record()));
        Ok(())
    }
}

/// Times go up by one every other row, and are up to `LATENESS` behind that.
fn offers(seed: u64) -> Vec<Offer> {
    let values = Stream::new(Distribution::Ties, 4, seed).rows(200);
    let offer = |(number, row): (usize, &[f64])| Offer {
        price: row[0] as i64,
        stars: row[1] as i64,
        shop: row[2] as i64 % 3,
        time: number as i64 / 2 - row[3] as i64 % (LATENESS + 1),
    };
    values.chunks(4).enumerate().map(offer).collect()
}

fn queries() -> Vec<Query> {
    let windows = [None, Some(Length::Rows(25)), Some(Length::Nanoseconds(9 * SECOND as u64))];
    let query = |window, by: &[&str]| {
        let mut question = Question::default();
        (question.min, question.max) = (vec!["price".into()], vec!["stars".into()]);
        (question.time, question.lateness) = (Some("time".into()), (LATENESS * SECOND) as u64);
        (question.window, question.by) = (window, by.iter().map(|&name| name.into()).collect());
        Query::new(question).unwrap()
    };
    windows.into_iter().flat_map(|window| [query(window, &[]), query(window, &["shop"])]).collect()
}

fn batches(query: &Query, offers: &[Offer], length: usize, record_size: usize) -> Vec<Batch> {
    let columns: Vec<String> = query.names().map(|(name, _)| name.into()).collect();
    let mut intake = Intake::new(query);
    intake.begin(&Header::new(columns.clone()), Notation::default()).unwrap();
    let mut batches = Vec::new();
    for part in offers.chunks(length) {
        let column = |name: &String| {
            let values = Int64Array::from_iter_values(part.iter().map(|offer| offer.value(name)));
            Column::of_arrow(&values, Scalar::Signed(64))
        };
        let records = Arc::new(Offers { offers: part.into(), record_size });
        let block = Block::new(columns.iter().map(column).collect(), part.len(), records);
        let draft = intake.decoder().clone().draft(&block);
        let (batch, outcome) = intake.take(&block, &mut (0..part.len()), draft);
        outcome.unwrap();
        batches.push(batch);
    }
    batches.push(intake.finish().0);
    batches
}

/// The skyline after the offers in `arrived`, as a map from each member's arrival number to its
/// record.
fn brute_force(query: &Query, arrived: &[Offer]) -> BTreeMap<u64, Box<[u8]>> {
    let first_live = match (query.question().window, arrived.last()) {
        (Some(Length::Rows(rows)), _) => arrived.len().saturating_sub(rows as usize),
        (Some(Length::Nanoseconds(span)), Some(last)) => {
            arrived.partition_point(|offer| offer.time <= last.time - span as i64 / SECOND)
        }
        _ => 0,
    };
    let (live, is_grouped) = (&arrived[first_live..], !query.question().by.is_empty());
    let is_beaten = |offer: &Offer| {
        live.iter().any(|other| other.beats(offer) && (!is_grouped || other.shop == offer.shop))
    };
    let numbered = (first_live as u64 + 1..).zip(live);
    numbered.filter(|(_, offer)| !is_beaten(offer)).map(|(id, it)| (id, it.record())).collect()
}

fn in_time_order(offers: &[Offer]) -> Vec<Offer> {
    let mut sorted = offers.to_vec();
    sorted.sort_by_key(|offer| offer.time);
    sorted
}

const BATCHINGS: [(usize, usize); 5] =
    [(1, 32), (1, 4 << 20), (7, 32), (7, 4 << 20), (usize::MAX, 32)];

#[test]
fn a_watchs_changes_add_up_to_the_skyline_and_do_not_depend_on_the_batches() {
    for (seed, query) in (1..).zip(queries()) {
        let (offers, mut first_changes) = (offers(seed), None);
        let sorted = in_time_order(&offers);
        for (length, record_size) in BATCHINGS {
            let mut watch = Watch::new(&query, Engine::new()).unwrap();
            let (mut members, mut changes) = (BTreeMap::new(), Vec::new());
            for batch in batches(&query, &offers, length, record_size) {
                for (event, record) in watch.push(batch).unwrap() {
                    match event.reason.diff() {
                        1 => assert_eq!(members.insert(event.row, record.bytes.clone()), None),
                        _ => assert_eq!(members.remove(&event.row), Some(record.bytes.clone())),
                    }
                    changes.push(event);
                }
                let arrived = &sorted[..watch.tally().arrivals as usize];
                assert_eq!(members, brute_force(&query, arrived), "{query:?}, {length}");
            }
            assert_eq!(watch.tally().arrivals, offers.len() as u64);
            assert_eq!(first_changes.get_or_insert_with(|| changes.clone()), &changes);
        }
    }
}

#[test]
fn a_front_is_the_last_skyline() {
    for (seed, query) in (1..=30).zip(queries().iter().cycle()) {
        let offers = offers(seed);
        let expected = Vec::from_iter(brute_force(query, &in_time_order(&offers)));
        for (length, record_size) in BATCHINGS {
            let mut front = Front::new(query, Engine::new(), FrontSettings::default()).unwrap();
            for batch in batches(query, &offers, length, record_size) {
                front.push(batch).unwrap();
            }
            let members = front.finish().unwrap().into_iter();
            let found: Vec<_> = members.map(|member| (member.id, member.record.bytes)).collect();
            assert_eq!(found, expected, "{query:?}, {length}");
        }
    }
}

/// The offers without those that lie over 30 days after the offers on both sides, or if they come
/// first, after the next two.
fn without_strays(offers: &[Offer]) -> Vec<Offer> {
    let is_stray = |at: usize| {
        let neighbours = if at == 0 { [1, 2] } else { [at - 1, at + 1] };
        neighbours
            .iter()
            .all(|&it| offers.get(it).is_some_and(|it| offers[at].time - it.time > 30 * DAY))
    };
    (0..offers.len()).filter(|&at| !is_stray(at)).map(|at| offers[at]).collect()
}

#[test]
fn a_stray_time_costs_its_own_row_wherever_the_batches_end() {
    for (seed, query) in (1..).zip(queries()) {
        let mut question = query.question().clone();
        question.late = Late::Drop;
        let (query, mut offers) = (Query::new(question).unwrap(), offers(seed));
        // A real gap, and strays on both sides of it. With an odd seed, the first row is one.
        offers[100..].iter_mut().for_each(|offer| offer.time += 400 * DAY);
        offers
            .iter_mut()
            .skip(1 - seed as usize % 2)
            .step_by(13)
            .for_each(|it| it.time += 365 * DAY);
        let kept = without_strays(&offers);
        assert_eq!(kept.len(), offers.len() - 16);
        let changes = |offers: &[Offer], length| {
            let (mut watch, mut changes) = (Watch::new(&query, Engine::new()).unwrap(), Vec::new());
            for batch in batches(&query, offers, length, 32) {
                changes.extend(watch.push(batch).unwrap().map(|(event, it)| (event, it.clone())));
            }
            changes
        };
        for length in [1, 2, 3, 7, usize::MAX] {
            assert_eq!(changes(&offers, length), changes(&kept, usize::MAX), "{seed} {length}");
        }
    }
}
