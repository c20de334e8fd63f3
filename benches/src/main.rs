//! The runner behind `cargo xtask bench`, with the workspace's own algorithms.

fn main() -> std::process::ExitCode {
    skyline_benches::Runner::new().main()
}
