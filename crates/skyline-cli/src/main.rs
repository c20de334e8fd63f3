//! The `skyline` program.

fn main() -> std::process::ExitCode {
    skyline_cli::main()
}
