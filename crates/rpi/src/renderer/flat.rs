//! A frame with no headset.

use super::{Frame, Group, Renderer, output};
use crate::{FrameOptions, Result, Scene, error::ensure};
use rhi::{Encoder, Region};
use std::time::Instant;
use xr_interface::View;

impl Renderer {
    /// Draws one view of `extent` pixels with the same passes, for a window or only for a capture.
    /// A window of another size shows it scaled.
    #[inline(never)]
    pub fn render_flat(
        &mut self,
        encoder: &mut Encoder,
        scene: &Scene,
        view: View,
        extent: [u32; 2],
        options: FrameOptions<'_>,
    ) -> Result<()> {
        profiling::scope!("rpi flat frame");
        check_camera("render_flat", view)?;
        let longest = self.device.capabilities().max_extent;
        ensure!(
            extent.iter().all(|side| (1..=longest).contains(side)),
            "render_flat: each side must be 1 to {longest} pixels, not {extent:?}"
        );
        self.begin_gpu_frame(encoder)?;
        let mut window = options.window;
        let image = window.as_mut().map(|surface| encoder.acquire(surface)).transpose()?.flatten();

        let start = Instant::now();
        // A window's image cannot be read back, so a capture needs one of our own.
        let direct = image.as_ref().filter(|image| image.extent() == extent && !options.capture);
        let color = match direct {
            Some(image) => image.clone(),
            None => {
                output::picture_texture(&self.device, &mut self.flat_image, "flat view", extent)?
            }
        };
        if self.settings.overlay {
            self.overlay.update(&self.stats, None);
        }
        let (views, groups) = ([view], [Group::single(color)]);
        let frame =
            Frame { overlay: self.settings.overlay, ..Frame::plain(scene, &views, &groups) };
        self.record(encoder, &frame)?;
        if options.capture {
            self.capture.keep(encoder, &frame)?;
        }
        if let Some(image) = &image {
            if direct.is_none() {
                encoder.blit(Region::new(&frame.groups[0].color), Region::new(image))?;
            }
            self.draw_caption(encoder, &frame, image, options.caption)?;
        }
        self.uniforms.write(
            encoder,
            scene,
            (frame.views, frame.groups),
            self.depth_range(),
            &[],
        )?;
        self.stats.latched = false;
        self.stats.pose_age = options.sampled_at.unwrap_or(start).elapsed();
        output::submit(encoder, window.filter(|_| image.is_some()))?;
        self.stats.record = start.elapsed();
        Ok(())
    }
}

pub(super) fn check_camera(caller: &str, view: View) -> Result<()> {
    ensure!(
        view.pose.is_sound() && view.fov.is_sound(),
        "{caller} needs a finite pose and a field of view below half a turn: {view:?}"
    );
    Ok(())
}
