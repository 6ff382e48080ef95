//! Swapchain formats, and how their texels read.

use std::sync::LazyLock;

use ash::vk;
use serde::{Deserialize, Serialize};

/// A swapchain format, whichever graphics API is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// 8-bit RGBA, sRGB-encoded.
    Rgba8Srgb,
    /// 8-bit BGRA, sRGB-encoded.
    Bgra8Srgb,
    /// 8-bit linear RGBA.
    Rgba8Unorm,
    /// 8-bit linear BGRA.
    Bgra8Unorm,
    /// Half-float RGBA.
    Rgba16Float,
    /// Floating-point depth.
    D32Float,
    /// 24-bit depth with stencil.
    D24UnormS8,
    /// 16-bit depth.
    D16Unorm,
    /// Floating-point depth with stencil.
    D32FloatS8,
    /// A value that is listed as it is, and from which no swapchain can be made.
    Unknown(i64),
}

/// Each format that swapchains can be made of, with its `DXGI_FORMAT`. The order is the default.
pub(crate) const FORMATS: [(Format, i64); 9] = [
    (Format::Rgba8Srgb, 29),
    (Format::Bgra8Srgb, 91),
    (Format::Rgba16Float, 10),
    (Format::Rgba8Unorm, 28),
    (Format::Bgra8Unorm, 87),
    (Format::D32Float, 40),
    (Format::D24UnormS8, 45),
    (Format::D16Unorm, 55),
    (Format::D32FloatS8, 20),
];

impl Format {
    /// A `VkFormat`, as `xrEnumerateSwapchainFormats` lists it.
    pub fn from_vulkan(code: i64) -> Self {
        let known = FORMATS.iter().find(|it| i64::from(it.0.vulkan().as_raw()) == code);
        known.map_or(Self::Unknown(code), |it| it.0)
    }

    /// A `DXGI_FORMAT`, likewise.
    pub fn from_dxgi(code: i64) -> Self {
        FORMATS.iter().find(|it| it.1 == code).map_or(Self::Unknown(code), |it| it.0)
    }

    pub(crate) fn vulkan(self) -> vk::Format {
        match self {
            Self::Rgba8Srgb => vk::Format::R8G8B8A8_SRGB,
            Self::Bgra8Srgb => vk::Format::B8G8R8A8_SRGB,
            Self::Rgba8Unorm => vk::Format::R8G8B8A8_UNORM,
            Self::Bgra8Unorm => vk::Format::B8G8R8A8_UNORM,
            Self::Rgba16Float => vk::Format::R16G16B16A16_SFLOAT,
            Self::D32Float => vk::Format::D32_SFLOAT,
            Self::D24UnormS8 => vk::Format::D24_UNORM_S8_UINT,
            Self::D16Unorm => vk::Format::D16_UNORM,
            Self::D32FloatS8 => vk::Format::D32_SFLOAT_S8_UINT,
            Self::Unknown(code) => vk::Format::from_raw(code as i32),
        }
    }

    pub(crate) fn is_depth(self) -> bool {
        matches!(self, Self::D32Float | Self::D16Unorm) || self.has_stencil()
    }

    pub(crate) fn has_stencil(self) -> bool {
        matches!(self, Self::D24UnormS8 | Self::D32FloatS8)
    }

    /// The size of a texel once copied to a buffer, which leaves stencil behind.
    pub(crate) fn texel_size(self) -> usize {
        match self {
            Self::Rgba16Float => 8,
            Self::D16Unorm => 2,
            _ => 4,
        }
    }

    /// A colour texel in linear light. As in OpenXR, only sRGB formats are decoded.
    pub(crate) fn color(self, texel: &[u8]) -> [f32; 4] {
        let unorm = |channel: usize| f32::from(texel[channel]) / 255.0;
        let srgb = |channel: usize| srgb_to_linear(texel[channel]);
        let half = |at: usize| half_to_f32(u16::from_le_bytes([texel[at], texel[at + 1]]));
        match self {
            Self::Rgba8Srgb => [srgb(0), srgb(1), srgb(2), unorm(3)],
            Self::Bgra8Srgb => [srgb(2), srgb(1), srgb(0), unorm(3)],
            Self::Bgra8Unorm => [unorm(2), unorm(1), unorm(0), unorm(3)],
            Self::Rgba16Float => [half(0), half(2), half(4), half(6)],
            _ => [unorm(0), unorm(1), unorm(2), unorm(3)],
        }
    }

    /// A depth texel, from 0 to 1.
    pub(crate) fn depth(self, texel: &[u8]) -> f32 {
        match self {
            Self::D16Unorm => f32::from(u16::from_le_bytes([texel[0], texel[1]])) / 65_535.0,
            Self::D24UnormS8 => {
                u32::from_le_bytes([texel[0], texel[1], texel[2], 0]) as f32 / 16_777_215.0
            }
            _ => f32::from_le_bytes([texel[0], texel[1], texel[2], texel[3]]),
        }
    }
}

fn decode(encoded: f32) -> f32 {
    match encoded / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    }
}

pub(crate) fn srgb_to_linear(encoded: u8) -> f32 {
    static TABLE: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|it| decode(it as f32)));
    TABLE[usize::from(encoded)]
}

pub(crate) fn linear_to_srgb(linear: f32) -> u8 {
    // No step holds more than one change of code: each has its first code, and where the next begins.
    const STEPS: usize = 4096;
    static TABLE: LazyLock<Vec<(u8, f32)>> = LazyLock::new(|| {
        let ends: [f32; 255] = std::array::from_fn(|code| decode(code as f32 + 0.5));
        let step = |index| {
            let code = ends.partition_point(|&end| end <= index as f32 / STEPS as f32);
            (code as u8, ends.get(code).copied().unwrap_or(f32::NAN))
        };
        (0..=STEPS).map(step).collect()
    });
    let (code, next) = TABLE[((linear * STEPS as f32) as usize).min(STEPS)];
    code + u8::from(linear >= next)
}

/// Infinities and NaNs come out as large numbers, which a display shows as white.
fn half_to_f32(bits: u16) -> f32 {
    // Moving the bits into place and scaling corrects the exponent's bias, subnormals included.
    let magnitude = f32::from_bits(u32::from(bits & 0x7fff) << 13) * f32::from_bits(0x7780_0000);
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn srgb_survives_a_round_trip() {
        assert!((0..=255).all(|byte| linear_to_srgb(srgb_to_linear(byte)) == byte));
        assert!((0..255).all(|byte| {
            [0.49, 0.51].map(|part| linear_to_srgb(decode(f32::from(byte) + part)))
                == [byte, byte + 1]
        }));
        assert_eq!([0.5, -1.0, f32::INFINITY, f32::NAN].map(linear_to_srgb), [188, 0, 255, 0]);
    }

    #[test]
    fn half_floats_decode() {
        assert_eq!([0x3c00, 0xc000, 0x3800, 0].map(half_to_f32), [1.0, -2.0, 0.5, 0.0]);
    }
}
