//! Checks a pipeline file and prints what would run. It needs no GPU.

use rpi::{PassRegistry, Pipeline};
use std::process::ExitCode;

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1) else {
        eprintln!("usage: explain FILE.toml");
        return ExitCode::from(2);
    };
    match Pipeline::load(path).and_then(|pipeline| pipeline.explain(&PassRegistry::default())) {
        Ok(plan) => {
            print!("{plan}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
