//! Swapchains.

use std::collections::VecDeque;
use std::sync::Arc;

use xr::{SwapchainCreateFlags as Create, SwapchainUsageFlags as Usage};

use super::extensions::foveation;
use super::prelude::*;
use super::storage::Storage;
use crate::compositor::Texels;
use crate::gpu::{Api, Images};
use crate::hostile::Trouble;
use crate::{Call, Format, SubImage, SwapchainInfo};

pub(crate) struct Swapchain {
    pub info: SwapchainInfo,
    /// Shared, so that a wait for the GPU can go on outside the simulator's lock.
    images: Arc<dyn Images>,
    count: usize,
    /// In the order in which they came back.
    free: VecDeque<u32>,
    acquired: VecDeque<u32>,
    /// Whether the oldest acquired image has been waited for.
    waited: bool,
    pub(super) released: Option<u32>,
    acquisitions: u32,
    pub(super) storage: Storage,
}

impl Swapchain {
    /// With `rows`, it may be scaled down to that many.
    pub(super) fn read(&self, image: SubImage, rows: Option<u32>) -> Result<Texels, String> {
        let [width, height] = image.size;
        let read = match rows.filter(|&rows| rows < height) {
            _ if image.size.contains(&0) => Ok((image.size, Vec::new())),
            Some(rows) => self.images.read_scaled(image, [(width * rows).div_ceil(height), rows]),
            None => self.images.read(image).map(|bytes| (image.size, bytes)),
        };
        let (size, bytes) = read.map_err(|error| error.to_string())?;
        Ok(Texels { format: self.info.format, size, bytes })
    }
}

/// Each format on offer, with its number in the session's graphics API.
fn offered_formats(state: &State) -> Checked<impl Iterator<Item = (Format, i64)>> {
    let gpu = &state.session()?.gpu;
    let formats = state.headset.color_formats.iter().chain(&state.headset.depth_formats);
    Ok(formats.filter_map(move |&format| match format {
        Format::Unknown(code) => Some((format, code)),
        _ => gpu.supports(format).then(|| (format, gpu.api().code(format))),
    }))
}

pub(super) fn formats(state: &State, _: xr::Session, out: Buffer<i64>) -> Outcome {
    out.copy(&offered_formats(state)?.map(|(_, code)| code).collect::<Vec<_>>())
}

fn describe(state: &State, given: &xr::SwapchainCreateInfo) -> Checked<SwapchainInfo> {
    let code = given.format;
    let format = match offered_formats(state)?.find(|(_, offered)| *offered == code) {
        Some((Format::Unknown(_), _)) => Err(XrResult::ERROR_SWAPCHAIN_FORMAT_UNSUPPORTED.into()),
        Some((format, _)) => Ok(format),
        None => {
            Err(violation!(ERROR_SWAPCHAIN_FORMAT_UNSUPPORTED, "format {code} was not offered"))
        }
    }?;
    let (flags, usage) = (given.create_flags, given.usage_flags);
    require!(
        flags.into_raw() < 0x4 && usage.into_raw() < 0x100,
        ERROR_VALIDATION_FAILURE,
        "{flags:?} or {usage:?} has unknown bits"
    );
    let wrong_attachment =
        if format.is_depth() { Usage::COLOR_ATTACHMENT } else { Usage::DEPTH_STENCIL_ATTACHMENT };
    require!(
        !usage.contains(wrong_attachment),
        ERROR_FEATURE_UNSUPPORTED,
        "{format:?} cannot be that kind of attachment"
    );
    let (size, most) = ([given.width, given.height], state.max_image_size());
    let fits = (0..2).all(|axis| (1..=most[axis]).contains(&size[axis]));
    require!(fits, ERROR_VALIDATION_FAILURE, "the size {size:?} is not from 1 to {most:?}");
    let (layers, mips, samples) = (given.array_size, given.mip_count, given.sample_count);
    let most_mips = if samples > 1 { 1 } else { size[0].max(size[1]).ilog2() + 1 };
    require!(
        layers > 0 && (1..=most_mips).contains(&mips) && matches!(given.face_count, 1 | 6),
        ERROR_VALIDATION_FAILURE,
        "{layers} array layers, {mips} mip levels or {} faces is not possible",
        given.face_count
    );
    require!(
        samples.is_power_of_two() && samples <= state.quirks.max_samples,
        ERROR_FEATURE_UNSUPPORTED,
        "{samples} samples is not a power of two up to {}",
        state.quirks.max_samples
    );
    let is_cube = given.face_count == 6;
    require!(
        !is_cube || size[0] == size[1] && samples == 1,
        ERROR_VALIDATION_FAILURE,
        "a cube's faces are square, with one sample"
    );
    if flags.contains(Create::PROTECTED_CONTENT) || is_cube && !state.has(Extension::Cube) {
        return Err(XrResult::ERROR_FEATURE_UNSUPPORTED.into());
    }
    Ok(SwapchainInfo {
        handle: 0,
        format,
        size,
        layers: layers.saturating_mul(given.face_count),
        is_cube,
        mips,
        samples,
        usage: usage.into_raw(),
        is_static: flags.contains(Create::STATIC_IMAGE),
        density_map: false,
        is_subsampled: false,
        foveation_level: 0,
    })
}

pub(super) fn create(
    state: &mut State,
    _: xr::Session,
    given: In<xr::SwapchainCreateInfo>,
    mut out: Out<xr::Swapchain>,
) -> Outcome {
    let out = out.place()?;
    let mut info = describe(state, given.get()?)?;
    info.density_map = foveation::wants_density_map(state, given.chained()?)?;
    info.is_subsampled = foveation::wants_subsampling(state, given.chained()?)?;
    let count = match &state.quirks {
        _ if info.is_static => 1,
        quirks if info.format.is_depth() => quirks.depth_images.max(1),
        quirks => quirks.color_images.max(1),
    };
    let images = state.session()?.gpu.create_images(&info, count, &state.quirks)?;
    let swapchain = Swapchain {
        info,
        images: images.ok_or(XrResult::ERROR_FEATURE_UNSUPPORTED)?,
        count: count as usize,
        free: (0..count).collect(),
        acquired: VecDeque::with_capacity(count as usize),
        waited: false,
        released: None,
        acquisitions: 0,
        storage: Storage::default(),
    };
    let slot = state.slot;
    let swapchains = &mut state.session_mut()?.swapchains;
    *out = swapchains.insert(slot, swapchain);
    swapchains.get_mut(*out)?.info.handle = out.into_raw();
    SUCCESS
}

pub(super) fn destroy(cx: &mut Context, handle: xr::Swapchain) -> Outcome {
    let swapchain = cx.session_mut()?.swapchains.remove(handle)?;
    let busy = |index| !swapchain.images.wait(index, 0).unwrap_or(true);
    if cx.quirks.demands_idle_queue && (0..swapchain.count as u32).any(busy) {
        let why = "the GPU was still working on the swapchain's images";
        cx.keep_violation(Call::DestroySwapchain, XrResult::SUCCESS, why.to_owned());
    }
    // This waits for the GPU, which must not hold up the other threads' calls.
    cx.locked.unlocked(|| drop(swapchain));
    SUCCESS
}

pub(super) fn images(
    state: &State,
    handle: xr::Swapchain,
    out: Buffer<xr::SwapchainImageBaseHeader>,
) -> Outcome {
    let session = state.session()?;
    let swapchain = session.swapchains.get(handle)?;
    let image = |index: usize| swapchain.images.handle(index as u32);
    match session.gpu.api() {
        Api::Vulkan => out.downcast::<xr::SwapchainImageVulkanKHR>().fill(
            swapchain.count,
            |index, mut item| {
                item.get()?.image = image(index);
                let map = swapchain.images.density_map(index as u32);
                foveation::describe_density_map(state, &swapchain.info, map, item.chained()?)
            },
        ),
        #[cfg(windows)]
        Api::D3d12 => {
            out.downcast::<xr::SwapchainImageD3D12KHR>().fill(swapchain.count, |index, mut item| {
                item.get()?.texture = image(index) as _;
                Ok(())
            })
        }
    }
}

pub(super) fn acquire(
    state: &mut State,
    handle: xr::Swapchain,
    info: In<xr::SwapchainImageAcquireInfo>,
    mut out: Out<u32>,
) -> Outcome {
    info.optional()?;
    let out = out.place()?;
    let shuffles = state.quirks.shuffles_images;
    let swapchain = state.session_mut()?.swapchains.get_mut(handle)?;
    require!(
        !swapchain.info.is_static || swapchain.acquisitions == 0,
        ERROR_CALL_ORDER_INVALID,
        "a static swapchain's image can be acquired only once"
    );
    let free = swapchain.free.len();
    require!(free > 0, ERROR_CALL_ORDER_INVALID, "every image has been acquired already");
    // The last of the free images is on display, so it goes out only when there is no other.
    let scatter = swapchain.acquisitions.wrapping_add(1).wrapping_mul(0x9e37_79b9) >> 29;
    let choices = (free - usize::from(swapchain.released.is_some())).max(1);
    let place = if shuffles { scatter as usize % choices } else { 0 };
    *out = swapchain.free[place];
    swapchain.images.foveate(*out, swapchain.info.foveation_level)?;
    swapchain.images.acquire(*out)?;
    swapchain.free.remove(place);
    swapchain.acquired.push_back(*out);
    swapchain.acquisitions = swapchain.acquisitions.wrapping_add(1);
    SUCCESS
}

pub(super) fn wait(
    cx: &mut Context,
    handle: xr::Swapchain,
    info: In<xr::SwapchainImageWaitInfo>,
) -> Outcome {
    /// Virtual time stands still while the GPU works, so only a GPU that hangs runs out of it.
    const VIRTUAL_PATIENCE: u64 = 60_000_000_000;
    let asked = info.get()?.timeout.as_nanos().max(0).unsigned_abs();
    let timeout = if cx.clock.is_virtual() { asked.max(VIRTUAL_PATIENCE) } else { asked };
    let swapchain = cx.session()?.swapchains.get(handle)?;
    require!(!swapchain.waited, ERROR_CALL_ORDER_INVALID, "the last image has not been released");
    let Some(&index) = swapchain.acquired.front() else {
        return Err(violation!(ERROR_CALL_ORDER_INVALID, "no image has been acquired"));
    };
    if cx.injected == Some(XrResult::TIMEOUT_EXPIRED) {
        return Ok(XrResult::TIMEOUT_EXPIRED);
    }
    if cx.is_troubled_by(Trouble::LateImage) && asked < i64::MAX.unsigned_abs() {
        cx.end_trouble();
        return Ok(XrResult::TIMEOUT_EXPIRED);
    }
    if !swapchain.images.wait(index, 0)? {
        let images = Arc::clone(&swapchain.images);
        if !cx.locked.unlocked(move || images.wait(index, timeout))? {
            return Ok(XrResult::TIMEOUT_EXPIRED);
        }
    }
    cx.session_mut()?.swapchains.get_mut(handle)?.waited = true;
    SUCCESS
}

pub(super) fn release(
    state: &mut State,
    handle: xr::Swapchain,
    info: In<xr::SwapchainImageReleaseInfo>,
) -> Outcome {
    info.optional()?;
    let swapchain = state.session_mut()?.swapchains.get_mut(handle)?;
    require!(swapchain.waited, ERROR_CALL_ORDER_INVALID, "no image has been waited for");
    swapchain.images.release(swapchain.acquired[0])?;
    swapchain.waited = false;
    swapchain.released = swapchain.acquired.pop_front();
    swapchain.free.extend(swapchain.released);
    SUCCESS
}
