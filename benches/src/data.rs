//! A workload's rows, parsed or generated outside the timed code.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use skyline_core::{Batch, Row, Tick};
use skyline_flags::Failure;
use skyline_io::{Input, Reading};
use skyline_table::Query;
use skyline_testkit::{Distribution, Stream};

use crate::failure::usage;
use crate::heap;
use crate::workload::{Kind, Source, Workload};

const BATCH: usize = 8192;

/// The batch size for a stream with several threads. The threads can overlap their work only if a
/// batch spans several of the engine's joins.
const SHARED_BATCH: usize = 8 * BATCH;

/// A synthetic stream with more values than this is generated on the fly, between timed batches.
const MOST_VALUES_HELD: usize = 50_000_000;

pub(crate) fn fits_in_memory(workload: &Workload) -> bool {
    let width = if let Source::Synthetic(_, width) = workload.source {
        width
    } else {
        workload.relation.width()
    };
    !workload.source.is_synthetic()
        || workload.rows.unwrap_or(0).saturating_mul(width as u64) <= MOST_VALUES_HELD as u64
}

/// A workload's rows. `times`, `expiries` and `groups` are empty where the query does not use them,
/// and `values` is empty if the rows are generated on the fly.
#[derive(Debug, Default)]
pub(crate) struct Data {
    pub(crate) rows: usize,
    width: usize,
    batch: usize,
    pub(crate) values: Vec<f64>,
    times: Vec<Tick>,
    expiries: Vec<Tick>,
    groups: Vec<Vec<u8>>,
    on_the_fly: Option<(Stream, Selection)>,
}

impl Data {
    pub(crate) fn load(workload: &Workload) -> Result<Self> {
        let most = workload.rows.map_or(usize::MAX, |rows| rows as usize);
        let batch = if workload.threads > 1 && workload.kind == Kind::Stream {
            SHARED_BATCH
        } else {
            BATCH
        };
        let mut data = Self { batch, width: workload.relation.width(), ..Self::default() };
        match &workload.source {
            &Source::Synthetic(distribution, width) => {
                let selection = Selection::new(workload.query.as_ref(), width)?;
                return data.generate(
                    Stream::new(distribution, width, workload.seed),
                    selection,
                    workload,
                );
            }
            Source::Categories(distribution, _, orders) => {
                let domains: Vec<usize> = orders.iter().map(|order| order.values().len()).collect();
                let stream = Stream::of_ranks(*distribution, &domains, workload.seed);
                return data.generate(stream, Selection::new(None, domains.len())?, workload);
            }
            Source::Scenario(_) => return Ok(data),
            Source::File(path) => data.read(path, workload, most).map_err(Failure::from)?,
        }
        data.rows = data.values.len() / data.width;
        ensure!(data.rows > 0, "{} has no rows to time", workload.source.name());
        Ok(data)
    }

    fn generate(
        mut self,
        mut stream: Stream,
        selection: Selection,
        workload: &Workload,
    ) -> Result<Self> {
        if let Some(strength) = workload.strength {
            stream = stream.with_strength(strength);
        }
        let rows = workload.rows.expect("a synthetic workload has a length") as usize;
        let chance =
            || Stream::new(Distribution::Independent, 1, !workload.seed).rows(rows).into_iter();
        if workload.groups > 0 {
            let name =
                |chance: f64| format!("g{}", (chance * workload.groups as f64) as u64).into_bytes();
            self.groups = chance().map(name).collect();
        }
        if let Some(life) = workload.life {
            self.times = (0..rows as Tick).collect();
            self.expiries = (0..)
                .zip(chance())
                .map(|(time, chance)| expiry(time, life as Tick, chance))
                .collect();
        }
        if fits_in_memory(workload) {
            return Ok(Self { rows, values: selection.apply(stream.rows(rows)), ..self });
        }
        ensure!(
            !workload.kind.is_static(),
            "a static run holds up to {MOST_VALUES_HELD} values; give fewer --rows"
        );
        Ok(Self { rows, on_the_fly: Some((stream, selection)), ..self })
    }

    fn read(
        &mut self,
        path: &Path,
        workload: &Workload,
        most: usize,
    ) -> Result<(), skyline_io::Error> {
        let mut reading = Reading::default();
        reading.dialect = workload.dialect.clone();
        let query = workload.query.as_ref().expect("a file's workload has a query");
        let (mut input, mut left) = (Input::open(&[path], query, reading)?, most);
        while left > 0
            && let Some(batch) = input.next_batch(left)?
        {
            for row in 0..batch.len().min(left) {
                self.values.extend(batch.values(row));
                self.times.extend(batch.time(row).filter(|_| workload.window.is_timed()));
                self.expiries.extend(batch.until(row));
                self.groups
                    .extend(Some(batch.group(row)).filter(|key| !key.is_empty()).map(Vec::from));
            }
            left = left.saturating_sub(batch.len());
        }
        Ok(())
    }

    /// Hands out all the rows, a batch at a time.
    pub(crate) fn feed(&self, mut take: impl FnMut(Part<'_>) -> Result<()>) -> Result<()> {
        let mut on_the_fly = self.on_the_fly.clone();
        for start in (0..self.rows).step_by(self.batch) {
            let rows = start..self.rows.min(start + self.batch);
            let Some((stream, selection)) = &mut on_the_fly else {
                let values = &self.values[rows.start * self.width..rows.end * self.width];
                take(Part { data: self, values, rows })?;
                continue;
            };
            let values = heap::uncounted(|| selection.apply(stream.rows(rows.len())));
            take(Part { data: self, values: &values, rows })?;
            heap::uncounted(|| drop(values));
        }
        Ok(())
    }
}

/// The expiry of a row that arrives at `time`, where `chance` is uniform in [0, 1). The pattern of
/// lifetimes changes every `life / 2` ticks, in a cycle: random, nearly all short, expiring in
/// reverse order of arrival, all long, and all short.
fn expiry(time: Tick, life: Tick, chance: f64) -> Tick {
    let spell = (life / 2).max(1);
    time + match time / spell % 5 {
        0 => 1 + (chance * 2.0 * life as f64) as Tick,
        1 if chance < 0.9 => 1 + (chance * 20.0) as Tick,
        2 => 4 * (spell - time % spell),
        4 => 2,
        _ => 2 * life,
    }
}

pub(crate) struct Part<'a> {
    data: &'a Data,
    pub(crate) values: &'a [f64],
    rows: Range<usize>,
}

impl<'a> Part<'a> {
    pub(crate) fn batch(&self) -> Batch<'a> {
        let Data { times, expiries, groups, .. } = self.data;
        let mut batch = Batch::new(self.values);
        if let Some(times) = times.get(self.rows.clone()) {
            batch = batch.at(times);
        }
        if let Some(expiries) = expiries.get(self.rows.clone()) {
            batch = batch.until(expiries);
        }
        if let Some(groups) = groups.get(self.rows.clone()) {
            batch = batch.group(groups);
        }
        batch
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        let Data { times, expiries, groups, width, .. } = self.data;
        self.values.chunks(*width).zip(self.rows.clone()).map(|(values, index)| {
            let row = Row::new(values);
            let row = times.get(index).map_or(row, |&time| row.at(time));
            let row = expiries.get(index).map_or(row, |&expiry| row.until(expiry));
            groups.get(index).map_or(row, |key| row.group(key))
        })
    }
}

/// The synthetic columns, among `a1` to `aN`, that a query names. With no query, all are kept.
#[derive(Clone, Debug)]
struct Selection {
    width: usize,
    chosen: Option<Vec<usize>>,
}

impl Selection {
    fn new(query: Option<&Query>, width: usize) -> Result<Self> {
        let position = |(name, _): (&str, _)| {
            let found = (0..width).find(|column| format!("a{}", column + 1) == name);
            found.ok_or_else(|| {
                usage(format!("no column is called {name:?}; they are a1 to a{width}"))
            })
        };
        let chosen = query.map(|query| query.names().map(position).collect()).transpose()?;
        Ok(Self { width, chosen })
    }

    fn apply(&self, values: Vec<f64>) -> Vec<f64> {
        let Some(chosen) = &self.chosen else { return values };
        values.chunks(self.width).flat_map(|row| chosen.iter().map(|&column| row[column])).collect()
    }
}
