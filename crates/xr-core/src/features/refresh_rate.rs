use super::{Context, Feature, resend::Resend};
use crate::backend::{Session, Setting};
use xr_interface::{Error, FrameState, Result, ResultCode};

/// Keeps the display at the offered rate that is nearest to the one asked for.
#[derive(Default)]
pub(crate) struct RefreshRate {
    wanted: Option<f32>,
    resend: Resend,
}

impl RefreshRate {
    pub(crate) fn request(&mut self, hertz: f32) {
        self.resend.request(self.wanted.replace(hertz) != Some(hertz));
    }
}

impl Feature for RefreshRate {
    fn start(&mut self, _: &mut Context<'_>) -> Result<()> {
        self.resend.restart();
        Ok(())
    }

    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, _: &mut FrameState) -> Result<()> {
        self.resend.send_if_due(|| match (self.wanted, context.session()) {
            (Some(wanted), Some((session, info))) => {
                send_nearest(session, wanted, info.capabilities.refresh_rate)
            }
            _ => Ok(()),
        })
    }
}

#[cold]
fn send_nearest(session: &dyn Session, wanted: f32, should_list: bool) -> Result<()> {
    let offered = session.refresh_rates()?.into_iter();
    let nearest = offered.min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()));
    match nearest {
        Some(hertz) => session.apply(Setting::RefreshRate(hertz)),
        None if should_list => {
            Err(Error::new(ResultCode::Fail, "the runtime lists no refresh rates to choose from"))
        }
        None => Ok(()),
    }
}
