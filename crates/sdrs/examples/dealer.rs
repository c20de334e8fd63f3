//! A used-car dealer compares two asking prices. Each row is the car that some buyer is looking
//! for; the dealer's is of interest to those for whom no other is a nearer match in both respects.

use std::error::Error;
use std::f64::consts::{E, SQRT_2};

use sdrs::{Relation, Sdrs, Skyline, Window, last_n};

fn main() -> Result<(), Box<dyn Error>> {
    // Made-up wishes, in which cheaper cars have more kilometres.
    let wishes = (1..=5_000).map(f64::from).map(|buyer| {
        let (price, whim) = ((buyer * SQRT_2).fract(), (buyer * buyer * E).fract());
        [2_000.0 + 12_000.0 * price, 110_000.0 * (1.0 - price) + 40_000.0 * whim]
    });
    for asking_price in [9_000.0, 13_000.0] {
        let car = Relation::reverse([asking_price, 60_000.0]);
        let mut interested = Skyline::new(Sdrs::<2>::new(), car, Window::Count(1_000))?;
        let mut total = 0;
        for wish in wishes.clone() {
            interested.push(&wish)?;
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
