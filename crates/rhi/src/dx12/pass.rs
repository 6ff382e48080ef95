//! Render passes: targets and clears at the start, and resolves at the end.

use super::{
    Shared, barriers::Barriers, commands::Command, fullscreen::Fullscreen, recorder::Recorder,
    resource::Level,
};
use crate::{Attachment, Format, Load, Rect, RenderPassDescriptor, Result};
use windows::Win32::Graphics::Direct3D12::*;

pub(super) fn target_state(format: Format) -> D3D12_RESOURCE_STATES {
    if format.is_depth() {
        D3D12_RESOURCE_STATE_DEPTH_WRITE
    } else {
        D3D12_RESOURCE_STATE_RENDER_TARGET
    }
}

/// What a pass has left to do.
#[derive(Default)]
pub(super) struct Pass {
    area: Rect,
    is_foveated: bool,
    /// Each multisampled attachment, and where it is resolved to.
    resolves: [Option<(Level, Level)>; 2],
}

impl Pass {
    pub(super) fn begin(
        recorder: &mut Recorder,
        barriers: &Barriers,
        descriptor: &RenderPassDescriptor,
        area: Rect,
    ) -> Result<Self> {
        let [color, color_resolve, depth, depth_resolve] =
            descriptor.targets().map(|it| it.map(Level::of));
        let view = |level: &Level| {
            barriers.check_level(level, target_state(level.image.info.format), "a pass");
            level.image.target_view(&level.range)
        };
        let (color_view, depth_view) =
            (color.as_ref().map(view).transpose()?, depth.as_ref().map(view).transpose()?);
        recorder.push(Command::Targets { color: color_view, depth: depth_view });

        let part = |texture: &crate::Texture| (texture.rect() != area).then_some(area);
        if let (Some(view), Some(Attachment { texture, load: Load::Clear(value), .. })) =
            (color_view, descriptor.color)
        {
            recorder
                .push_with(Command::ClearColor(view, part(texture)), bytemuck::bytes_of(&value));
        }
        if let (Some(view), Some(Attachment { texture, load: Load::Clear(value), .. })) =
            (depth_view, descriptor.depth)
        {
            recorder.push(Command::ClearDepth(view, value, part(texture)));
        }
        if let Some(rates) = descriptor.foveation.map(Level::of) {
            barriers.check_level(&rates, D3D12_RESOURCE_STATE_SHADING_RATE_SOURCE, "a pass");
            recorder.push(Command::ShadingRates(Some((&rates.image.raw).into())));
        }
        let resolves = [color.zip(color_resolve), depth.zip(depth_resolve)];
        Ok(Self { area, is_foveated: descriptor.foveation.is_some(), resolves })
    }

    pub(super) fn end(
        self,
        shared: &Shared,
        recorder: &mut Recorder,
        barriers: &mut Barriers,
        fullscreen: &mut Fullscreen,
    ) -> Result<()> {
        if self.is_foveated {
            recorder.push(Command::ShadingRates(None));
        }
        let resolves = || self.resolves.iter().flatten();
        let sampled = D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE;
        for (Level { image, .. }, _) in resolves() {
            barriers.image(image, 0..1, target_state(image.info.format), sampled);
        }
        let drawn = resolves().try_for_each(|(from, to)| {
            fullscreen.draw(shared, recorder, barriers, (from, self.area), (to, self.area))
        });
        for (Level { image, .. }, _) in resolves() {
            barriers.image(image, 0..1, sampled, target_state(image.info.format));
        }
        barriers.flush(recorder);
        drawn
    }
}
