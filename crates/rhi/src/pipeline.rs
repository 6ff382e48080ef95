use crate::{
    BindingKind, Blend, ComputePipelineDescriptor, Device, ImageUsage, PassLayout,
    RenderPipelineDescriptor, Result, TextureKind, binding::Opaque, format::Texels,
    lifetime::Owned, stage::Interface, vertex::VertexSlot,
};
use naga::ShaderStage;
use std::sync::{Arc, atomic::Ordering};

pub(crate) const MAX_GROUPS: usize = 4;
pub(crate) const MAX_VERTEX_BUFFERS: usize = 8;
pub(crate) const MAX_CONSTANTS_SIZE: u32 = 128;

pub(crate) struct Layout {
    pub(crate) raw: Owned,
    pub(crate) groups: Vec<Vec<BindingKind>>,
    pub(crate) constants_size: u32,
}

pub(crate) struct Pipeline {
    pub(crate) raw: Owned,
    pub(crate) name: String,
    pub(crate) layout: Arc<Layout>,
    /// The passes that it draws in. A compute pipeline has the default.
    pub(crate) pass: PassLayout,
    pub(crate) needs: Needs,
}

/// What must be set before a pipeline runs.
#[derive(Default)]
pub(crate) struct Needs {
    /// A bit for each bind group.
    pub(crate) groups: u8,
    pub(crate) constants: bool,
    /// Each texture and sampler that its shaders use, after its group and binding.
    pub(crate) opaque: Vec<(usize, usize, Opaque)>,
    /// The group and binding of each texture that is sampled, and of its sampler.
    pub(crate) sampled: Vec<[(usize, usize); 2]>,
    pub(crate) vertex_buffers: Vec<VertexSlot>,
}

/// Shaders and fixed state for drawing.
#[derive(Clone)]
pub struct RenderPipeline(pub(crate) Arc<Pipeline>);

debug_by_name!(RenderPipeline, 0.name);

/// A compute shader.
#[derive(Clone)]
pub struct ComputePipeline(pub(crate) Arc<Pipeline>);

debug_by_name!(ComputePipeline, 0.name);

impl Device {
    /// Compiles a pipeline that draws. It is slow, so do it before the frames start.
    pub fn create_render_pipeline(
        &self,
        descriptor: &RenderPipelineDescriptor,
    ) -> Result<RenderPipeline> {
        let RenderPipelineDescriptor {
            name,
            shader,
            pass,
            groups,
            constants_size,
            overrides,
            vertex_buffers,
            ..
        } = *descriptor;
        self.check_pass_layout(name, &pass)?;
        if let Some(format) = pass.color.filter(|_| descriptor.blend != Blend::Replace) {
            ensure!(
                Texels::of(format)? != Texels::Uint,
                "`{name}` cannot blend the integers of {format:?}"
            );
        }
        let slots = vertex_buffers.len();
        ensure!(
            slots <= MAX_VERTEX_BUFFERS,
            "`{name}` has over {MAX_VERTEX_BUFFERS} vertex buffers"
        );
        let layout = self.layout(name, groups, constants_size)?;
        let interface = Interface {
            name,
            groups,
            constants_size,
            overrides,
            color: pass.color,
            vertex_buffers,
        };
        let vertex_buffers = VertexSlot::all(name, vertex_buffers, &self.0.adapter.limits)?;
        let mut needs = Needs { vertex_buffers, ..Needs::default() };
        let mut stage = |kind, entry| shader.stage(self, kind, entry, &interface, &mut needs);
        let vertex = stage(ShaderStage::Vertex, descriptor.vertex)?;
        let fragment =
            descriptor.fragment.map(|entry| stage(ShaderStage::Fragment, entry)).transpose()?;
        if let Some(fragment) = &fragment {
            fragment.check_follows(&vertex)?;
        }
        let raw = self
            .make(|device| device.create_render_pipeline(descriptor, &layout, vertex, fragment))?;
        self.0.pipelines_made.fetch_add(1, Ordering::Relaxed);
        log::debug!("made the pipeline {name} {overrides:?}");
        Ok(RenderPipeline(Arc::new(Pipeline { raw, name: name.to_owned(), layout, pass, needs })))
    }

    /// Compiles a pipeline that computes.
    pub fn create_compute_pipeline(
        &self,
        descriptor: &ComputePipelineDescriptor,
    ) -> Result<ComputePipeline> {
        let ComputePipelineDescriptor { name, shader, entry, groups, constants_size, overrides } =
            *descriptor;
        let layout = self.layout(name, groups, constants_size)?;
        let interface =
            Interface { name, groups, constants_size, overrides, color: None, vertex_buffers: &[] };
        let mut needs = Needs::default();
        let stage = shader.stage(self, ShaderStage::Compute, entry, &interface, &mut needs)?;
        let raw = self.make(|device| device.create_compute_pipeline(descriptor, &layout, stage))?;
        let pass = PassLayout::default();
        self.0.pipelines_made.fetch_add(1, Ordering::Relaxed);
        Ok(ComputePipeline(Arc::new(Pipeline { raw, name: name.to_owned(), layout, pass, needs })))
    }

    fn check_pass_layout(&self, name: &str, pass: &PassLayout) -> Result<()> {
        let PassLayout { color, depth, samples, views, foveation } = *pass;
        let capabilities = self.capabilities();
        ensure!(color.or(depth).is_some(), "the pass of `{name}` has no attachment");
        ensure!(
            (1..=capabilities.max_views).contains(&views),
            Unsupported,
            "`{name}` draws {views} views, and this device draws 1 to {}",
            capabilities.max_views
        );
        for (format, usage) in
            [(color, ImageUsage::COLOR_TARGET), (depth, ImageUsage::DEPTH_TARGET)]
        {
            let Some(format) = format else { continue };
            ensure!(
                self.supports(format, usage, samples),
                Unsupported,
                "`{name}` needs {format:?} with {samples} samples as {usage:?}"
            );
        }
        let Some(kind) = foveation else { return Ok(()) };
        let offered = match kind {
            TextureKind::ShadingRate => capabilities.shading_rate_texel.is_some(),
            TextureKind::DensityMap => capabilities.density_map,
            TextureKind::Plain | TextureKind::Transient => false,
        };
        ensure!(offered, Unsupported, "this device cannot foveate `{name}` by a {kind:?} texture");
        Ok(())
    }

    fn layout(&self, name: &str, groups: &[&[BindingKind]], size: u32) -> Result<Arc<Layout>> {
        ensure!(groups.len() <= MAX_GROUPS, "`{name}` has more than {MAX_GROUPS} groups");
        ensure!(
            size <= MAX_CONSTANTS_SIZE && size.is_multiple_of(4),
            "the {size} bytes of constants of `{name}` must be a multiple of 4, up to 128"
        );
        self.0.adapter.limits.check_bindings(name, groups.iter().copied().flatten().copied())?;
        let mut layouts = self.0.layouts.lock();
        let same = |layout: &&Arc<Layout>| layout.constants_size == size && layout.groups == groups;
        if let Some(layout) = layouts.iter().find(same) {
            return Ok(layout.clone());
        }
        let raw = self.make(|device| device.create_layout(groups, size))?;
        let groups = groups.iter().map(|kinds| kinds.to_vec()).collect();
        Ok(layouts.push_mut(Arc::new(Layout { raw, groups, constants_size: size })).clone())
    }
}
