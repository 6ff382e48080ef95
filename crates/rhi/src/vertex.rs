//! How far a pipeline reads into its vertex buffers.

use crate::{Result, VertexFormat, VertexLayout, limits::Limits};
use naga::ScalarKind;

/// The least that either API allows, for a stride and for an attribute's offset plus one.
const MAX_STRIDE: u32 = 2048;

impl VertexFormat {
    /// What a shader gets, the bytes of each component, and how many there are.
    pub(crate) fn parts(self) -> (ScalarKind, u32, u32) {
        use ScalarKind::{Float, Uint};
        match self {
            Self::Float32 => (Float, 4, 1),
            Self::Float32x2 => (Float, 4, 2),
            Self::Float32x3 => (Float, 4, 3),
            Self::Float32x4 => (Float, 4, 4),
            Self::Uint32 => (Uint, 4, 1),
            Self::Uint32x4 => (Uint, 4, 4),
            Self::Uint16x4 => (Uint, 2, 4),
            Self::Uint8x4 => (Uint, 1, 4),
            Self::Unorm8x4 | Self::Snorm8x4 => (Float, 1, 4),
            Self::Unorm16x4 | Self::Snorm16x4 | Self::Float16x4 => (Float, 2, 4),
            Self::Float16x2 => (Float, 2, 2),
        }
    }
}

/// What a pipeline reads of the buffer in one slot.
#[derive(Clone, Copy)]
pub(crate) struct VertexSlot {
    stride: u32,
    /// From the start of an element to the end of its last attribute.
    reach: u32,
    pub(crate) alignment: u32,
    pub(crate) per_instance: bool,
}

impl VertexSlot {
    pub(crate) fn all(name: &str, layouts: &[VertexLayout], limits: &Limits) -> Result<Vec<Self>> {
        let mut locations = Vec::new();
        let slot = |&VertexLayout { stride, attributes, per_instance }: &VertexLayout| {
            ensure!(
                stride <= MAX_STRIDE,
                "a stride of `{name}` is {stride}, and may be up to {MAX_STRIDE}"
            );
            let mut slot = Self { stride, reach: 0, alignment: 1, per_instance };
            for &(location, format, offset) in attributes {
                let ((_, size, count), most) = (format.parts(), limits.attributes);
                ensure!(
                    location < most,
                    Unsupported,
                    "`{name}` has @location({location}), and this device has {most}"
                );
                ensure!(
                    !locations.contains(&location),
                    "`{name}` gives @location({location}) twice"
                );
                locations.push(location);
                ensure!(
                    offset < MAX_STRIDE
                        && offset.is_multiple_of(size)
                        && stride.is_multiple_of(size),
                    "@location({location}) of `{name}` needs an offset below {MAX_STRIDE} and a stride \
                     that are multiples of {size}, not {offset} and {stride}"
                );
                slot.reach = slot.reach.max(offset + size * count);
                slot.alignment = slot.alignment.max(size);
            }
            Ok(slot)
        };
        layouts.iter().map(slot).collect()
    }

    /// How many elements lie wholly within so many bytes.
    pub(crate) fn elements_in(&self, bytes: u32) -> u32 {
        let Some(spare) = bytes.checked_sub(self.reach) else { return 0 };
        let more = spare.checked_div(self.stride).filter(|_| self.reach > 0);
        more.map_or(u32::MAX, |more| more + 1)
    }
}
