//! Records a frame's stages.

use super::{Frame, Renderer, hidden_area::Mark, images::ViewShape, stage::Conditions};
use crate::{PassContext, Prepare, Result, Scope, graph::Stage};
use arrayvec::ArrayVec;
use rhi::{
    Attachment, BindGroup, BindingKind, Encoder, Load, PassLayout, RenderPass, RenderPassDescriptor,
};
use xr_interface::LatchMargin;

const BLACK: [f32; 3] = [0.0; 3];
const FRAME_GROUP: &[BindingKind] = &[BindingKind::DynamicUniform];

/// One run of a stage: the frame, and the index of a group of its views.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub frame: &'a Frame<'a>,
    pub group: usize,
}

impl Renderer {
    /// Culls, uploads and records every pass. The views' matrices are written later.
    pub(super) fn record(&mut self, encoder: &mut Encoder, frame: &Frame<'_>) -> Result<()> {
        self.prepare(encoder, frame)?;

        profiling::scope!("rpi record");
        self.stats.reset_counts();
        for (index, group) in frame.groups.iter().enumerate() {
            let shape = ViewShape {
                extent: group.color.extent(),
                layers: group.color.layers(),
                color: group.color.format(),
                submitted_depth: self.submitted_depth_format,
                is_subsampled: group.color.is_subsampled(),
            };
            self.images.select(&self.plan, shape, self.frames);
            let runs_frame_passes = index == 0 || self.settings.repeat_frame_passes;
            for stage in 0..self.plan.stages.len() {
                if runs_frame_passes || self.plan.stages[stage].scope == Scope::View {
                    self.record_stage(encoder, stage, Run { frame, group: index })?;
                }
            }
        }

        let stats = &mut self.stats;
        for boundary in [self.begin_pass, self.plan.passes.len() - 1] {
            stats.passes[boundary].runs = frame.groups.len() as u32;
        }
        stats.draw_calls = stats.passes.iter().map(|pass| pass.draw_calls).sum();
        stats.views.clear();
        stats.views.extend(frame.view_regions().map(|region| region.rect.extent));
        Ok(())
    }

    /// Draws the motion vectors of each group that has images for them.
    #[inline(never)]
    pub(super) fn record_motion(&mut self, encoder: &mut Encoder, frame: &Frame<'_>) -> Result<()> {
        profiling::scope!("rpi motion vectors");
        let Some(world) = &self.world else { return Ok(()) };
        let views = (frame.views, self.depth_range());
        self.own_passes.motion.prepare(encoder, (world, frame.scene), views, &mut self.anchors)?;
        for (group, images) in frame.groups.iter().enumerate() {
            let Some([vectors, depth]) = &images.motion else { continue };
            let mut descriptor = RenderPassDescriptor::new("motion vectors");
            descriptor.color = Some(Attachment::new(vectors, Load::Clear([0.0; 4])).store(true));
            descriptor.depth = Some(Attachment::new(depth, Load::Clear(0.0)).store(true));
            let mut pass = encoder.render_pass(&descriptor)?;
            self.with_context(
                self.begin_pass,
                pass.layout(),
                Run { frame, group },
                |_, own, context| own.motion.draw(&mut pass, context),
            )?;
        }
        Ok(())
    }

    fn prepare(&mut self, encoder: &mut Encoder, frame: &Frame<'_>) -> Result<()> {
        profiling::scope!("rpi prepare");
        self.anchors.reset(frame.latching);
        if let Some(world) = &mut self.world {
            let margin = if frame.latching { LatchMargin::default() } else { LatchMargin::NONE };
            world.prepare(encoder, frame.scene, frame.views, margin, &mut self.anchors)?;
            self.stats.visible_objects = world.draws.visible_objects;
        }
        let mut prepare = Prepare {
            encoder,
            scene: frame.scene,
            views: frame.views,
            anchors: &mut self.anchors,
            world: self.world.as_ref(),
            overlay: frame.overlay.then_some(&self.overlay),
        };
        let mut buffers = self.buffers.iter_mut();
        for (pass, node) in self.passes.iter_mut().zip(&self.plan.passes) {
            pass.prepare(&mut prepare)?;
            if let Some((_, buffer)) = node.output.as_ref().and_then(|_| buffers.next()) {
                *buffer = pass.output().cloned();
            }
        }
        Ok(())
    }

    fn record_stage(&mut self, encoder: &mut Encoder, index: usize, run: Run<'_>) -> Result<()> {
        let stage = &self.plan.stages[index];
        let passes = stage.passes.clone();
        if stage.color.or(stage.depth).is_none() {
            return self.run_compute(encoder, passes.start, run);
        }

        let (frame, group) = (run.frame, &run.frame.groups[run.group]);
        let is_view = stage.scope == Scope::View;
        let conditions = Conditions {
            is_masked: is_view
                && frame.masked
                && self.own_passes.hidden_area.covers_any(&group.views),
            submits_depth: group.depth.is_some(),
        };
        let planned = self.images.stage(&self.plan, index, conditions)?;
        let background @ [red, green, blue] = background(stage, frame);
        let alpha = if frame.see_through || !is_view { 0.0 } else { 1.0 };
        let [first_mark, last_mark] = planned.marks(background == BLACK);
        let clears_depth = stage.depth.is_some_and(|depth| depth.clear);

        let descriptor = planned.descriptor(stage, group, [red, green, blue, alpha]);
        let mut pass = encoder.render_pass(&descriptor)?;
        if first_mark.is_some() {
            self.run_draw(&mut pass, self.begin_pass, first_mark, run)?;
        }
        if self.settings.environment_depth && is_view && clears_depth {
            self.draw_environment(&mut pass, run)?;
        }
        for index in passes {
            self.run_draw(&mut pass, index, None, run)?;
            self.stats.passes[index].runs += 1;
        }
        if last_mark.is_some() {
            self.run_draw(&mut pass, self.begin_pass, last_mark, run)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn draw_environment(&mut self, pass: &mut RenderPass<'_>, run: Run<'_>) -> Result<()> {
        self.with_context(self.begin_pass, pass.layout(), run, |_, own, context| {
            own.environment.draw(pass, context, run.frame.environment)
        })
    }

    /// Records a pass, or with a `mark` the hidden area under that pass's name.
    fn run_draw(
        &mut self,
        pass: &mut RenderPass<'_>,
        index: usize,
        mark: Option<Mark>,
        run: Run<'_>,
    ) -> Result<()> {
        let draws = pass.counters().draws;
        pass.begin_scope(&self.plan.passes[index].name);
        let result =
            self.with_context(index, pass.layout(), run, |own, ours, context| match mark {
                Some(mark) => ours.hidden_area.draw(pass, context, mark),
                None => own.draw(pass, context),
            });
        pass.end_scope();
        self.stats.passes[index].draw_calls += pass.counters().draws - draws;
        result
    }

    #[inline(never)]
    fn run_compute(&mut self, encoder: &mut Encoder, index: usize, run: Run<'_>) -> Result<()> {
        encoder.begin_scope(&self.plan.passes[index].name);
        let result = self.with_context(index, PassLayout::default(), run, |own, _, context| {
            own.compute(encoder, context)
        });
        encoder.end_scope();
        self.stats.passes[index].runs += 1;
        result
    }

    pub(super) fn with_context(
        &mut self,
        index: usize,
        layout: PassLayout,
        Run { frame, group }: Run<'_>,
        record: impl FnOnce(&mut dyn crate::Pass, &mut super::OwnPasses, &PassContext<'_>) -> Result<()>,
    ) -> Result<()> {
        let node = &self.plan.passes[index];
        profiling::scope!("rpi pass", node.name.as_str());
        let mut groups = ArrayVec::<_, 2>::from_iter([FRAME_GROUP]);
        let mut inputs: Option<BindGroup> = None;
        if !self.input_layouts[index].is_empty() {
            groups.push(&self.input_layouts[index]);
            let lighting = self.world.as_ref().map(|world| world.lighting.buffer());
            inputs = Some(self.images.inputs(&self.plan, index, lighting)?);
        }
        let size = node.color.or(node.depth).and_then(|image| self.plan.images[image].size);
        let own_rect = size.map(|extent| rhi::Rect { offset: [0; 2], extent });
        let context = PassContext {
            device: &self.device,
            scene: frame.scene,
            settings: &self.settings,
            views: frame.groups[group].views.clone(),
            rect: own_rect.unwrap_or(frame.groups[group].rect),
            see_through: frame.see_through,
            groups: &groups,
            node,
            layout,
            frame: self.uniforms.binding(group),
            inputs: inputs.as_ref(),
            buffers: &self.buffers,
            world: self.world.as_ref(),
        };
        record(&mut *self.passes[index], &mut self.own_passes, &context)
    }
}

fn background(stage: &Stage, frame: &Frame<'_>) -> [f32; 3] {
    let shows = stage.scope == Scope::View && !stage.filled && !frame.see_through;
    if shows { frame.scene.background } else { BLACK }
}
