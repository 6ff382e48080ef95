//! The program's messages, exit statuses, report and trace.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use serde_json::json;

use crate::support::Program;

#[test]
fn the_report_has_the_runs_figures() -> Result<()> {
    let program = Program::new()?;
    for (stereo, draws) in [("multiview", 1), ("per-view", 2)] {
        program.run(&format!("--frames 4 --stereo {stereo} --hidden-area off --report a.json"))?;
        let report = program.json("a.json")?;
        assert_eq!([&report["frames"], &report["flat_frames"]], [4, 0]);
        assert_eq!(report["stereo"], stereo);
        assert_eq!(report["views"], json!([[216, 238], [216, 238]]));
        assert_eq!(report["draw_calls"], draws, "the cubes are one instanced draw");
        assert!(report["runtime"].as_str().is_some_and(|name| name.contains("sim")), "{report}");
        assert!(report["adapter"].is_string());
        for figure in ["cpu_us", "record_us", "gpu_us"] {
            assert!(report[figure].as_f64() > Some(0.0), "{figure}: {report}");
        }
        assert!(report.get("fragment_invocations").is_some());
        let passes = report["passes"].as_object().context("no passes")?;
        let timed = |pass: &serde_json::Value| pass["runs"] == draws && pass["gpu_us"].is_number();
        assert!(passes.values().any(timed), "{report}");
    }
    Ok(())
}

#[test]
fn the_trace_has_both_threads_scopes_and_the_gpus_times() -> Result<()> {
    let program = Program::new()?;
    program.run("--frames 4 --pipelined --trace trace.json")?;
    let trace = program.json("trace.json")?;
    let (mut open, mut scopes) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
    let mut counters = BTreeSet::new();
    for event in trace["traceEvents"].as_array().context("no events")? {
        let (name, thread) = (event["name"].as_str(), event["tid"].as_u64());
        match event["ph"].as_str() {
            Some("B") => open.entry(thread).or_default().push(name),
            Some("E") => {
                assert_eq!(open.entry(thread).or_default().pop(), Some(name));
                scopes.insert(name.context("no name")?, thread);
            }
            Some("C") => counters.extend(name),
            _ => {}
        }
    }
    assert!(open.values().all(Vec::is_empty), "{open:?}");
    assert_eq!(scopes["wait"], scopes["simulate"]);
    assert_ne!(scopes["simulate"], scopes["render"]);
    assert_eq!(Vec::from_iter(counters), ["GPU frame", "GPU passes"]);
    Ok(())
}

#[test]
fn bad_usage_and_bad_files_give_status_2_and_the_cause() -> Result<()> {
    let program = Program::new()?;
    program
        .write("actions.toml", "version = 1\n[sets.a.actions]\ngrab = { type = \"flaot\" }\n")?;
    program.write("headset.toml", "version = 99\n")?;
    program.write("kept.png", "an earlier capture")?;
    let mut cases = vec![
        ("-xr=steam", "openxr (the installed runtime), sim (the simulator) or none"),
        ("--frames 0", "--frames"),
        ("--render-scale nan", "above 0"),
        ("--msaa 3", "1, 2, 4, 8"),
        ("--stereo both", "multiview, per-view"),
        ("--model fox.glb", "--model"),
        ("--headset quest9", "quest3"),
        ("--headset headset.toml", "headset.toml"),
        ("--actions actions.toml --capture kept.png", "actions.toml:3"),
        ("--actions missing.toml", "missing.toml"),
        ("--replay missing.xrr", "missing.xrr"),
        ("--replay run.xrr -xr=openxr", "-xr=sim"),
        ("--record no/such/run.xrr", "run.xrr"),
        ("--capture no/such/folder.png", "cannot write no/such/folder.png"),
    ];
    if !cfg!(windows) {
        cases.push(("-rhi=dx12", "needs Windows"));
    }
    for (flags, cause) in cases {
        let output = program.ends_with(2, Program::command(), &format!("--frames 1 {flags}"))?;
        assert!(output.contains(cause), "{flags}:\n{output}");
        Program::only_complaint(&output)?;
    }
    assert_eq!(std::fs::read(program.folder.path().join("kept.png"))?, b"an earlier capture");
    Ok(())
}

#[cfg(target_os = "linux")]
mod linux {
    use std::process::Command;

    use super::*;

    #[test]
    fn with_no_loader_it_says_what_to_install_and_runs_flat() -> Result<()> {
        // A file that cannot be loaded hides any loader that is installed.
        let (program, mut command) = (Program::new()?, Program::command());
        program.write("libopenxr_loader.so.1", "")?;
        program.write("libopenxr_loader.so", "")?;
        command.env("LD_LIBRARY_PATH", program.folder.path());
        let message = program.falls_back_to_flat(command)?;
        assert!(message.contains("loader") && message.contains("nstall"), "{message}");
        Ok(())
    }

    #[test]
    fn with_no_vulkan_driver_it_says_what_to_install_and_fails() -> Result<()> {
        let program = Program::new()?;
        for flags in ["-xr=sim", "-xr=none"] {
            let mut command = Command::new(Program::PATH);
            command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "none.json")));
            let output =
                program.ends_with(1, command, &format!("{flags} --no-window --frames 1"))?;
            let message = Program::only_complaint(&output)?;
            assert!(message.contains("driver") && message.contains("nstall"), "{message}");
        }
        Ok(())
    }

    #[test]
    fn a_validation_message_fails_the_run() -> Result<()> {
        // Correct code still draws advice from the layer's best-practices checks.
        let (program, mut command) = (Program::new()?, Program::command());
        command.env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_BEST_PRACTICES_EXT");
        let output = program.ends_with(1, command, "--frames 1")?;
        assert!(output.contains("validation gave"), "{output}");
        Ok(())
    }

    #[test]
    fn with_no_display_there_is_no_window() -> Result<()> {
        let (program, mut command) = (Program::new()?, Command::new(Program::PATH));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        let output = program.ends_with(0, command, "--frames 1 --render-scale 0.1")?;
        assert!(output.contains("no display"), "{output}");
        Ok(())
    }
}
