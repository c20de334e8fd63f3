//! A used-car dealer compares two asking prices. Each row is the car that some buyer is looking
//! for; the dealer's is of interest to those for whom no other is a nearer match in both respects.

use std::error::Error;

use sdrs::{Relation, Sdrs, Skyline, Window, last_n};
use skyline_testkit::{Distribution, Stream};

fn main() -> Result<(), Box<dyn Error>> {
    // Made-up wishes, in which cheaper cars have more kilometres.
    let wishes = Stream::new(Distribution::AntiCorrelated, 2, 1).rows(5_000);
    for asking_price in [9_000.0, 13_000.0] {
        let car = Relation::reverse([asking_price, 60_000.0]);
        let mut interested = Skyline::new(Sdrs::<2>::new(), car, Window::Count(1_000))?;
        let mut total = 0;
        for wish in wishes.chunks(2) {
            interested.push(&[2_000.0 + 12_000.0 * wish[0], 150_000.0 * wish[1]])?;
            total += interested.len();
        }
        println!(
            "at {asking_price}: {:.1} of the last 1,000 buyers on average, {} now, and {} of the last 100",
            total as f64 / interested.arrivals() as f64,
            interested.len(),
            last_n(&interested, 100)?.len(),
        );
    }
    Ok(())
}
