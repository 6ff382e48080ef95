//! Starts each eye's depth from the real world's, so that real things hide the scene.

use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ViewDepthStencilTexture, ViewUniformOffset, ViewUniforms};
use xr_wgpu::wgpu30::{Occluder, wgpu};

use super::{Begun, Submitter, submit};
use crate::XRLaunch;
use crate::plugin::Stage;
use crate::turn::Turn;

/// Whether real things hide the scene while the real world shows, where the runtime measures their
/// depth. It is off at first.
#[derive(Resource, ExtractResource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[extract_app(RenderApp)]
#[non_exhaustive]
pub struct XROcclusion {
    /// Whether they do.
    pub enabled: bool,
}

impl XROcclusion {
    /// They hide it.
    pub const ON: Self = Self { enabled: true };
    /// They do not.
    pub const OFF: Self = Self { enabled: false };
}

#[derive(Resource, Default)]
struct Measured(Option<Occluder>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<XROcclusion>().add_plugins(ExtractResourcePlugin::<XROcclusion>::default());
    let first = draw.before(Core3dSystems::Prepass).before(Core3dSystems::MainPass);
    app.sub_app_mut(RenderApp)
        .init_resource::<XROcclusion>()
        .init_resource::<Measured>()
        .add_systems(Stage::Begin, measure.after(submit::begin))
        .add_systems(Core3d, first.after(super::mask::draw));
}

fn measure(
    (launch, wanted): (Res<XRLaunch>, Res<XROcclusion>),
    (mut submitter, mut begun, mut measured): (ResMut<Submitter>, ResMut<Begun>, ResMut<Measured>),
) {
    let frame = launch.xr.as_deref().zip(begun.0.as_mut()).filter(|_| wanted.enabled);
    measured.0 = frame.and_then(|frame| submitter.measure_occluder(frame));
}

fn draw(
    (measured, turn, uniforms): (Res<Measured>, Res<Turn>, Res<ViewUniforms>),
    eye: ViewQuery<(&ViewDepthStencilTexture, &ViewUniformOffset)>,
    mut context: RenderContext,
) {
    let (Some(occluder), Some(buffer)) = (&measured.0, uniforms.uniforms.buffer()) else { return };
    let Some(view) = turn.eyes.iter().position(|&it| it == eye.entity()) else { return };
    let (depth, place) = eye.into_inner();
    // Bevy's own uniform, which late latching rewrites.
    let camera = wgpu::BufferBinding {
        buffer,
        offset: place.offset.into(),
        size: wgpu::BufferSize::new(256),
    };
    let mut pass = super::depth_pass(&mut context, depth, "occlusion");
    occluder.draw_depth(&mut pass, depth.texture(), camera, view);
}
