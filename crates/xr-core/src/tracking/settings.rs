use xr_interface::{BlendMode, LayerStyle, SystemInfo};

/// The settings that shape each frame, and so need not be sent to a session.
#[derive(Default)]
pub(crate) struct RequestedSettings {
    pub(crate) blend_mode: Option<BlendMode>,
    pub(crate) hand_tracking: bool,
    pub(crate) view_style: Option<LayerStyle>,
}

impl RequestedSettings {
    pub(super) fn blend_mode(&self, info: &SystemInfo) -> BlendMode {
        let asked = self.blend_mode.filter(|mode| info.blend_modes.contains(mode));
        asked.or(info.blend_modes.first().copied()).unwrap_or_default()
    }
}
