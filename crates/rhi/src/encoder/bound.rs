//! Pipelines, bind groups and constants, which both kinds of pass set in the same way.

use super::Encoder;
use crate::{
    BindGroup, Error, Result,
    pipeline::{MAX_CONSTANTS_SIZE, MAX_GROUPS, MAX_VERTEX_BUFFERS, Pipeline},
};
use std::{ops::Range, sync::Arc};

pub(super) struct Bound<'a> {
    pub(super) encoder: &'a mut Encoder,
    compute: bool,
    pipeline: Option<Arc<Pipeline>>,
    /// A bit for each group that is set.
    groups_set: u8,
    /// Those of them that hold textures or samplers.
    groups: [Option<BindGroup>; MAX_GROUPS],
    constants: Option<[u8; MAX_CONSTANTS_SIZE as usize]>,
    /// The part of its buffer that each slot holds.
    vertex_buffers: [Option<Range<u32>>; MAX_VERTEX_BUFFERS],
    /// What [`Self::check_complete`] found, until something else is set.
    extent: Option<Extent>,
    /// After a mistake, what is bound is not what the caller meant, so nothing more runs.
    failed: bool,
}

/// How many vertices and instances the vertex buffers hold.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) vertices: u32,
    pub(super) instances: u32,
}

impl<'a> Bound<'a> {
    pub(super) fn new(encoder: &'a mut Encoder, compute: bool) -> Self {
        Self {
            encoder,
            compute,
            pipeline: None,
            groups_set: 0,
            groups: Default::default(),
            constants: None,
            vertex_buffers: Default::default(),
            extent: None,
            failed: false,
        }
    }

    /// Runs a command unless the pass has failed, and keeps its error for `submit`.
    #[inline]
    pub(super) fn run(&mut self, command: impl FnOnce(&mut Self) -> Result<()>) {
        if !self.failed
            && let Err(error) = command(self)
        {
            self.failed = true;
            self.encoder.note_mistake(error);
        }
    }

    #[inline]
    pub(super) fn set_pipeline(&mut self, pipeline: &Arc<Pipeline>) -> Result<()> {
        let last = self.pipeline.as_ref();
        if last.is_some_and(|last| Arc::ptr_eq(last, pipeline)) {
            return Ok(());
        }
        self.encoder.device.check_owns(&pipeline.raw, &pipeline.name)?;
        if !last.is_some_and(|last| Arc::ptr_eq(&last.layout, &pipeline.layout)) {
            self.encoder.raw.set_layout(&pipeline.layout, self.compute);
            (self.groups_set, self.constants) = (0, None);
        }
        self.encoder.raw.set_pipeline(&pipeline.raw);
        (self.pipeline, self.extent) = (Some(pipeline.clone()), None);
        Ok(())
    }

    #[inline]
    pub(super) fn set_bind_group(
        &mut self,
        index: u32,
        group: &BindGroup,
        offsets: &[u32],
    ) -> Result<()> {
        self.encoder.device.check_owns(&group.0.raw, &group.0.name)?;
        let expected =
            self.pipeline()?.layout.groups.get(index as usize).map_or(&[][..], Vec::as_slice);
        ensure!(
            expected == group.0.kinds,
            "{group:?} holds {:?}, and the pipeline's group {index} takes {expected:?}",
            group.0.kinds
        );
        group.check_ready(offsets)?;
        self.encoder.raw.set_bind_group(index, &group.0.raw, offsets);
        self.groups_set |= 1 << index;
        if !group.0.opaque.is_empty() {
            (self.groups[index as usize], self.extent) = (Some(group.clone()), None);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn set_constants(&mut self, bytes: &[u8]) -> Result<()> {
        let (size, most) = (bytes.len(), self.pipeline()?.layout.constants_size as usize);
        ensure!(
            (4..=most).contains(&size) && size.is_multiple_of(4),
            "constants of {size} bytes were set; the pipeline takes a multiple of 4, up to {most}"
        );
        // All of them are sent, so that a shader never reads bytes that nobody set.
        let constants = self.constants.get_or_insert([0; _]);
        constants[..size].copy_from_slice(bytes);
        self.encoder.raw.set_constants(&constants[..most]);
        Ok(())
    }

    /// `bytes` are within a buffer, which is at most 2 GiB.
    #[inline]
    pub(super) fn note_vertex_buffer(&mut self, slot: u32, bytes: Range<u64>) {
        self.vertex_buffers[slot as usize] = Some(bytes.start as u32..bytes.end as u32);
        self.extent = None;
    }

    /// Checks that all that the pipeline reads is set, and is what its shaders declare.
    #[inline]
    pub(super) fn check_complete(&mut self) -> Result<Extent> {
        match self.extent {
            Some(extent) => Ok(extent),
            None => self.check_anew().inspect(|&extent| self.extent = Some(extent)),
        }
    }

    fn check_anew(&self) -> Result<Extent> {
        let Pipeline { name, needs, .. } = self.pipeline()?;
        let unset = needs.groups & !self.groups_set;
        ensure!(unset == 0, "the pipeline's group {} is not set", unset.trailing_zeros());
        ensure!(
            self.constants.is_some() || !needs.constants,
            "the pipeline's constants are not set"
        );
        for &(group, binding, declared) in &needs.opaque {
            let given = self.groups[group].as_ref().and_then(|group| group.0.opaque[binding]);
            ensure!(
                given.is_some_and(|given| given.serves(declared)),
                "@group({group}) @binding({binding}) of `{name}` takes {declared:?}, and has {given:?}"
            );
        }
        for pair @ [(group, binding), _] in &needs.sampled {
            let clashes = |&(group, binding): &(usize, usize)| {
                self.groups[group].as_ref().is_some_and(|group| group.0.clashes[binding])
            };
            ensure!(
                !pair.iter().all(clashes),
                Unsupported,
                "this device cannot filter @group({group}) @binding({binding}) of `{name}`: use `Filter::Nearest`"
            );
        }
        let mut extent = Extent { vertices: u32::MAX, instances: u32::MAX };
        for (index, (slot, bytes)) in
            needs.vertex_buffers.iter().zip(&self.vertex_buffers).enumerate()
        {
            let Some(Range { start, end }) = *bytes else {
                return Err(Error::Invalid(format!("vertex buffer {index} is not set")));
            };
            let alignment = slot.alignment;
            ensure!(
                start.is_multiple_of(alignment),
                "the offset of vertex buffer {index} must be a multiple of {alignment}, not {start}"
            );
            let least =
                if slot.per_instance { &mut extent.instances } else { &mut extent.vertices };
            *least = slot.elements_in(end - start).min(*least);
        }
        Ok(extent)
    }

    #[inline]
    fn pipeline(&self) -> Result<&Pipeline> {
        self.pipeline.as_deref().ok_or_else(|| Error::Invalid("set a pipeline first".to_owned()))
    }
}
