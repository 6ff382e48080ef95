//! What a format's texels are to a shader.

use crate::{Error, Format, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Texels {
    /// Floats that every device can filter.
    Filterable,
    Float,
    Uint,
    Depth,
}

impl Texels {
    /// It fails for a format that is newer than this crate, which nothing may then be made in.
    pub(crate) fn of(format: Format) -> Result<Self> {
        use Format::*;
        Ok(match format {
            Rgba8Srgb | Bgra8Srgb | Rgba8Unorm | Bgra8Unorm | Rgb10A2Unorm | Rg11B10Float
            | Rgba16Float | Rg8Unorm | R8Unorm | Rg16Float => Self::Filterable,
            R32Float => Self::Float,
            R8Uint => Self::Uint,
            Depth32Float | Depth32FloatStencil8 | Depth24UnormStencil8 | Depth16Unorm => {
                Self::Depth
            }
            _ => {
                return Err(Error::Unsupported(format!("rhi does not know the format {format:?}")));
            }
        })
    }

    /// The type of the numbers that a shader reads and writes.
    pub(crate) fn kind(self) -> naga::ScalarKind {
        match self {
            Self::Uint => naga::ScalarKind::Uint,
            Self::Filterable | Self::Float | Self::Depth => naga::ScalarKind::Float,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_is_known() {
        for &format in Format::ALL {
            assert_eq!(Texels::of(format).unwrap() == Texels::Depth, format.is_depth());
        }
    }
}
