use super::images::attachment_usage;
use crate::{Settings, Stereo, graph::Plan};
use rhi::{Device, Format};
use xr_interface::{Foveation, MAX_VIEWS};

/// The nearest to `settings` that the device and the plan allow. Each change is logged.
pub(super) fn fit(mut settings: Settings, device: &Device, plan: &Plan) -> Settings {
    let capabilities = device.capabilities();
    if settings.stereo == Stereo::Multiview && (capabilities.max_views as usize) < MAX_VIEWS {
        log::warn!("this device has no multiview, so each view is drawn by itself");
        settings.stereo = Stereo::PerView;
    }

    let stages = plan.stages.iter().filter(|stage| stage.multisampled);
    let formats = stages
        .flat_map(|stage| stage.color.iter().chain(&stage.depth))
        .map(|used| plan.images[used.image].format.unwrap_or(Format::Rgba8Srgb));
    let is_offered = |&samples: &u32| {
        formats.clone().all(|format| device.supports(format, attachment_usage(format), samples))
    };
    let fewer = [16, 8, 4, 2].into_iter().filter(|&samples| samples <= settings.samples);
    let samples = fewer.clone().find(is_offered).unwrap_or(1);
    if samples != settings.samples {
        log::warn!("this device has no {}x MSAA, so {samples}x is used", settings.samples);
        settings.samples = samples;
    }

    let refusal = match plan.submitted_depth {
        None => Some("the pipeline's EndXRViewPass names none"),
        Some(image) if plan.images[image].multisampled && samples > 1 => {
            (!capabilities.depth_resolve).then_some("this device cannot resolve it, and MSAA is on")
        }
        Some(_) => None,
    };
    if let Some(reason) = refusal.filter(|_| settings.submit_depth) {
        log::info!("depth is not submitted: {reason}");
        settings.submit_depth = false;
    }

    let can_foveate = capabilities.density_map || capabilities.shading_rate_texel.is_some();
    if settings.foveation != Foveation::Off && !can_foveate {
        log::warn!("foveation is off: this device has neither density maps nor shading rates");
        settings.foveation = Foveation::Off;
    }
    if settings.dynamic_resolution && !capabilities.timestamps {
        log::warn!("dynamic resolution is off: this device cannot measure its time");
        settings.dynamic_resolution = false;
    }
    settings
}
