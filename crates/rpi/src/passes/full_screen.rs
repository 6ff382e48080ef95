//! The passes that draw one image over another.

use super::TONE_CURVE;
use crate::{
    InputKind, Pass, PassContext, PassType, PipelineCache, Result, Scope, Work, graph::COPY,
};
use rhi::{RenderPass, Shader};

const TRANSFER: &str = include_str!("../shaders/transfer.wgsl");

struct FullScreenPass {
    shader: Shader,
    pipelines: PipelineCache,
}

fn kind(name: &'static str, tone_map: bool) -> PassType {
    let kind = PassType::new(name, Scope::View, Work::Color, move |setup| {
        let shader =
            setup.shader(&format!("{TRANSFER}{TONE_CURVE}const TONE_MAP = {tone_map};"))?;
        Ok(FullScreenPass { shader, pipelines: PipelineCache::default() })
    });
    kind.fills_background().input("source", InputKind::ViewColor)
}

pub(super) fn tone_mapping() -> PassType {
    kind("ToneMappingPass", true)
}

/// The copy is a draw, so that it converts any format and skips the hidden area.
pub(super) fn copy() -> PassType {
    kind(COPY, false)
}

impl Pass for FullScreenPass {
    fn draw(&mut self, pass: &mut RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        context.bind(pass, self.pipelines.get(context, (), &context.pipeline(&self.shader))?);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}
