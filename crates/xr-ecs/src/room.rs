//! The real room's surfaces as entities.

use crate::{Bounds, WorldPose, XRFrame, XRSystem};
use bevy_ecs::prelude::*;
use glam::Vec3;
use std::ops::Deref;
use xr_interface::{FrameState, Room, RoomSurface, XRRoom};

/// Half the thickness of a surface's [`Bounds`], in world units.
const HALF_THICKNESS: f32 = 0.001;

/// While a world has this resource, the room is tracked, and has an entity for each [`RealSurface`].
#[derive(Resource, Clone, Copy, Debug, Default)]
#[expect(clippy::exhaustive_structs, reason = "it only marks")]
pub struct RealRoom;

/// A floor, wall or table, which reads as a [`RoomSurface`]. Its entity has its [`WorldPose`], and
/// the [`Bounds`] of its rectangle, so pointers stop at it.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct RealSurface(RoomSurface);

impl Deref for RealSurface {
    type Target = RoomSurface;

    fn deref(&self) -> &RoomSurface {
        &self.0
    }
}

pub(crate) fn follow_room(
    (xr, frame): (Res<XRSystem>, Res<XRFrame>),
    (wanted, mut is_on): (Option<Res<RealRoom>>, Local<bool>),
    mut entities: Query<(Entity, &mut RealSurface, &mut WorldPose, &mut Bounds)>,
    mut commands: Commands,
) {
    if std::mem::replace(&mut *is_on, wanted.is_some()) != *is_on
        && let Some(room) = xr.get().and_then(|xr| xr.feature::<dyn XRRoom>())
    {
        room.set_tracking(*is_on);
    }
    let room = frame.state().and_then(FrameState::data::<Room>).filter(|_| *is_on);
    let surfaces = || room.into_iter().flat_map(Room::surfaces);
    let bounds = |it: &RoomSurface| Vec3::new(it.size[0] / 2.0, it.size[1] / 2.0, HALF_THICKNESS);
    for (entity, mut known, mut pose, mut extent) in &mut entities {
        match surfaces().find(|surface| surface.id == known.id) {
            Some(surface) if surface == known.0 => {}
            Some(surface) => {
                (*pose, *extent) = (surface.pose.into(), Bounds::Box(bounds(&surface)));
                known.0 = surface;
            }
            None => commands.entity(entity).despawn(),
        }
    }
    for new in surfaces().filter(|surface| entities.iter().all(|it| it.1.id != surface.id)) {
        commands.spawn((WorldPose::from(new.pose), Bounds::Box(bounds(&new)), RealSurface(new)));
    }
}
