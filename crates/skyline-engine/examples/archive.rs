//! An optimiser's archive: the best knapsacks that a local search finds, by weight and worth.

use skyline_engine::Column::{Max, Min};
use skyline_engine::{Archive, Error};

/// The weight and worth of each item.
const ITEMS: [[u64; 2]; 6] = [[3, 4], [5, 9], [2, 3], [7, 8], [1, 1], [4, 7]];

/// The total weight and worth of a knapsack, which is a bit set of items.
fn evaluate(knapsack: u32) -> [u64; 2] {
    let packed = ITEMS.iter().enumerate().filter(|(item, _)| knapsack >> item & 1 == 1);
    packed.fold([0; 2], |[weight, worth], (_, item)| [weight + item[0], worth + item[1]])
}

fn main() -> Result<(), Error> {
    let mut archive = Archive::new([Min, Max])?;
    // The search continues from each knapsack that the archive accepts. It terminates because the
    // archive refuses a knapsack that it has seen before.
    let mut to_try = vec![0];
    while let Some(knapsack) = to_try.pop() {
        if archive.add(&evaluate(knapsack), knapsack)? {
            to_try.extend((0..ITEMS.len()).map(|item| knapsack ^ 1 << item));
        }
    }
    for (values, knapsack) in archive {
        println!("{knapsack:06b} weighs {} and is worth {}", values[0], values[1]);
    }
    Ok(())
}
