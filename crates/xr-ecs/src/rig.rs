use crate::{
    Grabber, Pointer, SnapTurn, StandardControls, Teleporter, TrackedSpace, Tracking, WorldPose,
    XRCamera, XRSystem,
};
use bevy_ecs::prelude::*;
use xr_interface::{Hand, ReferenceSpace, Result, SpaceDescriptor, WorldOrigin};

/// Where the camera starts above the origin, until a headset moves it.
pub(crate) const STANDING_EYE_HEIGHT: f32 = 1.6;

/// Places the user's floor in the world, by the entity's [`WorldPose`]. A world has one.
///
/// A change shows in the next frame, because this one has already been located.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(WorldPose)]
#[non_exhaustive]
pub struct XROrigin {
    /// World units for each real metre.
    pub scale: f32,
}

impl Default for XROrigin {
    fn default() -> Self {
        Self { scale: 1.0 }
    }
}

/// Marks the entity that follows a controller's grip.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(WorldPose, Tracking)]
#[non_exhaustive]
pub struct Controller {
    /// The hand that holds it.
    pub hand: Hand,
}

/// The entities that stand for the user. Arrays are indexed by [`Hand`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rig {
    /// The [`XROrigin`], with a [`SnapTurn`] on the right stick.
    pub origin: Entity,
    /// The [`XRCamera`], which follows the head.
    pub camera: Entity,
    /// Each [`Controller`], with a [`Grabber`] on its squeeze.
    pub grips: [Entity; 2],
    /// Each aim pose, with a [`Pointer`] on its trigger. The left has a [`Teleporter`] on its stick.
    pub aims: [Entity; 2],
}

impl Rig {
    /// Spawns the entities and makes their spaces, after [`install`](crate::install).
    ///
    /// The interactions rest until [`install_interactions`](crate::install_interactions).
    pub fn spawn(world: &mut World, controls: &StandardControls) -> Result<Self> {
        let [left, right] = Hand::BOTH.map(|hand| controls.hand(hand));
        let eyes = WorldPose::at([0.0, STANDING_EYE_HEIGHT, 0.0]);
        let turn = SnapTurn::new(right.thumbstick).with_pad_click(Hand::Right, right.primary);
        let teleporter = Teleporter::new(left.thumbstick).with_pad_click(Hand::Left, left.primary);
        let rig = Self {
            origin: world.spawn((XROrigin::default(), turn)).id(),
            camera: world.spawn((XRCamera::default(), eyes, Tracking::default())).id(),
            grips: Hand::BOTH.map(|hand| {
                world.spawn((Controller { hand }, Grabber::new(controls.hand(hand).squeeze))).id()
            }),
            aims: [left, right].map(|hand| world.spawn(Pointer::new(hand.trigger)).id()),
        };
        world.entity_mut(rig.aims[0]).insert(teleporter);

        let poses = [left.grip, right.grip, left.aim, right.aim].map(|pose| pose.map(Into::into));
        let spaces = [Some(ReferenceSpace::View.into())].into_iter().chain(poses);
        let tracked = rig.tracked().zip(spaces).try_for_each(|(entity, space)| {
            space.map_or(Ok(()), |space| track(world, entity, space))
        });
        tracked.map(|()| rig).inspect_err(|_| rig.despawn(world))
    }

    /// Despawns the entities and destroys their spaces.
    pub fn despawn(self, world: &mut World) {
        for entity in self.tracked().chain([self.origin]) {
            let xr = world.get_resource::<XRSystem>().and_then(XRSystem::get);
            if let (Some(xr), Some(space)) = (xr, world.get::<TrackedSpace>(entity)) {
                xr.destroy_space(space.id());
            }
            world.despawn(entity);
        }
    }

    fn tracked(self) -> impl Iterator<Item = Entity> {
        [self.camera].into_iter().chain(self.grips).chain(self.aims)
    }
}

fn track(world: &mut World, entity: Entity, descriptor: SpaceDescriptor) -> Result<()> {
    if let Some(xr) = world.get_resource::<XRSystem>().and_then(XRSystem::get) {
        let space = xr.create_space(descriptor)?;
        world.entity_mut(entity).insert(TrackedSpace::new(space));
    }
    Ok(())
}

pub(crate) fn apply_origin(xr: &XRSystem, origins: Query<(Ref<XROrigin>, Ref<WorldPose>)>) {
    let Some(xr) = xr.get() else { return };
    for (origin, pose) in &origins {
        if (origin.is_changed() || pose.is_changed())
            && let Err(error) =
                xr.set_world_origin(WorldOrigin { pose: (*pose).into(), scale: origin.scale })
        {
            log::warn!("the XROrigin was not moved: {error}");
        }
    }
}
