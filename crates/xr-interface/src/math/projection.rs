use super::Matrix;
use std::f32::consts::FRAC_PI_2;

/// A view's four half-angles, in radians. Left and down are usually negative, and rarely mirror
/// right and up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a plain value")]
#[doc(alias = "XrFovf")]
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
    /// A centred field of view, as a flat camera has. `aspect` is width over height.
    pub fn symmetric(vertical: f32, aspect: f32) -> Self {
        let up = vertical / 2.0;
        let right = (up.tan() * aspect).atan();
        Self { left: -right, right, down: -up, up }
    }

    /// Where the left, right, lower and upper edges cross the plane z = -1.
    pub fn tangents(self) -> [f32; 4] {
        [self.left, self.right, self.down, self.up].map(f32::tan)
    }

    /// Whether it has an area and every edge is in front of the eye.
    pub fn is_sound(self) -> bool {
        [self.left, self.right, self.down, self.up].iter().all(|angle| angle.abs() < FRAC_PI_2)
            && self.left != self.right
            && self.down != self.up
    }

    /// The matrix from view space to clip space, with depth from 0 to 1.
    pub fn projection(self, depth: DepthRange, clip_space: ClipSpace) -> Matrix {
        let [left, right, down, up] = self.tangents();
        let width = right - left;
        let height = match clip_space {
            ClipSpace::YUp => up - down,
            ClipSpace::YDown => down - up,
        };
        // Depth is linear in the reciprocal of distance, which takes infinity in its stride.
        let [at_zero, at_one] = depth.distances().map(f32::recip);
        let slope = (at_one - at_zero).recip();
        [
            [2.0 / width, 0.0, 0.0, 0.0],
            [0.0, 2.0 / height, 0.0, 0.0],
            [(right + left) / width, (up + down) / height, at_zero * slope, -1.0],
            [0.0, 0.0, slope, 0.0],
        ]
    }
}

impl Default for Fov {
    fn default() -> Self {
        Self::symmetric(FRAC_PI_2, 1.0)
    }
}

/// Which way +Y points in clip space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipSpace {
    /// Direct3D and WGSL.
    YUp,
    /// Raw Vulkan.
    YDown,
}

/// What a depth buffer's values mean. Distances are in world units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DepthRange {
    /// The distance to the near plane, above 0.
    pub near: f32,
    /// The distance to the far plane, which may be infinite.
    pub far: f32,
    /// The near plane has depth 1 and the far plane 0.
    pub reversed: bool,
}

impl DepthRange {
    /// Depth 0 at `near` and 1 at `far`.
    pub const fn new(near: f32, far: f32) -> Self {
        Self { near, far, reversed: false }
    }

    /// Depth 1 at `near` and 0 at `far`.
    pub const fn reversed(near: f32, far: f32) -> Self {
        Self { near, far, reversed: true }
    }

    /// Reversed Z with no far plane, which has the best precision.
    pub const fn infinite_reversed(near: f32) -> Self {
        Self::reversed(near, f32::INFINITY)
    }

    /// The distances at depth 0 and at depth 1.
    pub fn distances(self) -> [f32; 2] {
        if self.reversed { [self.far, self.near] } else { [self.near, self.far] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Mat4, Vec3};

    fn quest3() -> Fov {
        let [left, right, down, up] = [-54.0, 40.0, -55.0, 44.0].map(f32::to_radians);
        Fov { left, right, down, up }
    }

    fn project(depth: DepthRange, clip_space: ClipSpace, point: Vec3) -> Vec3 {
        Mat4::from_cols_array_2d(&quest3().projection(depth, clip_space)).project_point3(point)
    }

    #[test]
    fn an_asymmetric_view_has_its_upper_left_corner_at_the_top_left_of_either_clip_space() {
        let corner = Vec3::new(quest3().left.tan(), quest3().up.tan(), -1.0) * 3.0;
        let depth = DepthRange::infinite_reversed(0.3);
        assert!(project(depth, ClipSpace::YUp, corner).abs_diff_eq([-1.0, 1.0, 0.1].into(), 1e-5));
        assert!(
            project(depth, ClipSpace::YDown, corner).abs_diff_eq([-1.0, -1.0, 0.1].into(), 1e-5)
        );
    }

    #[test]
    fn all_four_depth_conventions_map_their_planes_to_zero_and_one() {
        for (far, reversed) in
            [(50.0, false), (50.0, true), (f32::INFINITY, false), (f32::INFINITY, true)]
        {
            let range = DepthRange { near: 0.1, far, reversed };
            let depth_at = |distance: f32| project(range, ClipSpace::YUp, Vec3::NEG_Z * distance).z;
            assert!((depth_at(0.1) - f32::from(reversed)).abs() < 1e-5, "{range:?}");
            assert!((depth_at(far.min(1e7)) - f32::from(!reversed)).abs() < 1e-5, "{range:?}");
        }
    }
}
