//! An engine with no graphics, made of the blocks of docs/testing.md.

use std::sync::Arc;

use anyhow::{Result, bail};
use xr_interface::{
    Action, ActionMap, Adapter, FrameState, GraphicsApi, GraphicsBindingDescriptor, Hand,
    NativeHandle, SwapchainRequest, SystemDescriptor, VulkanBinding, XRSystemInterface,
};
use xr_sim::{Button, Headset, Simulator};

pub(crate) struct Engine {
    pub(crate) xr: Arc<dyn XRSystemInterface>,
    pub(crate) trigger: Action<f32>,
}

impl Engine {
    pub(crate) fn start(sim: &Simulator) -> Result<Self> {
        let xr = testing_joining_your_engine_to_it!();
        xr.initialize_system(&SystemDescriptor::new("manual", GraphicsApi::Vulkan))?;
        let actions = xr.declare_actions(&ActionMap::standard())?;
        testing_with_no_gpu!();
        Ok(Self { xr, trigger: actions.get_for("standard/trigger", Hand::Right)? })
    }

    pub(crate) fn next_focused_frame(&self) -> Result<Arc<FrameState>> {
        for _ in 0..10 {
            while self.xr.poll_event().is_some() {}
            self.xr.maintain();
            let Some(frame) = self.xr.wait_frame()? else { continue };
            let state = frame.snapshot();
            self.xr.end_frame(self.xr.begin_frame(frame)?)?;
            if state.focused {
                return Ok(state);
            }
        }
        bail!("no frame had focus")
    }
}

#[test]
fn input_arrives_on_every_preset() -> Result<()> {
    for preset in Headset::preset_names() {
        let sim = Simulator::without_gpu(Headset::load(preset)?);
        let engine = Engine::start(&sim)?;
        engine.next_focused_frame()?;
        sim.press(xr_sim::Hand::Right, Button::Trigger);
        assert!(engine.next_focused_frame()?.action(engine.trigger).just_pressed, "{preset}");
        sim.assert_no_violations();
    }
    Ok(())
}
