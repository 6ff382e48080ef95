//! Choosing the GPU, and the features to use on it.

use super::{
    Check,
    instance::{Instance, lists, no_driver, proc_address},
};
use crate::{Capabilities, DeviceDescriptor, Error, Result, backend::MAX_VIEWS};
use ash::{ext, khr, vk, vk::Handle};
use std::ffi::CStr;
use xr_interface::{NativeHandle, XRSystemInterface};

/// The side of a shading-rate texel, where the device gives a choice.
const SHADING_RATE_TEXEL: u32 = 16;

pub(super) struct Adapter {
    pub(super) raw: vk::PhysicalDevice,
    pub(super) name: String,
    pub(super) queue_family: u32,
    pub(super) capabilities: Capabilities,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) anisotropy: bool,
    pub(super) checks_shaders: bool,
    full_indices: bool,
    /// Multiview draws need [`view_flush`](super::view_flush).
    pub(super) flushes_views: bool,
    /// lavapipe loses push constants that a draw without a fragment shader has seen.
    pub(super) forgets_constants: bool,
    pub(super) extensions: Vec<&'static CStr>,
}

impl Adapter {
    pub(super) fn choose(
        instance: &Instance,
        descriptor: &DeviceDescriptor,
        xr: Option<&dyn XRSystemInterface>,
    ) -> Result<Self> {
        if let Some(xr) = xr {
            let handle = NativeHandle(instance.raw.handle().as_raw());
            // SAFETY: The instance is live.
            let named = unsafe { xr.device_descriptor(Some(handle)) }?.adapter;
            let xr_interface::Adapter::Vulkan(gpu) = named else {
                return Err(Error::Invalid(
                    "XR was initialised for another API than Vulkan".into(),
                ));
            };
            let runtime_foveates = xr.system_info().is_some_and(|it| it.capabilities.foveation);
            return Self::new(instance, Handle::from_raw(gpu.0), descriptor, runtime_foveates);
        }
        // SAFETY: The instance is live.
        let mut gpus = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
        gpus.sort_by_key(|&gpu| {
            // SAFETY: The instance listed it.
            match unsafe { instance.raw.get_physical_device_properties(gpu) }.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
                vk::PhysicalDeviceType::CPU => 3,
                _ => 2,
            }
        });
        let mut refusal = None;
        for gpu in gpus {
            match Self::new(instance, gpu, descriptor, false) {
                Ok(adapter) => return Ok(adapter),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        Err(refusal.unwrap_or_else(|| no_driver("no Vulkan driver found a GPU")))
    }

    fn new(
        instance: &Instance,
        raw: vk::PhysicalDevice,
        descriptor: &DeviceDescriptor,
        runtime_foveates: bool,
    ) -> Result<Self> {
        // SAFETY: The GPU is this instance's.
        let (properties, families, offered) = unsafe {
            (
                instance.raw.get_physical_device_properties(raw),
                instance.raw.get_physical_device_queue_family_properties(raw),
                instance.raw.enumerate_device_extension_properties(raw),
            )
        };
        let offered = offered.check("vkEnumerateDeviceExtensionProperties")?;
        let name =
            properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
        let draws = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(draws));
        let recent = properties.api_version >= vk::API_VERSION_1_1
            && lists(&offered, khr::create_renderpass2::NAME);
        let (Some(family), true) = (family, recent) else {
            return Err(Error::Unavailable(format!(
                "{name} cannot draw with Vulkan 1.1 and VK_KHR_create_renderpass2; update its driver"
            )));
        };

        let offers = optional_capabilities(instance, raw, &offered);
        let mut capabilities = choose_foveation(offers, descriptor, runtime_foveates);
        // SAFETY: The GPU is this instance's.
        let features = unsafe { instance.raw.get_physical_device_features(raw) };
        let limits = properties.limits;
        capabilities.fragment_statistics = features.pipeline_statistics_query == vk::TRUE;
        capabilities.timestamps = families[family].timestamp_valid_bits > 0;
        capabilities.software = properties.device_type == vk::PhysicalDeviceType::CPU;
        capabilities.max_extent = (limits.max_image_dimension2_d)
            .min(limits.max_framebuffer_width)
            .min(limits.max_framebuffer_height);

        let mut flushes_views = super::view_flush::is_needed(&properties);
        if flushes_views && !lists(&offered, ext::multi_draw::NAME) {
            (flushes_views, capabilities.max_views) = (false, 1);
        }

        let window = instance.extensions.contains(&khr::surface::NAME);
        let extensions = [
            (khr::create_renderpass2::NAME, true),
            (khr::swapchain::NAME, window && lists(&offered, khr::swapchain::NAME)),
            (khr::depth_stencil_resolve::NAME, capabilities.depth_resolve),
            (khr::shader_float16_int8::NAME, capabilities.f16),
            (khr::fragment_shading_rate::NAME, capabilities.shading_rate_texel.is_some()),
            (ext::fragment_density_map::NAME, capabilities.density_map),
            (ext::multi_draw::NAME, flushes_views),
        ];
        Ok(Self {
            raw,
            name,
            queue_family: family as u32,
            capabilities,
            limits,
            forgets_constants: properties.vendor_id == vk::VendorId::MESA.as_raw() as u32,
            flushes_views,
            checks_shaders: descriptor.checks_shaders,
            full_indices: features.full_draw_index_uint32 == vk::TRUE,
            anisotropy: features.sampler_anisotropy == vk::TRUE
                && !has_unbounded_anisotropy(&properties),
            extensions: extensions
                .iter()
                .filter_map(|&(name, used)| used.then_some(name))
                .collect(),
        })
    }

    pub(super) fn create_device(
        &self,
        instance: &Instance,
        xr: Option<&dyn XRSystemInterface>,
    ) -> Result<ash::Device> {
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family);
        let queues = [queue.queue_priorities(&[1.0])];
        let names: Vec<_> = self.extensions.iter().map(|name| name.as_ptr()).collect();
        let features = vk::PhysicalDeviceFeatures::default()
            // Every Vulkan device offers it.
            .robust_buffer_access(self.checks_shaders)
            .full_draw_index_uint32(self.full_indices)
            .sampler_anisotropy(self.anisotropy)
            .pipeline_statistics_query(self.capabilities.fragment_statistics);
        let mut multiview = vk::PhysicalDeviceMultiviewFeatures::default().multiview(true);
        let mut half = vk::PhysicalDeviceShaderFloat16Int8Features::default().shader_float16(true);
        let mut rate = vk::PhysicalDeviceFragmentShadingRateFeaturesKHR::default()
            .pipeline_fragment_shading_rate(true)
            .attachment_fragment_shading_rate(true);
        let mut density = vk::PhysicalDeviceFragmentDensityMapFeaturesEXT::default()
            .fragment_density_map(true)
            .fragment_density_map_non_subsampled_images(true);
        let mut multi_draw = vk::PhysicalDeviceMultiDrawFeaturesEXT::default().multi_draw(true);
        let mut draw_index =
            vk::PhysicalDeviceShaderDrawParametersFeatures::default().shader_draw_parameters(true);
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .enabled_features(&features)
            .push_next(&mut multiview);
        if self.capabilities.f16 {
            info = info.push_next(&mut half);
        }
        if self.capabilities.shading_rate_texel.is_some() {
            info = info.push_next(&mut rate);
        }
        if self.capabilities.density_map {
            info = info.push_next(&mut density);
        }
        if self.flushes_views {
            info = info.push_next(&mut multi_draw).push_next(&mut draw_index);
        }
        let Some(xr) = xr else {
            // SAFETY: `info` asks only for what the GPU offers.
            return unsafe { instance.raw.create_device(self.raw, &info, None) }
                .check("vkCreateDevice");
        };
        let (loader, gpu) = (proc_address(&instance.entry), NativeHandle(self.raw.as_raw()));
        // SAFETY: As above; XR named this GPU, and returns a live handle.
        unsafe {
            let handle = xr.create_vulkan_device(loader, gpu, (&raw const info).cast())?;
            Ok(ash::Device::load(instance.raw.fp_v1_0(), vk::Device::from_raw(handle.0)))
        }
    }
}

/// Keeps shading rates or density maps, since Vulkan forbids enabling both.
fn choose_foveation(
    mut offers: Capabilities,
    descriptor: &DeviceDescriptor,
    runtime_foveates: bool,
) -> Capabilities {
    if descriptor.quest2_floor || (offers.density_map && runtime_foveates) {
        (offers.shading_rate_texel, offers.layered_shading_rate) = (None, false);
    }
    offers.density_map &= offers.shading_rate_texel.is_none();
    offers
}

/// The capabilities that Vulkan 1.1's chained structures report.
fn optional_capabilities(
    instance: &Instance,
    gpu: vk::PhysicalDevice,
    offered: &[vk::ExtensionProperties],
) -> Capabilities {
    let mut multiview = vk::PhysicalDeviceMultiviewProperties::default();
    let mut half = vk::PhysicalDeviceShaderFloat16Int8Features::default();
    let mut density = vk::PhysicalDeviceFragmentDensityMapFeaturesEXT::default();
    let mut rate = vk::PhysicalDeviceFragmentShadingRateFeaturesKHR::default();
    let mut rate_limits = vk::PhysicalDeviceFragmentShadingRatePropertiesKHR::default();
    let mut features = vk::PhysicalDeviceFeatures2::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut multiview);
    if lists(offered, khr::shader_float16_int8::NAME) {
        features = features.push_next(&mut half);
    }
    if lists(offered, ext::fragment_density_map::NAME) {
        features = features.push_next(&mut density);
    }
    if lists(offered, khr::fragment_shading_rate::NAME) {
        features = features.push_next(&mut rate);
        properties = properties.push_next(&mut rate_limits);
    }
    // SAFETY: The GPU has Vulkan 1.1, and the extension of each chained structure.
    unsafe {
        instance.raw.get_physical_device_features2(gpu, &mut features);
        instance.raw.get_physical_device_properties2(gpu, &mut properties);
    }
    let smallest = rate_limits.min_fragment_shading_rate_attachment_texel_size;
    let largest = rate_limits.max_fragment_shading_rate_attachment_texel_size;
    let texel = SHADING_RATE_TEXEL
        .min(largest.width.min(largest.height))
        .max(smallest.width.max(smallest.height));
    Capabilities {
        max_views: multiview.max_multiview_view_count.clamp(1, MAX_VIEWS),
        // The extension guarantees sample zero.
        depth_resolve: lists(offered, khr::depth_stencil_resolve::NAME),
        f16: half.shader_float16 == vk::TRUE,
        shading_rate_texel: (rate.attachment_fragment_shading_rate == vk::TRUE).then_some(texel),
        layered_shading_rate: rate_limits.layered_shading_rate_attachments == vk::TRUE,
        // Swapchain images are not subsampled.
        density_map: density.fragment_density_map_non_subsampled_images == vk::TRUE,
        ..Capabilities::default()
    }
}

/// On lavapipe 22.3 the filter takes longer the more a texture is shrunk, without limit: one small
/// picture of a distant floor takes minutes.
fn has_unbounded_anisotropy(properties: &vk::PhysicalDeviceProperties) -> bool {
    properties.device_type == vk::PhysicalDeviceType::CPU
        && properties.vendor_id == vk::VendorId::MESA.as_raw() as u32
        && vk::api_version_major(properties.driver_version) < 25
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shading_rates_give_way_to_the_quest_2_floor_and_to_the_runtimes_density_maps() {
        let offers = |rates: bool, density_map| Capabilities {
            shading_rate_texel: rates.then_some(16),
            layered_shading_rate: rates,
            density_map,
            ..Capabilities::default()
        };
        let [rates, maps, both, none] =
            [offers(true, false), offers(false, true), offers(true, true), offers(false, false)];
        for (offered, floor, runtime_foveates, kept) in [
            (rates, false, true, rates),
            (rates, true, false, none),
            (both, true, false, maps),
            (both, false, true, maps),
            (both, false, false, rates),
        ] {
            let device =
                DeviceDescriptor::new("test", crate::GraphicsApi::Vulkan).quest2_floor(floor);
            assert_eq!(
                choose_foveation(offered, &device, runtime_foveates),
                kept,
                "floor: {floor}"
            );
        }
    }
}
