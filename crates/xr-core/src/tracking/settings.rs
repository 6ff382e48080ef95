use super::TrackedSession;
use crate::{
    backend::{Setting, ThreadRole},
    lifecycle::Shared,
};
use xr_interface::{BlendMode, PerformanceDomain, PerformanceLevel, SystemInfo};

/// The settings that the engine has asked for, which every session is given.
#[derive(Default)]
pub(crate) struct RequestedSettings {
    pub(crate) blend_mode: Option<BlendMode>,
    pub(crate) hand_tracking: bool,
    passthrough: bool,
    refresh_rate: Option<f32>,
    performance: Vec<(PerformanceDomain, PerformanceLevel)>,
    applied: bool,
    /// The current session's cameras are running.
    passthrough_layer: bool,
    thread_registered: bool,
}

impl RequestedSettings {
    pub(crate) fn set_passthrough(&mut self, enabled: bool) {
        self.applied &= self.passthrough == enabled;
        self.passthrough = enabled;
    }

    pub(crate) fn set_refresh_rate(&mut self, hertz: f32) {
        self.applied &= self.refresh_rate == Some(hertz);
        self.refresh_rate = Some(hertz);
    }

    pub(crate) fn set_performance(&mut self, domain: PerformanceDomain, level: PerformanceLevel) {
        self.applied &= self.performance.contains(&(domain, level));
        self.performance.retain(|&(other, _)| other != domain);
        self.performance.push((domain, level));
    }

    pub(super) fn forget_applied(&mut self) {
        (self.applied, self.passthrough_layer, self.thread_registered) = (false, false, false);
    }

    /// Runs on the waiting half of a running session, which is when runtimes take settings.
    pub(super) fn apply(&mut self, tracked: &TrackedSession, shared: &Shared) {
        if std::mem::replace(&mut self.applied, true) {
            return;
        }
        let apply = |setting| shared.optional_call(tracked.session.apply(setting)).is_ok();
        if !std::mem::replace(&mut self.thread_registered, true) {
            apply(Setting::Thread(ThreadRole::Waiting));
        }
        for &(domain, level) in &self.performance {
            apply(Setting::Performance(domain, level));
        }
        if let Some(wanted) = self.refresh_rate {
            let offered = shared.optional_call(tracked.session.refresh_rates()).unwrap_or_default();
            let nearest = offered
                .into_iter()
                .min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()));
            if let Some(hertz) = nearest {
                apply(Setting::RefreshRate(hertz));
            }
        }
        let needs_layer = self.passthrough
            && tracked.info.capabilities.passthrough
            && see_through_mode(&tracked.info).is_none();
        if needs_layer != self.passthrough_layer {
            self.passthrough_layer = apply(Setting::Passthrough(needs_layer)) && needs_layer;
        }
    }

    /// The blend mode, and whether the real world shows. If it shows under `Opaque`, that is by the
    /// passthrough layer.
    pub(super) fn blending(&self, info: &SystemInfo) -> (BlendMode, bool) {
        let asked = self.blend_mode.filter(|mode| info.blend_modes.contains(mode));
        let for_passthrough = see_through_mode(info).filter(|_| self.passthrough);
        let mode =
            for_passthrough.or(asked).or(info.blend_modes.first().copied()).unwrap_or_default();
        (mode, mode != BlendMode::Opaque || self.passthrough_layer)
    }
}

fn see_through_mode(info: &SystemInfo) -> Option<BlendMode> {
    [BlendMode::AlphaBlend, BlendMode::Additive]
        .into_iter()
        .find(|mode| info.blend_modes.contains(mode))
}
