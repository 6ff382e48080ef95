use crate::{LatchMargin, View};
use glam::{Quat, Vec3, Vec4};
use std::f32::consts::PI;

/// One convex volume that holds every view's frustum, canted or not, so that culling runs once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CullingVolume {
    planes: [[f32; 4]; 4],
}

impl CullingVolume {
    /// The volume around `views`, wherever late latching may move them within `margin`. The
    /// margin's distance is taken as world units.
    pub fn enclosing(views: &[View], margin: LatchMargin) -> Self {
        let Some(first) = views.first() else { return Self::default() };
        let sum = views.iter().fold(Vec4::ZERO, |sum, view| {
            let rotation = view.pose.rotation();
            sum + Vec4::from(rotation) * rotation.dot(first.pose.rotation()).signum()
        });
        let mean = Quat::from_vec4(sum).normalize();
        let [left, right] = side_planes(views, mean * Vec3::NEG_Z, mean * Vec3::X, margin);
        let [down, up] = side_planes(views, mean * Vec3::NEG_Z, mean * Vec3::Y, margin);
        Self { planes: [left, right, down, up] }
    }

    /// Planes as `[x, y, z, d]`: a point `p` is inside when `p . xyz + d >= 0` for each. Views that
    /// span half a turn or more leave a pair of planes all zero.
    pub fn planes(&self) -> &[[f32; 4]] {
        &self.planes
    }

    /// Whether any view may see some of a sphere.
    #[inline]
    pub fn intersects_sphere(&self, center: [f32; 3], radius: f32) -> bool {
        let point = Vec3::from(center).extend(1.0);
        self.planes.iter().all(|&plane| Vec4::from(plane).dot(point) >= -radius)
    }
}

/// The two planes that bound every view towards and away from `side`.
fn side_planes(views: &[View], forward: Vec3, side: Vec3, margin: LatchMargin) -> [[f32; 4]; 2] {
    let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
    for view in views {
        let [left, right, down, up] = view.fov.tangents();
        for [x, y] in [[left, down], [left, up], [right, down], [right, up]] {
            let ray = view.pose.rotation() * Vec3::new(x, y, -1.0).normalize();
            let (across, ahead) = (ray.dot(side), ray.dot(forward));
            // A ray that leans out of this plane sweeps a wider angle in it when the head turns.
            let slack = (margin.angle.sin() / across.hypot(ahead)).min(1.0).asin();
            lowest = lowest.min(across.atan2(ahead) - slack);
            highest = highest.max(across.atan2(ahead) + slack);
        }
    }
    if highest - lowest >= PI {
        return [[0.0; 4]; 2];
    }
    let inward = |angle: f32| side * angle.cos() - forward * angle.sin();
    [inward(lowest), -inward(highest)].map(|normal| {
        let eyes = views.iter().map(|view| normal.dot(view.pose.translation()));
        normal.extend(margin.distance - eyes.fold(f32::MAX, f32::min)).into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Fov, Pose};
    use proptest::prelude::*;

    /// The widest and most canted headset that we know.
    fn pimax(head: Pose) -> [View; 2] {
        let [outer, inner, vertical, cant] = [70.14, 53.39, 51.78, 10.0].map(f32::to_radians);
        [(-0.035, cant, -outer, inner), (0.035, -cant, -inner, outer)].map(
            |(x, yaw, left, right)| {
                let eye = Pose::new([x, 0.0, 0.0], Quat::from_rotation_y(yaw));
                View::new(head * eye, Fov { left, right, down: -vertical, up: vertical })
            },
        )
    }

    proptest! {
        #[test]
        fn every_corner_of_every_view_stays_inside_within_the_margin(
            turn in prop::array::uniform3(-3.0f32..3.0),
            nudge in prop::array::uniform3(-1.0f32..1.0),
            distance in 0.01f32..100.0,
        ) {
            let margin = LatchMargin { angle: 0.05, distance: 0.03 };
            let views = pimax(Pose::new([3.0, 1.5, -2.0], Quat::from_scaled_axis(turn.into())));
            let volume = CullingVolume::enclosing(&views, margin);
            let nudge = Vec3::from(nudge).normalize_or_zero();
            let latch = Pose::new(nudge * margin.distance, Quat::from_scaled_axis(nudge * margin.angle));
            for view in views {
                let [left, right, down, up] = view.fov.tangents();
                for [x, y] in [[left, down], [left, up], [right, down], [right, up]] {
                    let corner = (view.pose * latch).transform_point([x, y, -1.0].map(|c| c * distance));
                    prop_assert!(volume.intersects_sphere(corner, 1e-3));
                }
            }
        }
    }

    #[test]
    fn what_is_behind_beside_or_above_both_views_is_culled() {
        let volume = CullingVolume::enclosing(&pimax(Pose::IDENTITY), LatchMargin::NONE);
        for center in [[0.0, 0.0, 2.0], [20.0, 0.0, -1.0], [0.0, 10.0, -1.0]] {
            assert!(!volume.intersects_sphere(center, 0.5), "{center:?}");
        }
    }
}
