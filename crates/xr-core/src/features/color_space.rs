use super::{Context, Feature, resend::Resend};
use crate::backend::Setting;
use xr_interface::{ColorSpace, FrameState, Result};

/// Tells each session the primaries of the pictures. Meta's runtimes otherwise assume wider ones.
pub(crate) struct Primaries {
    wanted: Option<ColorSpace>,
    resend: Resend,
}

impl Default for Primaries {
    fn default() -> Self {
        Self { wanted: Some(ColorSpace::default()), resend: Resend::default() }
    }
}

impl Primaries {
    pub(crate) fn request(&mut self, space: Option<ColorSpace>) {
        self.resend.request(std::mem::replace(&mut self.wanted, space) != space);
    }
}

impl Feature for Primaries {
    fn start(&mut self, _: &mut Context<'_>) -> Result<()> {
        self.resend.restart();
        Ok(())
    }

    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, _: &mut FrameState) -> Result<()> {
        self.resend.send_if_due(|| match (self.wanted, context.session()) {
            (Some(space), Some((session, _))) => session.apply(Setting::ColorSpace(space)),
            _ => Ok(()),
        })
    }
}
