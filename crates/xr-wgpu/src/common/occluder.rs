//! The real world's depth as a mesh, which hides what is behind real things.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use wgpu::hal::api::Vulkan;
use wgpu::naga::{back::spv, front::wgsl, valid};
use xr_interface::{AcquiredImage, EnvironmentDepth};

use super::{Gpu, Layout, wgpu};
use crate::vulkan::{Constants, DepthReader};

/// Points along each side of a camera's grid, a multiple of the shader's workgroup.
const SIDE: u32 = 128;
/// Real things are taken to be this much further away, so that what lies on them does not flicker.
const LEEWAY: f32 = 1.02;

/// The real world's surfaces, from [`Graphics::measure_occluder`](super::Graphics::measure_occluder).
#[derive(Clone)]
pub struct Occluder(Arc<Mesh>);

/// A pass's layout, its samples, and whether it has colour.
type Kind = (Layout, u32, bool);

struct Mesh {
    reader: DepthReader,
    chain: u64,
    points: wgpu::Buffer,
    reversed_depth: bool,
    pipelines: Mutex<HashMap<Kind, wgpu::RenderPipeline>>,
    gpu: Gpu,
}

impl Drop for Mesh {
    fn drop(&mut self) {
        self.gpu.wait_until_idle();
    }
}

debug_by_fields!(Occluder {});

impl Occluder {
    /// Submits the work that brings `known` up to date, or its successor if the images are new.
    pub(super) fn measure(
        known: Option<Self>,
        gpu: &Gpu,
        depth: &EnvironmentDepth,
        reversed_depth: bool,
    ) -> Result<Self> {
        gpu.check(&depth.image)?;
        let it = match known.filter(|it| it.0.chain == depth.image.chain().generation()) {
            Some(known) => known,
            None => Self::new(gpu, &depth.image, reversed_depth)?,
        };
        let mut constants = Constants::default();
        for (rows, view) in constants.chunks_mut(3).zip(&depth.views) {
            let [left, right, down, up] = view.fov.tangents();
            (rows[0], rows[2]) = (view.pose.orientation, [left, down, right, up]);
            rows[1][..3].copy_from_slice(&view.pose.position);
        }
        constants[6] = [depth.distances[0], depth.distances[1], LEEWAY, 1.0].map(f32::recip);

        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        // SAFETY: the encoder is new, and the image is lent. Its chain is kept for the GPU below.
        unsafe {
            encoder.as_hal_mut::<Vulkan, _, _>(|raw| {
                let (image, groups) = (depth.image.index(), [SIDE / 8, SIDE / 8, 2]);
                raw.map(|raw| it.0.reader.record(raw.raw_handle(), image, &constants, groups))
            })
        };
        gpu.queue().submit([encoder.finish()]);
        gpu.keep(depth.image.chain());
        Ok(it)
    }

    fn new(gpu: &Gpu, image: &AcquiredImage, reversed_depth: bool) -> Result<Self> {
        let points = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("occluder"),
            size: u64::from(2 * SIDE * SIDE) * size_of::<[f32; 4]>() as u64,
            usage: wgpu::BufferUsages::STORAGE,
            // Otherwise wgpu would clear it on first use, after we have written it.
            mapped_at_creation: true,
        });
        points.unmap();

        let module = wgsl::parse_str(&with_side(include_str!("occluder_mesh.wgsl")))?;
        let info = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all())
            .validate(&module)?;
        let code = spv::write_vec(&module, &info, &Default::default(), None)?;
        // SAFETY: nothing is destroyed through the two. The mesh holds the device and the buffer,
        // and waits for the GPU before it drops the reader.
        let reader = unsafe {
            let raw = gpu.device().as_hal::<Vulkan>().zip(points.as_hal::<Vulkan>());
            let (device, output) = raw.context("environment depth needs Vulkan")?;
            DepthReader::new(
                device.raw_device(),
                &code,
                image.chain().images(),
                output.raw_handle(),
            )?
        };
        let (chain, pipelines, gpu) = (image.chain().generation(), Mutex::default(), gpu.clone());
        Ok(Self(Arc::new(Mesh { reader, chain, points, reversed_depth, pipelines, gpu })))
    }

    /// Draws it for one view, in a pass whose only attachment is `depth`. `camera` is a uniform of at
    /// least 256 bytes, which begins with the matrix from the world to that view's clip space.
    pub fn draw_depth(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        depth: &wgpu::Texture,
        camera: wgpu::BufferBinding<'_>,
        view: usize,
    ) {
        let (format, reversed_depth) = (depth.format(), self.0.reversed_depth);
        let layout = Layout { color: format, depth: format, reversed_depth, multiview_mask: None };
        self.draw(pass, (layout, depth.sample_count(), false), camera, view);
    }

    pub(super) fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        kind: Kind,
        cameras: wgpu::BufferBinding<'_>,
        first_view: usize,
    ) {
        let (device, mut pipelines) = (self.0.gpu.device(), self.0.pipelines.lock());
        let pipeline = pipelines.entry(kind).or_insert_with(|| create_pipeline(device, kind));
        let entries =
            [(0, wgpu::BindingResource::Buffer(cameras)), (1, self.0.points.as_entire_binding())];
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..(SIDE - 1) * (2 * SIDE + 2), first_view as u32..first_view as u32 + 1);
    }
}

fn with_side(source: &str) -> String {
    format!("const SIDE = {SIDE}u;\n{source}")
}

fn create_pipeline(
    device: &wgpu::Device,
    (layout, count, has_color): Kind,
) -> wgpu::RenderPipeline {
    let source = layout.wgsl(&with_side(include_str!("occluder.wgsl")));
    let color =
        wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..layout.color.into() };
    let targets = [Some(color)];
    super::target::create_pipeline(device, &source, &[], &targets[..usize::from(has_color)], |it| {
        it.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        (it.depth_stencil, it.multiview_mask) =
            (Some(layout.depth_stencil()), layout.multiview_mask);
        it.multisample.count = count;
    })
}
