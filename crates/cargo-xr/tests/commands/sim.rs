//! `cargo xr sim` and `cargo xr check`, on Khronos's hello_xr.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::{fs::PermissionsExt, net::UnixStream};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xr_lab::{Display, Process, picture};

use crate::support::{AWKWARD, assert_refused, cargo_xr};

const HELLO_XR: [&str; 4] = ["--", "hello_xr", "-g", "Vulkan2"];
const PLACE: [f32; 3] = [-0.4, 1.8, -0.8];
const BLUE: [u8; 3] = [0, 0, 255];

fn on_simulator(folder: &Path, words: &[&str]) -> Result<Command> {
    let mut command = cargo_xr(folder, words);
    command.arg("--library").arg(std::env::current_exe()?.with_file_name("libxr_sim_runtime.so"));
    Ok(command)
}

fn hello_xr(folder: &Path, words: &[&str]) -> Result<Process> {
    let words = [&["sim", "--no-window", "--render-scale", "0.1"], words].concat();
    Process::spawn(on_simulator(folder, &words)?.args(HELLO_XR))
}

/// hello_xr ends only once its input has.
fn after_exit(mut program: Process) -> Result<String> {
    program.wait_for_output("XR_SESSION_STATE_EXITING")?;
    program.close_input();
    program.finish()
}

fn script(commands: &[Value]) -> String {
    let lines = commands.iter().map(|command| format!("{command}\r\n\r\n"));
    format!("\u{feff}{{\"version\": 1}}\r\n{}", lines.collect::<String>())
}

struct Client(BufReader<UnixStream>);

impl Client {
    fn connect(program: &mut Process, path: &Path) -> Result<Self> {
        let stream = program.wait_until("the socket", |_| Ok(UnixStream::connect(path).ok()))?;
        Ok(Self(BufReader::new(stream)))
    }

    fn send(&mut self, line: impl ToString) -> Result<Value> {
        self.0.get_mut().write_all((line.to_string() + "\n").as_bytes())?;
        let mut answer = String::new();
        self.0.read_line(&mut answer)?;
        Ok(serde_json::from_str(&answer)?)
    }

    fn ask(&mut self, command: Value) -> Result<Value> {
        let mut answer = self.send(&command)?;
        anyhow::ensure!(answer["error"].is_null(), "{command}: {answer}");
        Ok(answer["ok"].take())
    }
}

#[test]
fn a_program_that_never_opens_the_simulator_is_an_error() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let run = |words: &[&str], program| {
        let mut command = on_simulator(folder.path(), words)?;
        command.args(["--", program]);
        anyhow::Ok(command)
    };
    assert_refused(&mut run(&["sim"], "true")?, "the simulator never started");
    assert_refused(&mut run(&["sim"], "no-such-program")?, "cannot start no-such-program");
    fs::write(folder.path().join("a"), "kept")?;
    let flags = ["sim", "--frames", "1", "--script", "a", "--capture", "./a"];
    assert_refused(&mut run(&flags, "true")?, "is also an input");
    Ok(())
}

#[test]
fn the_status_is_the_programs_unless_it_broke_a_rule() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let run = |text: &str| {
        let program = r#"printf "$0" >> "$XR_SIM_VIOLATIONS"; exit 7"#;
        anyhow::Ok(
            on_simulator(folder.path(), &["sim"])?
                .args(["--", "sh", "-c", program, text])
                .output()?,
        )
    };
    assert_eq!(run("")?.status.code(), Some(7));
    let broken = run("one\ntwo\n")?;
    assert_eq!(broken.status.code(), Some(1));
    assert!(String::from_utf8(broken.stderr)?.contains("violation: one\nxr: violation: two\n"));
    Ok(())
}

#[test]
fn the_command_that_repeats_a_failure_keeps_the_programs_words() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut check = on_simulator(folder.path(), &["check", "--only", "menu"])?;
    let output = check.args(["--", "true", AWKWARD]).output()?;
    let table = String::from_utf8(output.stdout)?;

    assert!(table.contains("FAILED: the program ended") && !output.status.success(), "{table}");
    let command = table.lines().last().unwrap_or_default();
    let shell = Command::new("sh").arg("-c").arg(format!("printf '%s\\n' {command}")).output()?;
    assert_eq!(String::from_utf8(shell.stdout)?.lines().last(), Some(AWKWARD));
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_last_frame_is_captured() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let flags = ["--headset", "bare", "--frames", "5", "--capture", "eyes.png"];
    after_exit(hello_xr(folder.path(), &flags)?)?;

    let eyes = picture::load(folder.path().join("eyes.png"))?;
    assert_eq!(eyes.width(), 2 * eyes.height());
    assert!(picture::find(&eyes, |color| color == BLUE).is_some());
    assert_eq!(fs::read_dir(folder.path())?.count(), 1);
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_mouse_moves_a_cube_in_the_window_and_the_recording_moves_it_again() -> Result<()> {
    let (folder, display) = (tempfile::tempdir()?, Display::start(1280, 720)?);
    let mut command =
        on_simulator(folder.path(), &["sim", "--render-scale", "0.4", "--record", "run"])?;
    command.env("DISPLAY", display.name()).env_remove("WAYLAND_DISPLAY");
    let mut program = Process::spawn(command.args(HELLO_XR))?;
    let blue = || anyhow::Ok(picture::find(&display.screenshot()?, |it| it == BLUE));
    // The hands' cubes are nearer, and so far larger than the one in front of the head.
    let before =
        program.wait_until("the hands", |_| Ok(blue()?.filter(|it| it.pixels > 12_000)))?.centre;
    for y in ["359", "200", "20"] {
        display.xdotool(&["mousemove", "640", y])?;
    }
    program.wait_until("a cube to rise", |_| {
        Ok(blue()?.filter(|it| it.centre[1] < before[1] - 50.0))
    })?;
    picture::keep(&display.screenshot()?, "hello_xr-in-the-window")?;

    display.window("hello_xr")?;
    display.xdotool(&["key", "h"])?;
    program.wait_until("a dark window", |_| Ok(blue()?.is_none().then_some(())))?;
    display.xdotool(&["key", "h"])?;
    program.wait_until("the cubes again", |_| blue())?;
    display.xdotool(&["key", "Escape"])?;
    after_exit(program)?;

    let recording = fs::read_to_string(folder.path().join("run"))?;
    let frames: Vec<Value> =
        recording.lines().skip(1).map(serde_json::from_str).collect::<Result<_, _>>()?;
    let height = |frame: &Value| {
        let mut actions = frame["actions"].as_array()?.iter();
        let hand =
            actions.find(|it| it["user"] == "/user/hand/right" && it["location"].is_object())?;
        hand["location"]["pose"][1].as_f64()
    };
    let raised = frames.iter().position(|it| height(it).is_some_and(|metres| metres > 1.7));
    let raised = raised.context("the recording has no raised hand")?;
    let highest_blue = |frames: usize| {
        let frames = frames.to_string();
        let flags = ["--replay", "run", "--frames", &frames, "--capture", "eyes.png"];
        after_exit(hello_xr(folder.path(), &flags)?)?;
        let eyes = picture::load(folder.path().join("eyes.png"))?;
        let top = eyes.enumerate_pixels().find(|it| it.2.0[..3] == BLUE).context("no cube")?;
        anyhow::Ok(top.1)
    };
    assert!(highest_blue(raised + 1)? + 10 < highest_blue(3)?);
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_script_moves_a_cube_and_outlives_the_instance() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let frozen =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/manual/version-1-additions/script.jsonl");
    let output = after_exit(hello_xr(folder.path(), &["--script", frozen])?)?;

    let answers = output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let is_blue: Vec<_> = answers.map(|answer| answer["ok"] == json!(BLUE)).collect();
    assert_eq!(is_blue, [false, true, true], "{output}");
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_scripts_mistake_is_named_with_its_line() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let shown = json!({ "do": "step_until", "goal": "shown" });
    fs::write(folder.path().join("typo"), script(&[shown.clone(), json!({ "do": "jump" })]))?;
    let mut program = hello_xr(folder.path(), &["--script", "typo"])?;
    program.wait_for_output("typo: line 4: unknown variant `jump`")?;
    program.close_input();
    assert!(program.finish().is_err());

    let behind = json!({ "do": "color_toward", "point": [0, 1.6, 1] });
    fs::write(folder.path().join("late"), script(&[shown, behind]))?;
    let error = after_exit(hello_xr(folder.path(), &["--script", "late"])?).unwrap_err();
    assert!(format!("{error:#}").contains("late: line 4: [0.0, 1.6, 1.0] is out of view"));
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_client_steps_exactly_and_the_program_goes_on_without_it() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("socket");
    drop(std::os::unix::net::UnixListener::bind(&path)?);
    let mut program = hello_xr(folder.path(), &["--socket", "socket", "--frames", "40"])?;
    let mut client = Client::connect(&mut program, &path)?;
    assert_eq!(path.metadata()?.permissions().mode() & 0o777, 0o600);

    let mistakes = [
        (r#"{"do": "status"}"#.to_owned(), "the first line must be"),
        (r#"{"version": 2}"#.into(), "speaks version 1, and not 2"),
        (r#"{"version": 1}"#.into(), ""),
        ("x".repeat(70_000), "up to 64 KiB"),
        (r#"{"do": "recenter", "hand": "left"}"#.into(), "unknown field `hand`"),
        (r#"{"do": "sleep", "seconds": -1}"#.into(), "-1 is not a time"),
        (r#"{"do": "set_thumbstick", "hand": "left", "axes": [0, 2]}"#.into(), "2 is not from -1"),
        (
            r#"{"do": "inject", "call": "xrEndFrame", "result": "?"}"#.into(),
            "XR_ERROR_TIME_INVALID",
        ),
        (r#"{"do": "set_tracker", "role": "tail"}"#.into(), "is not one of camera, chest"),
        (r#"{"do": "set_room", "file": "no-room.toml"}"#.into(), "no-room.toml"),
        (r#"{"do": "save_picture", "file": "a.png"}"#.into(), "no picture before a step"),
    ];
    for (number, (line, expected)) in (1..).zip(mistakes) {
        let answer = client.send(line)?;
        let error = answer["error"].as_str().unwrap_or_default();
        assert!(error.contains(expected) && error.is_empty() == expected.is_empty(), "{answer}");
        assert_eq!(answer["line"], number);
    }

    client.ask(json!({ "do": "set_pose", "device": "right", "position": PLACE }))?;
    client.ask(json!({ "do": "press", "hand": "right", "button": "squeeze" }))?;
    client.ask(json!({ "do": "step", "frames": 7 }))?;
    let status = client.ask(json!({ "do": "status" }))?;
    assert_eq!((&status["frames_ended"], &status["session"]), (&json!(7), &json!("focused")));
    assert_eq!(client.ask(json!({ "do": "call_count", "call": "xrEndFrame" }))?, 7);
    assert_eq!(
        client.ask(json!({ "do": "color_toward", "point": PLACE, "view": 1 }))?,
        json!(BLUE)
    );
    assert_eq!(client.ask(json!({ "do": "take_haptics" }))?[0]["hand"], "right");
    let eye = &client.ask(json!({ "do": "layers" }))?[0]["views"][0]["pose"]["position"];
    assert!(eye[1].as_f64().is_some_and(|height| (height - 1.6).abs() < 1e-4), "{eye}");

    // It goes before its answer comes, which would be SIGPIPE for a careless writer.
    writeln!(client.0.get_mut(), r#"{{"do": "sleep", "seconds": 0.2}}"#)?;
    drop(client);
    program.wait_for_output("XR_SESSION_STATE_EXITING")?;
    program.close_input();
    assert!(program.wait(Duration::from_secs(60))?.success());
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn hello_xr_survives_an_announced_loss_and_not_a_sudden_one() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let flags =
        ["check", "--only", "taken-off,session-lost,session-lost-suddenly", "--timeout", "30"];
    let output = on_simulator(folder.path(), &flags)?.args(HELLO_XR).output()?;
    let table = String::from_utf8(output.stdout)?;

    let row = |name: &str| table.lines().find_map(|line| line.strip_prefix(&format!("{name:<24}")));
    assert_eq!([row("taken-off"), row("session-lost")], [Some("survived"); 2], "{table}");
    assert!(row("session-lost-suddenly").is_some_and(|it| it.starts_with("FAILED")), "{table}");
    assert!(
        table.ends_with("cargo xr check --only session-lost-suddenly -- hello_xr -g Vulkan2\n")
    );
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_last_steps_picture_stays_while_the_program_runs_freely() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut program = hello_xr(folder.path(), &["--socket", "s"])?;
    let mut client = Client::connect(&mut program, &folder.path().join("s"))?;
    let look = json!({ "do": "color_toward", "point": PLACE });
    client.ask(json!({ "version": 1 }))?;
    client.ask(json!({ "do": "step_until", "goal": "shown" }))?;
    client.ask(json!({ "do": "set_pose", "device": "right", "position": PLACE }))?;
    client.ask(json!({ "do": "step" }))?;
    assert_eq!(client.ask(look.clone())?, json!(BLUE));

    client.ask(json!({ "do": "run" }))?;
    let mut frames = || anyhow::Ok(client.ask(json!({ "do": "status" }))?["frames_ended"].as_u64());
    let later = frames()?.map(|count| count + 2);
    program.wait_until("more frames", |_| Ok((frames()? >= later).then_some(())))?;
    assert_eq!(client.ask(look)?, json!(BLUE));
    client.ask(json!({ "do": "request_exit" }))?;
    after_exit(program).map(drop)
}
