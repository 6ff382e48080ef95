//! The driver on the simulator, with the reference renderer as its graphics.

use std::cell::Cell;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use xr_driver::{BadInput, Driver, Failure, FrameToDraw, Graphics, Launch, Options};
use xr_interface::{Fov, GraphicsApi, Pose, View, XRSystemInterface};
use xr_launch::xr_sim::{Call, Fault, Loss, Simulator, XrResult};

/// What the engine has been asked for, and what it is to refuse.
#[derive(Default)]
struct Tally {
    xr_devices: Cell<u32>,
    flat_devices: Cell<u32>,
    headset_frames: Cell<u32>,
    flat_frames: Cell<u32>,
    presented: Cell<u32>,
    /// How many of the next devices cannot be made.
    failures: Cell<u32>,
}

struct Gpu {
    renderer: rpi::Renderer,
    encoder: rhi::Encoder,
    tally: Rc<Tally>,
}

fn failure(error: impl Into<rpi::Error>) -> Failure {
    match error.into() {
        rpi::Error::XR(error) => error.into(),
        error if error.is_device_lost() => Failure::DeviceLost,
        error => Failure::fatal(error),
    }
}

impl Graphics for Gpu {
    type Config = Rc<Tally>;

    fn create(tally: &mut Rc<Tally>, xr: Option<&dyn XRSystemInterface>) -> Result<Self, Failure> {
        if let Some(left) = tally.failures.get().checked_sub(1) {
            tally.failures.set(left);
            return Err(anyhow!("the GPU is resetting").into());
        }
        let descriptor = rhi::DeviceDescriptor::new("test", GraphicsApi::Vulkan);
        let (device, encoder) = rhi::open(&descriptor, xr).map_err(failure)?;
        let renderer = rpi::Renderer::new(&device, &rpi::Pipeline::cubes(), Default::default());
        let renderer = renderer.map_err(failure)?;
        if let Some(xr) = xr {
            device.initialize_session(xr, &renderer.swapchain_request()).map_err(failure)?;
        }
        if xr.is_some() { &tally.xr_devices } else { &tally.flat_devices }.update(|it| it + 1);
        Ok(Self { renderer, encoder, tally: tally.clone() })
    }

    fn release_retiring_images(&mut self) -> Result<(), Failure> {
        self.encoder.release_retiring_images().map_err(failure)
    }

    fn present(&mut self) -> Result<(), Failure> {
        self.tally.presented.update(|it| it + 1);
        Ok(())
    }
}

impl Gpu {
    fn draw(&mut self, frame: Option<FrameToDraw<'_>>) -> Result<bool, Failure> {
        let Self { renderer, encoder, tally } = self;
        let (scene, options) = (rpi::Scene::default(), rpi::FrameOptions::default());
        let Some((xr, frame)) = frame else {
            let view = View::new(Pose::IDENTITY, Fov::default());
            renderer.render_flat(encoder, &scene, view, [8, 8], options).map_err(failure)?;
            tally.flat_frames.update(|it| it + 1);
            return Ok(true);
        };
        let drawn = renderer.render_xr(encoder, xr, frame, &scene, options).map_err(failure)?;
        tally.headset_frames.update(|it| it + u32::from(drawn));
        Ok(drawn)
    }
}

struct Run {
    driver: Driver<Gpu>,
    launch: Launch,
    sim: Simulator,
    tally: Rc<Tally>,
}

impl Run {
    fn prepared(prepare: impl FnOnce(&mut Launch, &Simulator)) -> Result<Self> {
        let mut options = Options::default();
        options.no_window = true;
        let (mut launch, sim) = xr_launch::connect("test", options)?;
        let (sim, tally) = (sim.context("no simulator")?, Rc::<Tally>::default());
        sim.set_headset(|headset| *headset = headset.clone().scaled(0.02));
        prepare(&mut launch, &sim);
        launch.start_xr()?;
        Ok(Self { driver: Driver::for_launch(&launch, tally.clone())?, launch, sim, tally })
    }

    fn start() -> Result<Self> {
        let mut run = Self::prepared(|_, _| ())?;
        run.draw_in_headset()?;
        Ok(run)
    }

    fn until(&mut self, what: &str, condition: impl Fn(&Self) -> bool) -> Result<()> {
        xr_lab::wait_until(what, || {
            let frame = self.driver.wait(drop);
            self.driver.turn(frame, Gpu::draw)?;
            Ok(condition(self).then_some(()))
        })
    }

    fn draw_in_headset(&mut self) -> Result<()> {
        let goal = self.tally.headset_frames.get() + 3;
        self.until("frames in the headset", |run| run.tally.headset_frames.get() >= goal)
    }

    fn draw_flat(&mut self, frames: u32) -> Result<()> {
        let goal = self.tally.flat_frames.get() + frames;
        self.until("flat frames", |run| run.tally.flat_frames.get() >= goal)
    }

    fn lose_device(&mut self) {
        self.driver.graphics_mut().unwrap().encoder.device().simulate_loss();
    }

    fn end(self) -> Result<()> {
        self.driver.shut_down()?;
        drop(self.launch);
        self.sim.assert_no_violations();
        assert_eq!(self.sim.live_handles().total(), 0);
        Ok(())
    }
}

#[test]
fn a_lost_session_comes_back_on_the_same_device() -> Result<()> {
    let mut run = Run::start()?;
    for (loss, sessions) in [(Loss::Announced, 2), (Loss::Sudden, 3)] {
        run.sim.lose_session(loss);
        run.until("a new session", |run| run.sim.call_count(Call::CreateSession) >= sessions)?;
        run.draw_in_headset()?;
    }
    assert_eq!((run.tally.xr_devices.get(), run.tally.flat_devices.get()), (1, 0));
    run.end()
}

#[test]
fn it_draws_flat_while_the_runtime_is_down_and_makes_a_device_when_it_is_back() -> Result<()> {
    let mut run = Run::start()?;
    run.sim.kill_runtime(Loss::Sudden);
    run.draw_flat(3)?;
    run.sim.start_runtime();
    run.draw_in_headset()?;
    assert_eq!(run.tally.xr_devices.get(), 2);
    run.end()
}

#[test]
fn a_driver_with_no_launch_can_outlive_xr_and_still_makes_devices() -> Result<()> {
    let mut run = Run::start()?;
    let xr = run.launch.xr.clone().context("no XR")?;
    run.driver.shut_down()?;
    xr.enter_xr();
    run.driver = Driver::new(Some(xr.clone()), run.tally.clone())?;
    run.driver.signals().set_outlives_xr(true);
    run.draw_in_headset()?;

    xr.exit_xr();
    run.draw_flat(3)?;
    let devices = run.tally.xr_devices.get();
    xr.enter_xr();
    run.draw_in_headset()?;
    run.sim.kill_runtime(Loss::Sudden);
    run.draw_flat(3)?;
    run.sim.start_runtime();
    run.draw_in_headset()?;
    assert_eq!(run.tally.xr_devices.get(), devices + 1);
    drop(xr);
    run.end()
}

#[test]
fn a_lost_device_is_replaced_each_time_and_after_a_gpu_reset() -> Result<()> {
    let mut run = Run::start()?;
    for made in 2..9 {
        run.lose_device();
        run.draw_in_headset()?;
        assert_eq!(run.tally.xr_devices.get(), made);
    }
    run.tally.failures.set(2);
    run.lose_device();
    run.draw_in_headset()?;
    assert_eq!((run.tally.xr_devices.get(), run.tally.failures.get()), (9, 0));
    run.end()
}

#[test]
fn devices_that_are_lost_before_they_draw_end_the_run() -> Result<()> {
    let mut run = Run::start()?;
    let error = xr_lab::wait_until("the run to fail", || {
        let frame = run.driver.wait(drop);
        Ok(run.driver.turn(frame, |_, _| Err(Failure::DeviceLost)).err())
    })?;
    assert!(error.to_string().contains("again and again"), "{error}");
    assert_eq!(run.tally.xr_devices.get(), 6);
    run.end()
}

#[test]
fn a_refused_device_leaves_it_flat_with_pauses_between_tries_until_one_is_taken() -> Result<()> {
    let mut run = Run::prepared(|_, sim| sim.set_quirks(|quirks| quirks.adapter = Some(99)))?;
    run.draw_flat(40)?;
    assert_eq!(run.tally.xr_devices.get(), 0);
    assert!(run.tally.flat_devices.get() < 12, "{} tries", run.tally.flat_devices.get());
    run.sim.set_quirks(|quirks| quirks.adapter = None);
    run.draw_in_headset()?;
    run.end()
}

#[test]
fn a_refused_frame_is_not_counted_and_a_fatal_error_keeps_its_kind() -> Result<()> {
    let mut run = Run::start()?;
    run.sim.inject(Fault::result(Call::EndFrame, XrResult::ERROR_RUNTIME_FAILURE));
    run.draw_in_headset()?;
    assert_eq!(run.driver.frames() + 1, u64::from(run.tally.headset_frames.get()));

    let frame = run.driver.wait(drop);
    let error = run.driver.turn(frame, |_, _| Err(BadInput::error("no such model").into()));
    assert!(error.is_err_and(|error| error.is::<BadInput>()));
    run.end()
}

#[test]
fn it_quits_after_the_frame_limit_and_leaves_through_the_exit_sequence() -> Result<()> {
    let mut run = Run::prepared(|launch, _| launch.options.frames = Some(4))?;
    run.until("the last frame", |run| run.driver.may_be_last_frame())?;
    assert_eq!(run.tally.headset_frames.get(), 3);
    run.until("the end", |run| run.launch.should_quit())?;
    assert_eq!((run.tally.headset_frames.get(), run.tally.presented.get()), (4, 4));
    let sim = run.sim.clone();
    run.end()?;
    assert_eq!([Call::RequestExitSession, Call::EndSession].map(|it| sim.call_count(it)), [1, 1]);
    Ok(())
}

#[test]
fn a_dropped_driver_leaves_through_the_exit_sequence_too() -> Result<()> {
    let run = Run::start()?;
    drop(run.driver);
    assert_eq!(run.sim.call_count(Call::EndSession), 1);
    run.sim.assert_no_violations();
    Ok(())
}

#[test]
fn it_quits_when_the_runtime_asks_unless_it_is_to_outlive_xr() -> Result<()> {
    let mut run = Run::start()?;
    run.launch.signals.set_outlives_xr(true);
    run.sim.request_exit();
    run.draw_flat(5)?;
    assert!(!run.driver.should_quit());

    run.launch.signals.set_outlives_xr(false);
    run.launch.xr.as_ref().unwrap().enter_xr();
    run.draw_in_headset()?;
    run.sim.request_exit();
    run.until("the end", |run| run.driver.should_quit())?;
    run.end()
}

#[test]
fn with_the_headset_off_only_a_window_is_drawn_and_that_is_not_counted() -> Result<()> {
    for no_window in [false, true] {
        let mut run = Run::prepared(|launch, sim| {
            launch.options.no_window = no_window;
            sim.take_off();
        })?;
        run.until("some turns", |run| run.sim.call_count(Call::PollEvent) > 10)?;
        assert_eq!((run.tally.flat_frames.get() == 0, run.driver.frames()), (no_window, 0));
        run.sim.put_on();
        run.draw_in_headset()?;
        run.end()?;
    }
    Ok(())
}

#[test]
fn a_file_is_read_from_the_working_folder_and_then_from_beside_the_program() -> Result<()> {
    let launch = Launch::new("test", Options::default());
    assert!(launch.read("Cargo.toml")?.starts_with(b"[package]"));
    let beside = tempfile::NamedTempFile::new_in(std::env::current_exe()?.with_file_name(""))?;
    std::fs::write(&beside, "packed")?;
    assert_eq!(launch.read(beside.path().file_name().context("no name")?)?, b"packed");
    let error = launch.read("assets/missing.glb").unwrap_err();
    assert!(error.is::<BadInput>() && error.to_string().contains("assets/missing.glb"));
    Ok(())
}
