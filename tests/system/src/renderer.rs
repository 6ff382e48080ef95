use crate::gpu::Gpu;
use std::sync::Arc;
use xr_interface::{
    BegunFrame, DepthRange, FrameState, GraphicsNeed, LatchMargin, LayerId, Result,
    SwapchainRequest, WaitedFrame, XRSystemInterface,
};

/// The engine's submitting half. It can be lent to a thread of its own.
pub struct Renderer {
    gpu: Box<dyn Gpu>,
    /// The images that it asks for when it next makes its graphics.
    pub request: SwapchainRequest,
    /// The linear colour that the views are filled with.
    pub color: [f32; 4],
    /// Submit depth with this range, filled with this value.
    pub depth: Option<(DepthRange, f32)>,
    /// Latch late, within this margin.
    pub latch: Option<LatchMargin>,
    /// Layers to fill with a linear colour whenever XR gives an image for them.
    pub layers: Vec<(LayerId, [f32; 4])>,
    /// Do as an engine that cannot rebuild its device: ignore what XR asks for.
    pub declines_rebuilds: bool,
    /// What XR has asked for and the engine has then tried to make.
    pub rebuilds: Vec<GraphicsNeed>,
}

impl Renderer {
    pub(crate) fn new(gpu: Box<dyn Gpu>, request: SwapchainRequest) -> Self {
        Self {
            gpu,
            request,
            color: [0.5, 0.5, 0.5, 1.0],
            depth: None,
            latch: None,
            layers: Vec::new(),
            declines_rebuilds: false,
            rebuilds: Vec::new(),
        }
    }

    /// Takes the engine's graphics back from XR, and gives it new ones.
    pub fn open(&mut self, xr: &dyn XRSystemInterface, need: GraphicsNeed) -> Result<()> {
        self.close(xr)?;
        self.gpu.open(xr, need, &self.request)
    }

    /// Takes the engine's graphics back from XR.
    pub fn close(&mut self, xr: &dyn XRSystemInterface) -> Result<()> {
        self.gpu.release_images(true);
        xr.release_graphics()
    }

    /// The work between frames.
    pub fn maintain(&mut self, xr: &dyn XRSystemInterface) {
        self.gpu.release_images(false);
        let need = xr.maintain();
        if need != GraphicsNeed::Keep && !self.declines_rebuilds {
            self.rebuilds.push(need);
            // XR asks again if this fails.
            let _ = self.open(xr, need);
        }
    }

    /// Begins, draws and ends a frame, and gives the state that it was drawn with.
    pub fn render(
        &mut self,
        xr: &dyn XRSystemInterface,
        frame: WaitedFrame,
    ) -> Result<Arc<FrameState>> {
        let mut frame = xr.begin_frame(frame)?;
        self.draw(xr, &mut frame)?;
        let drawn = frame.snapshot();
        xr.end_frame(frame).map(|()| drawn)
    }

    /// Draws a frame's layers and views.
    pub fn draw(&mut self, xr: &dyn XRSystemInterface, frame: &mut BegunFrame) -> Result<()> {
        for &(layer, color) in &self.layers {
            // A layer that fails is no reason to go without the views.
            if let Ok(Some(image)) = xr.begin_layer(frame, layer) {
                self.gpu.fill(&image, color);
                let _ = xr.end_layer(frame, layer);
            }
        }
        if let Some((range, _)) = self.depth {
            frame.submit_depth(range)?;
        }
        if let Some(margin) = self.latch {
            xr.late_latch(frame, margin);
        }
        for group in 0..frame.groups.len() {
            let Some(target) = xr.begin_xr_view(frame, group)? else { continue };
            self.gpu.fill(&target.color, self.color);
            if let Some((image, (_, value))) = target.depth.as_ref().zip(self.depth) {
                self.gpu.fill(image, [value; 4]);
            }
            xr.end_xr_view(frame, group)?;
        }
        Ok(())
    }
}
