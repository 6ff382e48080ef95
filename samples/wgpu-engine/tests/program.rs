//! The program itself. tests/engines watches the engine from the runtime's side.
#![cfg(unix)]

use std::process::Command;

use anyhow::Result;
use xr_lab::{Display, Process, picture, validation};

const PROGRAM: &str = env!("CARGO_BIN_EXE_wgpu-engine");

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 150 && green.max(blue) < 80
}

#[test]
fn it_runs_flat_with_xr_off() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let capture = folder.path().join("flat.png");
    let mut command = Command::new(PROGRAM);
    command.args(["-xr=none", "--no-window", "--frames", "2", "--capture"]).arg(&capture);
    validation::ensure_clean(&Process::run(command.envs(validation::VULKAN))?)?;

    let cube = picture::find(&picture::load(capture)?, is_red).expect("the cube shows");
    assert!((cube.centre[0] - 480.0).abs() < 10.0, "{cube:?}");
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_window_mirrors_both_eyes_at_any_size_and_closes_cleanly() -> Result<()> {
    let display = Display::start(960, 540)?;
    let mut command = display.command(PROGRAM);
    let mut engine = Process::spawn(command.args(["--headset", "bare"]).envs(validation::VULKAN))?;
    let window = display.window("wgpu-engine")?;

    for width in [960, 480] {
        window.resize(width, 540)?;
        engine.wait_until("a cube in each half of the window", |_| {
            let screen = display.screenshot()?;
            let eyes =
                picture::halves(&image::imageops::crop_imm(&screen, 0, 0, width, 540).to_image());
            let is_centred =
                |cube: picture::Region| (cube.centre[0] - width as f32 / 4.0).abs() < 15.0;
            Ok(eyes
                .iter()
                .all(|eye| picture::find(eye, is_red).is_some_and(is_centred))
                .then_some(()))
        })?;
    }
    window.close()?;
    validation::ensure_clean(&engine.finish()?)
}
