//! Text that lies flat on an image: a window's caption, or a layer's sign.

use super::{Frame, Renderer, record::Run};
use crate::{
    Label, Result, Sign,
    passes::{Panel, TextPainter},
};
use glam::{Affine3A, Vec2};
use rhi::{Attachment, Encoder, Load, RenderPassDescriptor, Texture};

const LINE_PIXELS: f32 = 18.0;

impl Renderer {
    /// Draws text into the bottom left corner of a window's image.
    #[inline(never)]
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
        let (color, background) = ([1.0; 3], Label::BACKGROUND);
        let panel = Panel { color, background, ..on_screen(text, center, line) };
        self.draw_panel(encoder, frame, Attachment::new(window, Load::Keep), panel)
    }

    /// Fills the image of a frame's only group with a sign.
    pub(super) fn draw_sign(
        &mut self,
        encoder: &mut Encoder,
        frame: &Frame<'_>,
        sign: &Sign,
    ) -> Result<()> {
        let image = &frame.groups[0].color;
        let extent = Vec2::from(image.extent().map(|side| side as f32));
        let line = 2.0 * (extent / Panel::size(&sign.text)).min_element() / extent;
        let panel = Panel { color: sign.color, ..on_screen(&sign.text, Vec2::ZERO, line) };
        self.draw_panel(encoder, frame, Attachment::new(image, Load::Clear(sign.background)), panel)
    }

    fn draw_panel(
        &mut self,
        encoder: &mut Encoder,
        frame: &Frame<'_>,
        target: Attachment<'_, [f32; 4]>,
        panel: Panel<'_>,
    ) -> Result<()> {
        let mut painter: Box<TextPainter> = self.caption.take().unwrap_or_default();
        painter.prepare(encoder, [panel].into_iter())?;
        let mut pass = encoder.render_pass(&RenderPassDescriptor::new("text").color(target))?;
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

/// White text with no panel behind it. Its centre and the size of a line are in clip space.
fn on_screen(text: &str, center: Vec2, line: Vec2) -> Panel<'_> {
    let transform =
        Affine3A::from_translation(center.extend(0.0)) * Affine3A::from_scale(line.extend(1.0));
    Panel { text, transform, color: [1.0; 3], background: [0.0; 4], anchor: Panel::ON_SCREEN }
}
