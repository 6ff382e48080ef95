//! The `showcase` program.

fn main() -> std::process::ExitCode {
    sample_entry::main("showcase", showcase::run)
}
