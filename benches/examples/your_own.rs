//! Compares an algorithm of yours with ours. Copy this file into a crate that depends on
//! `skyline-benches`.
//!
//! `cargo run --release --example your_own -- --dims 2,4 --window 1000 --algo engine,eager,mine`

use skyline_benches::algorithm::{Algorithm, State, Support, Task};
use skyline_benches::{Naive, Runner};

#[derive(Debug)]
struct Mine;

impl Algorithm for Mine {
    fn name(&self) -> &'static str {
        "mine"
    }

    fn support(&self) -> Support {
        Support::pareto(8)
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        Naive::new().start(task) // Your own `State` goes here.
    }
}

fn main() -> std::process::ExitCode {
    Runner::new().algorithm(|_settings, _width| Mine).main()
}
