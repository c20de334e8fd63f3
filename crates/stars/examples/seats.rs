//! The best of the last four offers, for a traveller whose preferences are only a partial order.

use stars::{Column::Order, Error, PartialOrder, SkylineOf, Stars, Window};

fn main() -> Result<(), Error> {
    let seat = PartialOrder::from_chains([["window", "middle"], ["aisle", "middle"]])?;
    let cabin = PartialOrder::from_chains([["business", "premium", "economy"]])?;
    let mut best = SkylineOf::new(
        Stars::new(),
        [Order(seat.clone()), Order(cabin.clone())],
        Window::Count(4),
    )?;
    for offer in [
        ("middle", "economy"),
        ("aisle", "premium"),
        ("window", "economy"),
        ("aisle", "economy"),
        ("middle", "business"),
        ("middle", "premium"),
    ] {
        for (change, (seat, cabin)) in
            best.push(&[seat.rank(offer.0)?, cabin.rank(offer.1)?], offer)?
        {
            println!("offer {}: {seat} in {cabin} {}", change.at(), change.reason());
        }
    }
    Ok(())
}
