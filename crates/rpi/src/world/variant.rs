//! What makes a model need a pipeline of its own.

use crate::{AlphaMode, Material};
use rhi::{Cull, Topology};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Variant {
    pub topology: Topology,
    pub cull: Cull,
    pub coverage: Coverage,
    pub features: Features,
}

/// What a surface does with its fragments, in the order of drawing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Coverage {
    /// First, since it shades nothing and spares what it hides.
    Hole,
    Whole,
    /// Discarding fragments costs early depth tests, so only masked materials do it.
    Masked,
}

bitflags::bitflags! {
    /// As `FEATURES` in `mesh.wgsl`. The lowest four bits are the material's textures.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Features: u16 {
        const BASE_COLOR_TEXTURE = 1;
        const BLENDED = 16;
        const FADES = 32;
        const UNLIT = 64;
        const DOUBLE_SIDED = 128;
        const POINT_LIGHTS = 256;
    }
}

impl Variant {
    pub(super) fn new(topology: Topology, material: &Material) -> Self {
        let is_double_sided = material.double_sided || topology != Topology::Triangles;
        let textures =
            (0..).zip(material.textures()).map(|(bit, id)| u16::from(id.is_some()) << bit);
        let mut features = Features::from_bits_retain(textures.sum());
        features.set(Features::UNLIT, material.unlit);
        features.set(Features::DOUBLE_SIDED, is_double_sided);
        let (coverage, features) = match material.alpha {
            AlphaMode::Opaque => (Coverage::Whole, features),
            AlphaMode::Blend => (Coverage::Whole, features | Features::BLENDED),
            AlphaMode::Fade => (Coverage::Whole, features | Features::FADES),
            AlphaMode::Mask(_) => (Coverage::Masked, features),
            AlphaMode::Hole => (Coverage::Hole, Features::empty()),
        };
        let cull = if is_double_sided { Cull::None } else { Cull::Back };
        Self { topology, cull, coverage, features }
    }

    pub(crate) fn mirrored(self) -> Self {
        Self { cull: if self.cull == Cull::Back { Cull::Front } else { self.cull }, ..self }
    }

    /// For shadows and motion, which take both sides, and of a material only what it cuts out.
    pub(crate) fn unshaded(self) -> Self {
        let is_masked = self.coverage == Coverage::Masked;
        let kept = if is_masked { Features::BASE_COLOR_TEXTURE } else { Features::empty() };
        Self { cull: Cull::None, features: self.features & kept, ..self }
    }

    pub(crate) fn overrides(self) -> [(&'static str, f64); 1] {
        [("FEATURES", self.features.bits().into())]
    }
}
