//! Each algorithm's time per row, once its window is full.

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput};
use skyline_core::{Relation, Skyline, Window};
use skyline_testkit::{Distribution, Stream};

const WINDOW: usize = 10_000;
const BATCH: usize = 256;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for width in [2, 4] {
        let mut group = criterion.benchmark_group(format!("indep d={width}"));
        group.throughput(Throughput::Elements(BATCH as u64)).sample_size(20);
        for &algorithm in skyline_catalog::ALL {
            let mut stream = Stream::new(Distribution::Independent, width, 1);
            let window = Window::Count(WINDOW as u64);
            let Ok(mut skyline) = Skyline::new(algorithm, Relation::minimize(width), window) else {
                continue;
            };
            group.bench_function(BenchmarkId::from_parameter(algorithm.name()), |bench| {
                if skyline.arrivals() == 0 {
                    skyline.push_batch(&stream.rows(2 * WINDOW)).unwrap();
                }
                let push = |rows: Vec<f64>| skyline.push_batch(&rows).unwrap().len();
                bench.iter_batched(|| stream.rows(BATCH), push, BatchSize::LargeInput);
            });
        }
    }
    criterion.final_summary();
}
