//! The sample on a real runtime, judged by its compositor's own picture.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use glam::Affine3A;
use xr_lab::picture::{self, RgbaImage, ensure_alike};
use xr_lab::{Compositor, Monado, MonadoOptions, Pose, Process, validation, wait_until};

use crate::support::{Eye, Program, Room, SAME_PICTURE, affine, take_turn};

/// The remote driver's headset: 63 mm between the eyes, each of which sees 85 degrees across a
/// panel that is 65 mm wide and 70 mm high.
fn eyes() -> [Eye; 2] {
    let right = 42.5f32.to_radians().tan();
    let up = right * 70.0 / 65.0;
    [-0.0315, 0.0315].map(|x| Eye {
        on_head: affine([x, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]),
        tangents: [-right, right, -up, up],
    })
}

fn pose(affine: Affine3A) -> Pose {
    let (_, rotation, position) = affine.to_scale_rotation_translation();
    Pose { position: position.into(), orientation: rotation.into() }
}

fn start_monado() -> Result<Monado> {
    Monado::start(MonadoOptions { compositor: Compositor::Offscreen, ..Default::default() })
}

fn start_validated(program: &Program, monado: &Monado, flags: &str) -> Result<Process> {
    let mut command = monado.command(Program::PATH);
    command.args(["-xr=openxr", "--no-window", "--validate"]).envs(validation::OPENXR);
    program.spawn(command, flags)
}

fn arrange(monado: &mut Monado, room: &Room) -> Result<()> {
    let arranged = monado.devices(|devices| {
        devices.head = pose(room.head);
        [devices.left.pose, devices.right.pose] = room.hands.map(pose);
        [devices.left.squeeze, devices.right.squeeze] = room.squeeze;
    });
    arranged.map(drop)
}

/// Waits until `check` passes in both eyes.
fn wait_to_see(
    monado: &Monado,
    cubes: &mut Process,
    check: impl Fn(&RgbaImage, Eye) -> Result<()>,
) -> Result<()> {
    let (mut judged, mut verdict) = (RgbaImage::default(), Ok(()));
    let seen = cubes.wait_until("the cubes in their places", |_| {
        let both = monado.picture()?;
        if both == judged {
            return Ok(None);
        }
        // Half the size keeps the ray casting quick.
        let halves = picture::halves(&image::imageops::thumbnail(&both, 480, 270));
        verdict = halves.iter().zip(eyes()).try_for_each(|(half, eye)| check(half, eye));
        judged = both;
        Ok(verdict.is_ok().then_some(()))
    });
    let path = picture::keep(&judged, "cubes-on-monado")?;
    seen.with_context(|| format!("{verdict:?}; see {}", path.display()))
}

fn wait_for_room(monado: &mut Monado, cubes: &mut Process, room: &Room) -> Result<()> {
    arrange(monado, room)?;
    wait_to_see(monado, cubes, |picture, eye| room.check(picture, eye).map(drop))
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn three_hundred_frames_are_validation_clean_and_both_stereo_modes_agree() -> Result<()> {
    let _turn = take_turn();
    let (program, monado) = (Program::new()?, Monado::start(MonadoOptions::default())?);
    let start = |stereo| {
        let flags = format!("--frames 300 --stereo {stereo} --capture {stereo}.png");
        start_validated(&program, &monado, &format!("{flags} --report {stereo}.json"))
    };
    for stereo in ["multiview", "per-view"] {
        let output = start(stereo)?.finish()?;
        validation::ensure_clean(&output)?;
        assert!(output.contains("Core Validation Layer is initialized"), "{output}");
        let report = program.json(&format!("{stereo}.json"))?;
        assert_eq!([&report["frames"], &report["flat_frames"]], [300, 0]);
        assert_eq!(report["stereo"], stereo);
        assert!(report["runtime"].as_str().is_some_and(|name| name.contains("Monado")));
    }
    let capture = program.picture("multiview.png")?;
    assert!(picture::find(&capture, |colour| colour == [0, 0, 255]).is_some());
    ensure_alike("monado", &capture, &program.picture("per-view.png")?, SAME_PICTURE)
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_compositor_shows_each_cube_where_the_devices_put_it() -> Result<()> {
    let _turn = take_turn();
    for flags in ["--stereo multiview", "--stereo per-view --pipelined --late-latch"] {
        let (program, mut monado) = (Program::new()?, start_monado()?);
        let mut cubes = start_validated(&program, &monado, flags)?;
        let mut room = Room::with_every_cube_in_view();

        // The local space goes where the head is when it is recentred.
        let before = Room { head: room.local, local: Room::at_start().local, ..room };
        wait_for_room(&mut monado, &mut cubes, &before)?;
        monado.recentre()?;
        for squeeze in [[0.0, 0.0], [1.0, 0.0]] {
            room.squeeze = squeeze;
            arrange(&mut monado, &room)?;
            wait_to_see(&monado, &mut cubes, |picture, eye| room.check_every_cube(picture, eye))?;
        }

        monado.devices(|devices| devices.left.b_click = true)?;
        validation::ensure_clean(&cubes.finish()?)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_picture_is_back_within_two_seconds_of_each_of_five_restarts() -> Result<()> {
    let _turn = take_turn();
    let (program, mut monado) = (Program::new()?, start_monado()?);
    // With no GPU, drawing would be much of the time measured.
    let flags = "-xr=openxr --no-window --msaa 1 --depth off --hidden-area off";
    let mut cubes = program.spawn(monado.command(Program::PATH), flags)?;
    let mut room = Room::at_start();
    wait_for_room(&mut monado, &mut cubes, &room)?;

    // Casting rays would take the processor from what is being timed, so that comes afterwards.
    let shows_cubes = |monado: &Monado| -> Result<bool> {
        let picture = monado.picture()?;
        Ok((0..picture.width()).any(|x| picture[(x, picture.height() / 2)].0 == [0, 0, 255, 255]))
    };
    for round in 1..=5 {
        monado.kill();
        wait_until("the picture to go", || Ok((!shows_cubes(&monado)?).then_some(())))?;
        // Longer each time, as the retries slow down.
        std::thread::sleep(Duration::from_millis(600 * (round - 1)));
        monado.restart()?;
        let up = Instant::now();
        let took = cubes.wait_until("the picture", |_| {
            // The screen is read at once; decoding it is slow in a debug build.
            let looked = up.elapsed();
            Ok(shows_cubes(&monado)?.then_some(looked))
        })?;
        println!("restart {round}: the picture was back after {took:?}");
        assert!(took < Duration::from_secs(2), "restart {round}: {took:?}\n{}", cubes.output()?);

        room.hands[0].translation.y += 0.08;
        wait_for_room(&mut monado, &mut cubes, &room)?;
    }
    cubes.interrupt()?;
    cubes.finish().map(drop)
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn with_no_runtime_it_says_what_to_do_and_runs_flat() -> Result<()> {
    let _turn = take_turn();
    let (program, mut monado) = (Program::new()?, Monado::start(MonadoOptions::default())?);
    monado.kill();
    let mut stopped = monado.command(Program::PATH);
    stopped.arg("--no-window");
    let mut absent = Program::command();
    absent.env("XR_RUNTIME_JSON", "none.json");

    for command in [stopped, absent] {
        let message = program.falls_back_to_flat(command)?;
        assert!(message.contains("runtime") && message.contains("tart"), "{message}");
    }
    Ok(())
}
