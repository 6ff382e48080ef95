use super::Matrix;
use glam::{Mat4, Quat, Vec3};
use std::ops::Mul;

/// A rotation followed by a translation. `parent * child` gives the child's pose in the parent's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a plain value")]
#[doc(alias = "XrPosef")]
pub struct Pose {
    /// x, y, z.
    pub position: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub orientation: [f32; 4],
}

impl Pose {
    /// No rotation and no translation.
    pub const IDENTITY: Self = Self::at([0.0; 3]);

    /// A pose from its parts.
    pub fn new(position: impl Into<[f32; 3]>, orientation: impl Into<[f32; 4]>) -> Self {
        Self { position: position.into(), orientation: orientation.into() }
    }

    /// A pose that is not rotated.
    pub const fn at(position: [f32; 3]) -> Self {
        Self { position, orientation: [0.0, 0.0, 0.0, 1.0] }
    }

    /// The pose that undoes this one.
    #[must_use]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation().conjugate();
        Self::new(rotation * -self.translation(), rotation)
    }

    /// A point of this pose's frame, in its parent's frame.
    #[inline]
    pub fn transform_point(self, point: [f32; 3]) -> [f32; 3] {
        (self.rotation() * Vec3::from(point) + self.translation()).into()
    }

    /// A direction of this pose's frame, in its parent's frame.
    #[inline]
    pub fn rotate(self, direction: [f32; 3]) -> [f32; 3] {
        (self.rotation() * Vec3::from(direction)).into()
    }

    /// The direction of this pose's -Z axis.
    pub fn forward(self) -> [f32; 3] {
        self.rotate([0.0, 0.0, -1.0])
    }

    /// The matrix from this pose's frame to its parent's.
    pub fn matrix(self) -> Matrix {
        Mat4::from_rotation_translation(self.rotation(), self.translation()).to_cols_array_2d()
    }

    /// The distance between two poses' positions.
    pub fn distance(self, other: Self) -> f32 {
        self.translation().distance(other.translation())
    }

    /// The angle between two poses' orientations, in radians.
    pub fn angle(self, other: Self) -> f32 {
        // The arc cosine of a dot product loses small angles, which are the ones that matter here.
        let turn = self.rotation().conjugate() * other.rotation();
        2.0 * turn.xyz().length().atan2(turn.w.abs())
    }

    /// Whether the position is finite and the orientation within 1% of unit length.
    #[inline]
    pub fn is_sound(self) -> bool {
        self.translation().is_finite()
            && (0.9801..=1.0201).contains(&self.rotation().length_squared())
    }

    #[inline]
    pub(crate) fn rotation(self) -> Quat {
        Quat::from_array(self.orientation)
    }

    #[inline]
    pub(crate) fn translation(self) -> Vec3 {
        self.position.into()
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(self.transform_point(child.position), self.rotation() * child.rotation())
    }
}

/// Where the tracking space stands in the world, and how large the user is there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a plain value")]
pub struct WorldOrigin {
    /// The tracking space's pose in the world.
    pub pose: Pose,
    /// World units for each real metre.
    pub scale: f32,
}

impl WorldOrigin {
    /// A pose in the tracking space, as a pose in the world.
    #[inline]
    pub fn to_world(self, pose: Pose) -> Pose {
        self.pose * Pose::new(pose.translation() * self.scale, pose.orientation)
    }

    /// A pose in the world, as a pose in the tracking space.
    pub fn to_tracking(self, pose: Pose) -> Pose {
        let scaled = self.pose.inverse() * pose;
        Pose::new(scaled.translation() / self.scale, scaled.orientation)
    }
}

impl Default for WorldOrigin {
    fn default() -> Self {
        Self { pose: Pose::IDENTITY, scale: 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f32::consts::FRAC_PI_2;

    #[test]
    fn an_origin_turns_scales_and_moves_a_pose_and_undoes_it() {
        let pose = Pose::new([10.0, 0.0, 0.0], Quat::from_rotation_y(FRAC_PI_2));
        let origin = WorldOrigin { pose, scale: 2.0 };
        let tracked = Pose::at([0.0, 1.0, -1.0]);

        let world = origin.to_world(tracked);

        assert!(world.distance(Pose::at([8.0, 2.0, 0.0])) < 1e-5);
        assert!((world.angle(tracked) - FRAC_PI_2).abs() < 1e-5);
        assert!(origin.to_tracking(world).distance(tracked) < 1e-5);
    }

    #[test]
    fn a_pose_is_unsound_when_not_finite_or_two_percent_off_unit_length() {
        assert!(Pose::new([0.0; 3], [0.0, 0.0, 0.0, 1.005]).is_sound());
        for w in [0.0, 1.02, f32::NAN] {
            assert!(!Pose::new([0.0; 3], [0.0, 0.0, 0.0, w]).is_sound(), "w = {w}");
        }
        assert!(!Pose::at([f32::INFINITY, 0.0, 0.0]).is_sound());
    }
}
