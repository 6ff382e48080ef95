//! Each template's game as a new user gets it: made, tested, run and packed, and never edited.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xr_lab::{Process, validation};

use super::{cargo_in, copy_lock_file};
use crate::android::Inspector;
use crate::shell::{Run, step};
use crate::{cargo, monado};

const ENGINES: [&str; 3] = ["bevy", "reference", "wgpu"];

/// The first of the `tools`, which are copies of cargo-xr, makes games that take our crates from `url`.
/// The other must write the same.
pub(super) fn check([tool, other]: [&Path; 2], url: &str, scratch: &Path) -> Result<()> {
    let inspector = Inspector::new()?;
    let target = cargo::target_folder()?;
    let cargo_xr = |tool: &Path, folder: &Path, words: &[&str]| {
        let mut command = Command::new(tool);
        command.arg("xr").args(words).current_dir(folder).env("CARGO_TARGET_DIR", &target);
        command
    };
    let copies = tempfile::tempdir()?;
    for engine in ENGINES {
        let name = format!("{engine}-game");
        let folder = scratch.join(&name);
        let what = |doing| format!("{doing} {name}");
        let new = ["new", &name, "--engine", engine, "--source", url];
        cargo_xr(tool, scratch, &new).run()?;
        cargo_xr(other, copies.path(), &new).run()?;
        Command::new("diff")
            .arg("--recursive")
            .args([&folder, &copies.path().join(&name)])
            .run()?;
        if engine == "bevy" {
            // Building Bevy twice more would take too long, and its workspace plays this game.
            cargo_in(&folder)?.args(["tree", "--quiet", "--depth=1"]).run()?;
            continue;
        }

        copy_lock_file(&folder)?;
        let program = step(&what("building"), || {
            cargo::artifact(cargo_in(&folder)?.arg("build"), &format!("/{name}"))
        })?;
        step(&what("testing"), || run_tests(&folder))?;
        step(&what("running"), || check_drawing(&program, &name, tool))?;
        step(&what("packing"), || {
            let apk = target.join("apk").join(format!("{name}.apk"));
            fs::remove_file(&apk).ok();
            let mut pack = cargo_xr(tool, &folder, &["apk", "--dev", "--loader"]);
            inspector.equip(pack.arg(inspector.aar()))?.run()?;
            inspector.inspect(&apk, &name.replace('-', "_"))
        })?;
    }
    Ok(())
}

fn run_tests(folder: &Path) -> Result<()> {
    let output = cargo_in(folder)?.arg("test").stderr(std::process::Stdio::inherit()).output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    print!("{report}");
    ensure!(output.status.success(), "its tests fail");
    ensure!(report.lines().any(|line| line.ends_with(" ... ok")), "it has no test");
    Ok(())
}

/// Leaves the pictures in `target/package-check`, to be looked at.
fn check_drawing(program: &Path, name: &str, tool: &Path) -> Result<()> {
    let pictures = cargo::output_folder("package-check")?;
    let draw = |command: &mut Command, runtime: &str| {
        let picture = pictures.join(format!("{name}-{runtime}.png"));
        fs::remove_file(&picture).ok();
        command.arg(format!("-xr={runtime}")).args(["--no-window", "--frames=3", "--capture"]);
        let output = Process::run(command.arg(&picture).env_remove("DISPLAY"))?;
        ensure!(!output.contains("running flat"), "it ran without XR:\n{output}");
        check_eyes(&picture).with_context(|| format!("{}:\n{output}", picture.display()))?;
        anyhow::Ok(output)
    };
    // The simulator stands in for Monado's headset, whose images are small enough to draw quickly.
    let folder = tempfile::tempdir()?;
    let headset = folder.path().join("monado.toml");
    let mut info = monado::command(tool.as_os_str(), false)?;
    Process::run(info.args(["info", "--save"]).arg(&headset).env_remove("DISPLAY"))?;
    draw(Command::new(program).arg("--headset").arg(headset), "sim")?;
    let output = draw(&mut monado::command(program.as_os_str(), true)?, "openxr")?;
    ensure!(output.contains("Monado"), "it did not find Monado:\n{output}");
    validation::ensure_clean(&output)
}

/// Each half must show a scene, and not the same one as the other.
fn check_eyes(file: &Path) -> Result<()> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(file)?)).read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().context("it is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    let [left, right] = [0, 1].map(|eye| {
        let halves = bytes.chunks(frame.line_size / 2).skip(eye).step_by(2);
        halves.flat_map(|row| row.chunks(frame.color_type.samples())).collect::<Vec<_>>()
    });
    for eye in [&left, &right] {
        let colors = eye.iter().collect::<HashSet<_>>().len();
        ensure!(colors >= 4, "an eye sees only {colors} colours");
    }
    ensure!(left != right, "both eyes see the same");
    Ok(())
}
