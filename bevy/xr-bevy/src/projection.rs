//! An eye's field of view as a projection of Bevy's.

use bevy::camera::primitives::Frustum;
use bevy::camera::{CameraProjection, SubCameraView};
use bevy::math::Vec3A;
use bevy::prelude::*;
use bevy::shape::{HalfSpace, ViewFrustum};
use xr_interface::{ClipSpace, CullingVolume, DepthRange, Fov, LatchMargin, MAX_VIEWS, Pose, View};

use crate::transforms::pose_of;

#[derive(Clone, Debug)]
pub(crate) struct EyeProjection {
    fov: Fov,
    near: f32,
    /// For culling alone.
    far: f32,
    margin: LatchMargin,
    /// Every view, as seen from this one.
    views: [Option<(Pose, Fov)>; MAX_VIEWS],
}

impl EyeProjection {
    pub(crate) fn new(
        own: &View,
        all: &[View],
        [near, far]: [f32; 2],
        margin: LatchMargin,
    ) -> Self {
        let seen = |view: &View| (own.pose.inverse() * view.pose, view.fov);
        let views = std::array::from_fn(|index| all.get(index).map(seen));
        Self { fov: own.fov, near, far, margin, views }
    }
}

impl CameraProjection for EyeProjection {
    fn get_clip_from_view(&self) -> Mat4 {
        let depth = DepthRange::infinite_reversed(self.near);
        Mat4::from_cols_array_2d(&self.fov.projection(depth, ClipSpace::YUp))
    }

    fn get_clip_from_view_for_sub(&self, _: &SubCameraView) -> Mat4 {
        self.get_clip_from_view()
    }

    fn update(&mut self, _: f32, _: f32) {}

    fn far(&self) -> f32 {
        self.far
    }

    /// Bevy fits shadow cascades to these, so they are a box around that slice of every view. At a
    /// headset's angles its diagonal is a few percent longer than the slice's own.
    fn get_frustum_corners(&self, z_near: f32, z_far: f32) -> [Vec3A; 8] {
        let (mut low, mut high) = (Vec3A::MAX, Vec3A::MIN);
        for (pose, fov) in self.views.iter().flatten() {
            let [left, right, down, up] = fov.tangents();
            for [x, y] in [[left, down], [left, up], [right, down], [right, up]] {
                for z in [z_near, z_far] {
                    let corner = Vec3A::from(pose.transform_point([-x * z, -y * z, z]));
                    (low, high) = (low.min(corner), high.max(corner));
                }
            }
        }
        let outline = [(high.x, low.y), (high.x, high.y), (low.x, high.y), (low.x, low.y)];
        std::array::from_fn(|corner| {
            let (x, y) = outline[corner % 4];
            Vec3A::new(x, y, if corner < 4 { high.z } else { low.z })
        })
    }

    /// It holds the view wherever late latching may move it.
    fn compute_frustum(&self, transform: &GlobalTransform) -> Frustum {
        let pose = pose_of(transform);
        let volume = CullingVolume::enclosing(&[View::new(pose.into(), self.fov)], self.margin);
        let ahead = pose.forward().dot(pose.position);
        let near = pose.forward().extend(self.margin.distance - ahead);
        let far = (-pose.forward()).extend(self.far + ahead);
        // A view too wide for a pair of sides gives zeros for them.
        let side = |index| Some(Vec4::from(volume.planes()[index])).filter(|it| *it != Vec4::ZERO);
        let [left, right, down, up] = [0, 1, 2, 3].map(|index| side(index).unwrap_or(near));
        let half_spaces = [left, right, down, up, near, far].map(HalfSpace::new);
        Frustum(ViewFrustum { half_spaces })
    }
}
