//! Pipelines, bind groups and constants, which both kinds of pass set in the same way.

use super::Encoder;
use crate::{
    BindGroup, Error, Result,
    pipeline::{Layout, Needs, Pipeline},
};
use std::sync::Arc;

pub(super) struct Bound<'a> {
    pub(super) encoder: &'a mut Encoder,
    compute: bool,
    pipeline: usize,
    layout: Option<Arc<Layout>>,
    needs: Needs,
    pub(super) has: Needs,
    /// After a mistake, what is bound is not what the caller meant, so nothing more runs.
    failed: bool,
}

impl<'a> Bound<'a> {
    pub(super) fn new(encoder: &'a mut Encoder, compute: bool) -> Self {
        let (needs, has) = Default::default();
        Self { encoder, compute, pipeline: 0, layout: None, needs, has, failed: false }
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
    pub(super) fn set_pipeline(&mut self, pipeline: &Pipeline) -> Result<()> {
        if pipeline.raw.id() == self.pipeline {
            return Ok(());
        }
        self.encoder.device.check_owns(&pipeline.raw, &pipeline.name)?;
        if !self.layout.as_ref().is_some_and(|layout| Arc::ptr_eq(layout, &pipeline.layout)) {
            self.encoder.raw.set_layout(&pipeline.layout, self.compute);
            self.layout = Some(pipeline.layout.clone());
            (self.has.groups, self.has.constants) = (0, false);
        }
        self.encoder.raw.set_pipeline(&pipeline.raw);
        (self.pipeline, self.needs) = (pipeline.raw.id(), pipeline.needs);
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
        let expected = self.layout()?.groups.get(index as usize).map_or(&[][..], Vec::as_slice);
        ensure!(
            expected == group.0.kinds,
            "{group:?} holds {:?}, and the pipeline's group {index} takes {expected:?}",
            group.0.kinds
        );
        group.check_ready(offsets)?;
        self.encoder.raw.set_bind_group(index, &group.0.raw, offsets);
        self.has.groups |= 1 << index;
        Ok(())
    }

    #[inline]
    pub(super) fn set_constants(&mut self, bytes: &[u8]) -> Result<()> {
        let (size, most) = (bytes.len(), self.layout()?.constants_size as usize);
        ensure!(
            (4..=most).contains(&size) && size.is_multiple_of(4),
            "constants of {size} bytes were set; the pipeline takes a multiple of 4, up to {most}"
        );
        self.encoder.raw.set_constants(bytes);
        self.has.constants = true;
        Ok(())
    }

    /// Checks that all that the pipeline reads is set.
    #[inline]
    pub(super) fn check_complete(&self) -> Result<()> {
        self.layout()?;
        let Self { needs, has, .. } = self;
        let groups = needs.groups & !has.groups;
        ensure!(groups == 0, "the pipeline's group {} is not set", groups.trailing_zeros());
        let buffers = needs.vertex_buffers & !has.vertex_buffers;
        ensure!(buffers == 0, "vertex buffer {} is not set", buffers.trailing_zeros());
        ensure!(has.constants || !needs.constants, "the pipeline's constants are not set");
        Ok(())
    }

    #[inline]
    fn layout(&self) -> Result<&Layout> {
        self.layout.as_deref().ok_or_else(|| Error::Invalid("set a pipeline first".to_owned()))
    }
}
