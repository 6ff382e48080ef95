//! The passes that are one triangle over the whole view.

use super::TONE_CURVE;
use crate::{
    InputKind, Pass, PassContext, PassType, PipelineCache, Result, Scope, Work, graph::COPY,
};
use rhi::{RenderPass, Shader};

const TRANSFER: &str = include_str!("../shaders/transfer.wgsl");

struct FullScreenPass {
    shader: Shader,
    pipelines: PipelineCache,
    is_sky: bool,
}

fn kind(name: &'static str, work: Work, wgsl: [&'static str; 3], is_sky: bool) -> PassType {
    let kind = PassType::new(name, Scope::View, work, move |setup| {
        let shader = setup.shader(&wgsl.concat())?;
        Ok(FullScreenPass { shader, pipelines: PipelineCache::default(), is_sky })
    });
    kind.fills_background()
}

pub(super) fn sky() -> PassType {
    let wgsl = [include_str!("../shaders/sky.wgsl"), TONE_CURVE, ""];
    kind("SkyPass", Work::ColorAndDepth, wgsl, true).lit().flag("tone_map", false).integer(
        "cloud_octaves",
        5,
        0..=8,
    )
}

pub(super) fn tone_mapping() -> PassType {
    kind("ToneMappingPass", Work::Color, [TRANSFER, TONE_CURVE, "const TONE_MAP = true;"], false)
        .input("source", InputKind::ViewColor)
}

/// The copy is a draw, so that it converts any format and skips the hidden area.
pub(super) fn copy() -> PassType {
    kind(COPY, Work::Color, [TRANSFER, TONE_CURVE, "const TONE_MAP = false;"], false)
        .input("source", InputKind::ViewColor)
}

impl Pass for FullScreenPass {
    fn draw(&mut self, pass: &mut RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        if !(self.is_sky && context.see_through) {
            context.bind(pass, self.pipelines.get(context, (), &context.pipeline(&self.shader))?);
            pass.draw(0..3, 0..1);
        }
        Ok(())
    }
}
