//! The entities that stand for the user.

use std::sync::Arc;

use bevy::prelude::*;
use xr_ecs::{
    Rig, SnapTurn, StandardControls, TrackedSpace, Tracking, WorldPose, XROrigin, XRSystems,
};
use xr_interface::{Hand, SpaceId, XRSystemInterface};

use crate::XRLaunch;
use crate::plugin::Stage;

/// The middle of the user's floor. A world has one, and without it the headset shows nothing.
///
/// Its `Transform` and its parents move the user, and a uniform scale makes them larger. It is given
/// a [`SnapTurn`], and a child for each [`RigPart`].
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform, Visibility)]
#[expect(clippy::exhaustive_structs, reason = "a marker")]
pub struct XRRig;

/// A child of the [`XRRig`] that follows the user. A hand's parts are hidden while it is not tracked.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub enum RigPart {
    /// The point between the eyes.
    Head,
    /// Where a hand holds things. It has a [`Grabber`](xr_ecs::Grabber) on its squeeze.
    Grip(Hand),
    /// Where a hand points, along -Z. It has a [`Pointer`](xr_ecs::Pointer) on its trigger, and the
    /// left a [`Teleporter`](xr_ecs::Teleporter) on its stick.
    Aim(Hand),
}

/// Makes the entity a child of that part of the rig, as soon as there is a rig.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform, Visibility)]
#[expect(clippy::exhaustive_structs, reason = "the part itself can grow")]
pub struct AttachTo(pub RigPart);

/// Destroys a part's space when the part goes.
#[derive(Component)]
struct OwnedSpace(Arc<dyn XRSystemInterface>, SpaceId);

impl Drop for OwnedSpace {
    fn drop(&mut self) {
        self.0.destroy_space(self.1);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(|added: On<Add<XRRig>>, mut commands: Commands| {
        let rig = added.entity;
        commands.queue(move |world: &mut World| spawn_parts(world, rig));
    });
    app.add_systems(Stage::Wait, hide_untracked_hands.after(XRSystems::Track));
    app.add_systems(Stage::Cameras, attach);
}

fn spawn_parts(world: &mut World, origin: Entity) -> Result {
    if world.query::<&XRRig>().iter(world).count() > 1 {
        log::error!("a world has one XRRig, so {origin} is not made one");
        world.get_entity_mut(origin)?.remove::<XRRig>();
        return Ok(());
    }
    world.get_entity(origin)?;
    let controls = world.resource::<StandardControls>().clone();
    let rig = Rig::spawn(world, &controls)?;
    if let Some(own) = world.entity_mut(rig.origin).take::<(XROrigin, SnapTurn)>() {
        world.entity_mut(origin).insert_if_new(own);
    }
    world.despawn(rig.origin);

    let xr = world.resource::<XRLaunch>().xr.clone();
    let hands = Hand::BOTH.into_iter().flat_map(|hand| {
        let side = hand as usize;
        [(rig.grips[side], RigPart::Grip(hand)), (rig.aims[side], RigPart::Aim(hand))]
    });
    for (entity, part) in hands.chain([(rig.camera, RigPart::Head)]) {
        let mut entity = world.entity_mut(entity);
        let start = entity.get::<WorldPose>().map_or(Vec3::ZERO, |pose| pose.position);
        entity.insert((part, Transform::from_translation(start), ChildOf(origin)));
        if let Some((xr, space)) = xr.clone().zip(entity.get::<TrackedSpace>().copied()) {
            entity.insert(OwnedSpace(xr, space.id()));
        }
    }
    Ok(())
}

fn hide_untracked_hands(mut parts: Query<(&RigPart, &Tracking, &mut Visibility)>) {
    for (part, tracking, mut visibility) in &mut parts {
        let is_shown = *part == RigPart::Head || tracking.is_valid();
        visibility.set_if_neq(if is_shown { Visibility::Inherited } else { Visibility::Hidden });
    }
}

pub(crate) fn attach(
    mut commands: Commands,
    attached: Query<(Entity, &AttachTo, Option<&ChildOf>)>,
    parts: Query<(Entity, &RigPart)>,
) {
    for (entity, wanted, parent) in &attached {
        if let Some((part, _)) = parts.iter().find(|(_, part)| **part == wanted.0)
            && parent.map(ChildOf::parent) != Some(part)
        {
            commands.entity(entity).insert(ChildOf(part));
        }
    }
}
