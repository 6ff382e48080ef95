//! XR's words for an image, in wgpu's.

use anyhow::{Context, Result, bail};
use wgpu::{TextureFormat, TextureUsages, TextureUses};
use xr_interface::{Format, ImageDescriptor, ImageState, ImageUsage};

use super::wgpu;

/// wgpu does not say which format its 24-bit depth is, so that one is left out.
const FORMATS: [(Format, TextureFormat); 15] = [
    (Format::Rgba8Srgb, TextureFormat::Rgba8UnormSrgb),
    (Format::Bgra8Srgb, TextureFormat::Bgra8UnormSrgb),
    (Format::Rgba8Unorm, TextureFormat::Rgba8Unorm),
    (Format::Bgra8Unorm, TextureFormat::Bgra8Unorm),
    (Format::Rgb10A2Unorm, TextureFormat::Rgb10a2Unorm),
    (Format::Rg11B10Float, TextureFormat::Rg11b10Ufloat),
    (Format::Rgba16Float, TextureFormat::Rgba16Float),
    (Format::Rg8Unorm, TextureFormat::Rg8Unorm),
    (Format::R8Unorm, TextureFormat::R8Unorm),
    (Format::R8Uint, TextureFormat::R8Uint),
    (Format::Rg16Float, TextureFormat::Rg16Float),
    (Format::R32Float, TextureFormat::R32Float),
    (Format::Depth32Float, TextureFormat::Depth32Float),
    (Format::Depth32FloatStencil8, TextureFormat::Depth32FloatStencil8),
    (Format::Depth16Unorm, TextureFormat::Depth16Unorm),
];

const DEPTH_TARGET: TextureUses = by_version! {
    30 => TextureUses::DEPTH_STENCIL_WRITE,
    31 => TextureUses::DEPTH_WRITE.union(TextureUses::STENCIL_WRITE),
};

/// Each usage as XR, wgpu and wgpu's backend name it.
const USAGES: [(ImageUsage, TextureUsages, TextureUses); 6] = [
    (ImageUsage::COLOR_TARGET, TextureUsages::RENDER_ATTACHMENT, TextureUses::COLOR_TARGET),
    (ImageUsage::DEPTH_TARGET, TextureUsages::RENDER_ATTACHMENT, DEPTH_TARGET),
    (ImageUsage::STORAGE, TextureUsages::STORAGE_BINDING, TextureUses::STORAGE_READ_WRITE),
    (ImageUsage::COPY_SRC, TextureUsages::COPY_SRC, TextureUses::COPY_SRC),
    (ImageUsage::COPY_DST, TextureUsages::COPY_DST, TextureUses::COPY_DST),
    (ImageUsage::SAMPLED, TextureUsages::TEXTURE_BINDING, TextureUses::RESOURCE),
];

/// wgpu's name for `format`, if a device with these features can draw into it.
pub(super) fn drawable(format: Format, features: wgpu::Features) -> Option<TextureFormat> {
    let &(_, own) = FORMATS.iter().find(|(known, _)| *known == format)?;
    let usages = own.guaranteed_format_features(features).allowed_usages;
    let is_drawable = usages.contains(TextureUsages::RENDER_ATTACHMENT);
    (is_drawable && features.contains(own.required_features())).then_some(own)
}

pub(super) fn backend_usage(usage: ImageUsage) -> TextureUses {
    USAGES.iter().filter(|(known, ..)| usage.contains(*known)).map(|&(.., uses)| uses).collect()
}

pub(super) fn release_state(image: &ImageDescriptor) -> Result<TextureUses> {
    match image.release_state {
        ImageState::ColorTarget => Ok(TextureUses::COLOR_TARGET),
        ImageState::DepthTarget => Ok(DEPTH_TARGET),
        other => bail!("wgpu has no image state like {other:?}"),
    }
}

pub(super) fn describe(
    image: &ImageDescriptor,
    features: wgpu::Features,
) -> Result<wgpu::TextureDescriptor<'static>> {
    let format = drawable(image.format, features)
        .with_context(|| format!("this wgpu device cannot draw into {:?}", image.format))?;
    let usages = USAGES.iter().filter(|(known, ..)| image.usage.contains(*known));
    let [width, height] = image.extent;
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: image.layers };
    let plain = texture_2d("XR image", format, size, usages.map(|&(_, usage, _)| usage).collect());
    Ok(wgpu::TextureDescriptor { sample_count: image.samples, ..plain })
}

/// A texture with one sample and one mip level.
pub(super) fn texture_2d(
    label: &'static str,
    format: TextureFormat,
    size: wgpu::Extent3d,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    by_version! {
        wgpu::TextureDescriptor {
            label: Some(label),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        }
        31 => { texture_binding_view_dimension: None }
    }
}
