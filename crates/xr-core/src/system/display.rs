use super::XRSystem;
use crate::{backend::Session, tracking::Tracker};
use std::sync::Arc;
use xr_interface::{
    BlendMode, ColorSpace, Error, Foveation, HiddenAreaMesh, PerformanceDomain, PerformanceLevel,
    Result, XRDisplay,
};

impl XRDisplay for XRSystem {
    fn hidden_area(&self, view: usize) -> Option<Arc<HiddenAreaMesh>> {
        let Tracker { session, hidden_areas, .. } = &mut *self.tracker.lock();
        let tracked = session.as_ref().filter(|tracked| view < tracked.info.views.len())?;
        hidden_areas.get(view, || self.shared.optional_call(tracked.session.hidden_area(view)).ok())
    }

    fn refresh_rates(&self) -> Vec<f32> {
        self.ask_session(|session| session.refresh_rates()).unwrap_or_default()
    }

    fn refresh_rate(&self) -> Option<f32> {
        self.ask_session(|session| session.refresh_rate())?
    }

    fn request_refresh_rate(&self, hertz: f32) -> Result<()> {
        if !(hertz > 0.0 && hertz.is_finite()) {
            return Err(Error::invalid_argument(format!(
                "request_refresh_rate needs a rate above zero, not {hertz}"
            )));
        }
        self.tracker.lock().features.refresh_rate.request(hertz);
        Ok(())
    }

    fn set_performance_level(&self, domain: PerformanceDomain, level: PerformanceLevel) {
        self.tracker.lock().features.performance.request(domain, level);
    }

    fn set_passthrough(&self, enabled: bool) {
        self.tracker.lock().features.passthrough.request(enabled);
    }

    fn set_blend_mode(&self, mode: Option<BlendMode>) {
        self.tracker.lock().settings.blend_mode = mode;
    }

    fn set_color_space(&self, space: Option<ColorSpace>) {
        self.tracker.lock().features.color_space.request(space);
    }

    fn set_foveation(&self, level: Foveation) {
        self.shared.lock().foveation = level;
    }
}

impl XRSystem {
    fn ask_session<T>(&self, ask: impl FnOnce(&dyn Session) -> Result<T>) -> Option<T> {
        self.shared.optional_call(ask(self.tracker.lock().session.as_ref()?.session.as_ref())).ok()
    }
}
