//! A game outlives its headset and its runtime, on the simulator.
#![expect(missing_docs, reason = "each function is a test, and its name says what it checks")]

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xr_launch::Playtest;
use xr_launch::xr_sim::{Call, Fault, Headset, Loss, SessionState, Simulator, XrResult};

use crate::{Game, RHI, spawn};

/// The call by which an engine learns which GPU to make its device on.
const ASK_FOR_GPU: Call = if cfg!(windows) {
    Call::GetD3D12GraphicsRequirementsKHR
} else {
    Call::GetVulkanGraphicsDevice2KHR
};

fn start<G: Game>(flags: &str) -> Result<Playtest> {
    let mut game = spawn::<G>(flags, |_| ())?;
    game.step_until_shown()?;
    Ok(game)
}

/// The game must work, and then quit with no rule broken and nothing left.
fn works_and_quits<G: Game>(mut game: Playtest) -> Result<()> {
    game.step_until_shown()?;
    G::check(&mut game)?;
    game.quit()
}

fn survives<G: Game>(trouble: impl Fn(&mut Playtest) -> Result<()>) -> Result<()> {
    for &flags in G::VARIANTS {
        let mut game = start::<G>(flags)?;
        trouble(&mut game).and_then(|()| works_and_quits::<G>(game)).context(flags)?;
    }
    Ok(())
}

/// Does `lose`, and waits until the game has let go of its session.
fn lose(game: &mut Playtest, lose: impl FnOnce(&Simulator)) -> Result<()> {
    let before = game.sim.call_count(Call::DestroySession);
    lose(&game.sim);
    game.step_until("the loss", |sim| sim.call_count(Call::DestroySession) > before)
}

fn wait_for_calls(game: &mut Playtest, call: Call, count: u64) -> Result<()> {
    let goal = game.sim.call_count(call) + count;
    game.step_until(&format!("{count} calls of {call}"), |sim| sim.call_count(call) >= goal)
}

fn wait_until_idle(game: &mut Playtest) -> Result<()> {
    game.step_until("an idle session", |sim| sim.session_state() == Some(SessionState::IDLE))
}

/// A Vulkan device is made through the runtime. A Direct3D one is not, and so cannot be counted.
fn ensure_vulkan_devices(game: &Playtest, expected: u64) -> Result<()> {
    let made = game.sim.call_count(Call::CreateVulkanDeviceKHR);
    ensure!(cfg!(windows) || made == expected, "{made} devices were made, and not {expected}");
    Ok(())
}

pub fn a_lost_session_comes_back_on_the_same_device<G: Game>() -> Result<()> {
    survives::<G>(|game| {
        for loss in [Loss::Announced, Loss::Sudden] {
            lose(game, |sim| sim.lose_session(loss))?;
            game.step_until_shown()?;
        }
        ensure_vulkan_devices(game, 1)
    })
}

pub fn it_comes_back_with_a_runtime_that_was_down<G: Game>() -> Result<()> {
    survives::<G>(|game| {
        for (loss, devices) in [(Loss::Sudden, 2), (Loss::Announced, 3)] {
            lose(game, |sim| sim.kill_runtime(loss))?;
            wait_for_calls(game, Call::EnumerateInstanceExtensionProperties, 2)?;
            game.sim.start_runtime();
            game.step_until_shown()?;
            ensure_vulkan_devices(game, devices)?;
        }
        Ok(())
    })
}

pub fn a_headset_on_a_gpu_that_does_not_exist_is_taken_once_that_is_mended<G: Game>() -> Result<()>
{
    survives::<G>(|game| {
        lose(game, |sim| sim.unplug(Loss::Sudden))?;
        let shown = game.sim.frames_ended();
        game.sim.set_quirks(|quirks| quirks.adapter = Some(99));
        game.sim.plug_in();
        wait_for_calls(game, ASK_FOR_GPU, 3)?;
        assert_eq!(game.sim.frames_ended(), shown);
        game.sim.set_quirks(|quirks| quirks.adapter = None);
        Ok(())
    })
}

#[cfg(target_os = "linux")]
pub fn a_headset_that_comes_back_on_another_gpu_gets_a_device_there<G: Game>() -> Result<()> {
    // The loader lists a GPU for each manifest, also when they name one driver.
    let folder = tempfile::tempdir()?;
    let manifests = ["first.json", "second.json"].map(|name| folder.path().join(name));
    let manifest = r#"{ "file_format_version": "1.0.0",
        "ICD": { "library_path": "libvulkan_lvp.so", "api_version": "1.3.0" } }"#;
    manifests.iter().try_for_each(|path| std::fs::write(path, manifest))?;

    let body = || {
        let mut game = spawn::<G>("", |sim| sim.set_quirks(|quirks| quirks.adapter = Some(0)))?;
        game.step_until_shown()?;
        game.sim.set_quirks(|quirks| quirks.adapter = Some(1));
        lose(&mut game, |sim| sim.unplug(Loss::Announced))?;
        game.sim.plug_in();
        game.step_until_shown()?;
        ensure_vulkan_devices(&game, 2)?;
        works_and_quits::<G>(game)
    };
    xr_lab::isolated([("VK_DRIVER_FILES", std::env::join_paths(manifests)?)], body).map(drop)
}

pub fn with_no_headset_it_says_so_once_and_takes_one_that_comes_late<G: Game>() -> Result<()> {
    // A process has one log, so this test has a process of its own.
    let output = xr_lab::isolated([("RUST_LOG", "warn")], || {
        env_logger::init();
        let mut game = spawn::<G>("", |sim| sim.unplug(Loss::Sudden))?;
        wait_for_calls(&mut game, Call::GetSystem, 5)?;
        game.sim.plug_in();
        works_and_quits::<G>(game)
    })?;
    let is_complaint = |line: &&str| line.contains("[WARN") || line.contains("[ERROR");
    let complaints: Vec<_> = output.lines().filter(is_complaint).collect();
    let says_so = matches!(complaints[..], [it] if it.contains("headset") && it.contains("onnect"));
    ensure!(says_so, "expected one warning about the headset:\n{output}");
    Ok(())
}

pub fn it_waits_while_the_headset_is_off_and_goes_on_when_it_is_back<G: Game>() -> Result<()> {
    survives::<G>(|game| {
        game.sim.take_off();
        wait_until_idle(game)?;
        // It must not spin. A slow machine only helps it pass.
        let start = Instant::now();
        wait_for_calls(game, Call::PollEvent, 30)?;
        ensure!(start.elapsed() > Duration::from_millis(300), "30 turns in {:?}", start.elapsed());
        game.sim.put_on();
        Ok(())
    })
}

pub fn a_failed_frame_call_costs_that_frame_alone<G: Game>() -> Result<()> {
    survives::<G>(|game| {
        for call in [
            Call::WaitFrame,
            Call::BeginFrame,
            Call::LocateViews,
            Call::AcquireSwapchainImage,
            Call::WaitSwapchainImage,
            Call::ReleaseSwapchainImage,
            Call::EndFrame,
        ] {
            let struck = game.sim.faults_struck();
            game.sim.inject(Fault::result(call, XrResult::ERROR_RUNTIME_FAILURE));
            game.step_until("the fault", |sim| sim.faults_struck() > struck)?;
            game.step(4)?;
            let views = game.sim.last_frame().context("no frame")?.views().len();
            ensure!(views > 0, "frames are still empty after a failure of {call}");
        }
        assert_eq!(game.sim.call_count(Call::CreateSession), 1);
        Ok(())
    })
}

pub fn it_outlasts_a_hostile_runtime_on_every_preset<G: Game>() -> Result<()> {
    let seeds =
        G::FIRST_SEED..G::FIRST_SEED + Headset::preset_names().take(G::MOST_SEEDS).count() as u64;
    Playtest::stress_with(&[RHI, "--validate"], G::run, seeds, |game| {
        // A game that falls back to the simple controller cannot squeeze.
        let best = &game.sim.headset().controllers[0];
        if !best.contains("simple") && !game.sim.suggested_bindings(best).is_empty() {
            G::check(game)
        } else {
            Ok(())
        }
    })
}

pub fn it_can_quit_in_every_state<G: Game>() -> Result<()> {
    for flags in G::VARIANTS {
        let mut game = spawn::<G>(flags, |sim| sim.hold_idle(true))?;
        wait_until_idle(&mut game)?;
        game.quit().context("while idle")?;

        let mut game = start::<G>(flags)?;
        lose(&mut game, |sim| sim.kill_runtime(Loss::Sudden))?;
        game.quit().context("with no runtime")?;
    }
    Ok(())
}

pub fn it_ends_cleanly_when_the_runtime_asks_it_to<G: Game>() -> Result<()> {
    for &flags in G::VARIANTS {
        let game = start::<G>(flags)?;
        let sim = game.sim.clone();
        sim.request_exit();
        game.finish().context(flags)?;
        assert_eq!([Call::EndSession, Call::CreateSession].map(|it| sim.call_count(it)), [1, 1]);
    }
    Ok(())
}

pub fn a_frame_limit_is_reached_although_the_runtime_never_returns<G: Game>() -> Result<()> {
    let kill = Fault::run(Call::BeginFrame, |sim| sim.kill_runtime(Loss::Sudden)).at_frame(6);
    let game = spawn::<G>("--frames 12", |sim| sim.inject(kill))?;
    let sim = game.sim.clone();
    game.finish()?;
    assert_eq!(sim.faults_struck(), 1);
    Ok(())
}
