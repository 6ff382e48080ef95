//! A frame for a headset.

use super::{Frame, Group, Renderer, head, output};
use super::{environment::Measured, resolution};
use crate::{FrameOptions, Result, Scene, error::ensure};
use arrayvec::ArrayVec;
use rhi::Encoder;
use std::time::Instant;
use xr_interface::{
    AcquiredImage, BegunFrame, FrameState, LatchMargin, MAX_VIEWS, RecommendedExtent, Rect, View,
    XRHealth, XRSystemInterface,
};

type Groups = ArrayVec<Group, MAX_VIEWS>;

impl Renderer {
    /// Draws every view of a frame in one submit, between the host's `begin_frame` and `end_frame`.
    ///
    /// Returns `false` if the runtime wants no picture, or has no image for one. The frame must be
    /// ended or dropped either way, and after an error too.
    pub fn render_xr(
        &mut self,
        encoder: &mut Encoder,
        xr: &dyn XRSystemInterface,
        frame: &mut BegunFrame,
        scene: &Scene,
        mut options: FrameOptions<'_>,
    ) -> Result<bool> {
        profiling::scope!("rpi XR frame");
        ensure!(
            self.settings.copy_views || !(options.capture || options.window.is_some()),
            "render_xr: a mirror or a capture needs Settings::copy_views"
        );
        let is_sound = frame.views.len() <= MAX_VIEWS
            && (1..=MAX_VIEWS).contains(&frame.groups.len())
            && (0..frame.groups.len()).all(|group| !frame.group_views(group).is_empty());
        if !(frame.should_render && is_sound) {
            return Ok(false);
        }
        if self.settings.submit_depth && !options.scene_stalled {
            frame.submit_depth(self.depth_range())?;
        }
        if self.settings.space_warp && !options.scene_stalled {
            frame.submit_motion(self.depth_range())?;
        }
        self.begin_gpu_frame(encoder)?;
        let mut groups = Groups::new();
        if !self.begin_views(encoder, xr, frame, &mut groups)? {
            return Ok(false);
        }

        let start = Instant::now();
        options.sampled_at.get_or_insert(start);
        let drawn = self.draw_views(encoder, xr, frame, scene, &mut groups, options);
        self.stats.record = start.elapsed();
        if drawn.is_err() {
            // What was recorded names the runtime's images, and must not outlast their frame.
            let _ = encoder.submit();
        }
        drawn?;

        profiling::scope!("EndXRViewPass");
        for group in 0..groups.len() {
            xr.end_xr_view(frame, group)?;
        }
        Ok(true)
    }

    /// Acquires the images of every group. `false` if one cannot be drawn.
    fn begin_views(
        &mut self,
        encoder: &mut Encoder,
        xr: &dyn XRSystemInterface,
        frame: &mut BegunFrame,
        groups: &mut Groups,
    ) -> Result<bool> {
        profiling::scope!("BeginXRViewPass");
        let scale = self.settings.dynamic_resolution.then(|| self.scale(encoder, xr, frame));
        for index in 0..frame.groups.len() {
            let Some(target) = xr.begin_xr_view(frame, index)? else { return Ok(false) };
            let views = frame.groups[index].views.clone();
            // A multiview pass has one viewport, so the views of a group share one rectangle.
            let mut rect = Rect { offset: [0; 2], extent: frame.groups[index].extent };
            if let Some(scale) = scale {
                rect = shrunk(rect.extent, scale, target.density_map.is_some());
            }
            for view in views.clone() {
                frame.set_view_rect(view, rect)?;
            }
            let color = encoder.xr_texture(&target.color)?;
            let mut adopt = |image: Option<AcquiredImage>| {
                image.map(|image| encoder.xr_texture(&image)).transpose()
            };
            let (depth, foveation) = (adopt(target.depth)?, adopt(target.density_map)?);
            let motion = match target.motion {
                Some([vectors, depth]) => {
                    Some([encoder.xr_texture(&vectors)?, encoder.xr_texture(&depth)?])
                }
                None => None,
            };
            if let Some(depth) = &depth {
                self.submitted_depth_format = Some(depth.format());
            }
            groups.push(Group { views, rect, color, depth, foveation, motion });
        }
        Ok(true)
    }

    /// The share of each side of the views that this frame draws.
    #[inline(never)]
    fn scale(&mut self, encoder: &Encoder, xr: &dyn XRSystemInterface, frame: &FrameState) -> f32 {
        let budget = self.settings.gpu_budget.unwrap_or(frame.display_period.mul_f32(0.9));
        let measured = encoder.timings().map(|timings| (timings.frame, timings.gpu));
        let scale = self.resolution.scale_for(encoder.frame(), measured, budget);
        xr.feature::<dyn XRHealth>().inspect(|health| health.set_recommended_extent(true));
        let advice = frame.data::<RecommendedExtent>().zip(frame.groups.first());
        advice.map_or(scale, |(advice, group)| resolution::within(scale, advice.0, group.extent))
    }

    fn draw_views(
        &mut self,
        encoder: &mut Encoder,
        xr: &dyn XRSystemInterface,
        token: &mut BegunFrame,
        scene: &Scene,
        groups: &mut Groups,
        options: FrameOptions<'_>,
    ) -> Result<()> {
        let settings = self.settings;
        if settings.hidden_area {
            self.own_passes.hidden_area.update(encoder, xr, token)?;
        }
        if !self.foveation.is_off(&settings) {
            self.foveation.apply(encoder, xr, token, &settings, groups)?;
        }
        if settings.overlay {
            self.overlay.update(&self.stats, Some(token));
        }
        let mut views = viewpoints(token, options.scene_stalled);
        let see_through = token.see_through && !scene.opaque_background;
        // XR has logged an error, and the frame is drawn without.
        let mut measured = None;
        if settings.environment_depth
            && see_through
            && let Ok(Some(depth)) = xr.environment_depth(token)
        {
            measured = Some(Measured::new(encoder, &depth)?);
        }
        let frame = Frame {
            scene,
            views: &views,
            groups,
            see_through,
            environment: measured.as_ref(),
            masked: settings.hidden_area,
            latching: settings.late_latch,
            overlay: settings.overlay,
        };
        self.record(encoder, &frame)?;
        let has_motion = groups.iter().any(|group| group.motion.is_some());
        if has_motion {
            self.record_motion(encoder, &frame)?;
        }
        if options.capture {
            self.capture.keep(encoder, &frame)?;
        }
        let mut window = None;
        if let Some(surface) = options.window
            && let Some(image) = encoder.acquire(surface)?
        {
            output::mirror(encoder, &frame, options.mirror, &image)?;
            self.draw_caption(encoder, &frame, &image, options.caption)?;
            window = Some(surface);
        }

        let mut sampled_at = options.sampled_at;
        let mut motions = ArrayVec::new();
        self.stats.latched = false;
        // Presenting has a barrier to add, and closes the commands itself.
        if window.is_none() {
            encoder.finish()?;
        }
        if settings.late_latch {
            profiling::scope!("rpi late latch");
            let (before, now) = (token.snapshot(), Instant::now());
            self.stats.latched = xr.late_latch(token, LatchMargin::default());
            if self.stats.latched {
                (views, sampled_at) = (viewpoints(token, options.scene_stalled), Some(now));
            }
            motions = self.anchors.motions(&before, token);
        }
        self.uniforms.write(encoder, scene, (&views, groups), self.depth_range(), &motions)?;
        if has_motion {
            let depth = self.depth_range();
            self.own_passes.motion.settle(&views, depth, &motions);
        }
        self.stats.pose_age = sampled_at.map(|instant| instant.elapsed()).unwrap_or_default();
        output::submit(encoder, window)
    }
}

/// A density map is made for the whole image, so under one a smaller picture stays in the middle.
#[inline(never)]
fn shrunk(whole: [u32; 2], scale: f32, has_density_map: bool) -> Rect {
    let extent = whole.map(|side| (side as f32 * scale).ceil() as u32);
    let margin = |axis: usize| (whole[axis] - extent[axis]) / 2;
    Rect { offset: if has_density_map { [0, 1].map(margin) } else { [0; 2] }, extent }
}

/// The cameras that a frame is drawn with.
fn viewpoints(frame: &FrameState, scene_stalled: bool) -> ArrayVec<View, MAX_VIEWS> {
    let mut views: ArrayVec<_, MAX_VIEWS> = frame.views.iter().copied().collect();
    if scene_stalled {
        std::hint::cold_path();
        let source = head(&views).position;
        views.iter_mut().for_each(|view| view.pose.position = source);
    }
    views
}
