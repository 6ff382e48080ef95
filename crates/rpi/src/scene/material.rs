use super::TextureId;
use crate::{Result, error::ensure};
use rhi::{Filter, SamplerDescriptor, Wrap};

/// A surface, in glTF's metallic-roughness model. Each texture multiplies its factor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Linear RGBA.
    pub base_color: [f32; 4],
    /// An sRGB texture.
    pub base_color_texture: Option<TextureId>,
    /// From 0 for paint or stone to 1 for bare metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1 for chalk.
    pub roughness: f32,
    /// A linear texture with roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<TextureId>,
    /// A linear tangent-space normal map, with green up. The mesh needs no tangents.
    pub normal_texture: Option<TextureId>,
    /// What the normal map's slopes are multiplied by.
    pub normal_scale: f32,
    /// The light that it gives off, which may be above 1.
    pub emissive: [f32; 3],
    /// An sRGB texture.
    pub emissive_texture: Option<TextureId>,
    /// What alpha means.
    pub alpha: AlphaMode,
    /// Whether the backs of triangles show.
    pub double_sided: bool,
    /// It shows its base colour and its emission, whatever the light.
    pub unlit: bool,
}

impl Material {
    /// An opaque material with no textures.
    pub fn new([red, green, blue]: [f32; 3], metallic: f32, roughness: f32) -> Self {
        Self {
            base_color: [red, green, blue, 1.0],
            base_color_texture: None,
            metallic,
            roughness,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            emissive: [0.0; 3],
            emissive_texture: None,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
        }
    }

    /// A surface that is cut out of the picture, so that what the runtime puts behind the views
    /// shows there: passthrough, or a layer whose order is below 0. See [`AlphaMode::Hole`].
    pub fn hole() -> Self {
        Self { alpha: AlphaMode::Hole, ..Self::default() }
    }

    /// The textures, in the order in which shaders bind them.
    pub(crate) fn textures(&self) -> [Option<TextureId>; 4] {
        [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.emissive_texture,
        ]
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new([1.0; 3], 0.0, 0.6)
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface has holes where alpha is below this.
    Mask(f32),
    /// The surface is see-through, and keeps its highlights as glass does. `TransparentPass` draws
    /// it, and it casts no shadow.
    Blend,
    /// The surface is clear, and yet hides what is behind it in the scene. It casts no shadow, and
    /// is black where the runtime has nothing to show.
    Hole,
    /// As `Blend`, but highlights fade too, so that at 0 nothing is left. This is glTF's `BLEND`.
    Fade,
}

/// An 8-bit RGBA picture. The renderer makes its mip levels.
#[derive(Clone, Debug)]
pub struct Texture {
    pub(crate) extent: [u32; 2],
    pub(crate) rgba: Vec<u8>,
    pub(crate) is_srgb: bool,
    pub(crate) sampler: SamplerDescriptor,
}

impl Texture {
    /// The most pixels along a side.
    pub const MAX_SIDE: u32 = 16384;

    /// A picture of colours, in rows from the top.
    pub fn srgb(extent: [u32; 2], rgba: Vec<u8>) -> Result<Self> {
        Ok(Self { is_srgb: true, ..Self::linear(extent, rgba)? })
    }

    /// A picture of other values, such as normals, in rows from the top.
    pub fn linear(extent: [u32; 2], rgba: Vec<u8>) -> Result<Self> {
        let [width, height] = extent;
        ensure!(
            extent.iter().all(|side| (1..=Self::MAX_SIDE).contains(side)),
            "a texture is {width} x {height}, and each side must be 1 to {}",
            Self::MAX_SIDE
        );
        let bytes = width as usize * height as usize * 4;
        ensure!(
            rgba.len() == bytes,
            "a texture of {width} x {height} needs {bytes} bytes, not {}",
            rgba.len()
        );
        let sampler = SamplerDescriptor::default().wrap([Wrap::Repeat; 2]).anisotropy(4);
        Ok(Self { extent, rgba, is_srgb: false, sampler })
    }

    /// Sets what lies beyond its edges, across and down. By default it repeats.
    #[must_use]
    pub fn with_wrap(self, wrap: [Wrap; 2]) -> Self {
        Self { sampler: self.sampler.wrap(wrap), ..self }
    }

    /// Sets how its texels are blended. The default is linear.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { sampler: self.sampler.filter(filter), ..self }
    }

    /// Its width and height.
    pub fn extent(&self) -> [u32; 2] {
        self.extent
    }
}
