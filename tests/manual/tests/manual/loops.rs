//! Every frame loop in the manual, run through a failed frame and a lost runtime.

use std::{sync::Arc, thread, time::Duration};

use anyhow::{Context, Result, bail};
use rpi::{FrameOptions, Pipeline, Renderer, Scene, Settings};
use xr_driver::{Driver, Failure, FrameToDraw, Graphics, Launch, Options};
use xr_host::failure;
use xr_interface::{
    ActionMap, Event, Fov, GraphicsNeed, Hand, ImageChain, Pose, ResultCode, View, ViewTarget,
    XRSystemInterface,
};
use xr_sim::{Call, Fault, Loss, XrResult};

/// An engine's renderer, as far as XR can tell: a device, and the images that it has seen.
struct Painter {
    chains: Vec<ImageChain>,
    _device: Option<Arc<raw_ash::Device>>,
}

impl Painter {
    fn new(xr: Option<&dyn XRSystemInterface>) -> xr_interface::Result<Self> {
        let device = xr.map(raw_ash::Device::new).transpose();
        let refused = |error| xr_interface::Error::new(ResultCode::Fail, format!("{error:#}"));
        Ok(Self { chains: Vec::new(), _device: device.map_err(refused)? })
    }

    fn release_retiring_images(&mut self) -> xr_interface::Result<()> {
        self.chains.retain(|chain| !chain.is_retiring());
        Ok(())
    }

    fn draw(&mut self, target: &ViewTarget, _: &[View]) -> xr_interface::Result<()> {
        let chain = target.color.chain();
        if self.chains.iter().all(|known| known.generation() != chain.generation()) {
            self.chains.push(chain.clone());
        }
        Ok(())
    }

    fn draw_flat(&mut self) -> Result<bool, Failure> {
        Ok(true)
    }

    fn draw_frame(&mut self, frame: Option<FrameToDraw<'_>>) -> Result<bool, Failure> {
        let Some((xr, frame)) = frame else { return self.draw_flat() };
        for group in 0..frame.groups.len() {
            if let Some(target) = xr.begin_xr_view(frame, group)? {
                self.draw(&target, &[])?;
                xr.end_xr_view(frame, group)?;
            }
        }
        Ok(true)
    }
}

impl Graphics for Painter {
    type Config = ();

    fn create((): &mut (), xr: Option<&dyn XRSystemInterface>) -> Result<Self, Failure> {
        Ok(Self::new(xr)?)
    }

    fn release_retiring_images(&mut self) -> Result<(), Failure> {
        Ok(self.release_retiring_images()?)
    }
}

type MyGpu = Painter;

/// Fails unless `program` goes on showing views after each trouble, and ends when XR does.
pub(crate) fn survives(program: impl FnOnce(Launch) -> Result<()> + Send + 'static) -> Result<()> {
    let mut options = Options::default();
    options.no_window = true;
    let (launch, sim) = xr_launch::connect("manual", options)?;
    let sim = sim.context("no simulator")?;
    sim.set_headset(|headset| *headset = headset.clone().scaled(0.02));
    let mut program = Some(thread::spawn(move || program(launch)));
    let mut until = |what: &str, holds: &dyn Fn() -> bool| {
        xr_lab::wait_until(what, || match program.take_if(|it| it.is_finished()) {
            Some(ended) => bail!("the loop ended before {what}: {:?}", ended.join()),
            None => Ok(holds().then_some(())),
        })
    };
    let shows_views_from = |first: u64| {
        sim.last_frame().is_some_and(|frame| frame.index >= first && !frame.views().is_empty())
    };

    until("the first views", &|| shows_views_from(3))?;
    for (struck, call) in (1..).zip([Call::WaitFrame, Call::BeginFrame, Call::EndFrame]) {
        sim.inject(Fault::result(call, XrResult::ERROR_RUNTIME_FAILURE));
        until("the fault", &|| sim.faults_struck() == struck)?;
        let next = sim.frames_waited();
        until("views after a failed frame", &|| shows_views_from(next))?;
    }
    sim.kill_runtime(Loss::Sudden);
    until("the lost instance is destroyed", &|| sim.live_handles().total() == 0)?;
    let next = sim.frames_waited();
    sim.start_runtime();
    until("views from the new runtime", &|| shows_views_from(next))?;

    sim.request_exit();
    let program = program.context("no loop")?;
    xr_lab::wait_until("the loop to end", || Ok(program.is_finished().then_some(())))?;
    program.join().expect("the loop does not panic")?;
    sim.assert_no_violations();
    Ok(())
}

#[test]
fn the_readme() -> Result<()> {
    survives(|launch| {
        let (xr, config, simulate) = (launch.start_xr()?, (), |_, _, _| ());
        let system = xr.as_deref().context("no XR")?;
        let actions = system.declare_actions(&ActionMap::standard())?;
        let hand = system.create_space(actions.get_for("standard/grip", Hand::Left)?.into())?;
        let grab = actions.get_for::<f32>("standard/squeeze", Hand::Left)?;
        readme_in_your_engine!();
        Ok(())
    })
}

#[test]
fn the_integration_page() -> Result<()> {
    survives(|launch| {
        launch.start_xr()?;
        integration_the_loop!();
        Ok(())
    })
}

#[test]
fn the_pipelines_page() -> Result<()> {
    survives(|launch| {
        launch.start_xr()?;
        let descriptor = rhi::DeviceDescriptor::new(launch.name, launch.options.rhi);
        let (scene, camera) = (Scene::default(), View::new(Pose::IDENTITY, Fov::default()));
        pipelines_pipelines!();
        Ok(())
    })
}

#[test]
fn the_page_of_xr_driver() -> Result<()> {
    survives(|launch| {
        xr_driver_page!();
        Ok(())
    })
}

#[test]
fn the_page_of_xr_interface() -> Result<()> {
    survives(|launch| {
        let system = launch.start_xr()?.context("no XR")?;
        let (xr, should_quit) = (&*system, || launch.should_quit());
        xr_interface_page!();
        Ok(())
    })
}
