//! What surrounds the blocks of the page on wgpu.

#![expect(dead_code, reason = "some are only compiled")]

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

#[test]
fn its_loop_survives_a_lost_runtime() -> Result<()> {
    crate::loops::survives(|launch| {
        let camera = Pose::IDENTITY;
        wgpu_your_own_loop!();
        Ok(())
    })
}

fn own_frames(xr: &dyn XRSystemInterface, mut frame: BegunFrame, group: usize) -> Result<()> {
    let (api, draw_and_submit) = (GraphicsApi::Vulkan, |_: &wgpu::TextureView| ());
    wgpu_your_own_frames!();
    Ok(())
}
