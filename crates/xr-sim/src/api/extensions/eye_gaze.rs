//! `XR_EXT_eye_gaze_interaction`. The gaze itself is bound and located like any other pose action.

use crate::api::prelude::*;

pub(super) const EXTENSION: Descriptor =
    Descriptor { describe_system, ..Descriptor::new("XR_EXT_eye_gaze_interaction", 2) };

typed! { EyeGazeSampleTimeEXT SystemEyeGazeInteractionPropertiesEXT }

fn describe_system(state: &State, out: &mut Out<xr::SystemProperties>) -> Checked {
    if let Some(it) = out.chained::<xr::SystemEyeGazeInteractionPropertiesEXT>()? {
        it.supports_eye_gaze_interaction = state.senses(Extension::EyeGaze).into();
    }
    Ok(())
}

pub(in crate::api) fn write_sample_time(
    out: &mut Out<xr::SpaceLocation>,
    time: xr::Time,
) -> Checked {
    if let Some(sample) = out.chained::<xr::EyeGazeSampleTimeEXT>()? {
        sample.time = time;
    }
    Ok(())
}
