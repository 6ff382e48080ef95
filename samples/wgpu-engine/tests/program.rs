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
    command
        .args(["-xr=none", "--no-window", "--validate", "--frames", "2", "--capture"])
        .arg(&capture);
    validation::ensure_clean(&Process::run(command.envs(validation::VULKAN))?)?;

    let cube = picture::find(&picture::load(capture)?, is_red).expect("the cube shows");
    assert!((cube.centre[0] - 480.0).abs() < 10.0, "{cube:?}");
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_window_mirrors_both_eyes_in_their_own_shape_and_closes_cleanly() -> Result<()> {
    let display = Display::start(1280, 720)?;
    let mut command = display.command(PROGRAM);
    let mut engine = Process::spawn(command.args(["--headset", "bare"]).envs(validation::VULKAN))?;
    let window = display.window("wgpu-engine")?;
    let [eye_width, eye_height] = xr_launch::xr_sim::Headset::bare().views[0].size;

    // Bars at the sides of the first, and above and below the second.
    for (width, height) in [(960, 300), (480, 540)] {
        window.resize(width, height)?;
        let scale =
            f32::min(width as f32 / (2 * eye_width) as f32, height as f32 / eye_height as f32);
        let [eye_width, eye_height] = [eye_width, eye_height].map(|side| side as f32 * scale);
        engine.wait_until("a cube in the middle of each eye, and black around them", |_| {
            let screen = display.screenshot()?;
            let shown = image::imageops::crop_imm(&screen, 0, 0, width, height).to_image();
            let lit = picture::find(&shown, |color| color != [0; 3]).map_or(0, |lit| lit.pixels);
            let has_shape = (lit as f32 / (2.0 * eye_width * eye_height) - 1.0).abs() < 0.02;

            let middles = [(width as f32 - eye_width) / 2.0, eye_width / 2.0];
            let has_cubes = picture::halves(&shown).iter().zip(middles).all(|(half, middle)| {
                picture::find(half, is_red).is_some_and(|it| (it.centre[0] - middle).abs() < 15.0)
            });
            (has_shape && has_cubes).then(|| picture::keep(&shown, "wgpu-window")).transpose()
        })?;
    }
    window.close()?;
    validation::ensure_clean(&engine.finish()?)
}
