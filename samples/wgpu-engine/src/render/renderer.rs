//! A device and all that is made from it, which are replaced together when XR needs another.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use winit::window::Window;
use xr_interface::{
    AcquiredImage, BegunFrame, Format, Fov, ImageChain, ImageDescriptor, ImageUsage, Pose, Rect,
    SwapchainRequest, View, ViewTarget, XRSystemInterface,
};

use super::blocks::{BlockPass, DEPTH_RANGE, Instance};
use super::device::Gpu;
use super::images::{Adopted, COLOR_FORMATS, DEPTH_FORMATS, Scratch, prepare_release};
use super::mirror::{self, Screen};
use crate::window::or_no_window;

pub(super) const SIGN_EXTENT: [u32; 2] = [128, 64];
const FLAT_EXTENT: [u32; 2] = [960, 540];

pub(super) struct Renderer {
    adopted: Adopted,
    blocks: BlockPass,
    /// For frames in which the runtime gives no depth image.
    depth: Scratch,
    /// The last frame's views side by side, or the flat picture.
    mirror: Scratch,
    wants_mirror: bool,
    screen: Option<Screen>,
    gpu: Gpu,
}

impl Renderer {
    pub(super) fn new(
        xr: Option<&dyn XRSystemInterface>,
        window: Option<Arc<Window>>,
        captures: bool,
    ) -> Result<Self> {
        let mut request = SwapchainRequest::default();
        request.color_formats = COLOR_FORMATS.into();
        request.color_usage |= ImageUsage::COPY_SRC;
        request.depth_formats = DEPTH_FORMATS.into();
        let gpu = xr.map_or_else(Gpu::flat, |xr| Gpu::for_xr(xr, &request))?;
        log::info!("drawing with wgpu on {}", gpu.adapter.get_info().name);

        let screen = window.and_then(|window| or_no_window(Screen::new(&gpu, window)));
        Ok(Self {
            adopted: Adopted::default(),
            blocks: BlockPass::new(&gpu),
            depth: Scratch::default(),
            mirror: Scratch::default(),
            wants_mirror: captures || screen.is_some(),
            screen,
            gpu,
        })
    }

    pub(super) fn release_retired(&mut self) {
        self.adopted.release(&self.gpu, ImageChain::is_retiring);
    }

    /// Returns whether the runtime wanted the views drawn.
    pub(super) fn draw_views(
        &mut self,
        xr: &dyn XRSystemInterface,
        frame: &mut BegunFrame,
        instances: &[Instance],
    ) -> xr_interface::Result<bool> {
        frame.submit_depth(DEPTH_RANGE)?;
        for group in 0..frame.groups.len() {
            let Some(target) = xr.begin_xr_view(frame, group)? else { return Ok(false) };
            self.draw_group(frame, group, &target, instances);
            xr.end_xr_view(frame, group)?;
        }
        Ok(!frame.groups.is_empty())
    }

    fn draw_group(
        &mut self,
        frame: &mut BegunFrame,
        group: usize,
        target: &ViewTarget,
        instances: &[Instance],
    ) {
        let image = target.color.descriptor();
        // Views of unlike size can share an image. This engine draws each over all of it.
        let views = frame.groups[group].views.clone();
        for view in views.clone() {
            frame.set_view_rect(view, Rect { offset: [0; 2], extent: image.extent }).ok();
        }

        let color = self.adopted.view(&self.gpu, &target.color);
        let depth = match &target.depth {
            Some(depth) => self.adopted.view(&self.gpu, depth),
            None => self.own_depth(image.extent, image.layers),
        };
        let mut encoder =
            self.blocks.record(&self.gpu, [&color, &depth], frame.group_views(group), instances);

        if self.wants_mirror {
            let extents = || frame.groups.iter().map(|group| group.extent);
            let [width, height] = extents().fold([0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
            let mirror = self.mirror(image.format, [width * frame.views.len() as u32, height]);
            for (layer, view) in views.enumerate() {
                let (mut from, mut to) =
                    (color.texture().as_image_copy(), mirror.texture().as_image_copy());
                (from.origin.z, to.origin.x) = (layer as u32, view as u32 * width);
                let one_layer = wgpu::Extent3d { depth_or_array_layers: 1, ..from.texture.size() };
                encoder.copy_texture_to_texture(from, to, one_layer);
            }
        }

        prepare_release(&mut encoder, &target.color, &color);
        if let Some(image) = &target.depth {
            prepare_release(&mut encoder, image, &depth);
        }
        self.gpu.queue.submit([encoder.finish()]);
    }

    /// Magenta with a white border, which reads the same as RGBA and as BGRA.
    pub(super) fn draw_sign(&mut self, image: &AcquiredImage) {
        let [width, height] = image.descriptor().extent;
        let pixels = image::RgbaImage::from_fn(width, height, |x, y| {
            let is_border = x.min(y).min(width - 1 - x).min(height - 1 - y) < 4;
            image::Rgba([255, if is_border { 255 } else { 0 }, 255, 255])
        });
        let view = self.adopted.view(&self.gpu, image);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        let texture = view.texture();
        self.gpu.queue.write_texture(texture.as_image_copy(), &pixels, layout, texture.size());

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        prepare_release(&mut encoder, image, &view);
        self.gpu.queue.submit([encoder.finish()]);
    }

    pub(super) fn draw_flat(&mut self, instances: &[Instance]) {
        if !self.wants_mirror {
            return;
        }
        let fov = Fov::symmetric(1.0, FLAT_EXTENT[0] as f32 / FLAT_EXTENT[1] as f32);
        let view = View::new(Pose::at([0.0, 1.6, 0.0]), fov);
        let color = self.mirror(Format::Rgba8Srgb, FLAT_EXTENT);
        let depth = self.own_depth(FLAT_EXTENT, 1);
        let encoder = self.blocks.record(&self.gpu, [&color, &depth], &[view], instances);
        self.gpu.queue.submit([encoder.finish()]);
    }

    pub(super) fn present(&mut self) {
        if let (Some(screen), Some(picture)) = (&mut self.screen, self.mirror.current()) {
            screen.show(&self.gpu, picture);
        }
    }

    pub(super) fn capture(&self, path: &Path) -> Result<()> {
        let picture = self.mirror.current().context("no frame was drawn to capture")?;
        mirror::save(&self.gpu, picture.texture(), path)
    }

    fn own_depth(&mut self, extent: [u32; 2], layers: u32) -> wgpu::TextureView {
        let mut image = ImageDescriptor::new(Format::Depth32Float, extent);
        image.layers = layers;
        self.depth.like(&self.gpu, image)
    }

    fn mirror(&mut self, format: Format, extent: [u32; 2]) -> wgpu::TextureView {
        let mut image = ImageDescriptor::new(format, extent);
        image.usage |= ImageUsage::COPY_SRC | ImageUsage::COPY_DST | ImageUsage::SAMPLED;
        self.mirror.like(&self.gpu, image)
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.adopted.release(&self.gpu, |_| true);
    }
}
