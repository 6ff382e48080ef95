use super::{Context, Feature, resend::Resend};
use crate::backend::{Layer, Setting};
use xr_interface::{BlendMode, FrameState, Result, SystemInfo};

/// Shows the real world: by a blend mode where there is one, and otherwise by the cameras' layer.
#[derive(Default)]
pub(crate) struct Passthrough {
    wanted: bool,
    /// The session's cameras were started, and not paused since.
    has_layer: bool,
    /// They may be running although they are not shown, after a call that failed.
    may_be_running: bool,
    resend: Resend,
}

impl Passthrough {
    pub(crate) fn request(&mut self, enabled: bool) {
        self.resend.request(std::mem::replace(&mut self.wanted, enabled) != enabled);
    }

    /// Has the next frame find out whether the cameras still run.
    pub(crate) fn check_again(&mut self) {
        self.resend.restart();
    }

    /// The layer that goes behind all others of `frame`.
    pub(crate) fn layer(frame: &FrameState) -> Option<Layer<'static>> {
        (frame.see_through && frame.blend_mode == BlendMode::Opaque).then_some(Layer::Passthrough)
    }
}

impl Feature for Passthrough {
    fn start(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.resend.restart();
        // The runtime may or may not have paused them for a sleep, so they start from a known state.
        match context.session().filter(|_| std::mem::take(&mut self.has_layer)) {
            Some((session, _)) => session.apply(Setting::Passthrough(false)),
            None => Ok(()),
        }
    }

    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        let Some((session, info)) = context.session() else { return Ok(()) };
        let mode = self.wanted.then(|| see_through_mode(info)).flatten();
        let result = self.resend.send_if_due(|| {
            let needs_layer = self.wanted && info.capabilities.passthrough && mode.is_none();
            self.may_be_running |= needs_layer;
            if self.may_be_running {
                self.has_layer = false;
                session.apply(Setting::Passthrough(needs_layer))?;
                (self.has_layer, self.may_be_running) = (needs_layer, needs_layer);
            }
            Ok(())
        });
        frame.blend_mode = mode.unwrap_or(frame.blend_mode);
        frame.see_through |= mode.is_some() || self.has_layer;
        result
    }

    fn session_ended(&mut self) {
        (self.has_layer, self.may_be_running) = (false, false);
    }
}

fn see_through_mode(info: &SystemInfo) -> Option<BlendMode> {
    [BlendMode::AlphaBlend, BlendMode::Additive]
        .into_iter()
        .find(|mode| info.blend_modes.contains(mode))
}
