use super::{Context, Feature, resend::Resend};
use crate::backend::Setting;
use xr_interface::{FrameState, PerformanceDomain, PerformanceLevel, Result};

/// Keeps each processor at the level that was asked for.
#[derive(Default)]
pub(crate) struct PerformanceLevels(Vec<(PerformanceDomain, PerformanceLevel, Resend)>);

impl PerformanceLevels {
    pub(crate) fn request(&mut self, domain: PerformanceDomain, level: PerformanceLevel) {
        let index = self.0.iter().position(|(other, ..)| *other == domain).unwrap_or_else(|| {
            self.0.push((domain, level, Resend::default()));
            self.0.len() - 1
        });
        let (_, wanted, resend) = &mut self.0[index];
        resend.request(std::mem::replace(wanted, level) != level);
    }
}

impl Feature for PerformanceLevels {
    fn start(&mut self, _: &mut Context<'_>) -> Result<()> {
        self.0.iter_mut().for_each(|(.., resend)| resend.restart());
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
