//! An engine that draws nothing, for tests of input, tracking and recovery that need no GPU.

use std::ptr;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use xr_driver::{Driver, Failure, Graphics};
use xr_interface::{
    Adapter, Event, FrameState, GraphicsApi, GraphicsBindingDescriptor, NativeHandle, ResultCode,
    SwapchainRequest, SystemDescriptor, VulkanBinding, XRSystemInterface,
};
use xr_sim::Simulator;

use super::playtest::wait_for;
use crate::Modules;

/// An XR system on a [`Simulator::without_gpu`], with a frame loop that a test turns. It gets over
/// every loss as a game does, and leaves XR when it is dropped.
///
/// ```
/// use xr_interface::{ActionMap, Hand};
/// use xr_launch::xr_sim::{self, Button, Headset, Simulator};
///
/// let sim = Simulator::without_gpu(Headset::quest2());
/// let mut engine = xr_launch::Headless::join(&sim)?;
/// let actions = engine.xr.declare_actions(&ActionMap::standard())?;
/// let trigger = actions.get_for::<f32>("standard/trigger", Hand::Right)?;
/// sim.press(xr_sim::Hand::Right, Button::Trigger);
/// assert!(engine.step()?.action(trigger).pressed);
/// # anyhow::Ok(())
/// ```
#[derive(Debug)]
pub struct Headless {
    /// The system, initialised for Vulkan. The simulator refuses a real device from it.
    pub xr: Arc<dyn XRSystemInterface>,
    /// Every event that has been polled and not taken from here.
    pub events: Vec<Event>,
    driver: Driver<MadeUp>,
}

impl Headless {
    /// Starts XR on `sim`. With no headset or runtime it keeps looking, as a game does.
    pub fn join(sim: &Simulator) -> Result<Self> {
        Self::join_with(sim, Modules::default())
    }

    /// As [`join`](Self::join), with extensions and features of the program's own.
    pub fn join_with(sim: &Simulator, modules: Modules) -> Result<Self> {
        ensure!(!sim.has_gpu(), "a headless engine needs `Simulator::without_gpu`");
        let xr = super::system_on(sim, modules)?;
        match xr.initialize_system(&SystemDescriptor::new("headless", GraphicsApi::Vulkan)) {
            Err(error) if error.code() == ResultCode::InvalidArgument => return Err(error.into()),
            Err(error) => log::warn!("{error}"),
            Ok(_) => {}
        }
        Ok(Self { driver: Driver::new(Some(xr.clone()), ())?, xr, events: Vec::new() })
    }

    /// One turn of the loop. It gives the frame that it ended, if there was one.
    pub fn turn(&mut self) -> Result<Option<Arc<FrameState>>> {
        let frame = self.driver.wait(|event| self.events.push(event));
        let state = frame.as_ref().map(|frame| frame.snapshot());
        self.driver.turn(frame, |_, frame| {
            let Some((xr, frame)) = frame else { return Ok(true) };
            // Nothing is drawn, but the runtime gets the views.
            for group in 0..frame.groups.len() {
                if xr.begin_xr_view(frame, group)?.is_some() {
                    xr.end_xr_view(frame, group)?;
                }
            }
            Ok(true)
        })?;
        Ok(state)
    }

    /// Turns until a frame has focus, and so input. It fails after two minutes without one.
    pub fn step(&mut self) -> Result<Arc<FrameState>> {
        let mut focused = None;
        wait_for("a frame with focus", || {
            focused = self.turn()?.filter(|frame| frame.focused);
            Ok(focused.is_some())
        })?;
        Ok(focused.expect("it was waited for"))
    }
}

/// A Vulkan engine's calls into XR, with no Vulkan behind them.
struct MadeUp;

impl Graphics for MadeUp {
    type Config = ();

    fn create(_: &mut (), xr: Option<&dyn XRSystemInterface>) -> Result<Self, Failure> {
        let Some(xr) = xr else { return Ok(Self) };
        let (no_loader, no_info, any) = (NativeHandle::default(), ptr::null(), NativeHandle(1));
        let through_xr = xr.instance_descriptor()?.must_create_through_xr;
        // SAFETY: only `Headless` makes these graphics, on a simulator without a GPU, which follows
        // none of these handles or pointers.
        unsafe {
            let instance =
                if through_xr { xr.create_vulkan_instance(no_loader, no_info)? } else { any };
            let Adapter::Vulkan(adapter) = xr.device_descriptor(Some(instance))?.adapter else {
                return Err(Failure::Fatal(anyhow!("XR named an adapter that is not Vulkan's")));
            };
            let device = if through_xr {
                xr.create_vulkan_device(no_loader, adapter, no_info)?
            } else {
                any
            };
            let binding = VulkanBinding::new(instance, adapter, device, 0);
            let binding = GraphicsBindingDescriptor::Vulkan(binding);
            xr.initialize_session(binding, Arc::new(()), &SwapchainRequest::default())?;
        }
        Ok(Self)
    }

    fn release_retiring_images(&mut self) -> Result<(), Failure> {
        Ok(())
    }
}
