//! The template's program: its flags, its window, and a real runtime's validation.
#![cfg(target_os = "linux")]

use std::process::Command;

use anyhow::{Context, Result, ensure};
use xr_lab::picture::{self, RgbaImage};
use xr_lab::{Display, Monado, MonadoOptions, Process, validation};

const PROGRAM: &str = env!("CARGO_BIN_EXE_template-bevy");

/// The middle of the red ball, as a share of the picture's width.
fn ball(picture: &RgbaImage) -> Option<f32> {
    let red = picture::find(picture, |[red, green, blue]| red > 100 && red / 2 > green.max(blue))?;
    Some(red.centre[0] / picture.width() as f32)
}

fn balls(picture: &RgbaImage) -> Option<[f32; 2]> {
    let [left, right] = picture::halves(picture);
    let both = [ball(&left)?, ball(&right)?];
    // One ball in the middle of the picture lies in both halves.
    (both[0] < 0.9).then_some(both)
}

/// The middle of the pool, likewise.
fn pool(picture: &RgbaImage) -> Option<f32> {
    let blue = picture::find(picture, |[red, green, blue]| red < 60 && green > 90 && blue > green)?;
    Some(blue.centre[0] / picture.width() as f32)
}

fn capture(command: &mut Command, name: &str) -> Result<(RgbaImage, String)> {
    let path = format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR"));
    std::fs::remove_file(&path).ok();
    let output = Process::run(command.args(["--no-window", "--frames=2", "--capture", &path]))?;
    Ok((picture::load(&path)?, output))
}

#[test]
fn with_no_xr_it_captures_its_cameras_view() -> Result<()> {
    let (flat, output) = capture(Command::new(PROGRAM).arg("-xr=none"), "flat")?;
    assert_eq!(flat.dimensions(), (960, 540));
    let pool = pool(&flat).context("no pool")?;
    assert!((pool - 0.5).abs() < 0.005, "{pool}");
    ensure!(!output.contains("error") && !output.contains("warning"), "{output}");
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn it_is_clean_under_both_validation_layers_on_monado() -> Result<()> {
    let mut monado = Monado::start(MonadoOptions::default())?;
    monado.devices(|devices| devices.head.position = [0.0, 1.3, 0.0])?;
    let mut command = monado.command(PROGRAM);
    command.args(["-xr=openxr", "--validate"]).envs(validation::environment());
    // One of xr-wgpu's `FALSE_ALARMS`, which the layer would also print by itself.
    command.env("VK_LAYER_MESSAGE_ID_FILTER", "VUID-vkCmdCopyBufferToImage-pRegions-00173");
    let (eyes, output) = capture(&mut command, "monado")?;
    let [left, right] = balls(&eyes).context("an eye lacks the ball")?;
    assert!(left > right, "{left}, {right}");
    validation::ensure_clean(&output)
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_window_mirrors_the_eyes_takes_the_keys_and_goes_flat_and_back() -> Result<()> {
    let display = Display::start(640, 360)?;
    let headset = format!("{}/small.toml", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&headset, xr_launch::xr_sim::Headset::quest2().scaled(0.15).to_toml()?)?;
    let mut game =
        Process::spawn(display.command(PROGRAM).args(["--validate", "--headset", &headset]))?;
    display.window("template-bevy")?.resize(640, 360)?;
    let mut wait_to_see = |what: &str, test: &dyn Fn(&RgbaImage) -> bool| {
        game.wait_until(what, |_| {
            let shown = display.screenshot()?;
            picture::keep(&shown, &format!("bevy-{}", what.replace(' ', "-")))?;
            Ok(test(&shown).then_some(()))
        })
    };
    // The mirror leaves black bars, where Bevy's own camera fills the window with sky.
    let is_flat = |shown: &RgbaImage| shown[(2, 2)].0[2] > 150;

    wait_to_see("two eyes", &|shown| balls(shown).is_some() && !is_flat(shown))?;
    display.xdotool(&["mousemove", "300", "100", "keydown", "a"])?;
    wait_to_see("a step to the left", &|shown| {
        pool(&picture::halves(shown)[0]).is_none_or(|middle| middle > 0.7)
    })?;
    display.xdotool(&["keyup", "a"])?;
    for (key, what) in [("h", "the headset off"), ("x", "XR off")] {
        display.xdotool(&["key", key])?;
        wait_to_see(what, &is_flat)?;
        display.xdotool(&["key", key])?;
        wait_to_see("the mirror again", &|shown| !is_flat(shown) && shown[(160, 100)].0[2] > 150)?;
    }
    display.xdotool(&["key", "Escape"])?;
    validation::ensure_clean(&game.finish()?)
}
