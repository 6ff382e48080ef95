//! Puts the pixels that the lenses hide on the near plane, where they fail every later depth test.

use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::render_resource::Buffer;
use bevy::render::renderer::{RenderContext, RenderDevice, ViewQuery};
use bevy::render::view::ViewDepthStencilTexture;
use bevy::render::{GpuResourceAppExt, RenderApp};
use xr_interface::{Fov, HiddenAreaMesh, MAX_VIEWS};
use xr_wgpu::wgpu30::wgpu;

use super::Begun;
use crate::XRLaunch;
use crate::plugin::Settings;
use crate::turn::Turn;

const SHADER: &str = "@vertex fn main(@location(0) at: vec2f) -> @builtin(position) vec4f {
    return vec4f(at, 1.0, 1.0);
}";

#[derive(Resource, Default)]
pub(super) struct Masks {
    /// By the number of samples.
    pipelines: bevy::platform::collections::HashMap<u32, wgpu::RenderPipeline>,
    /// Each view's triangles, with the revision and the field of view that they are for.
    meshes: [Option<((u64, Fov), Option<Buffer>)>; MAX_VIEWS],
}

pub(super) fn plugin(app: &mut App) {
    if app.world().resource::<Settings>().masks {
        let first = draw.before(Core3dSystems::Prepass).before(Core3dSystems::MainPass);
        app.sub_app_mut(RenderApp).init_gpu_resource::<Masks>().add_systems(Core3d, first);
    }
}

pub(super) fn draw(
    (launch, turn, begun): (Res<XRLaunch>, Res<Turn>, Res<Begun>),
    eye: ViewQuery<&ViewDepthStencilTexture>,
    masks: ResMut<Masks>,
    mut context: RenderContext,
) {
    let (Some(xr), Some(frame)) = (&launch.xr, &begun.0) else { return };
    let Some(index) = turn.eyes.iter().position(|&it| it == eye.entity()) else { return };
    let Some(view) = frame.views.get(index).filter(|_| turn.eyes.len() == frame.views.len()) else {
        return;
    };
    let (device, masks) = (context.render_device().clone(), masks.into_inner());
    let key = (frame.hidden_area_revision, view.fov);
    masks.meshes[index].take_if(|(known, _)| *known != key);
    let create = || (key, xr.hidden_area(index).and_then(|it| upload(&device, &it, view.fov)));
    let (_, Some(triangles)) = masks.meshes[index].get_or_insert_with(create) else { return };

    let depth = eye.into_inner();
    let samples = depth.texture().sample_count();
    let create = || create_pipeline(device.wgpu_device(), samples);
    let mut pass = super::depth_pass(&mut context, depth, "hidden area");
    pass.set_pipeline(masks.pipelines.entry(samples).or_insert_with(create));
    pass.set_vertex_buffer(0, *triangles.slice(..));
    pass.draw(0..(triangles.size() / size_of::<Vec2>() as u64) as u32, 0..1);
}

fn upload(device: &RenderDevice, mesh: &HiddenAreaMesh, fov: Fov) -> Option<Buffer> {
    let [left, right, down, up] = fov.tangents();
    let (low, high) = (Vec2::new(left, down), Vec2::new(right, up));
    let corners = mesh.indices.iter().map(|&index| Vec2::from(mesh.vertices[index as usize]));
    let in_clip_space = |corner: Vec2| ((corner - low) / (high - low) * 2.0 - 1.0).to_array();
    let corners: Vec<_> = corners.map(in_clip_space).collect();
    (!corners.is_empty()).then(|| {
        device.create_buffer_with_data(&wgpu::util::BufferInitDescriptor {
            label: Some("hidden area"),
            contents: bytemuck::cast_slice(&corners),
            usage: wgpu::BufferUsages::VERTEX,
        })
    })
}

fn create_pipeline(device: &wgpu::Device, samples: u32) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let corners = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vec2>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x2],
    };
    let buffers = &[Some(corners)];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("hidden area"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: default(),
            buffers,
        },
        primitive: default(),
        depth_stencil: Some(super::always_writing(CORE_3D_DEPTH_FORMAT)),
        multisample: wgpu::MultisampleState { count: samples, ..default() },
        fragment: None,
        multiview_mask: None,
        cache: None,
    })
}
