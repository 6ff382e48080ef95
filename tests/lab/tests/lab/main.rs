//! The equipment itself, checked with Khronos's hello_xr so that none of our XR code takes part.
#![cfg(target_os = "linux")]

use std::process::Command;

use anyhow::Result;
use xr_lab::picture::{self, Region};
use xr_lab::{Compositor, Monado, MonadoOptions, Pose, Process, isolated, validation, with_monado};

fn hello_xr(mut command: Command) -> Result<Process> {
    Process::spawn(command.args(["--graphics", "Vulkan2", "--space", "Stage"]))
}

/// Waits until, in both eyes, the blue face of a cube is where `expected` wants it.
fn wait_for_cube(
    monado: &Monado,
    client: &mut Process,
    expected: impl Fn(Region) -> bool,
) -> Result<()> {
    client.wait_until("a cube in its place", |_| {
        let both = monado.picture()?;
        picture::keep(&both, "hello_xr-on-monado")?;
        let blue = |[red, green, blue]: [u8; 3]| red < 30 && green < 30 && blue > 220;
        let faces = picture::halves(&both).map(|eye| picture::find(&eye, blue));
        Ok(faces.into_iter().all(|face| face.is_some_and(&expected)).then_some(()))
    })
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn scripted_devices_show_in_the_compositors_picture() -> Result<()> {
    let options = MonadoOptions { compositor: Compositor::Offscreen, ..Default::default() };
    let mut monado = Monado::start(options)?;
    let mut client = hello_xr(monado.command("hello_xr"))?;
    wait_for_cube(&monado, &mut client, |face| face.centre[1] > 300.0)?;

    monado.devices(|devices| {
        devices.left.pose = Pose::at([0.0, 1.8, -0.4]);
        devices.right.active = false;
    })?;
    wait_for_cube(&monado, &mut client, |face| face.centre[1] < 240.0)?;
    monado.recentre()?;
    client.close_input();
    client.finish().map(drop)
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_killed_service_takes_no_clients_until_it_is_restarted() -> Result<()> {
    with_monado(MonadoOptions::default(), |monado| {
        let list = || Process::run(&mut Command::new("openxr_runtime_list"));
        assert!(list()?.contains("Remote"));
        monado.kill();
        assert!(list().is_err());
        monado.restart()?;
        assert!(list()?.contains("Remote"));
        Ok(())
    })
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_validation_environment_switches_both_layers_on() -> Result<()> {
    let monado = Monado::start(MonadoOptions::default())?;
    let mut command = monado.command("hello_xr");
    command.envs(validation::environment());
    let mut client = hello_xr(command)?;
    client.close_input();
    let output = client.finish()?;
    assert!(output.contains("Core Validation Layer is initialized"));
    assert!(output.contains("Current Enables: VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION"));
    validation::ensure_clean(&output)
}

#[test]
fn an_isolated_body_has_its_own_environment_and_its_findings_are_seen() -> Result<()> {
    let output = isolated([("FINDING", "VUID-made-up")], || {
        println!("\n{}", std::env::var("FINDING")?);
        Ok(())
    })?;
    assert_eq!(validation::findings(&output), ["VUID-made-up"]);
    assert!(validation::ensure_clean(&output).is_err());
    Ok(())
}

#[test]
fn a_failure_in_an_isolated_body_reaches_the_test() {
    let result = isolated([("REASON", "broken")], || panic!("{:?}", std::env::var("REASON")));
    assert!(result.unwrap_err().to_string().contains("broken"));
}
