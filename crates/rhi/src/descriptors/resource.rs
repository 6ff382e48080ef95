use crate::{Buffer, Sampler, Texture};
use std::ops::Range;
use xr_interface::{Format, ImageUsage, Rect};

bitflags::bitflags! {
    /// The ways in which a buffer may be bound. Any buffer can be copied.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct BufferUsage: u32 {
        /// As vertices.
        const VERTEX = 1;
        /// As indices.
        const INDEX = 1 << 1;
        /// As `var<uniform>`.
        const UNIFORM = 1 << 2;
        /// As `var<storage>`.
        const STORAGE = 1 << 3;
    }
}

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// On the GPU, written by copies and compute passes. Its contents start undefined.
    Device,
    /// In mapped memory, with a copy for each frame in flight. Bindings and writes go to the
    /// current frame's copy, so each frame must write all that it reads.
    PerFrame,
}

/// A buffer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BufferDescriptor<'a> {
    /// Its name in tools and errors.
    pub name: &'a str,
    /// Its size in bytes.
    pub size: u64,
    /// Every way in which it is bound.
    pub usage: BufferUsage,
    /// Where it lives.
    pub memory: Memory,
}

impl<'a> BufferDescriptor<'a> {
    /// A descriptor with these fields.
    pub fn new(name: &'a str, size: u64, usage: BufferUsage, memory: Memory) -> Self {
        Self { name, size, usage, memory }
    }
}

/// The WGSL type that a texture is sampled as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// `texture_2d`: one layer.
    Flat,
    /// `texture_2d_array`: one layer or more.
    Array,
    /// `texture_cube`: six square layers.
    Cube,
}

/// A texture's special purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureKind {
    /// None.
    Plain,
    /// An attachment that is never loaded or stored. A tiled GPU gives it no memory.
    Transient,
    /// The [`foveation`](field@crate::RenderPassDescriptor::foveation) of a pass, in `R8Uint`. A
    /// texel is `log2(width) << 2 | log2(height)` of the fragments that it covers.
    ShadingRate,
    /// The same as a fragment density map, in `Rg8Unorm`.
    DensityMap,
}

/// A 2D texture. Its contents start undefined.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TextureDescriptor<'a> {
    /// Its name in tools and errors.
    pub name: &'a str,
    /// Its format.
    pub format: Format,
    /// Width and height.
    pub extent: [u32; 2],
    /// Every way in which it is used. `STORAGE` is not offered.
    pub usage: ImageUsage,
    /// Array layers.
    pub layers: u32,
    /// Mip levels.
    pub mips: u32,
    /// Samples per pixel.
    pub samples: u32,
    /// How it is sampled. The default is flat for one layer and an array for more.
    pub shape: Option<Shape>,
    /// Its special purpose.
    pub kind: TextureKind,
    /// It is only ever an attachment, under a density map, and holds only the pixels that are shaded.
    pub subsampled: bool,
}

impl<'a> TextureDescriptor<'a> {
    /// A plain texture with one layer, mip level and sample.
    pub fn new(name: &'a str, format: Format, extent: [u32; 2], usage: ImageUsage) -> Self {
        let kind = TextureKind::Plain;
        Self {
            name,
            format,
            extent,
            usage,
            layers: 1,
            mips: 1,
            samples: 1,
            shape: None,
            kind,
            subsampled: false,
        }
    }

    /// Asks for every mip level, down to one texel.
    #[must_use]
    pub fn all_mips(self) -> Self {
        self.mips(self.extent[0].max(self.extent[1]).max(1).ilog2() + 1)
    }

    setters!(layers: u32, mips: u32, samples: u32, shape: Shape, kind: TextureKind);
}

/// A part of a texture, for [`Texture::view`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewDescriptor {
    /// Its layers. The default is all.
    pub layers: Option<Range<u32>>,
    /// Its mip levels. The default is all.
    pub mips: Option<Range<u32>>,
    /// How it is sampled. The default is flat for one layer and an array for more.
    pub shape: Option<Shape>,
}

impl ViewDescriptor {
    setters!(layers: Range<u32>, mips: Range<u32>, shape: Shape);
}

/// A rectangle of one layer of a texture's first mip level.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Region<'a> {
    /// The texture.
    pub texture: &'a Texture,
    /// The layer.
    pub layer: u32,
    /// The rectangle, from the top left.
    pub rect: Rect,
}

impl<'a> Region<'a> {
    /// The whole of the first layer.
    pub fn new(texture: &'a Texture) -> Self {
        Self { texture, layer: 0, rect: texture.rect() }
    }

    setters!(layer: u32, rect: Rect);
}

/// How texels are blended, within a mip level and between levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// Not at all.
    Nearest,
    /// Linearly.
    #[default]
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The edge.
    #[default]
    Clamp,
    /// The texture again.
    Repeat,
    /// Its mirror image.
    Mirror,
}

/// When a new value passes against the stored one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// A sampler. The default is linear and clamped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SamplerDescriptor {
    /// Its filter.
    pub filter: Filter,
    /// Its wrapping in U and V.
    pub wrap: [Wrap; 2],
    /// The most anisotropic taps, as far as the device has them. Below 2 is off.
    pub anisotropy: u32,
    /// Makes it a `sampler_comparison`.
    pub compare: Option<Compare>,
}

impl SamplerDescriptor {
    setters!(filter: Filter, wrap: [Wrap; 2], anisotropy: u32, compare: Compare);
}

/// One entry of a bind group. Its place in the list is its `@binding`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Binding<'a> {
    /// A whole buffer of at most 64 KiB, as `var<uniform>`.
    Uniform(&'a Buffer),
    /// So many bytes of a buffer as `var<uniform>`, at an offset given when the group is set.
    DynamicUniform(&'a Buffer, u32),
    /// A whole buffer as `var<storage, read>`.
    Storage(&'a Buffer),
    /// A whole device buffer as `var<storage, read_write>`, for compute passes.
    StorageMut(&'a Buffer),
    /// A sampled texture.
    Texture(&'a Texture),
    /// A sampler of either sort.
    Sampler(&'a Sampler),
}

/// The kind of a [`Binding`]. A list of them is a bind group's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`Binding` describes each")]
pub enum BindingKind {
    Uniform,
    DynamicUniform,
    Storage,
    StorageMut,
    Texture,
    Sampler,
}

impl Binding<'_> {
    /// Its kind.
    pub fn kind(&self) -> BindingKind {
        match self {
            Self::Uniform(_) => BindingKind::Uniform,
            Self::DynamicUniform(..) => BindingKind::DynamicUniform,
            Self::Storage(_) => BindingKind::Storage,
            Self::StorageMut(_) => BindingKind::StorageMut,
            Self::Texture(_) => BindingKind::Texture,
            Self::Sampler(_) => BindingKind::Sampler,
        }
    }
}
