//! `XR_FB_display_refresh_rate`.

use crate::Simulator;
use crate::api::prelude::*;

pub(super) const EXTENSION: Descriptor = Descriptor::new("XR_FB_display_refresh_rate", 1);

#[derive(Default)]
struct Requested(Option<f32>);

impl Stored for Requested {}

impl State {
    pub(crate) fn refresh_rate(&self) -> f32 {
        let chosen =
            self.session.as_ref().and_then(|session| session.storage.get::<Requested>()?.0);
        chosen.or(self.headset.refresh_rates.first().copied()).unwrap_or(90.0)
    }
}

impl Simulator {
    /// The display's refresh rate, in hertz.
    pub fn refresh_rate(&self) -> f32 {
        self.with(|state| state.refresh_rate())
    }
}

pub(in crate::api) fn enumerate(state: &State, _: xr::Session, out: Buffer<f32>) -> Outcome {
    let mut rates = state.headset.refresh_rates.clone();
    rates.sort_by(f32::total_cmp);
    out.copy(&rates)
}

pub(in crate::api) fn get(state: &State, _: xr::Session, out: Out<f32>) -> Outcome {
    out.set(state.refresh_rate())
}

pub(in crate::api) fn request(state: &mut State, _: xr::Session, rate: f32) -> Outcome {
    let wanted = (rate != 0.0).then_some(rate);
    require!(
        wanted.is_none_or(|rate| state.headset.refresh_rates.contains(&rate)),
        ERROR_DISPLAY_REFRESH_RATE_UNSUPPORTED_FB,
        "{rate} Hz was not offered"
    );
    let from = state.refresh_rate();
    state.session_mut()?.storage.get_or_default::<Requested>().0 = wanted;
    let to = state.refresh_rate();
    if to != from {
        state.send(Event::structure(event!(EventDataDisplayRefreshRateChangedFB {
            from_display_refresh_rate: from,
            to_display_refresh_rate: to,
        })));
    }
    SUCCESS
}
