//! An optimiser's archive: the best knapsacks that a local search finds, by weight and worth.

use skyline_engine::Column::{Max, Min};
use skyline_engine::{Engine, Error, SkylineOf, Window};

/// The weight and worth of each item.
const ITEMS: [[f64; 2]; 6] =
    [[3.0, 4.0], [5.0, 9.0], [2.0, 3.0], [7.0, 8.0], [1.0, 1.0], [4.0, 7.0]];

/// The total weight and worth of a knapsack, which is a bit set of items.
fn evaluate(knapsack: u32) -> [f64; 2] {
    let packed = ITEMS.iter().enumerate().filter(|(item, _)| knapsack >> item & 1 == 1);
    packed.fold([0.0; 2], |[weight, worth], (_, item)| [weight + item[0], worth + item[1]])
}

fn main() -> Result<(), Error> {
    let mut archive = SkylineOf::new(Engine::new(), [Min, Max], Window::Unbounded)?.distinct()?;
    // The search continues from each knapsack that the archive accepts. It terminates because the
    // archive refuses a knapsack that it has seen before.
    let mut to_try = vec![0];
    while let Some(knapsack) = to_try.pop() {
        archive.push(&evaluate(knapsack), knapsack)?;
        if archive.was_accepted() {
            to_try.extend((0..ITEMS.len()).map(|item| knapsack ^ 1 << item));
        }
    }
    for member in archive.into_members() {
        println!(
            "{:06b} weighs {} and is worth {}",
            member.payload, member.values[0], member.values[1]
        );
    }
    Ok(())
}
