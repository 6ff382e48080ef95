//! What the simulator's compositor shows, and what `--capture` saves.

use anyhow::{Context, Result};
use xr_lab::picture::{self, ensure_alike};
use xr_sim::Headset;

use crate::support::{Eye, Program, Room, Running, SAME_PICTURE, check_every_cube, look};

#[test]
fn every_headset_shows_every_cube_and_both_stereo_modes_agree() -> Result<()> {
    for headset in Headset::preset_names() {
        let [multiview, per_view] = ["multiview", "per-view"].map(|stereo| {
            let flags = format!("--headset {headset} --stereo {stereo} --hidden-area off");
            let mut run = Running::start(&flags)?;
            let room = Room::with_every_cube_in_view();
            let pictures = match stereo {
                "multiview" => check_every_cube(&mut run, &room).context(flags)?,
                _ => look(&mut run, &room)?,
            };
            let layers = run.sim.swapchains()[0].layers;
            assert_eq!(layers, if stereo == "multiview" { 2 } else { 1 });
            run.quit().map(|()| pictures)
        });
        for (multiview, per_view) in multiview?.iter().zip(&per_view?) {
            ensure_alike(headset, multiview, per_view, SAME_PICTURE)?;
        }
    }
    Ok(())
}

#[test]
fn every_way_of_running_shows_the_same_cubes() -> Result<()> {
    for flags in [
        "--pipelined",
        "--late-latch",
        "--pipelined --late-latch --stereo per-view",
        "--msaa 1 --depth off",
        "--render-scale 1.3",
    ] {
        let mut run = Running::start(flags)?;
        check_every_cube(&mut run, &Room::with_every_cube_in_view()).context(flags)?;
        run.quit().context(flags)?;
    }
    Ok(())
}

#[test]
fn the_check_itself_refuses_a_wrong_picture() -> Result<()> {
    let (mut run, room) = (Running::start("")?, Room::with_every_cube_in_view());
    let (pictures, eyes) = (check_every_cube(&mut run, &room)?, Eye::all_of(&run.sim.headset()));
    assert!(room.check(&pictures[1], eyes[0]).is_err(), "swapped eyes");
    assert!(room.check(&image::imageops::flip_vertical(&pictures[0]), eyes[0]).is_err());
    let mut moved = room;
    moved.hands[0].translation.y += 0.02;
    assert!(moved.check(&pictures[0], eyes[0]).is_err(), "a hand 2 cm out");
    run.quit()
}

#[test]
fn submitted_depth_gives_the_distance_to_the_cube_in_front() -> Result<()> {
    for msaa in [1, 4] {
        let mut run = Running::start(&format!("--msaa {msaa}"))?;
        look(&mut run, &Room::at_start())?;
        let [x, y] = run.sim.picture(0)?.project([0.0, 1.6, -1.875]).context("out of view")?;
        let depth = run.sim.depth(0)?;
        let metres = depth.metres[(y * depth.width + x) as usize];
        assert!((metres - 1.875).abs() < 0.01, "{metres} m with {msaa} samples");
        run.quit()?;
    }
    Ok(())
}

#[test]
fn a_capture_holds_both_eyes_and_repeats_exactly() -> Result<()> {
    let program = Program::new()?;
    program.run("--frames 3 --capture a.png")?;
    program.run("--frames 3 --capture b.png --pipelined")?;
    let capture = program.picture("a.png")?;
    assert_eq!(capture.dimensions(), (2 * 216, 238));
    for (half, eye) in picture::halves(&capture).iter().zip(Eye::all_of(&Headset::quest2())) {
        assert_eq!(Room::at_start().check(half, eye)?, ["front", "left hand", "right hand"]);
    }
    // Linear 0.02, 0.03, 0.05, encoded once.
    let background = capture[(108, 40)].0;
    assert!(background.iter().zip([39, 48, 63, 255]).all(|(a, b)| a.abs_diff(b) <= 1));
    ensure_alike("repeat", &capture, &program.picture("b.png")?, Default::default())
}

#[test]
fn the_flat_view_shows_the_cubes_from_the_head() -> Result<()> {
    let program = Program::new()?;
    program.run("-xr=none --frames 2 --capture flat.png")?;
    let up = 40f32.to_radians().tan();
    let right = up * 16.0 / 9.0;
    let eye = Eye { on_head: Default::default(), tangents: [-right, right, -up, up] };
    let small = image::imageops::thumbnail(&program.picture("flat.png")?, 320, 180);
    assert_eq!(Room::at_start().check(&small, eye)?, ["front", "left hand", "right hand"]);
    Ok(())
}

#[cfg(windows)]
#[test]
fn direct3d_and_vulkan_captures_agree() -> Result<()> {
    // The two APIs put their four samples in mirrored places, which shows along edges.
    let tolerance = picture::Tolerance { channel: 2, share: 0.01 };
    let program = Program::new()?;
    for stereo in ["multiview", "per-view"] {
        for rhi in ["dx12", "vulkan"] {
            let flags = format!("-rhi={rhi} --stereo {stereo} --capture {rhi}.png");
            let flags = flags + " --no-window --frames 3 --render-scale 0.15";
            program.ends_with(0, std::process::Command::new(Program::PATH), &flags)?;
        }
        let [a, b] = [program.picture("dx12.png")?, program.picture("vulkan.png")?];
        ensure_alike(stereo, &a, &b, tolerance)?;
    }
    Ok(())
}

#[cfg(windows)]
#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn direct3d_draws_through_the_khronos_loader_under_wine() -> Result<()> {
    let program = Program::new()?;
    program.run("-xr=openxr --frames 3 --capture a.png --report a.json")?;
    assert_eq!(program.json("a.json")?["flat_frames"], 0);
    let halves = picture::halves(&program.picture("a.png")?);
    for (half, eye) in halves.iter().zip(Eye::all_of(&Headset::quest2())) {
        assert_eq!(Room::at_start().check(half, eye)?, ["front", "left hand", "right hand"]);
    }
    Ok(())
}

#[cfg(windows)]
#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_script_moves_a_cube_through_the_khronos_loader_under_wine() -> Result<()> {
    let program = Program::new()?;
    let look = r#"{"do": "color_toward", "point": [-0.4, 1.8, -0.8]}"#;
    let shown = r#"{"do": "step_until", "goal": "shown", "timeout": 120}"#;
    let script = [
        r#"{"version": 1}"#,
        shown,
        look,
        r#"{"do": "set_pose", "device": "right", "position": [-0.4, 1.8, -0.8]}"#,
        r#"{"do": "lose_instance", "loss": "sudden"}"#,
        shown,
        look,
        r#"{"do": "request_exit"}"#,
    ];
    program.write("script", &script.join("\r\n"))?;
    let mut command = Program::command();
    command.env("XR_SIM_SCRIPT", "script");
    let output = program.ends_with(0, command, "-xr=openxr")?;

    let answers = output.lines().filter(|line| line.starts_with("xr-sim: {"));
    let is_blue: Vec<_> = answers.map(|line| line.contains("[0,0,255]")).collect();
    assert_eq!(is_blue, [false, true], "{output}");
    Ok(())
}

#[cfg(windows)]
#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_client_moves_a_cube_through_a_named_pipe_under_wine() -> Result<()> {
    use std::io::{BufRead, BufReader, Write};

    let (program, name) = (Program::new()?, format!(r"\\.\pipe\xr-sim-{}", std::process::id()));
    let mut command = Program::command();
    command.env("XR_SIM_SOCKET", &name);
    let mut process = program.spawn(command, "-xr=openxr")?;
    let open = || std::fs::File::options().read(true).write(true).open(&name);
    let pipe = process.wait_until("the pipe", |_| Ok(open().ok()))?;
    let mut answers = BufReader::new(&pipe).lines();
    let mut ask = |line: &str| {
        writeln!(&pipe, "{line}")?;
        answers.next().unwrap_or(Ok(String::new()))
    };
    ask(r#"{"version": 1}"#)?;
    ask(r#"{"do": "set_pose", "device": "right", "position": [-0.4, 1.8, -0.8]}"#)?;
    ask(r#"{"do": "step_until", "goal": "shown", "timeout": 120}"#)?;
    let color = ask(r#"{"do": "color_toward", "point": [-0.4, 1.8, -0.8]}"#)?;
    assert!(color.contains("[0,0,255]"), "{color}");
    ask(r#"{"do": "request_exit"}"#)?;
    drop(pipe);
    process.finish().map(drop)
}
