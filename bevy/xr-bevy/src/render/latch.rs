//! Samples the head again when Bevy has recorded the frame, and rewrites the eyes' matrices.

use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::prelude::*;
use bevy::render::camera::TemporalJitter;
use bevy::render::renderer::{PendingCommandBuffers, RenderQueue};
use bevy::render::view::{ExtractedView, ViewUniformOffset, ViewUniforms};
use xr_driver::Destination;
use xr_interface::{MAX_VIEWS, Pose};

use super::Begun;
use crate::XRLaunch;
use crate::plugin::Settings;
use crate::turn::Turn;

pub(super) fn latch(
    (launch, settings, turn): (Res<XRLaunch>, Res<Settings>, Res<Turn>),
    (mut begun, mut pending): (ResMut<Begun>, ResMut<PendingCommandBuffers>),
    (uniforms, queue): (Res<ViewUniforms>, Res<RenderQueue>),
    // Bevy keeps the earlier pose for the next frame's motion vectors, which would then be wrong.
    eyes: Query<
        (&ExtractedView, &ViewUniformOffset),
        (Without<MotionVectorPrepass>, Without<TemporalJitter>),
    >,
) {
    let (Some(xr), Some(frame), Some(margin), Some(buffer)) =
        (&launch.xr, &mut begun.0, settings.latch, uniforms.uniforms.buffer())
    else {
        return;
    };
    if turn.destination != Destination::Headset || !turn.eyes.iter().all(|&it| eyes.contains(it)) {
        return;
    }
    // Most of wgpu's work is done when an encoder is finished, so that comes first.
    let finished: Vec<_> = pending.finish().collect();
    pending.push(finished);

    let before: [_; MAX_VIEWS] =
        std::array::from_fn(|index| frame.views.get(index).map_or(Pose::IDENTITY, |it| it.pose));
    if !xr.late_latch(frame, margin) {
        return;
    }
    for ((&eye, view), before) in turn.eyes.iter().zip(&frame.views).zip(before) {
        let Ok((eye, place)) = eyes.get(eye) else { continue };
        let movement = Mat4::from_cols_array_2d(&(before.inverse() * view.pose).matrix());
        let world_from_view = eye.world_from_view.to_matrix() * movement;
        let (view_from_world, view_from_clip) =
            (world_from_view.inverse(), eye.clip_from_view.inverse());
        let clip_from_world = eye.clip_from_view * view_from_world;
        // The start of Bevy's `ViewUniform`, which ends in the three numbers of the position.
        let start = [
            clip_from_world,
            clip_from_world,
            world_from_view * view_from_clip,
            world_from_view,
            view_from_world,
            eye.clip_from_view,
            view_from_clip,
            Mat4::from_cols(world_from_view.w_axis, Vec4::ZERO, Vec4::ZERO, Vec4::ZERO),
        ];
        let length = 7 * size_of::<Mat4>() + size_of::<Vec3>();
        queue.write_buffer(buffer, place.offset.into(), &bytemuck::bytes_of(&start)[..length]);
    }
}
