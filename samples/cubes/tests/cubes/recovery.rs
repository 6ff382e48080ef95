//! The sample outlives its headset, its runtime and its GPU device.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xr_interface::Event;
use xr_sim::{Call, Fault, Loss, SessionState, XrResult};

use crate::support::{Prepared, Room, Running};

/// Runs `trouble` on one thread and on two. The picture must be right afterwards.
fn survives(trouble: impl Fn(&mut Running) -> Result<()>) -> Result<()> {
    for flags in ["", "--pipelined"] {
        let mut run = Running::start(flags)?;
        trouble(&mut run).context(flags)?;
        run.check_every_cube(&Room::with_every_cube_in_view()).context(flags)?;
        run.quit().context(flags)?;
    }
    Ok(())
}

fn wait_for_loss(run: &mut Running) -> Result<()> {
    let is_loss = |event: &Event| matches!(event, Event::Lost(_));
    run.wait("the loss", |run| run.seen().events.iter().any(is_loss))?;
    run.seen().events.clear();
    Ok(())
}

/// Fails if `turns` rises much faster than 60 times a second. A slow machine only helps it pass.
fn ensure_paced(run: &mut Running, turns: impl Fn(&Running) -> u64) -> Result<()> {
    let (start, goal) = (Instant::now(), turns(run) + 30);
    run.wait("30 turns", |run| turns(run) >= goal)?;
    ensure!(start.elapsed() > Duration::from_millis(300), "30 turns in {:?}", start.elapsed());
    Ok(())
}

#[test]
fn a_lost_session_comes_back_on_the_same_device() -> Result<()> {
    survives(|run| {
        for loss in [Loss::Announced, Loss::Sudden] {
            run.sim.lose_session(loss);
            wait_for_loss(run)?;
            run.run_headset_frames(3)?;
        }
        assert_eq!(run.seen().devices_made, 1);
        Ok(())
    })
}

#[test]
fn it_runs_flat_while_the_runtime_is_down_and_then_comes_back() -> Result<()> {
    survives(|run| {
        run.sim.kill_runtime(Loss::Sudden);
        wait_for_loss(run)?;
        ensure_paced(run, |run| run.seen().flat_steps)?;
        let before = run.seen().headset_steps;
        run.sim.start_runtime();
        run.wait("the headset's frames", |run| run.seen().headset_steps > before)?;
        // A Vulkan device is made through the runtime. A Direct3D one outlives it.
        assert_eq!(run.seen().devices_made, if cfg!(windows) { 1 } else { 2 });
        Ok(())
    })
}

#[test]
fn a_lost_gpu_device_is_replaced() -> Result<()> {
    survives(|run| {
        for made in 2..4 {
            run.seen().device.take().context("no device")?.simulate_loss();
            run.wait("a new device", |run| run.seen().devices_made == made)?;
            run.run_headset_frames(3)?;
        }
        Ok(())
    })
}

#[test]
fn a_headset_on_a_gpu_that_does_not_exist_leaves_it_flat_until_that_is_mended() -> Result<()> {
    survives(|run| {
        run.sim.unplug(Loss::Sudden);
        wait_for_loss(run)?;
        run.sim.set_quirks(|quirks| quirks.adapter = Some(99));
        run.sim.plug_in();
        run.run_flat_frames(40)?;
        let in_headset = run.seen().headset_steps;
        run.run_flat_frames(5)?;
        assert_eq!(run.seen().headset_steps, in_headset);
        run.sim.set_quirks(|quirks| quirks.adapter = None);
        Ok(())
    })
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_headset_that_comes_back_on_another_gpu_gets_a_device_there() -> Result<()> {
    // The loader lists a GPU for each manifest, also when they name one driver.
    let folder = tempfile::tempdir()?;
    let manifests = ["first.json", "second.json"].map(|name| folder.path().join(name));
    let manifest = r#"{ "file_format_version": "1.0.0",
        "ICD": { "library_path": "libvulkan_lvp.so", "api_version": "1.3.0" } }"#;
    manifests.iter().try_for_each(|path| std::fs::write(path, manifest))?;

    let body = || {
        let prepared = Prepared::new("")?;
        prepared.sim.set_quirks(|quirks| quirks.adapter = Some(0));
        let mut run = prepared.start();
        run.run_headset_frames(3)?;
        run.seen().device = None;
        run.sim.set_quirks(|quirks| quirks.adapter = Some(1));
        run.sim.unplug(Loss::Announced);
        run.sim.plug_in();
        run.wait("a new device", |run| run.seen().devices_made == 2)?;
        run.check_every_cube(&Room::with_every_cube_in_view())?;
        run.quit()
    };
    xr_lab::isolated([("VK_DRIVER_FILES", std::env::join_paths(manifests)?)], body).map(drop)
}

#[test]
fn with_no_headset_it_says_so_once_runs_flat_and_takes_one_that_comes_late() -> Result<()> {
    // A process has one log, so this test has a process of its own.
    let output = xr_lab::isolated([("RUST_LOG", "warn")], || {
        env_logger::init();
        let prepared = Prepared::new("")?;
        prepared.sim.unplug(Loss::Sudden);
        let mut run = prepared.start();
        run.run_flat_frames(40)?;
        run.sim.plug_in();
        run.check_every_cube(&Room::with_every_cube_in_view())?;
        run.quit()
    })?;
    let warnings: Vec<_> = output.lines().filter(|line| line.contains("[WARN")).collect();
    assert!(matches!(warnings[..], [it] if it.contains("headset") && it.contains("onnect")));
    Ok(())
}

#[test]
fn it_waits_while_the_headset_is_off_and_goes_on_when_it_is_back() -> Result<()> {
    survives(|run| {
        run.sim.take_off();
        run.wait("an idle session", |run| run.sim.session_state() == Some(SessionState::IDLE))?;
        ensure_paced(run, |run| run.sim.call_count(Call::PollEvent))?;
        run.sim.put_on();
        Ok(())
    })
}

#[test]
fn a_failed_frame_call_costs_that_frame_alone() -> Result<()> {
    survives(|run| {
        for call in [
            Call::WaitFrame,
            Call::BeginFrame,
            Call::LocateViews,
            Call::AcquireSwapchainImage,
            Call::WaitSwapchainImage,
            Call::ReleaseSwapchainImage,
            Call::EndFrame,
        ] {
            let struck = run.sim.faults_struck();
            run.sim.inject(Fault::result(call, XrResult::ERROR_RUNTIME_FAILURE));
            run.wait("the fault", |run| run.sim.faults_struck() > struck)?;
            run.run_headset_frames(4)?;
        }
        assert_eq!(run.sim.call_count(Call::CreateSession), 1);
        Ok(())
    })
}

#[test]
fn it_can_quit_in_every_state() -> Result<()> {
    let idle = Prepared::new("")?;
    idle.sim.hold_idle(true);
    let mut run = idle.start();
    run.wait("an idle session", |run| run.sim.session_state() == Some(SessionState::IDLE))?;
    run.quit()?;

    let mut run = Running::start("--pipelined")?;
    run.sim.kill_runtime(Loss::Sudden);
    wait_for_loss(&mut run)?;
    run.quit()
}

#[test]
fn with_no_window_it_ends_when_the_runtime_ends_xr() -> Result<()> {
    let run = Running::start("")?;
    run.sim.request_exit();
    run.ends()
}

#[test]
fn a_frame_limit_is_reached_although_the_runtime_never_returns() -> Result<()> {
    let prepared = Prepared::new("--frames 12 --msaa 1")?;
    let kill = |sim: &xr_sim::Simulator| sim.kill_runtime(Loss::Sudden);
    prepared.sim.inject(Fault::run(Call::BeginFrame, kill).at_frame(6));
    prepared.start().ends()
}
