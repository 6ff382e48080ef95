//! Joins xr-ecs's `WorldPose` to Bevy's `Transform`.
//!
//! A pose is read from the transforms at the end of a frame, and written back at the start of the
//! next if tracking or an interaction has changed it. The rig's parts so get their poses within the
//! rig, and move with it in the very frame in which it moves.

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use xr_ecs::{Grabber, WorldPose, XROrigin, XRSystems};
use xr_interface::FrameState;

use crate::plugin::Stage;

/// The pose that the entity's `Transform` stands for. Writing that back would only add rounding.
#[derive(Component, Default)]
struct Known(WorldPose);

pub(crate) fn plugin(app: &mut App) {
    app.register_required_components::<WorldPose, Transform>()
        .register_required_components::<WorldPose, Known>()
        .add_systems(Stage::Wait, read_new.before(XRSystems::Track))
        .add_systems(Stage::Wait, write.after(XRSystems::Interact))
        .add_systems(Stage::Apply, read.before(XRSystems::Apply))
        .add_systems(
            PostUpdate,
            carry.after(bevy::app::AnimationSystems).before(TransformSystems::Propagate),
        );
}

pub(crate) fn pose_of(transform: &GlobalTransform) -> WorldPose {
    let (_, rotation, position) = transform.to_scale_rotation_translation();
    WorldPose { position, rotation: rotation.normalize() }
}

/// Takes a pose of the frame's, which was located before the rig moved, to where the rig is now.
pub(crate) fn rig_movement(frame: &FrameState, rig: &GlobalTransform) -> WorldPose {
    pose_of(rig) * WorldPose::from(frame.origin.pose).inverse()
}

fn place(transform: &mut Transform, pose: WorldPose, parent: Option<GlobalTransform>) {
    let parent = parent.unwrap_or_default();
    transform.translation = parent.affine().inverse().transform_point3(pose.position);
    transform.rotation = pose_of(&parent).rotation.inverse() * pose.rotation;
}

fn read(
    mut moved: Query<
        (&GlobalTransform, &mut WorldPose, &mut Known, Option<&mut XROrigin>),
        Or<(Changed<GlobalTransform>, Added<Known>)>,
    >,
) {
    for (transform, mut pose, mut known, origin) in &mut moved {
        known.0 = pose_of(transform);
        pose.set_if_neq(known.0);
        if let Some(mut origin) = origin {
            origin.scale = transform.scale().y;
        }
    }
}

/// One that was spawned since the last `read` would seem to be at the world's origin.
fn read_new(
    mut spawned: Query<(Entity, &mut WorldPose, &mut Known), Added<Known>>,
    transforms: TransformHelper,
) {
    for (entity, mut pose, mut known) in spawned.iter_mut().filter(|it| *it.1 == it.2.0) {
        if let Ok(transform) = transforms.compute_global_transform(entity) {
            known.0 = pose_of(&transform);
            *pose = known.0;
        }
    }
}

fn write(
    mut posed: Query<
        (&WorldPose, &mut Known, &mut Transform, Option<&ChildOf>),
        Changed<WorldPose>,
    >,
    parents: Query<&GlobalTransform>,
) {
    for (&pose, mut known, mut transform, parent) in &mut posed {
        if std::mem::replace(&mut known.0, pose) != pose {
            let parent = parent.and_then(|it| parents.get(it.parent()).ok());
            place(&mut transform, pose, parent.copied());
        }
    }
}

/// What a hand holds is no child of it, and would trail a frame behind a moving rig.
fn carry(
    hands: Query<(Entity, &Grabber, &WorldPose)>,
    objects: Query<(&WorldPose, Option<&ChildOf>)>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) {
    for (hand, grabber, located) in &hands {
        let Some(object) = grabber.held() else { continue };
        let Ok((&pose, parent)) = objects.get(object) else { continue };
        let helper = transforms.p0();
        let Ok(now) = helper.compute_global_transform(hand) else { continue };
        let parent = parent.and_then(|it| helper.compute_global_transform(it.parent()).ok());
        if let Ok(mut transform) = transforms.p1().get_mut(object) {
            place(&mut transform, pose_of(&now) * (located.inverse() * pose), parent);
        }
    }
}
