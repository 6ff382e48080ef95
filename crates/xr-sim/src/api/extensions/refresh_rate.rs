//! `XR_FB_display_refresh_rate`.

use crate::api::prelude::*;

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
    state.session_mut()?.refresh_rate = wanted;
    let to = state.refresh_rate();
    if to != from {
        state.send(Event::RefreshRate { from, to });
    }
    SUCCESS
}
