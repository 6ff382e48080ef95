//! Text that only the window shows.

use super::{Frame, Renderer, record::Run};
use crate::{
    Label, Result,
    passes::{Panel, TextPainter},
};
use glam::{Affine3A, Vec2};
use rhi::{Attachment, Encoder, Load, RenderPassDescriptor, Texture};

const LINE_PIXELS: f32 = 18.0;

impl Renderer {
    /// Draws text into the bottom left corner of a window's image.
    pub(super) fn draw_caption(
        &mut self,
        encoder: &mut Encoder,
        frame: &Frame<'_>,
        window: &Texture,
        text: &str,
    ) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let line = 2.0 * LINE_PIXELS / Vec2::from(window.extent().map(|side| side as f32));
        let center = Panel::size(text) / 2.0 * line - 1.0;
        let transform =
            Affine3A::from_translation(center.extend(0.0)) * Affine3A::from_scale(line.extend(1.0));
        let (color, background) = ([1.0; 3], Label::BACKGROUND);
        let panel = Panel { text, transform, color, background, anchor: Panel::ON_SCREEN };

        let mut painter: Box<TextPainter> = self.caption.take().unwrap_or_default();
        painter.prepare(encoder, [panel].into_iter())?;
        let descriptor =
            RenderPassDescriptor::new("caption").color(Attachment::new(window, Load::Keep));
        let mut pass = encoder.render_pass(&descriptor)?;
        self.with_context(
            self.begin_pass,
            pass.layout(),
            Run { frame, group: 0 },
            |_, _, context| painter.draw(&mut pass, context),
        )?;
        self.caption = Some(painter);
        Ok(())
    }
}
