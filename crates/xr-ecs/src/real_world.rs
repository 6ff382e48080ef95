//! The real room's surfaces as entities, and entities that stay put in it.

use crate::{Bounds, WorldPose, XRFrame, XRSystem, XRSystems};
use bevy_ecs::prelude::*;
use glam::Vec3;
use std::{fmt, ops::Deref, sync::Arc};
use xr_interface::{
    Anchor, AnchorUuid, Error, FrameState, Pending, Result, Room, RoomSurface, SpaceId, XRAnchors,
    XRRoom, XRSystemInterface,
};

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

/// Keeps an entity's [`WorldPose`] at a place in the real world, in this run and in later ones.
///
/// Removing it frees the entity, and leaves the anchor [persisted](XRAnchors::erase).
#[derive(Component, Default)]
#[require(WorldPose)]
pub struct WorldAnchor {
    uuid: Option<AnchorUuid>,
    finding: Option<Pending<Anchor>>,
    persisting: Option<Pending<AnchorUuid>>,
    found: Option<Found>,
    is_located: bool,
    error: Option<Error>,
}

struct Found(Arc<dyn XRSystemInterface>, Anchor, SpaceId);

impl Drop for Found {
    fn drop(&mut self) {
        self.0.destroy_space(self.2);
        self.0.feature::<dyn XRAnchors>().inspect(|anchors| anchors.destroy(self.1));
    }
}

impl WorldAnchor {
    /// A new anchor where the entity is, which is then persisted.
    pub fn here() -> Self {
        Self::default()
    }

    /// The anchor of an earlier run.
    pub fn load(uuid: AnchorUuid) -> Self {
        Self { uuid: Some(uuid), ..Self::default() }
    }

    /// What to save for [`load`](Self::load), once it has been persisted.
    pub fn uuid(&self) -> Option<AnchorUuid> {
        self.uuid
    }

    /// Whether the entity's pose is the anchor's in this frame. Otherwise it is left alone.
    pub fn is_located(&self) -> bool {
        self.is_located
    }

    /// Why it could not be made, loaded or persisted.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Starts the next request or takes in an answer, and says whether anything has changed.
    fn advance(
        &mut self,
        xr: &Arc<dyn XRSystemInterface>,
        frame: &FrameState,
        pose: WorldPose,
    ) -> Result<bool> {
        let anchors =
            || xr.feature::<dyn XRAnchors>().ok_or_else(|| Error::unimplemented("anchors"));
        if let Some(uuid) = self.persisting.as_mut().and_then(Pending::take) {
            (self.persisting, self.uuid) = (None, Some(uuid?));
            return Ok(true);
        }
        if self.found.is_none() && self.finding.is_none() {
            self.finding = Some(match self.uuid {
                Some(uuid) => anchors()?.load(uuid),
                None => anchors()?.create(frame, pose.into()),
            });
        }
        if let Some(anchor) = self.finding.as_mut().and_then(Pending::take).transpose()? {
            self.found = Some(Found(xr.clone(), anchor, xr.create_space(anchor.into())?));
            self.finding = None;
            if self.uuid.is_none() {
                self.persisting = Some(anchors()?.persist(anchor));
            }
        }
        Ok(false)
    }
}

impl fmt::Debug for WorldAnchor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("WorldAnchor").field("uuid", &self.uuid).finish_non_exhaustive()
    }
}

/// Adds the systems behind [`RealRoom`] and [`WorldAnchor`], after [`install`](crate::install).
pub fn install_real_world(schedule: &mut Schedule) {
    schedule.add_systems((follow_room, follow_anchors).in_set(XRSystems::Track));
}

fn follow_room(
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

fn follow_anchors(
    (xr, frame): (Res<XRSystem>, Res<XRFrame>),
    mut entities: Query<(&mut WorldAnchor, &mut WorldPose)>,
) {
    for (mut component, mut pose) in &mut entities {
        let anchor = component.bypass_change_detection();
        let mut has_changed = false;
        if let (Some(xr), Some(state), None) = (&xr.0, frame.state(), &anchor.error) {
            has_changed = anchor.advance(xr, state, *pose).unwrap_or_else(|error| {
                anchor.error = Some(error);
                true
            });
        }
        let location =
            frame.state().zip(anchor.found.as_ref()).map(|(state, it)| state.space(it.2));
        let location = location.filter(|location| location.is_valid());
        if let Some(location) = location {
            pose.set_if_neq(location.pose.into());
        }
        if std::mem::replace(&mut anchor.is_located, location.is_some()) != location.is_some()
            || has_changed
        {
            component.set_changed();
        }
    }
}
