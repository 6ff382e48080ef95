//! The spheres around objects, and the volumes that they are tested against.

use super::assets::Model;
use crate::{Object, Scene};
use glam::{Affine3A, Mat4, Vec3A, Vec4};
use xr_interface::{CullingVolume, Matrix};

/// Four planes, each in a lane, so that a sphere is tested against all at once.
pub(super) struct Planes(Mat4);

impl Planes {
    fn new(planes: impl IntoIterator<Item = Vec4>) -> Self {
        let mut columns = [Vec4::ZERO; 4];
        columns.iter_mut().zip(planes).for_each(|(column, plane)| *column = plane);
        Self(Mat4::from_cols(columns[0], columns[1], columns[2], columns[3]).transpose())
    }

    #[inline]
    pub(super) fn touch(&self, center: Vec3A, radius: impl FnOnce() -> f32) -> bool {
        let inside = self.0 * center.extend(1.0);
        inside.cmpge(Vec4::ZERO).all() || inside.cmpge(Vec4::splat(-radius())).all()
    }
}

pub(super) struct Volumes {
    pub(super) views: Planes,
    pub(super) shadow: Option<Planes>,
    pub(super) head: Vec3A,
}

impl Volumes {
    pub(super) fn new(views: &CullingVolume, shadow_from_world: Option<Mat4>, head: Vec3A) -> Self {
        let shadow = shadow_from_world.map(|matrix| {
            let [x, y] = [matrix.row(0), matrix.row(1)];
            let sides = [x, -x, y, -y].map(|side| (side + Vec4::W) / side.truncate().length());
            Planes::new(sides)
        });
        Self { views: Planes::new(views.planes().iter().copied().map(Vec4::from)), shadow, head }
    }
}

#[inline]
pub(super) fn affine(matrix: &Matrix) -> Affine3A {
    let [x, y, z, translation] = matrix.map(|column| Vec3A::from_vec4(column.into()));
    Affine3A::from_cols(x, y, z, translation)
}

/// A bound on how much a transform lengthens anything. It is exact unless the transform shears.
#[inline]
pub(super) fn stretch(transform: &Affine3A) -> f32 {
    let squared = (transform.matrix3.transpose() * transform.matrix3).abs();
    (squared.x_axis + squared.y_axis + squared.z_axis).max_element().sqrt()
}

/// An object's joints and morph weights. Each is empty unless the scene holds all that it needs.
pub(super) struct Deformation<'a> {
    pub(super) joints: &'a [Matrix],
    pub(super) weights: &'a [f32],
}

impl<'a> Deformation<'a> {
    #[inline]
    pub(super) fn of(object: &Object, model: &Model, scene: &'a Scene) -> Option<Self> {
        fn part<T>(all: &[T], first: Option<u32>, count: usize) -> &[T] {
            first.and_then(|first| all.get(first as usize..)?.get(..count)).unwrap_or_default()
        }
        let joints = part(&scene.joints, object.first_joint, model.joint_count);
        let weights =
            part(&scene.morph_weights, object.first_morph_weight, model.target_reach.len());
        (joints.len() + weights.len() > 0).then_some(Self { joints, weights })
    }

    /// A skinned vertex is a mean of where its joints would put it, so a sphere around what every
    /// joint makes of the morphed mesh's sphere holds it.
    pub(super) fn bounds(&self, model: &Model) -> (Vec3A, f32) {
        let growth = self
            .weights
            .iter()
            .zip(&model.target_reach)
            .map(|(weight, reach)| weight.abs() * reach);
        let radius = model.radius + growth.sum::<f32>();
        if self.joints.is_empty() {
            return (model.center, radius);
        }
        let spheres = (self.joints.iter().map(affine))
            .map(|joint| (joint.transform_point3a(model.center), radius * stretch(&joint)));
        let center =
            spheres.clone().map(|sphere| sphere.0).sum::<Vec3A>() / self.joints.len() as f32;
        (center, spheres.map(|(own, radius)| own.distance(center) + radius).fold(0.0, f32::max))
    }
}
