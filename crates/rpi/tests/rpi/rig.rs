//! A renderer that draws for a simulated headset, through the real OpenXR backend.

use crate::gpu::{self, API, Gpu, capturing};
use image::RgbaImage;
use rhi::DeviceDescriptor;
use rpi::{FrameOptions, Pipeline, Renderer, Scene, Settings};
use std::sync::Arc;
use xr_core::{Config, Registry, XRSystem};
use xr_interface::{FrameState, SystemDescriptor, XRFrames, XRGraphics, XRSystemInterface};
use xr_sim::{Headset, Simulator};

/// Eyes of about 150 pixels.
pub(crate) fn small(headset: Headset) -> Headset {
    let factor = 150.0 / headset.views[0].size[0] as f32;
    headset.scaled(factor)
}

/// It fails its test if the runtime saw a rule broken.
pub(crate) struct Rig {
    pub renderer: Renderer,
    pub xr: XRSystem,
    pub gpu: Gpu,
    pub sim: Simulator,
}

impl Rig {
    pub(crate) fn new(headset: Headset, pipeline: &Pipeline, settings: Settings) -> Self {
        Self::custom(headset, &gpu::descriptor(), pipeline, |_| settings)
    }

    /// `settings` may also make the spaces that must exist before the session.
    pub(crate) fn custom(
        headset: Headset,
        device: &DeviceDescriptor,
        pipeline: &Pipeline,
        settings: impl FnOnce(&XRSystem) -> Settings,
    ) -> Self {
        let sim = Simulator::new(headset);
        sim.keep_pictures(true);
        // SAFETY: The entry point is a runtime's, and the runtime is kept alive with it.
        let runtime = unsafe { openxr_vk::Runtime::in_process(sim.entry_point()) };
        let runtime = runtime.keep_alive(sim.clone());
        let mut registry = Registry::default();
        #[cfg(windows)]
        registry.register(openxr_dx12::factory("sim", runtime));
        #[cfg(not(windows))]
        registry.register(openxr_vk::factory("sim", runtime));
        let mut config = Config::default();
        config.retry_delay = std::time::Duration::from_millis(1);
        let xr = XRSystem::new(registry, "sim", config).unwrap();
        let mut system = SystemDescriptor::new("rpi test", API);
        system.max_views = 4;
        xr.initialize_system(&system).unwrap();

        let gpu = Gpu::open(device, Some(&xr));
        let renderer = Renderer::new(&gpu.device, pipeline, settings(&xr)).unwrap();
        gpu.device.initialize_session(&xr, &renderer.swapchain_request()).unwrap();
        Self { renderer, xr, gpu, sim }
    }

    /// One turn of a host's loop. Returns the frame if it was drawn.
    pub(crate) fn turn(
        &mut self,
        render: impl FnOnce(&mut Self, &mut xr_interface::BegunFrame) -> bool,
    ) -> Option<Arc<FrameState>> {
        while self.xr.poll_event().is_some() {}
        self.gpu.encoder.release_retiring_images().unwrap();
        self.xr.maintain();
        let frame = self.xr.wait_frame().ok()??;
        let mut frame = self.xr.begin_frame(frame).ok()?;
        let drawn = render(self, &mut frame).then(|| frame.snapshot());
        self.xr.end_frame(frame).unwrap();
        drawn
    }

    /// Turns the loop until a frame is drawn.
    pub(crate) fn draw_with(
        &mut self,
        scene: &Scene,
        options: impl Fn() -> FrameOptions<'static>,
    ) -> Arc<FrameState> {
        for _ in 0..2000 {
            let drawn = self.turn(|Self { renderer, xr, gpu, .. }, frame| {
                renderer.render_xr(&mut gpu.encoder, xr, frame, scene, options()).unwrap()
            });
            match drawn {
                Some(frame) => return frame,
                None => std::thread::sleep(std::time::Duration::from_millis(5)),
            }
        }
        panic!("no frame was drawn; XR is {:?}", self.xr.session_state());
    }

    /// Draws a frame and captures it. The renderer's figures are then all of that frame.
    pub(crate) fn draw(&mut self, scene: &Scene) -> RgbaImage {
        self.draw_with(scene, capturing);
        self.gpu.capture(&mut self.renderer)
    }

    /// The fragment invocations of a pass in the last frame that was captured.
    pub(crate) fn fragments(&self, pass: &str) -> f32 {
        self.renderer.stats().pass(pass).unwrap().fragment_invocations.unwrap() as f32
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.gpu.encoder.release_xr_images().unwrap();
            self.xr.release_graphics().unwrap();
            self.sim.assert_no_violations();
        }
    }
}
