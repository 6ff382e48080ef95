use bevy_ecs::prelude::*;
use glam::{Quat, Vec3};
use std::ops::Mul;
use xr_interface::Pose;

/// Where an entity is in the world. `parent * child` composes two.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a pose is these two")]
pub struct WorldPose {
    /// Its position.
    pub position: Vec3,
    /// Its rotation, of unit length.
    pub rotation: Quat,
}

impl WorldPose {
    /// A pose that is not rotated.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), rotation: Quat::IDENTITY }
    }

    /// The direction of its -Z axis.
    #[inline]
    pub fn forward(self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// A point of this pose's frame, in the world.
    #[inline]
    pub fn transform_point(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// The pose that undoes this one.
    #[must_use]
    #[inline]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: rotation * -self.position, rotation }
    }
}

impl Mul for WorldPose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        let rotation = self.rotation * child.rotation;
        Self { position: self.transform_point(child.position), rotation }
    }
}

impl From<Pose> for WorldPose {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self { position: pose.position.into(), rotation: Quat::from_array(pose.orientation) }
    }
}

impl From<WorldPose> for Pose {
    #[inline]
    fn from(pose: WorldPose) -> Self {
        Self { position: pose.position.into(), orientation: pose.rotation.to_array() }
    }
}
