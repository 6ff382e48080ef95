//! What surrounds the blocks of the page on wgpu.

#![expect(dead_code, reason = "these are only compiled")]

use anyhow::Result;
use xr_interface::{BegunFrame, GraphicsApi, Pose, SwapchainRequest, XRSystemInterface};
use xr_wgpu::wgpu30::{Gpu, GpuDescriptor, Target, wgpu};

struct MyRenderer;

impl MyRenderer {
    fn new(_: &Gpu) -> Result<Self> {
        Ok(Self)
    }

    fn draw(&mut self, _: &mut Target) {}
}

fn own_loop(launch: xr_driver::Launch, camera: Pose) -> Result<()> {
    wgpu_your_own_loop!();
    Ok(())
}

fn own_frames(xr: &dyn XRSystemInterface, mut frame: BegunFrame, group: usize) -> Result<()> {
    let (api, draw_and_submit) = (GraphicsApi::Vulkan, |_: &wgpu::TextureView| ());
    wgpu_your_own_frames!();
    Ok(())
}
