//! Grab and throw, ray pointing, teleport and snap turn. Drawing them is left to the engine.

mod bare_hands;
mod bounds;
mod grab;
mod locomotion;
mod pointing;
mod stick;

pub use bare_hands::BareHands;
pub use bounds::{Bounds, Hit};
pub use grab::{Ballistic, Grabbable, Grabber, Velocity};
pub use locomotion::{SnapTurn, TeleportSurface, Teleporter};
pub use pointing::Pointer;

use crate::{XRSystems, age};
use bevy_ecs::prelude::*;
use glam::Vec3;
use xr_interface::FrameState;

/// A message that tells what the user did.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Interaction {
    /// A hand took hold of an object.
    Grabbed {
        /// The entity with the [`Grabber`].
        hand: Entity,
        /// The entity with the [`Grabbable`].
        object: Entity,
    },
    /// A hand let go. The object's [`Velocity`] now holds the throw.
    Released {
        /// The entity with the [`Grabber`].
        hand: Entity,
        /// The entity with the [`Grabbable`].
        object: Entity,
    },
    /// A pointer's action was pressed while its ray met something.
    Selected {
        /// The entity with the [`Pointer`].
        pointer: Entity,
        /// What it met.
        hit: Hit,
    },
    /// The user now stands at this point.
    Teleported(Vec3),
    /// The user turned by this many radians, positive to the left.
    Turned(f32),
}

/// Adds the systems of [`XRSystems::Interact`], after [`install`](crate::install).
pub fn install_interactions(world: &mut World, schedule: &mut Schedule) {
    world.init_resource::<Messages<Interaction>>();
    schedule.add_systems(age::<Interaction>.before(XRSystems::Track));
    let systems = (
        bare_hands::push_sticks.run_if(resource_exists::<BareHands>),
        grab::drop_orphans,
        grab::grab,
        grab::fly,
        pointing::point,
        locomotion::teleport,
        locomotion::snap_turn,
    );
    schedule.add_systems(systems.chain().in_set(XRSystems::Interact));
}

/// The point between the eyes, in the world.
fn head(state: &FrameState) -> Vec3 {
    let eyes = state.views.iter().map(|view| Vec3::from(view.pose.position));
    eyes.sum::<Vec3>() / state.views.len().max(1) as f32
}
