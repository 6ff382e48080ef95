//! Entities that stay put in the real world.

use crate::{WorldPose, XRFrame, XRSystem};
use bevy_ecs::prelude::*;
use std::{fmt, sync::Arc};
use xr_interface::{
    Anchor, AnchorUuid, Error, FrameState, Pending, Result, SpaceId, XRAnchors, XRSystemInterface,
};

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

pub(crate) fn follow_anchors(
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
