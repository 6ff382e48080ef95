use super::Grabbable;
use crate::WorldPose;
use bevy_ecs::prelude::*;
use glam::Vec3;

/// An entity's shape about its [`WorldPose`]. Hands reach for it, and it stops rays and teleport
/// arcs unless it is being held.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(WorldPose)]
#[non_exhaustive]
pub enum Bounds {
    /// A sphere of this radius.
    Sphere(f32),
    /// A box that reaches this far from its centre along each axis.
    Box(Vec3),
}

/// Where a ray meets an entity's [`Bounds`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The entity.
    pub entity: Entity,
    /// The point, in the world.
    pub point: Vec3,
    /// The surface's normal there.
    pub normal: Vec3,
    /// How far along the ray it is.
    pub distance: f32,
}

impl Bounds {
    /// The distance from a point to the shape, which is negative inside it.
    pub(super) fn distance(self, pose: WorldPose, point: Vec3) -> f32 {
        match self {
            Self::Sphere(radius) => point.distance(pose.position) - radius,
            Self::Box(half_size) => {
                let beyond = pose.inverse().transform_point(point).abs() - half_size;
                beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
            }
        }
    }

    /// The distance and normal at which a ray in the shape's own frame enters it.
    fn entry(self, start: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let (distance, normal) = match self {
            Self::Sphere(radius) => {
                let closest = -start.dot(direction);
                let miss = (start + direction * closest).length_squared();
                // The root is NaN for a ray that passes by.
                let distance = closest - (radius * radius - miss).sqrt();
                (distance, (start + direction * distance) / radius)
            }
            Self::Box(half_size) => {
                let ahead = half_size * direction.signum();
                let (enter, leave) = ((-ahead - start) / direction, (ahead - start) / direction);
                if enter.max_element() > leave.min_element() {
                    return None;
                }
                (enter.max_element(), -Vec3::AXES[enter.max_position()] * direction.signum())
            }
        };
        (distance >= 0.0).then_some((distance, normal))
    }
}

pub(super) type Solid = (Entity, &'static Bounds, &'static WorldPose, Option<&'static Grabbable>);

/// The first solid that a ray of unit `direction` enters within `length`.
pub(super) fn cast<'a>(
    solids: impl IntoIterator<Item = (Entity, &'a Bounds, &'a WorldPose, Option<&'a Grabbable>)>,
    start: Vec3,
    direction: Vec3,
    length: f32,
) -> Option<Hit> {
    let hits = solids.into_iter().filter_map(|(entity, bounds, pose, grabbable)| {
        if grabbable.is_some_and(|grabbable| grabbable.holder().is_some()) {
            return None;
        }
        let local = pose.inverse();
        let (distance, normal) =
            bounds.entry(local.transform_point(start), local.rotation * direction)?;
        let point = start + direction * distance;
        (distance <= length).then(|| Hit {
            entity,
            point,
            normal: pose.rotation * normal,
            distance,
        })
    });
    hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
}
