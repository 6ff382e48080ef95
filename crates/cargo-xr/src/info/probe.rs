//! What a runtime tells without a session.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use openxr::{self as xr, EnvironmentBlendMode, ViewConfigurationType, sys};
use xr_sim::{BlendMode, Headset};

use super::report;
use super::session::{self, System};

/// Writes to `out` what it learns, as it learns it, so that a failure still leaves the first part.
/// It waits up to `patience` for the headset to wake.
///
/// # Safety
/// `entry_point` behaves as `xrGetInstanceProcAddr` until this returns.
pub unsafe fn probe(
    entry_point: sys::pfn::GetInstanceProcAddr,
    patience: Duration,
    out: &mut dyn Write,
) -> Result<Headset> {
    // SAFETY: the caller's promise, and nothing made from the entry outlives this function.
    let entry = unsafe { xr::Entry::from_get_instance_proc_addr(entry_point, &()) };
    let entry = entry.map_err(no_runtime)?;
    let offered = entry.enumerate_extensions().map_err(no_runtime)?;
    let application = xr::ApplicationInfo {
        application_name: "cargo xr info",
        api_version: xr::Version::new(1, 0, 0),
        ..Default::default()
    };
    let enabled = wanted_extensions().intersection(&offered);
    let newer = xr::ApplicationInfo { api_version: xr::Version::new(1, 1, 0), ..application };
    let has_1_1 = entry.create_instance(&newer, &enabled, &[], &()).is_ok();
    let instance = entry.create_instance(&application, &enabled, &[], &()).map_err(no_runtime)?;

    let name = |bytes| String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned();
    let mut extensions: Vec<_> = offered.names().into_iter().map(name).collect();
    extensions.extend(has_1_1.then(|| "XR_VERSION_1_1".into()));
    extensions.sort();
    let layers: Vec<_> = entry.enumerate_layers()?.into_iter().map(|it| it.layer_name).collect();
    report::runtime(out, &instance.properties()?, &layers, &extensions)?;

    let id = instance
        .system(xr::FormFactor::HEAD_MOUNTED_DISPLAY)
        .context("the OpenXR runtime sees no headset: connect one and switch it on")?;
    let name = instance.system_properties(id)?.system_name;
    report::row(out, "Headset", [&name])?;
    ensure!(enabled.khr_vulkan_enable2, "the rest takes XR_KHR_vulkan_enable2, which it lacks");

    let configurations = instance.enumerate_view_configurations(id)?;
    let most_views_first = [
        ViewConfigurationType::PRIMARY_QUAD_VARJO,
        ViewConfigurationType::PRIMARY_STEREO,
        ViewConfigurationType::PRIMARY_MONO,
    ];
    let configuration = most_views_first
        .into_iter()
        .find(|it| configurations.contains(it))
        .with_context(|| format!("it has only these view configurations: {configurations:?}"))?;
    let modes = instance.enumerate_environment_blend_modes(id, configuration)?;
    let blend_mode = *modes.first().context("it has no blend mode")?;

    let system = System { instance, id, configuration, blend_mode };
    let mut headset = session::measure(&system, name, patience)?;
    headset.extensions = extensions;
    headset.blend_modes = modes.into_iter().filter_map(known_blend_mode).collect();
    report::headset(out, &headset)?;
    Ok(headset)
}

fn wanted_extensions() -> xr::ExtensionSet {
    let mut set = xr::ExtensionSet::default();
    set.khr_vulkan_enable2 = true;
    set.khr_visibility_mask = true;
    set.fb_display_refresh_rate = true;
    set.varjo_quad_views = true;
    set.bd_controller_interaction = true;
    set.ext_hp_mixed_reality_controller = true;
    set.htc_vive_cosmos_controller_interaction = true;
    set.htc_vive_focus3_controller_interaction = true;
    set
}

fn no_runtime(result: sys::Result) -> anyhow::Error {
    anyhow!(
        "no OpenXR runtime answers ({result:?}). Start your headset's software, such as SteamVR, \
         Meta Quest Link or monado-service, connect the headset, and make that software the active \
         runtime or name its manifest in XR_RUNTIME_JSON. With no headset, a game runs on the \
         simulator: -xr=sim"
    )
}

fn known_blend_mode(mode: EnvironmentBlendMode) -> Option<BlendMode> {
    match mode {
        EnvironmentBlendMode::OPAQUE => Some(BlendMode::Opaque),
        EnvironmentBlendMode::ADDITIVE => Some(BlendMode::Additive),
        EnvironmentBlendMode::ALPHA_BLEND => Some(BlendMode::AlphaBlend),
        _ => None,
    }
}
