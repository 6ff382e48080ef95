//! Pairs each object with itself in the frame before, and draws how it has moved.

use super::{
    Coverage, MATERIAL_GROUP, Variant, World,
    bounds::{Deformation, Volumes, affine, stretch},
};
use crate::{
    PassContext, PassSetup, PipelineCache, Result, Scene, Vertex,
    pass::GrowingBuffer,
    passes::{MESH, VERTICES},
    renderer::Anchors,
};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};
use rhi::{
    BindGroup, Binding, BindingKind, BufferUsage, Encoder, IndexFormat, Memory, PassLayout,
    RenderPass, Shader, VertexFormat, VertexLayout,
};
use std::ops::Range;
use xr_interface::{ClipSpace, CullingVolume, DepthRange, LatchMargin, MAX_VIEWS, Pose, View};

const GROUP: &[BindingKind] = &[BindingKind::Storage; 2];
/// The vectors at the start of `poses`.
const VIEW_COLUMNS: usize = 4 * MAX_VIEWS;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Instance {
    rows: [[Vec4; 3]; 2],
    first_poses: [[u32; 2]; 2],
    anchor: [u32; 4],
}

const INSTANCES: VertexLayout<'_> = {
    use VertexFormat::{Float32x4 as Row, Uint32 as Index};
    #[rustfmt::skip]
    let attributes = &[
        (4, Row, 0), (5, Row, 16), (6, Row, 32), (7, Row, 48), (8, Row, 64), (9, Row, 80),
        (10, Index, 96), (11, Index, 100), (12, Index, 104), (13, Index, 108), (14, Index, 112),
    ];
    let mut layout = VertexLayout::new(size_of::<Instance>() as u32, attributes);
    layout.per_instance = true;
    layout
};

/// An object in one frame.
#[derive(Clone, Copy)]
struct Placed {
    /// Its model and its identity.
    key: (u32, u32),
    /// Its place in the scene's list, which orders those of one key.
    index: u32,
    transform: Mat4,
    /// Where its joints and its weights start in its frame's `poses`.
    first_poses: [Option<u32>; 2],
    anchor: u32,
    is_seen: bool,
}

#[derive(Default)]
struct Snapshot {
    objects: Vec<Placed>,
    poses: Vec<[f32; 4]>,
    /// From the world to each view's clip space.
    views: Option<[Mat4; MAX_VIEWS]>,
}

pub(crate) struct Motion {
    now: Snapshot,
    before: Snapshot,
    instances: GrowingBuffer,
    poses: GrowingBuffer,
    /// With the revision of the geometry that it binds.
    group: Option<(BindGroup, u64)>,
    draws: Vec<(u32, Range<u32>)>,
    shader: Option<Shader>,
    pipelines: PipelineCache<Variant>,
    /// The revision of the models, and the render pass, that all pipelines were last made for.
    compiled_for: Option<(u64, PassLayout)>,
}

impl Default for Motion {
    fn default() -> Self {
        Self {
            now: Snapshot::default(),
            before: Snapshot::default(),
            instances: GrowingBuffer::instances("moving objects"),
            poses: GrowingBuffer::new(
                "poses of two frames",
                BufferUsage::STORAGE,
                Memory::PerFrame,
            ),
            group: None,
            draws: Vec::new(),
            shader: None,
            pipelines: PipelineCache::default(),
            compiled_for: None,
        }
    }
}

fn clip_matrices(views: &[View], depth: DepthRange) -> [Mat4; MAX_VIEWS] {
    std::array::from_fn(|index| {
        let matrix = |view: &View| {
            Mat4::from_cols_array_2d(&view.fov.projection(depth, ClipSpace::YUp))
                * Mat4::from_cols_array_2d(&view.view_matrix())
        };
        views.get(index).map_or(Mat4::IDENTITY, matrix)
    })
}

impl Snapshot {
    fn take(&mut self, world: &World, scene: &Scene, views: &[View], anchors: &mut Anchors) {
        self.poses.clear();
        self.poses.extend(scene.joints.as_flattened());
        self.poses.extend(scene.morph_weights.iter().map(|&weight| [weight; 4]));
        let volume = CullingVolume::enclosing(views, LatchMargin::default());
        let seen = Volumes::new(&volume, None, Default::default()).views;
        self.objects.clear();
        for (index, object) in (0..).zip(&scene.objects) {
            let model = world.assets.models.get(object.model.0 as usize);
            let Some(model) = model.filter(|model| !model.is_blended) else { continue };
            let (place, deformation) =
                (affine(&object.transform), Deformation::of(object, model, scene));
            let (center, radius) =
                deformation.as_ref().map_or((model.center, model.radius), |it| it.bounds(model));
            let first_poses = deformation.map_or([None; 2], |it| {
                let weights = 4 * scene.joints.len() as u32;
                [
                    object.first_joint.filter(|_| !it.joints.is_empty()).map(|first| 4 * first),
                    object
                        .first_morph_weight
                        .filter(|_| !it.weights.is_empty())
                        .map(|first| weights + first),
                ]
            });
            let anchor = anchors.slot(object.attached_to);
            let is_seen = anchor != 0
                || seen.touch(place.transform_point3a(center), || radius * stretch(&place));
            let key = (object.model.0, object.identity);
            self.objects.push(Placed {
                key,
                index,
                transform: place.into(),
                first_poses,
                anchor,
                is_seen,
            });
        }
        self.objects.sort_unstable_by_key(|it| (it.key, it.index));
    }
}

impl Motion {
    /// Uploads the frame's objects, each with where it was.
    pub(crate) fn prepare(
        &mut self,
        encoder: &mut Encoder,
        (world, scene): (&World, &Scene),
        (views, depth): (&[View], DepthRange),
        anchors: &mut Anchors,
    ) -> Result<()> {
        std::mem::swap(&mut self.now, &mut self.before);
        self.now.take(world, scene, views, anchors);
        let (now, before) = (&self.now, &self.before);
        let starts = [VIEW_COLUMNS, VIEW_COLUMNS + now.poses.len()];
        let count = starts[1] + before.poses.len();

        let revision = world.assets.geometry_revision;
        let has_grown = self.poses.reserve::<[f32; 4]>(encoder.device(), count)?;
        self.group.take_if(|group| has_grown || group.1 != revision);
        if let (None, Some(poses)) = (&self.group, self.poses.get()) {
            // With no deformed mesh nothing reads the first, so any buffer will do.
            let deformers = world.assets.geometry.as_ref().and_then(|it| it.deformers.as_ref());
            let bindings = [deformers.unwrap_or(poses), poses].map(Binding::Storage);
            self.group = Some((encoder.device().create_bind_group("motion", &bindings)?, revision));
        }
        let poses = self.poses.map::<[f32; 4]>(encoder, count)?;
        let earlier_views = before.views.unwrap_or_else(|| clip_matrices(views, depth));
        poses[..starts[0]].copy_from_slice(bytemuck::cast_slice(&earlier_views));
        poses[starts[0]..starts[1]].copy_from_slice(&now.poses);
        poses[starts[1]..].copy_from_slice(&before.poses);

        self.draws.clear();
        self.instances.reserve::<Instance>(encoder.device(), now.objects.len())?;
        let instances = self.instances.map::<Instance>(encoder, now.objects.len())?;
        let (mut earlier, mut next) = (before.objects.iter().peekable(), 0);
        for object in &now.objects {
            while earlier.next_if(|it| it.key < object.key).is_some() {}
            // One that is new has stood still.
            let was = earlier
                .next_if(|it| it.key == object.key)
                .map_or((object, starts[0]), |it| (it, starts[1]));
            if !object.is_seen {
                continue;
            }
            let both = [(object, starts[0]), was];
            instances[next as usize] = Instance {
                rows: both.map(|(it, _)| [0, 1, 2].map(|row| it.transform.row(row))),
                first_poses: both.map(|(it, start)| {
                    it.first_poses.map(|it| it.map_or(0, |it| it + start as u32))
                }),
                anchor: [object.anchor; 4],
            };
            match self.draws.last_mut() {
                Some((model, range)) if *model == object.key.0 => range.end += 1,
                _ => self.draws.push((object.key.0, next..next + 1)),
            }
            next += 1;
        }
        Ok(())
    }

    /// Notes where late latching has left the views and, by anchor, the objects.
    #[inline(never)]
    pub(crate) fn settle(&mut self, views: &[View], depth: DepthRange, motions: &[Pose]) {
        self.now.views = Some(clip_matrices(views, depth));
        for object in self.now.objects.iter_mut().filter(|object| object.anchor != 0) {
            if let Some(motion) = motions.get(object.anchor as usize - 1) {
                object.transform = Mat4::from_cols_array_2d(&motion.matrix()) * object.transform;
            }
        }
    }

    fn compile(&mut self, context: &PassContext<'_>, variant: Variant) -> Result<()> {
        let shader = match &mut self.shader {
            Some(shader) => shader,
            empty => empty.insert(
                PassSetup::of(context)
                    .shader(&[include_str!("../shaders/motion.wgsl"), MESH].concat())?,
            ),
        };
        let (groups, overrides) = ([context.groups[0], GROUP, MATERIAL_GROUP], variant.overrides());
        let is_masked = variant.coverage == Coverage::Masked;
        let descriptor = context
            .pipeline(shader)
            .groups(&groups)
            .vertex_buffers(&[VERTICES, INSTANCES])
            .overrides(&overrides)
            .topology(variant.topology)
            .fragment(if is_masked { "fragment_masked" } else { "fragment" })
            .constants_size(16)
            .depth_write(true);
        self.pipelines.get(context, variant, &descriptor).map(drop)
    }

    /// `context` is that of `BeginXRViewPass`, in a render pass on the motion images.
    pub(crate) fn draw(
        &mut self,
        pass: &mut RenderPass<'_>,
        context: &PassContext<'_>,
    ) -> Result<()> {
        let assets = context.world.map(|world| &world.assets);
        if let Some(assets) =
            assets.filter(|it| self.compiled_for != Some((it.models_revision, context.layout)))
        {
            for model in assets.models.iter().filter(|model| !model.is_blended) {
                self.compile(context, model.variant.unshaded())?;
            }
            self.compiled_for = Some((assets.models_revision, context.layout));
        }
        let geometry = assets.and_then(|assets| assets.geometry.as_ref());
        let (Some((assets, geometry)), Some((group, _)), Some(instances)) =
            (assets.zip(geometry), &self.group, self.instances.get())
        else {
            return Ok(());
        };
        let mut bound = None;
        for (model, range) in &self.draws {
            let model = &assets.models[*model as usize];
            let variant = model.variant.unshaded();
            if bound.replace(variant) != Some(variant) {
                let Some(pipeline) = self.pipelines.made(context.layout, &variant) else {
                    continue;
                };
                context.bind(pass, pipeline);
                pass.set_bind_group(1, group, &[]);
                pass.set_index_buffer(&geometry.indices, 0, IndexFormat::U32);
                pass.set_vertex_buffer(1, instances, 0);
            }
            let mesh = &model.mesh;
            pass.set_bind_group(2, &assets.materials[model.material as usize], &[]);
            let (vertices, targets) = (mesh.vertices.len() as u32, model.target_reach.len() as u32);
            pass.set_constants(&[vertices, mesh.first_deformer, model.skin_sets, targets]);
            // Direct3D leaves a base vertex out of the vertex index, and Vulkan does not.
            pass.set_vertex_buffer(
                0,
                &geometry.vertices,
                u64::from(mesh.vertices.start) * size_of::<Vertex>() as u64,
            );
            pass.draw_indexed(mesh.indices.clone(), 0, range.clone());
        }
        Ok(())
    }
}
