//! The hotels that no other beats on both price and distance to the beach, by BBS.

use skyline_rtree::{Column::Min, Error, bbs};

fn main() -> Result<(), Error> {
    let names = ["Dune", "Harbour", "Hilltop", "Old Town"];
    let euros_and_metres = [[140.0, 50.0], [95.0, 400.0], [60.0, 2500.0], [110.0, 900.0]];
    for position in bbs::<2>([Min, Min], euros_and_metres.as_flattened())? {
        println!("{} {:?}", names[position], euros_and_metres[position]);
    }
    Ok(())
}
