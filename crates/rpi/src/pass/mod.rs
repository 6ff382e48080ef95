//! What a pass is, for the built-in ones and a user's alike.

mod context;
mod kind;
mod setup;
mod storage;

pub use context::{PassContext, Prepare};
pub(crate) use kind::OptionKind;
pub use kind::{InputKind, PassRegistry, PassType, Scope, Work};
pub use setup::PassSetup;
pub(crate) use storage::GrowingBuffer;
pub use storage::PipelineCache;

use crate::Result;

/// One step of a frame. The graph begins its render pass, binds nothing, and times it.
///
/// ```
/// use rpi::{Pass, PassContext, PassRegistry, PassType, PipelineCache, Result, Scope, Work};
///
/// const SHADER: &str = "
///     @vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
///         return full_screen(index);
///     }
///     @fragment fn fragment() -> @location(0) vec4f { return vec4f(0.0, 0.0, 0.0, AMOUNT); }";
///
/// struct Fade(rhi::Shader, PipelineCache);
///
/// impl Pass for Fade {
///     fn draw(&mut self, pass: &mut rhi::RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
///         let descriptor = context.pipeline(&self.0).blend(rhi::Blend::Premultiplied);
///         context.bind(pass, self.1.get(context, (), &descriptor)?);
///         pass.draw(0..3, 0..1);
///         Ok(())
///     }
/// }
///
/// let mut registry = PassRegistry::default();
/// let fade = PassType::new("FadePass", Scope::View, Work::Color, |setup| {
///     Ok(Fade(setup.shader(SHADER)?, PipelineCache::default()))
/// });
/// registry.register(fade.number("amount", 0.5, 0.0..=1.0));
/// ```
pub trait Pass: Send {
    /// Uploads what the frame needs. It is called once a frame, before anything is drawn.
    fn prepare(&mut self, _frame: &mut Prepare<'_>) -> Result<()> {
        Ok(())
    }

    /// Records one run of a pass that draws.
    fn draw(&mut self, _pass: &mut rhi::RenderPass<'_>, _context: &PassContext<'_>) -> Result<()> {
        Ok(())
    }

    /// Records one run of a pass whose work is [`Work::Compute`].
    fn compute(&mut self, _encoder: &mut rhi::Encoder, _context: &PassContext<'_>) -> Result<()> {
        Ok(())
    }

    /// The buffer that the pass's `output` names in this frame. It is asked for after `prepare`.
    fn output(&self) -> Option<&rhi::Buffer> {
        None
    }
}
