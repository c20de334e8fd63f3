//! `Front` at rest against the definition, on tie-heavy columns of several types that come in blocks of
//! any size, and in fronts that are merged.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, DictionaryArray, Float32Array, Int64Array, LargeStringArray, StringViewArray,
    TimestampNanosecondArray,
};
use skyline_engine::Engine;
use skyline_table::*;
use skyline_testkit::{Distribution, Stream};

/// Enough for several tiles, and for a sieve.
const ROWS: usize = 2600;

const SHOPS: [&str; 4] = ["a", "bb", "a shop of nine", "a shop with a long name"];

#[derive(Clone, Copy, Debug)]
struct Offer {
    /// In tenths.
    price: Option<i64>,
    day: i64,
    serial: i64,
    shop: usize,
}

impl Offer {
    fn key(&self) -> [i64; 3] {
        [self.price.unwrap_or(i64::MAX), self.serial, -self.day]
    }
}

fn offers(seed: u64) -> Vec<Offer> {
    let values = Stream::new(Distribution::Independent, 5, seed).rows(ROWS);
    let offer = |row: &[f64]| {
        let step = |column: usize, steps: f64| (row[column] * steps) as i64;
        let price = (step(4, 40.0) > 0).then_some(step(0, 12.0));
        Offer { price, day: step(1, 9.0), serial: step(2, 15.0), shop: step(3, 4.0) as usize % 4 }
    };
    values.chunks(5).map(offer).collect()
}

/// A column, in a type that depends on the block's `number`.
fn column(name: &str, offers: &[Offer], number: usize) -> Column {
    let (offers, shop) = (offers.iter(), |it: &Offer| SHOPS[it.shop]);
    let array: ArrayRef = match (name, number % 3) {
        ("price", _) => {
            Arc::new(Float32Array::from_iter(offers.map(|it| Some(it.price? as f32 / 10.0))))
        }
        ("day", _) => Arc::new(TimestampNanosecondArray::from_iter_values(
            offers.map(|it| it.day * 86_400_000_000_000 + it.day % 2),
        )),
        ("serial", _) => {
            Arc::new(Int64Array::from_iter_values(offers.map(|it| (1 << 60) + it.serial)))
        }
        (_, 0) => Arc::new(DictionaryArray::<Int8Type>::from_iter(offers.map(shop))),
        (_, 1) => Arc::new(StringViewArray::from_iter_values(offers.map(shop))),
        _ => Arc::new(LargeStringArray::from_iter_values(offers.map(shop))),
    };
    Column::of_arrow(&array, Scalar::of_type(array.data_type()).unwrap())
}

fn front(query: &Query, offers: &[Offer], length: usize, cuts_off: bool) -> (Front, Counts) {
    let header = Header::new(["price", "day", "serial", "shop"].map(String::from).into());
    let mut front = Front::new(query, Engine::new(), FrontSettings::default()).unwrap();
    let mut intake = Intake::new(query);
    intake.begin(&header, Notation::default()).unwrap();
    for (number, part) in offers.chunks(length).enumerate() {
        let columns = query.names().map(|(name, _)| column(name, part, number)).collect();
        let records = Numbered { earlier_rows: (number * length) as u64, first_serial: 0 };
        let block = Block::new(columns, part.len(), Arc::new(records));
        let (batch, outcome) = intake.take(&block, &mut (0..part.len()), None);
        outcome.unwrap();
        front.push(batch).unwrap();
        if cuts_off {
            front.cut_off(&mut intake);
        }
    }
    (front, intake.counts())
}

/// The position and the rank of each row that arrives.
fn ranked(
    offers: &[Offer],
    arrives: impl Fn(&Offer) -> bool,
    is_grouped: bool,
) -> Vec<(usize, u32)> {
    let mut rows =
        Vec::from_iter((0..offers.len()).filter(|&it| arrives(&offers[it])).map(|it| (it, 1)));
    rows.sort_by_key(|row| offers[row.0].key());
    for row in 0..rows.len() {
        let own = offers[rows[row].0];
        let beats = |other: &Offer| {
            let is_no_worse = other.key().into_iter().zip(own.key()).all(|(a, b)| a <= b);
            is_no_worse && other.key() != own.key() && (!is_grouped || other.shop == own.shop)
        };
        let beating = rows[..row].iter().filter(|other| beats(&offers[other.0]));
        rows[row].1 = beating.map(|other| other.1 + 1).max().unwrap_or(1);
    }
    rows.sort_unstable();
    rows
}

fn question() -> Question {
    let mut question = Question::default();
    (question.min, question.max) = (vec!["price".into(), "serial".into()], vec!["day".into()]);
    question
}

#[test]
fn a_front_is_the_same_in_any_blocks_and_in_parts_that_are_merged() {
    type Passes = fn(&Offer) -> bool;
    let filters: [(&[&str], Passes); 4] = [
        (&[], |_| true),
        (&["price>0.3"], |it| it.price.is_none_or(|price| price > 3)),
        (&["shop not in bb,a shop with a long name", "day<=1970-01-06"], |it| {
            it.shop % 2 == 0 && it.day < 5
        }),
        (&["price in 0.1,0.7", "shop!=a"], |it| matches!(it.price, Some(1 | 7)) && it.shop > 0),
    ];
    for (seed, (&(filters, passes), rule)) in
        (1..).zip(filters.iter().flat_map(|it| [(it, Missing::Skip), (it, Missing::Worst)]))
    {
        let offers = offers(seed);
        for by in [vec![], vec!["shop".to_string()]] {
            let arrives = |it: &Offer| passes(it) && (it.price.is_some() || rule == Missing::Worst);
            let all = ranked(&offers, arrives, !by.is_empty());
            let mut question = question();
            (question.by, question.missing) = (by, rule);
            question.filters = filters.iter().map(|it| it.parse().unwrap()).collect();
            let mut answer = |pick: Pick, length, cut: usize| {
                question.pick = pick;
                let query = Query::new(question.clone()).unwrap();
                let [(mut first, counts), (second, more)] =
                    [&offers[..cut], &offers[cut..]].map(|it| front(&query, it, length, false));
                let left_out = counts.filtered + counts.skipped + more.filtered + more.skipped;
                assert_eq!(left_out as usize, ROWS - all.len());
                let offset =
                    |member: &Member| if member.record.table > 0 || cut == 0 { cut } else { 0 };
                first.merge(second).unwrap();
                let row =
                    |it: &Member| (it.place as usize - 1 + offset(it), it.rank.unwrap_or(1), it.id);
                let rows = Vec::from_iter(first.finish().unwrap().iter().map(row));
                assert!(rows.iter().all(|&(row, _, id)| all[id as usize - 1].0 == row));
                Vec::from_iter(rows.into_iter().map(|(row, rank, _)| (row, rank)))
            };
            let down_to = |last| Vec::from_iter(all.iter().copied().filter(|row| row.1 <= last));
            let top = answer(Pick::Top(25), ROWS, ROWS);
            assert!(top.len() >= 25 && top.iter().all(|row| all.contains(row)));
            for (length, cut) in [(ROWS, ROWS), (7, 0), (300, ROWS), (1100, 41)] {
                assert_eq!(answer(Pick::Skyline, length, cut), down_to(1), "{filters:?} {length}");
                assert_eq!(
                    answer(Pick::Layers(3), length, cut),
                    down_to(3),
                    "{filters:?} {length}"
                );
                assert_eq!(answer(Pick::Top(25), length, cut), top, "{filters:?} {length}");
            }
        }
    }
}

#[test]
fn rows_that_are_cut_off_change_no_answer() {
    let offers = Vec::from_iter((1..5).flat_map(offers));
    for rule in [Missing::Skip, Missing::Worst] {
        for (pick, filter) in [
            (Pick::Skyline, None),
            (Pick::Skyline, Some("price>0.3")),
            (Pick::Top(8), Some("shop!=a")),
        ] {
            let mut question = question();
            (question.missing, question.pick) = (rule, pick);
            question.filters.extend(filter.map(|it| it.parse().unwrap()));
            let query = Query::new(question).unwrap();
            let [(whole, counts), (cut, cut_counts)] =
                [false, true].map(|it| front(&query, &offers, 1500, it));
            assert_eq!(cut.finish_places().unwrap(), whole.finish_places().unwrap());
            assert_eq!(cut_counts.skipped, counts.skipped);
            assert!(cut_counts.filtered > counts.filtered + 1000, "{query:?}");
        }
    }
}

#[test]
fn fronts_that_differ_are_not_merged() {
    let (plain, mut windowed) = (question(), question());
    windowed.window = Some(Length::Rows(5));
    let of = |question: &Question| front(&Query::new(question.clone()).unwrap(), &[], 1, false).0;
    for (first, second) in [(&plain, &windowed), (&windowed, &windowed)] {
        assert!(matches!(of(first).merge(of(second)), Err(Error::CannotMerge)));
    }

    let mut question = Question::default();
    question.min = vec!["a".into()];
    let query = Query::new(question).unwrap();
    let [mut dollars, euros] = ["$5", "€4"].map(|text| {
        let block = Block::new(vec![Column::of_constant(text)], 1, Arc::new(Numbered::default()));
        let mut front = Front::new(&query, Engine::new(), FrontSettings::default()).unwrap();
        front.push(Intake::new(&query).take(&block, &mut (0..1), None).0).unwrap();
        front
    });
    assert!(dollars.merge(euros).unwrap_err().to_string().contains("currency"));
}
