//! The block that `frame.wgsl` reads. It is written after recording, which is all that late
//! latching needs.

use super::Group;
use crate::{Result, Scene};
use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3};
use rhi::{BindGroup, Binding, Buffer, BufferDescriptor, BufferUsage, Device, Encoder, Memory};
use xr_interface::{
    ClipSpace, DepthRange, Fov, FrameState, MAX_VIEWS, Matrix, Pose, SpaceId, View,
};

const MAX_ANCHORS: usize = 32;
const STRIDE: usize = size_of::<Block>().next_multiple_of(256);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ViewBlock {
    clip_from_world: Mat4,
    world_from_view: Matrix,
    tangents: [f32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Block {
    first_view: u32,
    time: f32,
    exposure: f32,
    padding: u32,
    views: [ViewBlock; MAX_VIEWS],
    anchors: [Matrix; MAX_ANCHORS],
}

pub(super) struct Uniforms {
    buffer: Buffer,
    group: BindGroup,
    /// By view. A field of view seldom changes, and its tangents are dear.
    lenses: [Option<Lens>; MAX_VIEWS],
}

#[derive(Clone, Copy)]
struct Lens {
    made_for: (Fov, DepthRange),
    projection: Mat4,
    tangents: [f32; 4],
}

impl Lens {
    #[cold]
    fn new(fov: Fov, depth: DepthRange) -> Self {
        let [left, right, down, up] = fov.tangents();
        let projection = Mat4::from_cols_array_2d(&fov.projection(depth, ClipSpace::YUp));
        Self { made_for: (fov, depth), projection, tangents: [left, down, right, up] }
    }
}

impl Uniforms {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let size = (STRIDE * MAX_VIEWS) as u64;
        let descriptor =
            BufferDescriptor::new("views", size, BufferUsage::UNIFORM, Memory::PerFrame);
        let buffer = device.create_buffer(&descriptor)?;
        let binding = Binding::DynamicUniform(&buffer, size_of::<Block>() as u32);
        Ok(Self {
            group: device.create_bind_group("views", &[binding])?,
            buffer,
            lenses: [None; MAX_VIEWS],
        })
    }

    /// The bind group, and the offset in it of a group of views.
    pub(super) fn binding(&self, group: usize) -> (&BindGroup, u32) {
        (&self.group, (group * STRIDE) as u32)
    }

    /// Writes what the frame's shaders read, and no more. `motions` is by anchor.
    pub(super) fn write(
        &mut self,
        encoder: &mut Encoder,
        scene: &Scene,
        (views, groups): (&[View], &[Group]),
        depth: DepthRange,
        motions: &[Pose],
    ) -> Result<()> {
        for (bytes, group) in encoder.mapped(&self.buffer)?.chunks_exact_mut(STRIDE).zip(groups) {
            let block: &mut Block = bytemuck::from_bytes_mut(&mut bytes[..size_of::<Block>()]);
            block.first_view = group.views.start as u32;
            block.time = scene.time;
            block.exposure = scene.exposure;
            for (slot, index) in block.views.iter_mut().zip(group.views.clone()) {
                let (view, kept) = (&views[index], &mut self.lenses[index]);
                let lens = match kept {
                    Some(lens) if lens.made_for == (view.fov, depth) => lens,
                    _ => kept.insert(Lens::new(view.fov, depth)),
                };
                *slot = ViewBlock {
                    clip_from_world: lens.projection
                        * Mat4::from_cols_array_2d(&view.view_matrix()),
                    world_from_view: view.pose.matrix(),
                    tangents: lens.tangents,
                };
            }
            for (slot, motion) in block.anchors.iter_mut().zip(motions) {
                *slot = motion.matrix();
            }
        }
        Ok(())
    }
}

/// The pose between the first two views.
pub(crate) fn head(views: &[View]) -> Pose {
    match views {
        [] => Pose::IDENTITY,
        [only] => only.pose,
        [left, right, ..] => Pose::new(
            Vec3::from(left.pose.position).midpoint(right.pose.position.into()),
            Quat::from_array(left.pose.orientation)
                .lerp(Quat::from_array(right.pose.orientation), 0.5),
        ),
    }
}

/// The spaces that this frame's things are attached to. Anchor 0 is none, and anchor 1 the head.
#[derive(Default)]
pub(crate) struct Anchors {
    latching: bool,
    spaces: ArrayVec<SpaceId, { MAX_ANCHORS - 1 }>,
}

impl Anchors {
    pub(super) fn reset(&mut self, latching: bool) {
        self.latching = latching;
        self.spaces.clear();
    }

    pub(crate) fn head(&self) -> u32 {
        self.latching.into()
    }

    /// Once every slot is taken, things on further spaces stay where the scene put them.
    #[inline]
    pub(crate) fn slot(&mut self, space: Option<SpaceId>) -> u32 {
        let Some(space) = space.filter(|_| self.latching) else { return 0 };
        let known = self.spaces.iter().position(|&known| known == space);
        let index =
            known.or_else(|| self.spaces.try_push(space).ok().map(|()| self.spaces.len() - 1));
        index.map_or(0, |index| index as u32 + 2)
    }

    /// How each anchor moved between two samples of a frame.
    #[inline(never)]
    pub(super) fn motions(
        &self,
        before: &FrameState,
        after: &FrameState,
    ) -> ArrayVec<Pose, MAX_ANCHORS> {
        let spaces = self.spaces.iter().map(|&space| {
            let (before, after) = (before.space(space), after.space(space));
            if before.is_valid() && after.is_valid() {
                after.pose * before.pose.inverse()
            } else {
                Pose::IDENTITY
            }
        });
        [head(&after.views) * head(&before.views).inverse()].into_iter().chain(spaces).collect()
    }
}
