//! The inner loops, each reached through the narrowest public call that exercises it.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use skyline_core::algorithm::{Entry, dominates};
use skyline_core::{Relation, Skyline, Window};
use skyline_engine::Engine;
use skyline_rtree::{AntiDominanceRegion, Point, Tree};
use skyline_testkit::{Distribution, Stream};

const ROWS: usize = 4096;

fn dominance_and_validation(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("core");
    group.throughput(Throughput::Elements(ROWS as u64));
    for width in [2, 4, 8, 16] {
        let rows = Stream::new(Distribution::Independent, width, 1).rows(ROWS);
        group.bench_function(BenchmarkId::new("dominates", width), |bench| {
            bench.iter(|| {
                rows.chunks(width).filter(|row| dominates(black_box(&rows[..width]), row)).count()
            });
        });
        let relation = Relation::minimize(width);
        group.bench_function(BenchmarkId::new("validate", width), |bench| {
            bench.iter(|| relation.keys(black_box(&rows), &mut Vec::new()).is_ok());
        });
    }
}

/// Pushes dominated rows into an unbounded window, which leaves the engine's state unchanged from
/// one iteration to the next. Correlated rows stop at the guards, and anti-correlated rows mostly
/// reach the index.
fn engine(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("engine");
    group.throughput(Throughput::Elements(ROWS as u64));
    for (kernel, distribution) in
        [("guards", Distribution::Correlated), ("index", Distribution::AntiCorrelated)]
    {
        for width in [2, 4, 8] {
            let rows = Stream::new(distribution, width, 1).rows(10 * ROWS);
            let mut skyline =
                Skyline::new(Engine::new(), Relation::minimize(width), Window::Unbounded).unwrap();
            skyline.push_batch(&rows).unwrap();
            let beaten: Vec<f64> = rows[..ROWS * width].iter().map(|value| value + 1e-3).collect();
            group.bench_function(BenchmarkId::new(kernel, width), |bench| {
                bench.iter(|| skyline.push_batch(&beaten).unwrap().len());
            });
        }
    }
}

fn rtree(criterion: &mut Criterion) {
    let values = Stream::new(Distribution::Independent, 4, 1).rows(2 * ROWS);
    let points: Vec<Point<4>> = (1..)
        .zip(values.chunks(4))
        .map(|(id, key)| Point::new(Entry::new(id, id as i64, key)))
        .collect();
    let (held, asked) = points.split_at(ROWS);
    let mut tree: Tree<4> = held.iter().copied().collect();
    let mut group = criterion.benchmark_group("rtree");
    group.throughput(Throughput::Elements(ROWS as u64));
    group.bench_function("youngest dominator", |bench| {
        bench.iter(|| {
            asked
                .iter()
                .filter_map(|point| tree.latest_in(&AntiDominanceRegion(&point.key)))
                .count()
        });
    });
    group.bench_function("insert and remove", |bench| {
        bench.iter(|| {
            for point in asked {
                tree.insert(*point);
                tree.remove(point);
            }
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    dominance_and_validation(&mut criterion);
    engine(&mut criterion);
    rtree(&mut criterion);
    criterion.final_summary();
}
