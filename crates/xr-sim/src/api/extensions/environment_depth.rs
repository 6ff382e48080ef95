//! `XR_META_environment_depth`, on Vulkan. It measures the room from where the eyes were in the
//! frame before, and has nothing in its first frame.

use std::sync::Arc;

use glam::Vec3;
use xr::SwapchainUsageFlags as Usage;

use crate::api::prelude::*;
use crate::gpu::Images;
use crate::room::Faces;
use crate::{Device, Format, Fov, Pose, SwapchainInfo};

pub(super) const EXTENSION: Descriptor =
    Descriptor { describe_system, ..Descriptor::new("XR_META_environment_depth", 1) };

const SIDE: u32 = 64;
const IMAGES: u32 = 3;
const NEAR: f32 = 0.1;

typed! {
    EnvironmentDepthHandRemovalSetInfoMETA EnvironmentDepthImageAcquireInfoMETA
    EnvironmentDepthImageMETA EnvironmentDepthProviderCreateInfoMETA
    EnvironmentDepthSwapchainCreateInfoMETA EnvironmentDepthSwapchainStateMETA
    SystemEnvironmentDepthPropertiesMETA
}

#[derive(Default)]
pub(in crate::api) struct Provider {
    is_started: bool,
    /// At the last acquire: how many frames had been begun, and where the head was.
    last: Option<(u64, Pose)>,
}

impl HandleKind for xr::EnvironmentDepthProviderMETA {
    type Object = Provider;
}

impl HandleKind for xr::EnvironmentDepthSwapchainMETA {
    type Object = Arc<dyn Images>;
}

fn is_supported(state: &State) -> bool {
    state.senses(Extension::EnvironmentDepth) && !state.has(Extension::D3d12Enable)
}

fn describe_system(state: &State, out: &mut Out<xr::SystemProperties>) -> Checked {
    if let Some(it) = out.chained::<xr::SystemEnvironmentDepthPropertiesMETA>()? {
        (it.supports_environment_depth, it.supports_hand_removal) =
            (is_supported(state).into(), false.into());
    }
    Ok(())
}

pub(in crate::api) fn create(
    state: &mut State,
    _: xr::Session,
    info: In<xr::EnvironmentDepthProviderCreateInfoMETA>,
    out: Out<xr::EnvironmentDepthProviderMETA>,
) -> Outcome {
    info.get()?;
    if !is_supported(state) {
        return Err(XrResult::ERROR_FEATURE_UNSUPPORTED.into());
    }
    state.check_permitted()?;
    if state.objects_mut::<xr::EnvironmentDepthProviderMETA>()?.len() > 0 {
        return Err(XrResult::ERROR_LIMIT_REACHED.into());
    }
    state.world.furnish();
    state.create_object(out, Provider::default())
}

pub(in crate::api) fn destroy(
    state: &mut State,
    handle: xr::EnvironmentDepthProviderMETA,
) -> Outcome {
    state.objects_mut::<xr::EnvironmentDepthSwapchainMETA>()?.retain(|_| false);
    crate::api::storage::destroy(state, handle)
}

fn switch(provider: &mut Provider, on: bool) -> Outcome {
    require!(provider.is_started != on, ERROR_UNEXPECTED_STATE_PASSTHROUGH_FB, "it is so already");
    *provider = Provider { is_started: on, last: None };
    SUCCESS
}

pub(in crate::api) fn start(
    state: &mut State,
    handle: xr::EnvironmentDepthProviderMETA,
) -> Outcome {
    switch(state.object_mut(handle)?, true)
}

pub(in crate::api) fn stop(state: &mut State, handle: xr::EnvironmentDepthProviderMETA) -> Outcome {
    switch(state.object_mut(handle)?, false)
}

pub(in crate::api) fn remove_hands(
    _: &State,
    _: xr::EnvironmentDepthProviderMETA,
    _: In<xr::EnvironmentDepthHandRemovalSetInfoMETA>,
) -> Outcome {
    Err(violation!(ERROR_FEATURE_UNSUPPORTED, "the system said that it cannot remove hands"))
}

pub(in crate::api) fn create_swapchain(
    state: &mut State,
    _: xr::EnvironmentDepthProviderMETA,
    info: In<xr::EnvironmentDepthSwapchainCreateInfoMETA>,
    out: Out<xr::EnvironmentDepthSwapchainMETA>,
) -> Outcome {
    info.get()?;
    let count = state.objects_mut::<xr::EnvironmentDepthSwapchainMETA>()?.len();
    require!(count == 0, ERROR_LIMIT_REACHED, "the provider has a swapchain already");
    let info = SwapchainInfo {
        handle: 0,
        format: Format::D16Unorm,
        size: [SIDE; 2],
        layers: 2,
        mips: 1,
        samples: 1,
        usage: (Usage::SAMPLED | Usage::TRANSFER_DST).into_raw(),
        is_static: false,
        is_cube: false,
        density_map: false,
        is_subsampled: false,
        foveation_level: 0,
    };
    let images = state.session()?.gpu.create_images(&info, IMAGES, &state.quirks)?;
    state.create_object(out, images.ok_or(XrResult::ERROR_RUNTIME_FAILURE)?)
}

pub(in crate::api) fn swapchain_state(
    _: &State,
    _: xr::EnvironmentDepthSwapchainMETA,
    mut out: Out<xr::EnvironmentDepthSwapchainStateMETA>,
) -> Outcome {
    let out = out.get()?;
    (out.width, out.height) = (SIDE, SIDE);
    SUCCESS
}

pub(in crate::api) fn images(
    state: &State,
    handle: xr::EnvironmentDepthSwapchainMETA,
    out: Buffer<xr::SwapchainImageBaseHeader>,
) -> Outcome {
    let images = state.object(handle)?;
    out.downcast::<xr::SwapchainImageVulkanKHR>().fill(IMAGES as usize, |index, mut item| {
        item.get()?.image = images.handle(index as u32);
        Ok(())
    })
}

pub(in crate::api) fn acquire(
    cx: &mut Context,
    handle: xr::EnvironmentDepthProviderMETA,
    info: In<xr::EnvironmentDepthImageAcquireInfoMETA>,
    mut out: Out<xr::EnvironmentDepthImageMETA>,
) -> Outcome {
    let (info, out) = (info.get()?, out.get()?);
    let time = cx.check_time(info.display_time)?;
    let (base, head) =
        (cx.locate(info.space, time)?.pose, cx.world.device(Device::Head, time).pose);
    require!(cx.session()?.frames.is_begun(), ERROR_CALL_ORDER_INVALID, "no frame has been begun");
    let images = cx
        .objects::<xr::EnvironmentDepthSwapchainMETA>()
        .and_then(|it| it.values().next().cloned());
    let frame = cx.seen.call_counts[crate::Call::BeginFrame as usize];
    let provider = cx.object_mut(handle)?;
    require!(provider.is_started, ERROR_CALL_ORDER_INVALID, "the provider is stopped");
    let last = provider.last.replace((frame, head));
    require!(
        last.is_none_or(|it| it.0 != frame),
        ERROR_LIMIT_REACHED,
        "this frame has had its image"
    );
    let unavailable = XrResult::ENVIRONMENT_DEPTH_NOT_AVAILABLE_META;
    let Some(((_, head), images)) = last.zip(images).filter(|_| cx.injected != Some(unavailable))
    else {
        return Ok(unavailable);
    };
    let eyes = [0, 1].map(|index| &cx.headset.views[index % cx.headset.views.len()]);
    let eyes = eyes.map(|view| (head * view.pose, view.fov));
    (out.swapchain_index, out.near_z, out.far_z) =
        ((frame % u64::from(IMAGES)) as u32, NEAR, f32::INFINITY);
    for (view, (pose, fov)) in out.views.iter_mut().zip(eyes) {
        (view.pose, view.fov) = ((base.inverse() * pose).to_xr(), fov.to_xr());
    }
    if let Some(room) = cx.world.room.as_ref().filter(|_| cx.has_gpu) {
        let texels = eyes.into_iter().flat_map(|(pose, fov)| measure(room, pose, fov));
        images
            .write(out.swapchain_index, &texels.flat_map(u16::to_ne_bytes).collect::<Vec<_>>())?;
    }
    SUCCESS
}

/// In rows from the bottom, as Meta's runtime gives them.
fn measure(room: &Faces, eye: Pose, fov: Fov) -> impl Iterator<Item = u16> {
    let [left, right, down, up] = fov.tangents();
    (0..SIDE * SIDE).map(move |index| {
        let [u, v] = [index % SIDE, index / SIDE].map(|it| (it as f32 + 0.5) / SIDE as f32);
        let ray = Vec3::new(left + (right - left) * u, down + (up - down) * v, -1.0);
        let hit = room.hit(eye.translation(), eye.rotation() * ray);
        hit.map_or(0, |(distance, _)| ((1.0 - NEAR / distance) * f32::from(u16::MAX)) as u16)
    })
}
