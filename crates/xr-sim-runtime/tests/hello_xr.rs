//! Khronos's hello_xr, unmodified, through the Khronos loader.
#![cfg(target_os = "linux")]

use std::process::Command;

use anyhow::{Context, Result};
use xr_lab::{Process, picture, validation};
use xr_sim::{Headset, Pose};

fn hello_xr(graphics: &str) -> Result<Command> {
    let program = std::env::current_exe()?;
    let mut command = Command::new("hello_xr");
    command
        .args(["--graphics", graphics, "--space", "Stage"])
        .env("XR_RUNTIME_JSON", concat!(env!("CARGO_MANIFEST_DIR"), "/linux.json"))
        .env("LD_LIBRARY_PATH", program.parent().context("the folder that cargo builds in")?);
    Ok(command)
}

/// Where a point of the room falls in a view, as shares of its width and height.
fn expected_place(view: &xr_sim::View, point: [f32; 3]) -> [f32; 2] {
    let [x, y, z] = (Pose::at([0.0, 1.6, 0.0]) * view.pose).inverse().transform_point(point);
    let [left, right, down, up] = view.fov.tangents();
    [(x / -z - left) / (right - left), (up - y / -z) / (up - down)]
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn its_cubes_appear_in_both_eyes_with_either_vulkan_binding() -> Result<()> {
    for (graphics, headset) in [("Vulkan2", "quest2"), ("Vulkan", "index")] {
        let folder = tempfile::tempdir()?;
        let [eyes, violations] = ["eyes.png", "violations.txt"].map(|it| folder.path().join(it));
        let mut command = hello_xr(graphics)?;
        command
            .envs(validation::OPENXR)
            .envs([("XR_SIM_HEADSET", headset), ("XR_SIM_SCALE", "0.2"), ("XR_SIM_FRAMES", "5")])
            .envs([("XR_SIM_PICTURE", &eyes), ("XR_SIM_VIOLATIONS", &violations)]);
        let mut program = Process::spawn(&mut command)?;
        program.wait_for_output("XR_SESSION_STATE_EXITING")?;
        program.close_input();
        validation::ensure_clean(&program.finish()?)?;
        assert_eq!(std::fs::read_to_string(violations)?, "");

        let both = picture::load(eyes)?;
        picture::keep(&both, &format!("hello_xr-on-{headset}"))?;
        // The near faces of the cube in front of the head and of those in the hands are blue.
        let faces = [[0.0, 1.6, -1.875], [-0.2, 1.3, -0.4], [0.2, 1.3, -0.4]];
        for (eye, view) in picture::halves(&both).iter().zip(Headset::load(headset)?.views) {
            for face in faces {
                let [u, v] = expected_place(&view, face);
                let (x, y) = (u * eye.width() as f32, v * eye.height() as f32);
                let seen = eye.get_pixel(x as u32, y as u32).0;
                assert_eq!(seen, [0, 0, 255, 255], "{face:?} with {graphics} on {headset}");
            }
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_wrong_setting_is_named() -> Result<()> {
    let mut program = Process::spawn(hello_xr("Vulkan2")?.env("XR_SIM_FRAMES", "many"))?;
    program.close_input();
    let error = program.finish().unwrap_err();
    assert!(format!("{error:#}").contains("XR_SIM_FRAMES is \"many\", and must be a whole number"));
    Ok(())
}
