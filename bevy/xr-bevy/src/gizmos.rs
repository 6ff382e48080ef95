//! Draws the hands, their rays and the teleport arc, so that an app needs no models to start with.

use bevy::color::palettes::basic::{AQUA, GRAY, LIME, WHITE};
use bevy::gizmos::GizmoPlugin;
use bevy::prelude::*;
use xr_ecs::{Pointer, Teleporter, TrackedHand, Tracking, XRFrame};

use crate::transforms::rig_movement;
use crate::{RigPart, XRRig};

/// The length of a space's axes, and of a ray that meets nothing, in real metres.
const AXIS: f32 = 0.05;
const RAY: f32 = 0.5;

/// The gizmos of tracked spaces, joints, rays and arcs. Switch them off in `GizmoConfigStore`.
#[derive(Debug, Default, Reflect, GizmoConfigGroup)]
#[expect(clippy::exhaustive_structs, reason = "a marker")]
pub struct XRGizmos;

pub(crate) fn plugin(app: &mut App) {
    if app.is_plugin_added::<GizmoPlugin>() {
        app.init_gizmo_group::<XRGizmos>();
        app.add_systems(PostUpdate, draw.after(TransformSystems::Propagate));
    }
}

fn draw(
    mut gizmos: Gizmos<XRGizmos>,
    frame: Res<XRFrame>,
    rig: Single<&GlobalTransform, With<XRRig>>,
    spaces: Query<(&GlobalTransform, &Tracking, Option<&RigPart>, Option<&Pointer>)>,
    teleporters: Query<&Teleporter>,
    hands: Query<&TrackedHand>,
) {
    let Some(frame) = frame.state() else { return };
    let (movement, scale) = (rig_movement(frame, &rig), frame.origin.scale);

    for (&place, _, part, pointer) in spaces.iter().filter(|(_, it, ..)| it.is_valid()) {
        if let Some(pointer) = pointer {
            let (length, color) =
                pointer.hit().map_or((RAY * scale, GRAY), |it| (it.distance, AQUA));
            gizmos.ray(place.translation(), place.forward() * length, color);
        } else if part != Some(&RigPart::Head) {
            gizmos.axes(place, AXIS);
        }
    }
    for teleporter in &teleporters {
        let color = if teleporter.target().is_some() { LIME } else { GRAY };
        gizmos.linestrip(teleporter.arc().iter().map(|&it| movement.transform_point(it)), color);
    }
    for joint in hands.iter().filter_map(TrackedHand::joints).flat_map(|hand| &hand.joints) {
        let centre = movement.transform_point(joint.pose.position.into());
        gizmos.sphere(centre, joint.radius, WHITE).resolution(8);
    }
}
