use super::{Panel, TextPainter};
use crate::{Label, Pass, PassContext, PassType, Prepare, Result, Scope, Work, renderer::head};
use glam::Vec3;
use rhi::RenderPass;
use xr_interface::Pose;

/// In metres from the head: within the sharp part of any lens, and far enough to focus on.
const OVERLAY_PLACE: Vec3 = Vec3::new(0.0, -0.12, -1.0);
const OVERLAY_LINE_HEIGHT: f32 = 0.036;

struct UiPass(TextPainter);

pub(super) fn kind() -> PassType {
    PassType::new("UIPass", Scope::View, Work::Color, |_| Ok(UiPass(TextPainter::default())))
}

impl Pass for UiPass {
    fn prepare(&mut self, frame: &mut Prepare<'_>) -> Result<()> {
        let overlay = frame.overlay.map(|overlay| {
            let pose = head(frame.views) * Pose::at((OVERLAY_PLACE * overlay.world_scale).into());
            Panel {
                text: &overlay.text,
                transform: Panel::placed(pose, OVERLAY_LINE_HEIGHT * overlay.world_scale),
                color: [1.0; 3],
                background: Label::BACKGROUND,
                anchor: frame.anchors.head(),
            }
        });
        let labels = frame.scene.labels.iter().filter(|label| !label.depth_tested);
        let labels = labels.map(|label| Panel::of(label, frame.anchors));
        self.0.prepare(frame.encoder, labels.chain(overlay))
    }

    fn draw(&mut self, pass: &mut RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        self.0.draw(pass, context)
    }
}
