//! The mask over the pixels that the lenses never show.

use crate::{PassContext, PassSetup, PipelineCache, Result};
use rhi::{Buffer, BufferUsage, Compare, Encoder, RenderPass, Shader, VertexFormat, VertexLayout};
use std::ops::Range;
use xr_interface::{FrameState, MAX_VIEWS, XRSystemInterface};

const SHADER: &str = include_str!("../shaders/hidden_area.wgsl");

/// What a draw of the mask leaves behind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    /// The nearest depth, which every later draw fails against. It runs no fragment shader.
    Near,
    /// The same, and black over a background of another colour.
    NearAndBlack,
    /// The farthest depth, so that the runtime does not reproject a wall in front of the eye.
    Far,
}

#[derive(Default)]
pub(super) struct HiddenArea {
    revision: Option<u64>,
    vertices: Option<Buffer>,
    /// Where each view's vertices start, and where the last one's end.
    starts: [u32; MAX_VIEWS + 1],
    shader: Option<Shader>,
    pipelines: PipelineCache<Mark>,
}

impl HiddenArea {
    /// Fetches the meshes again if they may have changed.
    #[inline(never)]
    pub(super) fn update(
        &mut self,
        encoder: &mut Encoder,
        xr: &dyn XRSystemInterface,
        frame: &FrameState,
    ) -> Result<()> {
        if self.revision == Some(frame.hidden_area_revision) {
            return Ok(());
        }
        let mut vertices = Vec::new();
        let mut starts = [0; MAX_VIEWS + 1];
        for view in 0..MAX_VIEWS {
            if let Some(mesh) = xr.hidden_area(view).filter(|_| view < frame.views.len()) {
                for triangle in mesh.indices.chunks_exact(3) {
                    let corners = triangle.iter().map(|&index| mesh.vertices.get(index as usize));
                    if corners.clone().all(|corner| corner.is_some()) {
                        vertices.extend(corners.flatten().map(|&[x, y]| [x, y, view as f32]));
                    }
                }
            }
            starts[view + 1] = vertices.len() as u32;
        }
        let upload = || encoder.create_buffer_with("hidden area", BufferUsage::VERTEX, &vertices);
        self.vertices = (!vertices.is_empty()).then(upload).transpose()?;
        (self.starts, self.revision) = (starts, Some(frame.hidden_area_revision));
        Ok(())
    }

    pub(super) fn covers_any(&self, views: &Range<usize>) -> bool {
        self.starts[views.start] < self.starts[views.end]
    }

    /// `context` is that of `BeginXRViewPass`, in the render pass to mask.
    #[inline(never)]
    pub(super) fn draw(
        &mut self,
        pass: &mut RenderPass<'_>,
        context: &PassContext<'_>,
        mark: Mark,
    ) -> Result<()> {
        const CORNERS: [VertexLayout<'_>; 1] =
            [VertexLayout::new(12, &[(0, VertexFormat::Float32x3, 0)])];

        let Some(vertices) = &self.vertices else { return Ok(()) };
        let shader = match &mut self.shader {
            Some(shader) => shader,
            empty => empty.insert(PassSetup::of(context).shader(SHADER)?),
        };
        let describe = |mark| {
            // Runtimes wind these triangles either way, so nothing is culled.
            let mut descriptor = context
                .pipeline(shader)
                .vertex_buffers(&CORNERS)
                .constants_size(4)
                .depth_write(true);
            descriptor.fragment = descriptor.fragment.filter(|_| mark == Mark::NearAndBlack);
            // Writing depth with no test can switch a GPU's coarse depth culling off for the rest of
            // the pass, so only the last mark does it.
            if mark == Mark::Far {
                descriptor.depth_compare = Compare::Always;
            }
            descriptor
        };
        if self.pipelines.is_due(context) && context.layout.color.is_some() {
            for mark in [Mark::Near, Mark::NearAndBlack] {
                self.pipelines.get(context, mark, &describe(mark))?;
            }
        }
        context.bind(pass, self.pipelines.get(context, mark, &describe(mark))?);
        pass.set_constants(&if mark == Mark::Far { 0.0f32 } else { 1.0 });
        pass.set_vertex_buffer(0, vertices, 0);
        pass.draw(self.starts[context.views.start]..self.starts[context.views.end], 0..1);
        Ok(())
    }
}
