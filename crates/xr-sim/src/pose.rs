//! Poses and fields of view as plain data.

use glam::{Quat, Vec3};
use openxr_sys as xr;

/// A position and an orientation: right-handed, +Y up, -Z forward, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a plain value")]
pub struct Pose {
    /// x, y, z.
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub orientation: [f32; 4],
}

impl Pose {
    /// At the origin, facing -Z.
    pub const IDENTITY: Self = Self::at([0.0; 3]);

    /// At a point, facing -Z.
    pub const fn at(position: [f32; 3]) -> Self {
        Self { position, orientation: [0.0, 0.0, 0.0, 1.0] }
    }

    /// The same place, turned left by `yaw` and then up by `pitch`, in radians from facing -Z.
    #[must_use]
    pub fn facing(self, yaw: f32, pitch: f32) -> Self {
        Self::new(self.translation(), Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch))
    }

    /// The pose that undoes this one.
    #[must_use]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation().conjugate();
        Self::new(rotation * -self.translation(), rotation)
    }

    /// Takes a point from this pose's frame to its parent's.
    pub fn transform_point(self, point: [f32; 3]) -> [f32; 3] {
        (self.translation() + self.rotation() * Vec3::from(point)).into()
    }

    pub(crate) fn new(translation: Vec3, rotation: Quat) -> Self {
        Self { position: translation.into(), orientation: rotation.into() }
    }

    pub(crate) fn translation(self) -> Vec3 {
        self.position.into()
    }

    pub(crate) fn rotation(self) -> Quat {
        Quat::from_array(self.orientation)
    }

    /// OpenXR accepts a quaternion whose length is within 1% of one.
    pub(crate) fn is_valid(self) -> bool {
        self.translation().is_finite() && (self.rotation().length() - 1.0).abs() <= 0.01
    }

    pub(crate) fn from_xr(pose: xr::Posef) -> Self {
        let xr::Posef { position: p, orientation: q } = pose;
        Self { position: [p.x, p.y, p.z], orientation: [q.x, q.y, q.z, q.w] }
    }

    pub(crate) fn to_xr(self) -> xr::Posef {
        let [x, y, z, w] = self.orientation;
        let orientation = xr::Quaternionf { x, y, z, w };
        xr::Posef { orientation, position: xr_vector(self.translation()) }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `parent * child` gives the child's pose in the parent's parent.
impl std::ops::Mul for Pose {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self::new(self.transform_point(child.position).into(), self.rotation() * child.rotation())
    }
}

pub(crate) fn xr_vector(vector: Vec3) -> xr::Vector3f {
    xr::Vector3f { x: vector.x, y: vector.y, z: vector.z }
}

/// The four half-angles of a view, in radians. Left and down are usually negative.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a plain value")]
pub struct Fov {
    /// The left edge.
    pub left: f32,
    /// The right edge.
    pub right: f32,
    /// The lower edge.
    pub down: f32,
    /// The upper edge.
    pub up: f32,
}

impl Fov {
    /// From left, right, down and up in degrees.
    pub fn from_degrees(angles: [f32; 4]) -> Self {
        let [left, right, down, up] = angles.map(f32::to_radians);
        Self { left, right, down, up }
    }

    /// Where the left, right, lower and upper edges cross the plane z = -1.
    pub fn tangents(self) -> [f32; 4] {
        self.angles().map(f32::tan)
    }

    pub(crate) fn angles(self) -> [f32; 4] {
        [self.left, self.right, self.down, self.up]
    }

    pub(crate) fn is_valid(self) -> bool {
        self.angles().iter().all(|angle| angle.abs() < std::f32::consts::FRAC_PI_2)
            && self.left != self.right
            && self.down != self.up
    }

    pub(crate) fn from_xr(fov: xr::Fovf) -> Self {
        let xr::Fovf { angle_left: left, angle_right: right, angle_up: up, angle_down: down } = fov;
        Self { left, right, down, up }
    }

    pub(crate) fn to_xr(self) -> xr::Fovf {
        let Self { left, right, down, up } = self;
        xr::Fovf { angle_left: left, angle_right: right, angle_up: up, angle_down: down }
    }
}
