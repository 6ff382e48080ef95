//! Culls the objects once for every view and the shadow map, and sorts them into draws.
//!
//! It is a counting sort, so time is linear in the objects. A model's instances are laid out as
//! those that are only seen, those that are seen and cast a shadow, and those that only cast one:
//! the views and the shadow map each draw one range, and no instance is written twice.
//!
//! The sort reads each object twice, so it takes them in blocks that stay in the cache between.

use super::{
    Variant,
    assets::{Model, Placement},
    bounds::{Deformation, Volumes, affine, stretch},
};
use crate::{Object, Result, Scene, pass::GrowingBuffer, renderer::Anchors};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};
use rhi::{Buffer, Encoder, VertexFormat, VertexLayout};
use std::ops::Range;

const ONLY_SEEN: usize = 0;
const SEEN_AND_CASTING: usize = 1;
const ONLY_CASTING: usize = 2;
const CLASSES: usize = 3;
/// The fewest objects in a block. Each block gives each of its models a draw.
const BLOCK: usize = 4096;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Instance {
    rows: [Vec4; 3],
    color: [f32; 3],
    anchor: u32,
}

pub(crate) const INSTANCES: VertexLayout<'_> = {
    use VertexFormat::{Float32x3, Float32x4, Uint32};
    let mut layout = VertexLayout::new(
        size_of::<Instance>() as u32,
        &[
            (4, Float32x4, 0),
            (5, Float32x4, 16),
            (6, Float32x4, 32),
            (7, Float32x3, 48),
            (8, Uint32, 60),
        ],
    );
    layout.per_instance = true;
    layout
};

#[derive(Clone)]
pub(crate) struct Draw {
    pub variant: Variant,
    pub material: u32,
    pub mesh: Placement,
    pub instances: Range<u32>,
    /// Where its vertices start in the skinning pass's output.
    pub skinned_vertex: Option<u32>,
    /// From the head to the far side of its nearest object. By the far side, a floor that lies under
    /// everything comes after what stands on it.
    distance: f32,
}

/// One object's work for the skinning pass, as its shader takes it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SkinJob {
    first_vertex: u32,
    pub vertex_count: u32,
    first_output: u32,
    first_set: u32,
    sets: u32,
    first_joint: u32,
    first_target: u32,
    targets: u32,
    first_weight: u32,
}

pub(crate) struct DrawLists {
    /// From near to far, so that what is covered fails the depth test.
    pub opaque: Vec<Draw>,
    /// From far to near.
    pub transparent: Vec<Draw>,
    pub shadow: Vec<Draw>,
    pub skin_jobs: Vec<SkinJob>,
    pub skinned_vertices: u32,
    pub visible_objects: u32,
    instances: GrowingBuffer,
    /// For each model as it is and then mirrored, and each class: the count, and later the next
    /// free instance. Objects that need a draw of their own add buckets at the end.
    buckets: Vec<u32>,
    /// For each model, its draws' `distance`.
    distances: Vec<f32>,
    /// The block's objects that passed culling, each with its bucket.
    survivors: Vec<(u32, u32)>,
}

impl Default for DrawLists {
    fn default() -> Self {
        Self {
            opaque: Vec::new(),
            transparent: Vec::new(),
            shadow: Vec::new(),
            skin_jobs: Vec::new(),
            skinned_vertices: 0,
            visible_objects: 0,
            instances: GrowingBuffer::instances("objects"),
            buckets: Vec::new(),
            distances: Vec::new(),
            survivors: Vec::new(),
        }
    }
}

impl DrawLists {
    pub(crate) fn instances(&self) -> Option<&Buffer> {
        self.instances.get()
    }

    pub(super) fn build(
        &mut self,
        encoder: &mut Encoder,
        scene: &Scene,
        models: &[Model],
        volumes: &Volumes,
        anchors: &mut Anchors,
    ) -> Result<()> {
        profiling::scope!("rpi cull");
        // Room for the whole scene, so that turning the head never allocates.
        self.instances.reserve::<Instance>(encoder.device(), scene.objects.len())?;
        let block = BLOCK.max(16 * models.len());
        self.reset(2 * models.len() * scene.objects.len().div_ceil(block));
        self.survivors.reserve(block.min(scene.objects.len()));

        let mut written = 0;
        for objects in scene.objects.chunks(block) {
            let first_batched = self.cull(objects, scene, models, volumes, anchors, written);
            written = self.batch(models, first_batched);
            let instances = self.instances.map::<Instance>(encoder, written as usize)?;
            for (object, bucket) in self.survivors.drain(..) {
                let (object, next) =
                    (&objects[object as usize], &mut self.buckets[bucket as usize]);
                let rows = Mat4::from_cols_array_2d(&object.transform).transpose();
                instances[*next as usize] = Instance {
                    rows: [rows.x_axis, rows.y_axis, rows.z_axis],
                    color: object.color,
                    anchor: anchors.slot(object.attached_to),
                };
                *next += 1;
            }
        }
        self.sort();
        Ok(())
    }

    fn reset(&mut self, batches: usize) {
        for draws in [&mut self.opaque, &mut self.transparent, &mut self.shadow] {
            draws.clear();
            draws.reserve(batches);
        }
        self.skin_jobs.clear();
        self.survivors.clear();
        (self.skinned_vertices, self.visible_objects) = (0, 0);
    }

    /// Counts each surviving object in its bucket. Skinned and transparent ones get their draws at
    /// once, with the instances from `next` on. The result is the first instance that is left.
    fn cull(
        &mut self,
        objects: &[Object],
        scene: &Scene,
        models: &[Model],
        volumes: &Volumes,
        anchors: &mut Anchors,
        mut next: u32,
    ) -> u32 {
        self.distances.clear();
        self.distances.resize(models.len(), f32::MAX);
        self.buckets.clear();
        self.buckets.resize(2 * models.len() * CLASSES, 0);
        for (index, object) in (0..).zip(objects) {
            let Some(model) = models.get(object.model.0 as usize) else { continue };
            let transform = affine(&object.transform);
            let deformation = Deformation::of(object, model, scene);
            let (center, own_radius) = match &deformation {
                Some(deformation) => deformation.bounds(model),
                None => (model.center, model.radius),
            };
            let center = transform.transform_point3a(center);
            // It is the dearest part, and an object whose centre is inside seldom needs it.
            let radius = || own_radius * stretch(&transform);
            // Late latching may carry an attached object anywhere.
            let is_seen =
                volumes.views.touch(center, radius) || anchors.slot(object.attached_to) != 0;
            let casts = object.casts_shadow
                && model.casts_shadow
                && volumes.shadow.as_ref().is_some_and(|planes| planes.touch(center, radius));
            let class = match (is_seen, casts) {
                (true, false) => ONLY_SEEN,
                (true, true) => SEEN_AND_CASTING,
                (false, true) => ONLY_CASTING,
                (false, false) => continue,
            };
            self.visible_objects += u32::from(is_seen);
            let is_mirrored = transform.matrix3.determinant() < 0.0;
            let squared = center.distance_squared(volumes.head);
            let distance = || squared.sqrt() + radius();
            if deformation.is_none() && !model.is_blended {
                let bucket =
                    (2 * object.model.0 as usize + usize::from(is_mirrored)) * CLASSES + class;
                self.buckets[bucket] += 1;
                let nearest = &mut self.distances[object.model.0 as usize];
                if is_seen && squared < *nearest * *nearest {
                    *nearest = nearest.min(distance());
                }
                self.survivors.push((index, bucket as u32));
                continue;
            }

            self.survivors.push((index, self.buckets.len() as u32));
            self.buckets.push(next);
            let mut draw = Draw::new(model, is_mirrored, next..next + 1, distance());
            next += 1;
            draw.skinned_vertex = deformation.map(|it| self.skin(object, model, scene, &it));
            self.shadow.extend(casts.then(|| draw.clone()));
            let list = if model.is_blended { &mut self.transparent } else { &mut self.opaque };
            list.extend(is_seen.then_some(draw));
        }
        next
    }

    fn skin(&mut self, object: &Object, model: &Model, scene: &Scene, by: &Deformation<'_>) -> u32 {
        let (first_output, vertices) = (self.skinned_vertices, &model.mesh.vertices);
        let vertex_count = vertices.len() as u32;
        self.skin_jobs.push(SkinJob {
            first_vertex: vertices.start,
            vertex_count,
            first_output,
            first_set: model.mesh.first_deformer,
            sets: if by.joints.is_empty() { 0 } else { model.skin_sets },
            first_joint: object.first_joint.unwrap_or(0),
            first_target: model.mesh.first_deformer + model.skin_sets * vertex_count,
            targets: by.weights.len() as u32,
            first_weight: (4 * scene.joints.len() + object.first_morph_weight.unwrap_or(0) as usize)
                as u32,
        });
        self.skinned_vertices = first_output.saturating_add(vertex_count);
        first_output
    }

    /// Turns the buckets' counts into places from `next` on, and makes their draws. The result is
    /// the first instance that is left.
    fn batch(&mut self, models: &[Model], mut next: u32) -> u32 {
        let batches =
            models.iter().zip(&self.distances).flat_map(|model| [(model, false), (model, true)]);
        for (((model, &distance), is_mirrored), classes) in
            batches.zip(self.buckets.chunks_exact_mut(CLASSES))
        {
            for count in classes.iter_mut() {
                next += std::mem::replace(count, next);
            }
            let seen = classes[ONLY_SEEN]..classes[ONLY_CASTING];
            let casting = classes[SEEN_AND_CASTING]..next;
            for (list, instances) in [(&mut self.opaque, seen), (&mut self.shadow, casting)] {
                if !instances.is_empty() {
                    list.push(Draw::new(model, is_mirrored, instances, distance));
                }
            }
        }
        next
    }

    fn sort(&mut self) {
        for list in [&mut self.opaque, &mut self.shadow] {
            list.sort_unstable_by_key(|Draw { variant, distance, instances, .. }| {
                // The bits of a positive float sort as it does.
                (
                    variant.coverage,
                    variant.topology as u8,
                    variant.cull as u8,
                    variant.features.bits(),
                    distance.to_bits(),
                    instances.start,
                )
            });
        }
        self.transparent.sort_unstable_by(|a, b| {
            b.distance.total_cmp(&a.distance).then(a.instances.start.cmp(&b.instances.start))
        });
    }
}

impl Draw {
    fn new(model: &Model, is_mirrored: bool, instances: Range<u32>, distance: f32) -> Self {
        let variant = if is_mirrored { model.variant.mirrored() } else { model.variant };
        let (material, mesh) = (model.material, model.mesh.clone());
        Self { variant, material, mesh, instances, skinned_vertex: None, distance }
    }
}
