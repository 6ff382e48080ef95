use crate::RawSystem;
use openxr::sys;
use std::ffi::{CStr, c_void};
use xr_interface::{
    DeviceDescriptor, Error, Format, GraphicsApi, GraphicsBindingDescriptor, GraphicsNeed,
    InstanceDescriptor, NativeHandle, Result, SystemDescriptor,
};

/// A swapchain image as the runtime lists it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NativeImage {
    /// The image.
    pub handle: NativeHandle,
    /// Its density map, with that map's width and height.
    pub density_map: Option<(NativeHandle, [u32; 2])>,
}

impl NativeImage {
    /// An image with no density map.
    pub fn new(handle: NativeHandle) -> Self {
        Self { handle, density_map: None }
    }
}

/// All that OpenXR needs to know about one graphics API. One value serves every instance of a
/// factory. The methods that share a name with one of `xr_core::backend::Device` share its meaning.
pub trait Graphics: Send + Sync + 'static {
    /// The API.
    const API: GraphicsApi;

    /// The extensions that can bind it, best first. The first on offer is enabled.
    fn binding_extensions(&self, descriptor: &SystemDescriptor) -> &[&'static CStr];

    /// A format's number in a swapchain.
    fn format_code(format: Format) -> i64;

    /// What the runtime needs of a Vulkan instance.
    fn instance_descriptor(&self, _system: RawSystem<'_>) -> Result<InstanceDescriptor> {
        Ok(InstanceDescriptor::default())
    }

    /// Makes a `VkInstance`.
    ///
    /// # Safety
    /// As for `XRGraphics::create_vulkan_instance`.
    unsafe fn create_vulkan_instance(
        &self,
        _system: RawSystem<'_>,
        _get_instance_proc_addr: NativeHandle,
        _create_info: *const c_void,
    ) -> Result<NativeHandle> {
        Err(wrong_api::<Self>())
    }

    /// Names the GPU.
    ///
    /// # Safety
    /// As for `XRGraphics::device_descriptor`.
    unsafe fn device_descriptor(
        &self,
        system: RawSystem<'_>,
        vulkan_instance: Option<NativeHandle>,
    ) -> Result<DeviceDescriptor>;

    /// Makes a `VkDevice`.
    ///
    /// # Safety
    /// As for `XRGraphics::create_vulkan_device`.
    unsafe fn create_vulkan_device(
        &self,
        _system: RawSystem<'_>,
        _get_instance_proc_addr: NativeHandle,
        _physical_device: NativeHandle,
        _create_info: *const c_void,
    ) -> Result<NativeHandle> {
        Err(wrong_api::<Self>())
    }

    /// Whether a session can be made on `binding`. It also makes the graphics requirements call
    /// that OpenXR demands before a session.
    ///
    /// # Safety
    /// The binding's handles are valid.
    unsafe fn graphics_need(
        &self,
        system: RawSystem<'_>,
        binding: &GraphicsBindingDescriptor,
    ) -> Result<GraphicsNeed>;

    /// Calls `create` with OpenXR's structure for `binding`, which has `next` chained to it.
    fn with_binding(
        &self,
        binding: &GraphicsBindingDescriptor,
        next: *const c_void,
        create: &mut dyn FnMut(*const c_void) -> Result<sys::Session>,
    ) -> Result<sys::Session>;

    /// Lists a swapchain's images through `list`, which is `xrEnumerateSwapchainImages` with its
    /// first argument given.
    fn images(
        list: &dyn Fn(u32, &mut u32, *mut sys::SwapchainImageBaseHeader) -> sys::Result,
        with_density_maps: bool,
    ) -> Result<Vec<NativeImage>>;
}

fn wrong_api<G: Graphics + ?Sized>() -> Error {
    Error::invalid_argument(format!(
        "this XR system was initialised for {}, not for Vulkan",
        G::API
    ))
}
