//! Render passes: targets and clears at the start, and resolves at the end.

use super::{Shared, barriers::Barriers, convert, fullscreen::Fullscreen, resource::Level};
use crate::{Attachment, Format, Load, Rect, RenderPassDescriptor, Result};
use windows::Win32::Graphics::Direct3D12::*;

type View = D3D12_CPU_DESCRIPTOR_HANDLE;

pub(super) fn target_state(format: Format) -> D3D12_RESOURCE_STATES {
    if format.is_depth() {
        D3D12_RESOURCE_STATE_DEPTH_WRITE
    } else {
        D3D12_RESOURCE_STATE_RENDER_TARGET
    }
}

pub(super) fn set_targets(
    list: &ID3D12GraphicsCommandList,
    color: Option<View>,
    depth: Option<View>,
) {
    let [colors, depth] = [&color, &depth].map(|view| view.as_ref().map(std::ptr::from_ref));
    // SAFETY: The list is recording, and each view is of its kind.
    unsafe { list.OMSetRenderTargets(color.is_some().into(), colors, false, depth) };
}

/// What a pass has left to do.
#[derive(Default)]
pub(super) struct Pass {
    area: Rect,
    /// Each multisampled attachment, and where it is resolved to.
    resolves: [Option<(Level, Level)>; 2],
}

impl Pass {
    pub(super) fn begin(
        list: &ID3D12GraphicsCommandList,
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
        set_targets(list, color_view, depth_view);

        let rects = [convert::rect(area)];
        // A clear with no rectangles is the fast one.
        let part = |texture: &crate::Texture| (texture.rect() != area).then_some(&rects[..]);
        if let (Some(view), Some(Attachment { texture, load: Load::Clear(value), .. })) =
            (color_view, descriptor.color)
        {
            // SAFETY: The list is recording, and the image is a target.
            unsafe { list.ClearRenderTargetView(view, &value, part(texture)) };
        }
        if let (Some(view), Some(Attachment { texture, load: Load::Clear(value), .. })) =
            (depth_view, descriptor.depth)
        {
            // SAFETY: As above.
            unsafe {
                list.ClearDepthStencilView(view, D3D12_CLEAR_FLAG_DEPTH, value, 0, part(texture))
            };
        }
        Ok(Self { area, resolves: [color.zip(color_resolve), depth.zip(depth_resolve)] })
    }

    pub(super) fn end(
        self,
        shared: &Shared,
        list: &ID3D12GraphicsCommandList,
        barriers: &mut Barriers,
        fullscreen: &mut Fullscreen,
    ) -> Result<()> {
        let resolves = || self.resolves.iter().flatten();
        let sampled = D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE;
        for (Level { image, .. }, _) in resolves() {
            barriers.image(image, 0..1, target_state(image.info.format), sampled);
        }
        let drawn = resolves().try_for_each(|(from, to)| {
            fullscreen.draw(shared, list, barriers, (from, self.area), (to, self.area))
        });
        for (Level { image, .. }, _) in resolves() {
            barriers.image(image, 0..1, sampled, target_state(image.info.format));
        }
        barriers.flush(list);
        drawn
    }
}
