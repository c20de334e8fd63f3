//! The best standing bids, where each bid says how long it stands.

use lookout::{
    Column::{Max, Min},
    Error, LookOut, Row, SkylineOf, Window,
};

fn main() -> Result<(), Error> {
    let mut best = SkylineOf::new(LookOut::<2>::new(), [Max, Min], Window::PerRow)?;
    // Each bid's name, when it is made, when it lapses, its price, and the days allowed for
    // payment.
    let bids = [("A", 0, 60, 100.0, 30.0), ("B", 5, 15, 120.0, 10.0), ("C", 40, 90, 90.0, 5.0)];
    for (bid, made, lapses, price, days) in bids {
        for (change, bid) in best.push(Row::new(&[price, days]).at(made).until(lapses), bid)? {
            println!("minute {:2}: bid {bid} {}", change.at(), change.reason());
        }
    }
    Ok(())
}
