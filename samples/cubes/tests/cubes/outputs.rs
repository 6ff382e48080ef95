//! The files that a run writes: what they may replace, and what becomes of them at a signal.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use anyhow::Result;
use xr_lab::PATIENCE;

use crate::support::Program;

const OUTPUTS: [&str; 4] = ["--capture", "--record", "--report", "--trace"];
const OLDER: &str = "an older file";
const SIGHUP: i32 = 1;
const SIGINT: i32 = 2;
const SIGTERM: i32 = 15;

fn read(program: &Program, name: &str) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(program.folder.path().join(name))?).into())
}

fn names(program: &Program) -> Result<Vec<String>> {
    let entries = fs::read_dir(program.folder.path())?;
    let mut names: Vec<_> =
        entries.flatten().map(|it| it.file_name().display().to_string()).collect();
    names.sort();
    Ok(names)
}

/// A small run, after a line of shell.
fn after(shell: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{shell}; exec \"$@\""), "sh", Program::PATH]);
    command
        .args(["--no-window", "--render-scale", "0.15"])
        .env("MESA_SHADER_CACHE_DISABLE", "true");
    command
}

#[test]
fn an_output_may_name_no_input_and_no_other_output_by_any_path() -> Result<()> {
    let program = Program::new()?;
    program.write("input", OLDER)?;
    symlink("input", program.folder.path().join("link"))?;
    symlink("new", program.folder.path().join("dangling"))?;
    for (index, output) in OUTPUTS.into_iter().enumerate() {
        let refusal = |flags: String| program.ends_with(2, Program::command(), &flags);
        for input in ["--replay", "--actions", "--headset"] {
            let said = refusal(format!("--frames 1 {input} input {output} ./link"))?;
            // Where the input is read first, it is refused for what it holds.
            let is_read_first = index >= 2 && input != "--actions";
            assert!(is_read_first || said.contains("would replace the input"), "{said}");
        }
        for other in &OUTPUTS[..index] {
            let said = refusal(format!("--frames 1 {other} new {output} dangling"))?;
            assert!(said.contains(&format!("{other} and {output} both name")), "{said}");
        }
    }
    assert_eq!(read(&program, "input")?, OLDER);
    Ok(())
}

#[test]
fn a_run_that_fails_to_start_leaves_the_folder_as_it_was() -> Result<()> {
    let program = Program::new()?;
    let files = ["a", "b", "c", "d"];
    files.iter().try_for_each(|name| program.write(name, OLDER))?;
    let flags = "--capture a --record b --report c --trace d --actions missing.toml";
    program.ends_with(2, Program::command(), flags)?;
    assert_eq!(names(&program)?, files);
    for name in files {
        assert_eq!(read(&program, name)?, OLDER, "{name}");
    }
    Ok(())
}

#[test]
fn a_whole_output_replaces_the_file_behind_a_link_and_no_other() -> Result<()> {
    let program = Program::new()?;
    let path = |name| program.folder.path().join(name);
    ["real", "real.partial"].iter().try_for_each(|name| program.write(name, OLDER))?;
    fs::set_permissions(path("real"), fs::Permissions::from_mode(0o600))?;
    symlink("real", path("link"))?;
    program.run("--frames 2 --record link --report /dev/null --trace /dev/null")?;
    assert!(read(&program, "real")?.contains(r#""render":true"#));
    assert_eq!(path("real").metadata()?.permissions().mode() & 0o777, 0o600);
    assert_eq!(names(&program)?, ["link", "real", "real.partial"]);
    assert!(path("link").is_symlink() && read(&program, "real.partial")? == OLDER);
    Ok(())
}

#[test]
fn an_output_that_is_cut_short_fails_the_run_and_spares_the_older_file() -> Result<()> {
    for output in OUTPUTS {
        let program = Program::new()?;
        program.write("out", OLDER)?;
        // The limit holds for the log too, unless that is a pipe.
        let mut command = after("ulimit -f 1");
        command.current_dir(program.folder.path()).args(["--frames", "4", output, "out"]);
        let ended = command.output()?;
        let said = String::from_utf8_lossy(&ended.stderr);
        assert_eq!(ended.status.code(), Some(1), "{output}: {said}");
        let last = said.lines().last().unwrap_or_default();
        assert!(last.contains(" out") && last.contains("too large"), "{output}: {said}");
        assert_eq!(read(&program, "out")?, OLDER, "{output}");
        assert_eq!(names(&program)?.len(), if output == "--record" { 2 } else { 1 });
    }
    Ok(())
}

#[test]
fn each_request_to_end_leaves_through_the_exit_sequence_and_keeps_every_output() -> Result<()> {
    for signals in [&[SIGINT][..], &[SIGTERM, SIGTERM], &[SIGHUP, SIGINT]] {
        let program = Program::new()?;
        let flags = "--capture last.png --report last.json --trace trace.json --record run.jsonl";
        let mut process = program.spawn(Program::command(), flags)?;
        process.wait_for_output("Focused")?;
        signals.iter().try_for_each(|&signal| process.signal(signal))?;
        let output = process.finish()?;
        assert!(output.contains("Stopping"), "{output}");
        assert_eq!(program.picture("last.png")?.width(), 2 * 216);
        assert!(program.json("last.json")?["frames"].as_u64() > Some(0));
        assert!(program.json("trace.json")?["traceEvents"].is_array());
        assert!(read(&program, "run.jsonl")?.ends_with("}\n"));
    }
    Ok(())
}

#[test]
fn under_nohup_a_closed_terminal_does_not_end_the_run() -> Result<()> {
    let program = Program::new()?;
    let mut process = program.spawn(after("trap '' HUP"), "--frames 40 --report run.json")?;
    process.wait_for_output("Focused")?;
    process.signal(SIGHUP)?;
    process.finish()?;
    assert_eq!(program.json("run.json")?["frames"], 40);
    Ok(())
}

#[test]
fn a_second_ctrl_c_ends_a_run_that_hangs() -> Result<()> {
    // Nobody reads the pipe, so opening it blocks for good.
    let program = Program::new()?;
    let mut process = program.spawn(after("mkfifo pipe"), "--capture pipe")?;
    process.wait_for_output("Focused")?;
    // Two that are pending together count as one.
    xr_lab::wait_until("the end", || Ok(process.signal(SIGINT).err()))?;
    assert_eq!(process.wait(PATIENCE)?.code(), Some(130));
    Ok(())
}
