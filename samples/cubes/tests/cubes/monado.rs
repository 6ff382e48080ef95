//! The sample on a real runtime, judged by its compositor's own picture.

use anyhow::Result;
use game_sweep::monado::{EYE_OFFSETS, Run, right_tangent};
use glam::Affine3A;
use xr_lab::picture::{self, ensure_alike};
use xr_lab::{Monado, MonadoOptions, Pose, Process, validation};

use crate::support::{Eye, Program, Room, SAME_PICTURE, affine};

/// The remote driver's headset, whose panels are 65 mm wide and 70 mm high.
fn eyes() -> [Eye; 2] {
    let right = right_tangent();
    let up = right * 70.0 / 65.0;
    EYE_OFFSETS.map(|x| Eye {
        on_head: affine([x, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]),
        tangents: [-right, right, -up, up],
    })
}

fn pose(affine: Affine3A) -> Pose {
    let (_, rotation, position) = affine.to_scale_rotation_translation();
    Pose { position: position.into(), orientation: rotation.into() }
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

pub(crate) fn wait_for_room(run: &mut Run, room: &Room) -> Result<()> {
    arrange(&mut run.monado, room)?;
    run.wait_to_see(|picture, eye| room.check(picture, eyes()[eye]).map(drop))
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn three_hundred_frames_are_validation_clean_and_both_stereo_modes_agree() -> Result<()> {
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
    for flags in ["--stereo multiview", "--stereo per-view --pipelined --late-latch"] {
        let program = Program::new()?;
        let mut run = Run::start(|monado| start_validated(&program, monado, flags))?;
        let mut room = Room::with_every_cube_in_view();

        // The local space goes where the head is when it is recentred.
        let before = Room { head: room.local, local: Room::at_start().local, ..room };
        wait_for_room(&mut run, &before)?;
        run.monado.recentre()?;
        for squeeze in [[0.0, 0.0], [1.0, 0.0]] {
            room.squeeze = squeeze;
            arrange(&mut run.monado, &room)?;
            run.wait_to_see(|picture, eye| room.check_every_cube(picture, eyes()[eye]))?;
        }

        run.monado.devices(|devices| devices.left.b_click = true)?;
        validation::ensure_clean(&run.game.finish()?)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn with_no_runtime_it_says_what_to_do_and_runs_flat() -> Result<()> {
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
