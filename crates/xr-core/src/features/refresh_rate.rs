use super::{Context, Feature, resend::Resend};
use crate::backend::{Session, Setting};
use xr_interface::{FrameState, Result};

/// Keeps the display at the offered rate that is nearest to the one asked for.
#[derive(Default)]
pub(crate) struct RefreshRate {
    wanted: Option<f32>,
    resend: Resend,
}

impl RefreshRate {
    pub(crate) fn request(&mut self, hertz: f32) {
        // An engine may ask on every frame.
        if self.wanted.replace(hertz) != Some(hertz) {
            self.resend = Resend::NOW;
        }
    }
}

impl Feature for RefreshRate {
    fn start(&mut self, _: &mut Context<'_>) -> Result<()> {
        self.resend = Resend::NOW;
        Ok(())
    }

    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, _: &mut FrameState) -> Result<()> {
        self.resend.send_if_due(|| match (self.wanted, context.session()) {
            (Some(wanted), Some((session, _))) => send_nearest(session, wanted),
            _ => Ok(()),
        })
    }
}

#[cold]
fn send_nearest(session: &dyn Session, wanted: f32) -> Result<()> {
    let offered = session.refresh_rates()?.into_iter();
    let nearest = offered.min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()));
    nearest.map_or(Ok(()), |hertz| session.apply(Setting::RefreshRate(hertz)))
}
