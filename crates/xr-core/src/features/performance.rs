use super::{Context, Feature, resend::Resend};
use crate::backend::Setting;
use xr_interface::{FrameState, PerformanceDomain, PerformanceLevel, Result};

/// Keeps each processor at the level that was asked for.
#[derive(Default)]
pub(crate) struct PerformanceLevels(Vec<(PerformanceDomain, PerformanceLevel, Resend)>);

impl PerformanceLevels {
    pub(crate) fn request(&mut self, domain: PerformanceDomain, level: PerformanceLevel) {
        match self.0.iter_mut().find(|(other, ..)| *other == domain) {
            // An engine may ask on every frame.
            Some((_, wanted, _)) if *wanted == level => {}
            Some(request) => *request = (domain, level, Resend::NOW),
            None => self.0.push((domain, level, Resend::NOW)),
        }
    }
}

impl Feature for PerformanceLevels {
    fn start(&mut self, _: &mut Context<'_>) -> Result<()> {
        self.0.iter_mut().for_each(|(.., resend)| *resend = Resend::NOW);
        Ok(())
    }

    #[inline]
    fn sample(&mut self, context: &mut Context<'_>, _: &mut FrameState) -> Result<()> {
        for (domain, level, resend) in &mut self.0 {
            let Some((session, _)) = context.session() else { break };
            let setting = Setting::Performance(*domain, *level);
            context.report(resend.send_if_due(|| session.apply(setting)));
        }
        Ok(())
    }
}
