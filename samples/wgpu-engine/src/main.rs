//! The entry point, which alone knows the XR backends.

fn main() -> std::process::ExitCode {
    sample_entry::main("wgpu-engine", wgpu_engine::run)
}
