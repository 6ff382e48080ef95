//! The system, and its view configurations.

use xr::ViewConfigurationType as Configuration;

use super::args::write_field;
use super::prelude::*;
use crate::headset::MAX_VIEWS;
use crate::{BlendMode, View};

const SYSTEM: u64 = 0x51;

impl State {
    pub(super) fn check_system(&self, system: xr::SystemId) -> Checked {
        require!(
            self.instance()?.system == Some(system),
            ERROR_SYSTEM_INVALID,
            "system {:#x} did not come from this instance's xrGetSystem",
            system.into_raw()
        );
        if self.conditions.plugged_in { Ok(()) } else { Err(XrResult::ERROR_SYSTEM_INVALID.into()) }
    }

    /// Whether an extension is enabled and the headset has the sensors for it.
    pub(super) fn senses(&self, extension: Extension) -> bool {
        let lacks_this = extension == Extension::EyeGaze && self.quirks.lacks_eye_tracker;
        self.has(extension) && !self.quirks.lacks_sensors && !lacks_this
    }

    /// Each view configuration with its number of views, best first.
    pub(super) fn view_configurations(&self) -> &'static [(Configuration, usize)] {
        const STEREO: (Configuration, usize) = (Configuration::PRIMARY_STEREO, 2);
        match self.headset.views.len() {
            0 => &[],
            1 => &[(Configuration::PRIMARY_MONO, 1)],
            MAX_VIEWS.. if self.has_or_core(Extension::QuadViews) => {
                &[(Configuration::PRIMARY_QUAD_VARJO, MAX_VIEWS), STEREO]
            }
            _ => &[STEREO],
        }
    }

    pub(super) fn views(&self, configuration: Configuration) -> Checked<&[View]> {
        if let Some(&(_, count)) =
            self.view_configurations().iter().find(|it| it.0 == configuration)
        {
            return Ok(&self.headset.views[..count]);
        }
        let known = match configuration {
            Configuration::PRIMARY_MONO | Configuration::PRIMARY_STEREO => true,
            Configuration::PRIMARY_QUAD_VARJO => self.has_or_core(Extension::QuadViews),
            _ => false,
        };
        require!(known, ERROR_VALIDATION_FAILURE, "{configuration:?} is not an enabled value");
        Err(violation!(
            ERROR_VIEW_CONFIGURATION_TYPE_UNSUPPORTED,
            "{configuration:?} was not offered"
        ))
    }

    pub(super) fn max_image_size(&self) -> [u32; 2] {
        let sizes = |axis: usize| self.headset.views.iter().map(move |view| view.max_size[axis]);
        [0, 1].map(|axis| sizes(axis).max().unwrap_or(0))
    }
}

pub(super) fn blend_mode_type(mode: BlendMode) -> xr::EnvironmentBlendMode {
    match mode {
        BlendMode::Opaque => xr::EnvironmentBlendMode::OPAQUE,
        BlendMode::Additive => xr::EnvironmentBlendMode::ADDITIVE,
        BlendMode::AlphaBlend => xr::EnvironmentBlendMode::ALPHA_BLEND,
    }
}

pub(super) fn get(
    state: &mut State,
    _: xr::Instance,
    info: In<xr::SystemGetInfo>,
    out: Out<xr::SystemId>,
) -> Outcome {
    match info.get()?.form_factor {
        xr::FormFactor::HEAD_MOUNTED_DISPLAY if state.conditions.plugged_in => {
            let system = xr::SystemId::from_raw(SYSTEM);
            state.instance_mut()?.system = Some(system);
            out.set(system)
        }
        xr::FormFactor::HEAD_MOUNTED_DISPLAY => Err(XrResult::ERROR_FORM_FACTOR_UNAVAILABLE.into()),
        xr::FormFactor::HANDHELD_DISPLAY => Err(XrResult::ERROR_FORM_FACTOR_UNSUPPORTED.into()),
        other => Err(violation!(ERROR_FORM_FACTOR_UNSUPPORTED, "{other:?} is not a form factor")),
    }
}

pub(super) fn properties(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    mut out: Out<xr::SystemProperties>,
) -> Outcome {
    state.check_system(system)?;
    let properties = out.get()?;
    let [width, height] = state.max_image_size();
    properties.system_id = system;
    properties.vendor_id = 0;
    write_field(&mut properties.system_name, &state.headset.name);
    properties.graphics_properties = xr::SystemGraphicsProperties {
        max_swapchain_image_width: width,
        max_swapchain_image_height: height,
        max_layer_count: state.quirks.max_layers,
    };
    properties.tracking_properties = xr::SystemTrackingProperties {
        orientation_tracking: xr::TRUE,
        position_tracking: xr::TRUE,
    };
    out.check_chain()?;
    // A structure of an extension that is not enabled is passed over, like any unknown one.
    state.enabled().try_for_each(|extension| (extension.describe_system)(state, &mut out))?;
    SUCCESS
}

pub(super) fn blend_modes(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    configuration: Configuration,
    out: Buffer<xr::EnvironmentBlendMode>,
) -> Outcome {
    state.check_system(system)?;
    state.views(configuration)?;
    out.copy(&state.headset.blend_modes.iter().map(|&it| blend_mode_type(it)).collect::<Vec<_>>())
}

pub(super) fn view_configurations(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    out: Buffer<Configuration>,
) -> Outcome {
    state.check_system(system)?;
    out.copy(&state.view_configurations().iter().map(|it| it.0).collect::<Vec<_>>())
}

pub(super) fn view_configuration_properties(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    configuration: Configuration,
    mut out: Out<xr::ViewConfigurationProperties>,
) -> Outcome {
    state.check_system(system)?;
    state.views(configuration)?;
    let out = out.get()?;
    out.view_configuration_type = configuration;
    out.fov_mutable = xr::TRUE;
    SUCCESS
}

pub(super) fn views(
    state: &State,
    _: xr::Instance,
    system: xr::SystemId,
    configuration: Configuration,
    out: Buffer<xr::ViewConfigurationView>,
) -> Outcome {
    state.check_system(system)?;
    let views = state.views(configuration)?;
    out.fill(views.len(), |index, mut item| {
        super::extensions::space_warp::describe_view(state, &mut item)?;
        let item = item.get()?;
        [item.recommended_image_rect_width, item.recommended_image_rect_height] = views[index].size;
        [item.max_image_rect_width, item.max_image_rect_height] = views[index].max_size;
        item.recommended_swapchain_sample_count = 1;
        item.max_swapchain_sample_count = state.quirks.max_samples;
        Ok(())
    })
}
