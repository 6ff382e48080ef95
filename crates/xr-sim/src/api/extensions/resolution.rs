//! `XR_META_recommended_layer_resolution` and `XR_EXT_view_configuration_views_change`.

use crate::api::prelude::*;
use crate::{Headset, Simulator};

pub(super) const RECOMMENDED: Descriptor =
    Descriptor::new("XR_META_recommended_layer_resolution", 1);
pub(super) const VIEWS_CHANGE: Descriptor =
    Descriptor { headset_changed, ..Descriptor::new("XR_EXT_view_configuration_views_change", 1) };

typed! { RecommendedLayerResolutionGetInfoMETA RecommendedLayerResolutionMETA }

#[derive(Default)]
struct Recommended(Option<[u32; 2]>);

impl Stored for Recommended {}

impl Simulator {
    /// Sets the size that the runtime recommends for any layer. At first it recommends none.
    pub fn set_recommended_size(&self, size: Option<[u32; 2]>) {
        self.with(|state| state.storage.get_or_default::<Recommended>().0 = size);
    }
}

fn headset_changed(state: &mut State, before: &Headset) {
    if state.headset.views.iter().map(|it| it.size).eq(before.views.iter().map(|it| it.size)) {
        return;
    }
    let Some(system_id) = state.instance.as_ref().and_then(|it| it.system) else { return };
    for &(view_configuration_type, _) in state.view_configurations() {
        let event = event!(EventDataViewConfigurationViewsChangedEXT {
            system_id,
            view_configuration_type
        });
        state.send(Event::structure(event));
    }
}

pub(in crate::api) fn recommend(
    state: &State,
    _: xr::Session,
    info: In<xr::RecommendedLayerResolutionGetInfoMETA>,
    mut out: Out<xr::RecommendedLayerResolutionMETA>,
) -> Outcome {
    let (info, out) = (info.get()?, out.get()?);
    let time = state.check_time(info.predicted_display_time)?;
    let latest = state.session()?.frames.latest_time();
    require!(latest <= Some(time), ERROR_TIME_INVALID, "a later frame has been waited for");
    // SAFETY: the pointer comes from the call's structure.
    state.locate(unsafe { In::member(info.layer) }.value()?.space, time)?;
    let size = state.storage.get::<Recommended>().and_then(|it| it.0);
    let [width, height] = size.unwrap_or_default().map(|side| side.try_into().unwrap_or(i32::MAX));
    out.recommended_image_dimensions = xr::Extent2Di { width, height };
    out.is_valid = size.is_some().into();
    SUCCESS
}
