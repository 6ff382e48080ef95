//! The submitting half, in the render world.

mod copy;
mod device;
mod latch;
mod mask;
mod mirror;
mod occlusion;
mod panics;
mod submit;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::renderer::{RenderContext, RenderGraphSystems};
use bevy::render::sync_world::RenderEntity;
use bevy::render::texture::OutputColorAttachment;
use bevy::render::view::{
    ViewDepthStencilTexture, ViewTargetAttachments, prepare_view_attachments, prepare_view_targets,
};
use bevy::render::{Render, RenderApp, RenderScheduleOrder, RenderStartup, RenderSystems};
use xr_interface::BegunFrame;
use xr_wgpu::wgpu30::wgpu;

use self::device::DeviceNumber;
pub(crate) use self::device::default_config;
pub use self::occlusion::XROcclusion;
pub(crate) use self::submit::Submitter;
use crate::plugin::Stage;
use crate::turn::Turn;

/// The frame that is being drawn.
#[derive(Resource, Default)]
struct Begun(Option<BegunFrame>);

pub(crate) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).add_schedule(Stage::Begin.schedule());
    app.add_plugins((
        copy::plugin,
        device::plugin,
        mask::plugin,
        mirror::plugin,
        occlusion::plugin,
    ));
    let render = app.sub_app_mut(RenderApp);
    render.init_resource::<Turn>().init_resource::<Begun>();
    render.world_mut().resource_mut::<RenderScheduleOrder>().insert_before(First, Stage::Begin);
    render.add_systems(Stage::Begin, (submit::begin, mirror::update).chain());
    render.add_systems(RenderStartup, panics::watch);
    let attaching = attach_eyes.after(prepare_view_attachments).before(prepare_view_targets);
    render.add_systems(Render, attaching.in_set(RenderSystems::PrepareViews));
    // Its systems run in turn anyway, and XR's calls must come from the render thread.
    render
        .edit_schedule(RenderGraph, |graph| _ = graph.set_executor(SingleThreadedExecutor::new()));
    let latching =
        latch::latch.after(RenderGraphSystems::Render).before(RenderGraphSystems::Submit);
    let ending = submit::end.in_set(RenderGraphSystems::Finish).after(RenderGraphSystems::Submit);
    render.add_systems(RenderGraph, (latching, ending));

    let mut extract = render.take_extract().expect("the render app extracts");
    render.set_extract(move |main, render| {
        device::extract(main, render, &mut extract);
        let mut turn = std::mem::take(&mut *main.resource_mut::<Turn>());
        let synced = |eye: &Entity| main.get::<RenderEntity>(*eye).map(|it| it.id());
        turn.eyes = turn.eyes.iter().filter_map(synced).collect();
        render.insert_resource(turn);
    });
}

/// Bevy draws no camera that lacks an output, although an eye never writes to its own.
fn attach_eyes(
    (turn, targets): (Res<Turn>, Res<ManualTextureViews>),
    cameras: Query<&ExtractedCamera>,
    mut attachments: ResMut<ViewTargetAttachments>,
) {
    use bevy::camera::NormalizedRenderTarget::TextureView;

    for camera in turn.eyes.iter().filter_map(|&eye| cameras.get(eye).ok()) {
        if let Some(TextureView(handle)) = camera.target
            && let Some(target) = targets.get(&handle)
        {
            let output =
                OutputColorAttachment::new(target.texture_view.clone(), target.view_format);
            attachments.insert(TextureView(handle), output);
        }
    }
}

/// The first use of the attachment in a frame clears it.
fn depth_pass<'a>(
    context: &'a mut RenderContext,
    depth: &ViewDepthStencilTexture,
    label: &str,
) -> wgpu::RenderPass<'a> {
    context.command_encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        depth_stencil_attachment: Some(depth.get_attachment(wgpu::StoreOp::Store)),
        ..default()
    })
}

fn always_writing(format: wgpu::TextureFormat) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(true),
        depth_compare: Some(wgpu::CompareFunction::Always),
        stencil: default(),
        bias: default(),
    }
}
