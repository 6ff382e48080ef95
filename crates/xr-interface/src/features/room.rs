use crate::{Availability, Pose, WorldOrigin};
use std::sync::Arc;

/// The floors, walls and tables of the real room. While tracking is on, and the runtime offers and
/// the user allows it, each frame has a [`Room`] as its [data](crate::FrameState::data).
#[doc(alias = "XR_EXT_spatial_plane_tracking")]
pub trait XRRoom: Send + Sync {
    /// Whether the room can be known.
    fn availability(&self) -> Availability;

    /// Starts or stops tracking. It holds for every later session too.
    fn set_tracking(&self, enabled: bool);
}

/// The event that says that a [`Room::revision`] is new.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoomChanged {}

/// The surfaces that are known in one frame.
#[derive(Clone, Debug)]
pub struct Room {
    surfaces: Arc<Vec<RoomSurface>>,
    origin: WorldOrigin,
    revision: u64,
}

impl Room {
    /// For implementations: surfaces in metres, in the space that `origin` takes to the world.
    pub fn new(surfaces: Arc<Vec<RoomSurface>>, origin: WorldOrigin, revision: u64) -> Self {
        Self { surfaces, origin, revision }
    }

    /// Each surface, in the world.
    pub fn surfaces(&self) -> impl Iterator<Item = RoomSurface> {
        self.surfaces.iter().map(|surface| RoomSurface {
            pose: self.origin.to_world(surface.pose),
            size: surface.size.map(|side| side * self.origin.scale),
            scale: self.origin.scale,
            ..surface.clone()
        })
    }

    /// Grows when a surface comes, goes, or changes its label or shape. Poses change without it.
    pub fn revision(&self) -> u64 {
        self.revision
    }
}

/// What a surface is known by, until it goes. After a lost session every surface is a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a plain number")]
pub struct SurfaceId(pub u64);

/// What a surface is part of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "XrSpatialPlaneSemanticLabelEXT")]
pub enum SurfaceLabel {
    /// Something else, or something that the runtime does not name.
    #[default]
    Other,
    /// The floor.
    Floor,
    /// A wall.
    Wall,
    /// The ceiling.
    Ceiling,
    /// The top of a table or a desk.
    Table,
}

/// A flat part of the room.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoomSurface {
    /// Which it is.
    pub id: SurfaceId,
    /// What it is.
    pub label: SurfaceLabel,
    /// Its centre. It lies in the XY plane, and faces +Z.
    pub pose: Pose,
    /// The sides of the rectangle that holds it, along X and Y.
    pub size: [f32; 2],
    outline: Arc<[[f32; 2]]>,
    scale: f32,
}

impl RoomSurface {
    /// For implementations: a surface in metres, with no label.
    pub fn new(id: SurfaceId, pose: Pose, size: [f32; 2], outline: Arc<[[f32; 2]]>) -> Self {
        Self { id, label: SurfaceLabel::Other, pose, size, outline, scale: 1.0 }
    }

    /// Its corners in the XY plane of its pose, anticlockwise. The outline may be concave.
    pub fn outline(&self) -> impl Iterator<Item = [f32; 2]> + Clone {
        self.outline.iter().map(|corner| corner.map(|length| length * self.scale))
    }

    /// Whether a point in the XY plane of its pose is inside its outline.
    pub fn contains(&self, [x, y]: [f32; 2]) -> bool {
        let edges = self.outline().zip(self.outline().cycle().skip(1));
        let crossings = edges.filter(|([from_x, from_y], [to_x, to_y])| {
            (*from_y > y) != (*to_y > y)
                && x < from_x + (y - from_y) / (to_y - from_y) * (to_x - from_x)
        });
        crossings.count() % 2 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notch_of_a_concave_outline_is_outside() {
        let corners = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
        let desk = RoomSurface::new(SurfaceId(1), Pose::IDENTITY, [2.0; 2], corners.into());
        let points = [[0.5, 1.5], [1.5, 0.5], [1.5, 1.5], [-0.1, 0.5]];
        assert_eq!(points.map(|point| desk.contains(point)), [true, true, false, false]);
    }
}
