use crate::{BindingKind, Compare, PassLayout, Shader};

/// The type of a vertex attribute in its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are WebGPU's")]
pub enum VertexFormat {
    Float32,
    Float32x2,
    Float32x3,
    Float32x4,
    Uint32,
    Uint32x4,
    Uint16x4,
    Uint8x4,
    Unorm8x4,
    Snorm8x4,
    Unorm16x4,
    Snorm16x4,
    Float16x2,
    Float16x4,
}

/// A vertex buffer's layout.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VertexLayout<'a> {
    /// The bytes from one element to the next.
    pub stride: u32,
    /// Each attribute's `@location`, format and byte offset.
    pub attributes: &'a [(u32, VertexFormat, u32)],
    /// There is an element for each instance, and not for each vertex.
    pub per_instance: bool,
}

impl<'a> VertexLayout<'a> {
    /// A layout with an element for each vertex.
    pub const fn new(stride: u32, attributes: &'a [(u32, VertexFormat, u32)]) -> Self {
        Self { stride, attributes, per_instance: false }
    }

    setters!(per_instance: bool);
}

/// What vertices make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// A triangle from every three.
    Triangles,
    /// A triangle from each and the two before it.
    TriangleStrip,
    /// A line from every two.
    Lines,
    /// A pixel from each.
    Points,
}

/// The faces that are left out. Front faces wind counter-clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "a triangle has two faces")]
pub enum Cull {
    /// Neither.
    None,
    /// Front faces.
    Front,
    /// Back faces.
    Back,
}

/// How a fragment joins the colour under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// It replaces it.
    Replace,
    /// It covers it by its alpha.
    Alpha,
    /// It covers it by its alpha, which its colour already holds.
    Premultiplied,
    /// Its colour is added, and alpha is left alone.
    Additive,
}

/// An offset to a triangle's depth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DepthBias {
    /// In the depth format's smallest steps.
    pub constant: i32,
    /// For each unit of the triangle's slope.
    pub slope: f32,
}

impl DepthBias {
    setters!(constant: i32, slope: f32);
}

/// A pipeline that draws.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RenderPipelineDescriptor<'a> {
    /// Its name in tools and errors.
    pub name: &'a str,
    /// The module that holds both entry points.
    pub shader: &'a Shader,
    /// The vertex entry point.
    pub vertex: &'a str,
    /// The fragment entry point. With none, only depth is written.
    pub fragment: Option<&'a str>,
    /// The passes that it draws in.
    pub pass: PassLayout,
    /// The layout of each `@group`, of which there are at most four.
    pub groups: &'a [&'a [BindingKind]],
    /// The size in bytes of its `var<immediate>`: a multiple of 4, and at most 128.
    pub constants_size: u32,
    /// Values for `override` declarations, by name.
    pub overrides: &'a [(&'a str, f64)],
    /// The layout of each vertex buffer slot.
    pub vertex_buffers: &'a [VertexLayout<'a>],
    /// What vertices make.
    pub topology: Topology,
    /// The faces that are left out.
    pub cull: Cull,
    /// The depth test.
    pub depth_compare: Compare,
    /// Whether depth is written.
    pub depth_write: bool,
    /// What is added to depth.
    pub depth_bias: DepthBias,
    /// How colour is blended.
    pub blend: Blend,
}

impl<'a> RenderPipelineDescriptor<'a> {
    /// A pipeline for opaque triangles, with no bindings, culling, depth test or fragment shader.
    pub fn new(name: &'a str, shader: &'a Shader, vertex: &'a str, pass: PassLayout) -> Self {
        Self {
            name,
            shader,
            vertex,
            fragment: None,
            pass,
            groups: &[],
            constants_size: 0,
            overrides: &[],
            vertex_buffers: &[],
            topology: Topology::Triangles,
            cull: Cull::None,
            depth_compare: Compare::Always,
            depth_write: false,
            depth_bias: DepthBias::default(),
            blend: Blend::Replace,
        }
    }

    setters!(
        fragment: &'a str,
        groups: &'a [&'a [BindingKind]],
        constants_size: u32,
        overrides: &'a [(&'a str, f64)],
        vertex_buffers: &'a [VertexLayout<'a>],
        topology: Topology,
        cull: Cull,
        depth_compare: Compare,
        depth_write: bool,
        depth_bias: DepthBias,
        blend: Blend,
    );

    pub(crate) fn uses_depth(&self) -> bool {
        self.pass.depth.is_some() && (self.depth_write || self.depth_compare != Compare::Always)
    }
}

/// A pipeline that computes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ComputePipelineDescriptor<'a> {
    /// Its name in tools and errors.
    pub name: &'a str,
    /// The module.
    pub shader: &'a Shader,
    /// The entry point.
    pub entry: &'a str,
    /// The layout of each `@group`, of which there are at most four.
    pub groups: &'a [&'a [BindingKind]],
    /// The size in bytes of its `var<immediate>`: a multiple of 4, and at most 128.
    pub constants_size: u32,
    /// Values for `override` declarations, by name.
    pub overrides: &'a [(&'a str, f64)],
}

impl<'a> ComputePipelineDescriptor<'a> {
    /// A pipeline with no bindings.
    pub fn new(name: &'a str, shader: &'a Shader, entry: &'a str) -> Self {
        Self { name, shader, entry, groups: &[], constants_size: 0, overrides: &[] }
    }

    setters!(
        groups: &'a [&'a [BindingKind]],
        constants_size: u32,
        overrides: &'a [(&'a str, f64)],
    );
}
