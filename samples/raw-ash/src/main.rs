//! The entry point, which alone knows the XR backends.

#[derive(clap::Args)]
struct NoFlags {}

fn main() -> std::process::ExitCode {
    sample_entry::main("raw-ash", |launch, NoFlags {}| raw_ash::run(&launch))
}
