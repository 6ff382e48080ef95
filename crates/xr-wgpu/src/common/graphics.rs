//! A device and all that is made from it, which are replaced together after a loss.

use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::anyhow;
use xr_driver::{Failure, FrameToDraw};
use xr_interface::{
    AcquiredImage, BegunFrame, Fov, FrameState, ImageUsage, LatchMargin, LayerId, Pose, Rect, View,
    XRSystemInterface,
};

use super::{
    Config, Gpu, Layout, Occluder, Target, XRTexture, formats, health::Health, mirror::Mirror, wgpu,
};
use super::{cameras::Cameras, texture::Scratch};
use crate::MirrorWindow;

/// The flat view's vertical field of view, in radians.
const FLAT_FOV: f32 = 1.0;

/// A [`Gpu`], the renderer `R` that was made from it, and the mirror. An [`xr_driver::Driver`] makes
/// it, and makes another when the device is lost or XR needs a new one.
///
/// It takes over wgpu's callbacks for errors and for a loss. An error that the renderer does not
/// catch in an error scope is a [`Failure::Fatal`] with wgpu's message.
pub struct Graphics<R> {
    renderer: R,
    mirror: Mirror,
    /// For the views and for layers, when the runtime gives no depth image, by the target's place.
    depths: Vec<(Place, Scratch)>,
    cameras: Cameras,
    submits_depth: bool,
    submits_motion: bool,
    tests_depth: bool,
    occludes: bool,
    occluder: Option<Occluder>,
    late_latch: Option<LatchMargin>,
    health: Health,
    gpu: Gpu,
}

debug_by_fields!(Graphics<R> {});

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// The flat view counts as the first.
    Group(usize),
    Layer,
}

impl<R> xr_driver::Graphics for Graphics<R> {
    type Config = Config<R>;

    fn create(config: &mut Config<R>, xr: Option<&dyn XRSystemInterface>) -> Result<Self, Failure> {
        let mut request = config.swapchains.clone();
        if request.samples != 1 {
            return Err(anyhow!("`samples` must be 1: resolve MSAA into the target").into());
        }
        if config.captures || config.window.is_some() {
            request.color_usage |= ImageUsage::COPY_SRC;
        }
        let gpu = match xr {
            Some(xr) => Gpu::for_xr(&config.gpu, xr, &request)?,
            None => Gpu::flat(&config.gpu)?,
        };
        log::info!("drawing with wgpu on {}, by {}", gpu.adapter().get_info().name, config.gpu.api);

        let health = Health::watch(gpu.device());
        let (mirror, renderer) = (Mirror::new(&gpu, config), (config.create_renderer)(&gpu));
        health.check(&gpu)?;
        Ok(Self {
            renderer: renderer?,
            mirror,
            depths: Vec::new(),
            cameras: Cameras::new(&gpu, config.depth_range),
            submits_depth: !request.depth_formats.is_empty(),
            submits_motion: !request.motion_depth_formats.is_empty(),
            tests_depth: config.tests_depth,
            occludes: config.environment_depth,
            occluder: None,
            late_latch: config.late_latch,
            health,
            gpu,
        })
    }

    fn release_retiring_images(&mut self) -> Result<(), Failure> {
        self.health.check(&self.gpu)?;
        self.gpu.release_retiring_images();
        self.health.check(&self.gpu)
    }

    fn present(&mut self) -> Result<(), Failure> {
        self.mirror.present(&self.gpu);
        self.health.check(&self.gpu)
    }
}

impl<R> Graphics<R> {
    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The renderer.
    pub fn renderer_mut(&mut self) -> &mut R {
        &mut self.renderer
    }

    /// Takes wgpu's callbacks for errors and for a loss back, from an engine that has replaced them.
    #[doc(hidden)]
    pub fn watch_device(&mut self) {
        self.health = Health::watch(self.gpu.device());
    }

    /// Moves the mirror to another window, or takes it out of its own. Without a
    /// [`Config::window`] at the start, the views' `color_usage` must hold `COPY_SRC`.
    pub fn set_window(&mut self, window: Option<Arc<dyn MirrorWindow>>) {
        self.mirror.set_window(&self.gpu, window);
    }

    /// Has `draw` record each group of views, and submits it. Returns whether all were drawn: the
    /// runtime does not always want a picture.
    pub fn draw_views(
        &mut self,
        (xr, frame): FrameToDraw<'_>,
        mut draw: impl FnMut(&mut R, &mut Target<'_>),
    ) -> Result<bool, Failure> {
        if self.submits_depth {
            frame.submit_depth(self.cameras.depth_range).map_err(Failure::fatal)?;
        }
        if self.submits_motion {
            frame.submit_motion(self.cameras.depth_range).map_err(Failure::fatal)?;
        }
        let occluder = if self.occludes { self.measure_occluder((xr, frame))? } else { None };
        for group in 0..frame.groups.len() {
            let Some(images) = xr.begin_xr_view(frame, group)? else { return Ok(false) };
            // Views of unlike size can share an image, but a multiview pass has one viewport.
            let whole = Rect { offset: [0; 2], extent: images.color.descriptor().extent };
            for view in frame.groups[group].views.clone() {
                frame.set_view_rect(view, whole)?;
            }
            let color = self.adopt(&images.color, frame)?;
            let [vectors, behind] = images.motion.map_or([None, None], |both| both.map(Some));
            let [depth, vectors, behind] = [images.depth, vectors, behind]
                .map(|image| image.map(|image| self.adopt(&image, frame)).transpose());
            let (depth, vectors, behind) = (depth?, vectors?, behind?);

            let views = (color.view(), depth.as_ref().map(XRTexture::view));
            let motion = vectors.as_ref().zip(behind.as_ref()).map(|(a, b)| [a.view(), b.view()]);
            let occluder = occluder.as_ref().map(|it| (it, frame.groups[group].views.start));
            let seen = Seen {
                motion: motion.as_ref(),
                occluder,
                ..Seen::views(group, frame.group_views(group))
            };
            let mut encoder = self.record(views, seen, Some(frame), &mut draw);
            self.mirror.copy_group(&self.gpu, &mut encoder, (frame, group), color.texture());
            self.submit(encoder, [Some(color), depth, vectors, behind], |graphics| {
                if let Some(margin) = graphics.late_latch {
                    xr.late_latch(frame, margin);
                    graphics.cameras.write(&graphics.gpu, frame.group_views(group));
                }
            })?;
            xr.end_xr_view(frame, group)?;
        }
        Ok(!frame.groups.is_empty())
    }

    /// The real world's surfaces in this frame, for a renderer with depth buffers of its own. There
    /// are none while the real world does not show, where it is not measured, and on Direct3D 12.
    #[doc(hidden)]
    pub fn measure_occluder(
        &mut self,
        (xr, frame): FrameToDraw<'_>,
    ) -> Result<Option<Occluder>, Failure> {
        // A refusal costs the frame nothing else, and the next frame call reports a loss.
        let depth =
            (self.gpu.is_vulkan() && frame.see_through).then(|| xr.environment_depth(frame).ok());
        let Some(depth) = depth.flatten().flatten() else { return Ok(None) };
        let (known, reversed) = (self.occluder.take(), self.cameras.depth_range.reversed);
        let occluder = Occluder::measure(known, &self.gpu, &depth, reversed)?;
        Ok(Some(self.occluder.insert(occluder).clone()))
    }

    /// Has `draw` record a layer's content, and submits it. Returns whether the runtime had an image
    /// for it. Call it when the content changes, and whenever `layer_needs_content`, as it does after
    /// a loss.
    pub fn draw_layer(
        &mut self,
        (xr, frame): FrameToDraw<'_>,
        layer: LayerId,
        draw: impl FnOnce(&mut R, &mut Target<'_>),
    ) -> Result<bool, Failure> {
        let Some(image) = xr.begin_layer(frame, layer)? else { return Ok(false) };
        let color = self.adopt(&image, frame)?;
        let seen = Seen { place: Place::Layer, layer: Some(layer), ..Seen::views(0, &[]) };
        let encoder = self.record((color.view(), None), seen, Some(frame), draw);
        self.submit(encoder, [Some(color)], |_| ())?;
        xr.end_layer(frame, layer)?;
        Ok(true)
    }

    /// Has `draw` record what a flat camera sees, for the window and for captures. With neither it
    /// does nothing.
    pub fn draw_flat(
        &mut self,
        camera: Pose,
        draw: impl FnOnce(&mut R, &mut Target<'_>),
    ) -> Result<(), Failure> {
        let Some(color) = self.mirror.flat_picture(&self.gpu) else { return Ok(()) };
        let aspect = color.texture().width() as f32 / color.texture().height() as f32;
        let views = [View::new(camera, Fov::symmetric(FLAT_FOV, aspect))];
        let encoder = self.record((color, None), Seen::views(0, &views), None, draw);
        self.submit(encoder, [], |_| ())
    }

    /// The size and the sRGB-encoded RGBA pixels of the last frame: its views side by side without
    /// the layers, or the flat view. It needs [`Config::captures`], and waits for the GPU.
    pub fn capture(&self) -> anyhow::Result<([u32; 2], Vec<u8>)> {
        self.mirror.read(&self.gpu)
    }

    /// The token shows that the caller is the one who will hand the image back.
    fn adopt(&self, image: &AcquiredImage, _: &mut BegunFrame) -> Result<XRTexture, Failure> {
        // SAFETY: each caller has just acquired the image, and drops the texture before it hands
        // the image back or lets go of the token.
        Ok(unsafe { self.gpu.adopt(image) }?)
    }

    fn record(
        &mut self,
        (color, depth): (wgpu::TextureView, Option<wgpu::TextureView>),
        Seen { place, views, layer, motion, occluder }: Seen<'_>,
        frame: Option<&FrameState>,
        draw: impl FnOnce(&mut R, &mut Target<'_>),
    ) -> wgpu::CommandEncoder {
        let depth = depth.unwrap_or_else(|| self.own_depth(place, color.texture().size()));
        let layout = Layout {
            color: color.texture().format(),
            depth: depth.texture().format(),
            reversed_depth: self.cameras.depth_range.reversed,
            multiview_mask: NonZeroU32::new((1 << views.len()) - 1).filter(|_| views.len() > 1),
        };
        // Late latching writes them afterwards.
        if self.late_latch.is_none() || frame.is_none() || layer.is_some() {
            self.cameras.write(&self.gpu, views);
        }

        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let (gpu, cameras, color, depth) = (&self.gpu, &self.cameras.buffer, &color, &depth);
        let mut target = Target {
            gpu,
            encoder: &mut encoder,
            color,
            depth,
            layout,
            views,
            cameras,
            layer,
            frame,
            motion,
            occluder,
        };
        draw(&mut self.renderer, &mut target);
        encoder
    }

    /// Submits the work and gives up the textures. `at_last` runs once wgpu has encoded the work.
    fn submit<const N: usize>(
        &mut self,
        mut encoder: wgpu::CommandEncoder,
        textures: [Option<XRTexture>; N],
        at_last: impl FnOnce(&mut Self),
    ) -> Result<(), Failure> {
        textures.iter().flatten().try_for_each(|texture| texture.restore(&mut encoder))?;
        let commands = encoder.finish();
        at_last(self);
        self.gpu.queue().submit([commands]);
        // After an error the transitions did not run, and dropping each texture makes up for that.
        self.health.check(&self.gpu)?;
        textures.into_iter().flatten().for_each(XRTexture::drop_restored);
        Ok(())
    }

    fn own_depth(&mut self, place: Place, size: wgpu::Extent3d) -> wgpu::TextureView {
        let size = if self.tests_depth { size } else { wgpu::Extent3d::default() };
        let index =
            self.depths.iter().position(|(known, _)| *known == place).unwrap_or_else(|| {
                self.depths.push((place, Scratch::default()));
                self.depths.len() - 1
            });
        let (format, usage) =
            (wgpu::TextureFormat::Depth32Float, wgpu::TextureUsages::RENDER_ATTACHMENT);
        self.depths[index].1.like(&self.gpu, &formats::texture_2d("depth", format, size, usage))
    }
}

/// What a target shows.
struct Seen<'a> {
    place: Place,
    views: &'a [View],
    layer: Option<LayerId>,
    motion: Option<&'a [wgpu::TextureView; 2]>,
    occluder: Option<(&'a Occluder, usize)>,
}

impl<'a> Seen<'a> {
    fn views(group: usize, views: &'a [View]) -> Self {
        Self { place: Place::Group(group), views, layer: None, motion: None, occluder: None }
    }
}

impl<R> Drop for Graphics<R> {
    fn drop(&mut self) {
        // The renderer may have given a clone of the `Gpu` to another thread.
        self.gpu.release_images();
    }
}
