//! The `cubes` program.

fn main() -> std::process::ExitCode {
    sample_entry::main("cubes", cubes::run)
}
