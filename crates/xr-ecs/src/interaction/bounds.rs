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

type SolidItem<'a> = (Entity, &'a Bounds, &'a WorldPose, Option<&'a Grabbable>);

/// Those that are part of the scenery, and so cannot be moved out of the way.
pub(super) fn fixed<'a>(
    solids: impl IntoIterator<Item = SolidItem<'a>>,
) -> impl Iterator<Item = SolidItem<'a>> {
    solids.into_iter().filter(|(.., grabbable)| grabbable.is_none())
}

/// The wall that a hand has gone into or through to reach `hit`: it hides both from the head.
pub(super) fn wall_before<'a>(
    solids: impl IntoIterator<Item = SolidItem<'a>>,
    [head, hand]: [Vec3; 2],
    hit: Hit,
) -> Option<Hit> {
    let hides = |solid, point: Vec3| {
        let (direction, length) = (point - head).normalize_and_length();
        cast([solid], head, direction, length)
    };
    let others = fixed(solids).filter(|(entity, ..)| *entity != hit.entity);
    let walls = others.filter_map(|it| hides(it, hand).filter(|_| hides(it, hit.point).is_some()));
    walls.min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|wall| Hit { distance: 0.0, ..wall })
}

/// The first solid that a ray of unit `direction` enters within `length`.
pub(super) fn cast<'a>(
    solids: impl IntoIterator<Item = SolidItem<'a>>,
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
