use crate::{Texture, TextureKind};
use xr_interface::{Format, Rect};

/// What an attachment holds when its pass begins.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Load<T> {
    /// What it held before.
    Keep,
    /// This value, within the render area. Colours are linear.
    Clear(T),
    /// Anything, because the pass covers it.
    Discard,
}

/// A texture that a pass draws to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Attachment<'a, T> {
    /// The texture: one mip level, and one layer for each view.
    pub texture: &'a Texture,
    /// What it holds at the start.
    pub load: Load<T>,
    /// Whether it is kept after the pass.
    pub store: bool,
    /// A single-sampled texture that gets the mean of colour samples, or sample zero of depth
    /// (see [`Capabilities::depth_resolve`](crate::Capabilities::depth_resolve)).
    pub resolve: Option<&'a Texture>,
}

impl<'a, T> Attachment<'a, T> {
    /// An attachment that is stored unless it is transient.
    pub fn new(texture: &'a Texture, load: Load<T>) -> Self {
        Self { texture, load, store: texture.kind() != TextureKind::Transient, resolve: None }
    }

    setters!(store: bool, resolve: &'a Texture);
}

/// A render pass. It draws one view for each layer of its attachments.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RenderPassDescriptor<'a> {
    /// Its label in tools and errors.
    pub name: &'a str,
    /// Its colour attachment.
    pub color: Option<Attachment<'a, [f32; 4]>>,
    /// Its depth attachment.
    pub depth: Option<Attachment<'a, f32>>,
    /// The part that is cleared, drawn and resolved. The default is all that the attachments share.
    pub area: Option<Rect>,
    /// A shading-rate texture or a density map.
    pub foveation: Option<&'a Texture>,
}

impl<'a> RenderPassDescriptor<'a> {
    /// A pass with no attachments yet.
    pub fn new(name: &'a str) -> Self {
        Self { name, color: None, depth: None, area: None, foveation: None }
    }

    setters!(
        color: Attachment<'a, [f32; 4]>,
        depth: Attachment<'a, f32>,
        area: Rect,
        foveation: &'a Texture,
    );

    /// The layout that pipelines need in order to draw in this pass.
    pub fn layout(&self) -> PassLayout {
        let color = self.color.map(|color| color.texture);
        let depth = self.depth.map(|depth| depth.texture);
        PassLayout {
            color: color.map(Texture::format),
            depth: depth.map(Texture::format),
            samples: color.or(depth).map_or(1, Texture::samples),
            views: color.or(depth).map_or(1, Texture::layers),
            foveation: self.foveation.map(Texture::kind),
        }
    }

    /// Colour and its resolve, then depth and its resolve.
    pub(crate) fn targets(&self) -> [Option<&'a Texture>; 4] {
        [
            self.color.map(|color| color.texture),
            self.color.and_then(|color| color.resolve),
            self.depth.map(|depth| depth.texture),
            self.depth.and_then(|depth| depth.resolve),
        ]
    }

    #[inline(never)]
    pub(crate) fn shared_extent(&self) -> [u32; 2] {
        let extents = self.targets().into_iter().flatten().map(Texture::extent);
        extents.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]).unwrap_or_default()
    }
}

/// What a pipeline must know of the passes that it draws in. The default has no attachments, one
/// sample and one view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassLayout {
    /// The colour format.
    pub color: Option<Format>,
    /// The depth format.
    pub depth: Option<Format>,
    /// Samples per pixel.
    pub samples: u32,
    /// The views that each draw goes to. Shaders tell them apart by `@builtin(view_index)`.
    pub views: u32,
    /// The kind of the pass's foveation texture.
    pub foveation: Option<TextureKind>,
}

impl Default for PassLayout {
    fn default() -> Self {
        Self { color: None, depth: None, samples: 1, views: 1, foveation: None }
    }
}

impl PassLayout {
    setters!(color: Format, depth: Format, samples: u32, views: u32, foveation: TextureKind);
}

/// The width of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IndexFormat {
    /// 16 bits.
    U16,
    /// 32 bits.
    U32,
}
