//! The best used cars of each make, in a feed of listings, new prices and sales.

use skyline_engine::{Column::Min, Engine, Error, Row, SkylineMap, Window};

enum Event {
    /// A listing or a new price: the make, the price and the kilometres.
    Offer(&'static str, f64, f64),
    Sale,
}

fn main() -> Result<(), Error> {
    let mut best = SkylineMap::new(Engine::new(), [Min, Min], Window::Unbounded)?;
    for (car, event) in [
        (17, Event::Offer("Fiat", 9000.0, 60_000.0)),
        (23, Event::Offer("Fiat", 9500.0, 80_000.0)),
        (31, Event::Offer("Saab", 7000.0, 120_000.0)),
        (17, Event::Offer("Fiat", 9900.0, 60_000.0)),
        (23, Event::Sale),
    ] {
        let changes = match event {
            Event::Offer(make, price, km) => {
                best.insert(car, Row::new(&[price, km]).group(make), price)?
            }
            Event::Sale => best.remove(&car),
        };
        for (change, car, price) in changes {
            println!("car {car} at {price}: {}", change.reason());
        }
    }
    match best.dominator(Row::new(&[9950.0, 70_000.0]).group("Fiat"))? {
        Some((car, price)) => {
            println!("a Fiat at 9950 with 70000 km would lose to car {car} at {price}")
        }
        None => println!("a Fiat at 9950 with 70000 km would be among the best"),
    }
    Ok(())
}
