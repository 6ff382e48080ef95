mod device;
mod format;
mod images;
mod lease;

pub use device::{
    Adapter, D3D12Binding, DeviceDescriptor, GraphicsApi, GraphicsBindingDescriptor, GraphicsNeed,
    InstanceDescriptor, NativeHandle, QueueHost, VulkanBinding,
};
pub use format::Format;
pub use images::{
    ImageDescriptor, ImageRole, ImageState, ImageUsage, SwapchainRequest, ViewGrouping,
};
pub use lease::{AcquiredImage, ImageChain, ImageChainOwner, ViewTarget};

use crate::{Error, Result};
use std::{ffi::c_void, sync::Arc};

/// Joins the engine's GPU device to XR.
///
/// On Vulkan: [`instance_descriptor`](Self::instance_descriptor),
/// [`create_vulkan_instance`](Self::create_vulkan_instance),
/// [`device_descriptor`](Self::device_descriptor),
/// [`create_vulkan_device`](Self::create_vulkan_device),
/// [`initialize_session`](Self::initialize_session). On Direct3D 12 the engine makes its device
/// itself, between `device_descriptor` and `initialize_session`. The engine owns and destroys every
/// graphics object. All of these fail with [`NotReady`](crate::ResultCode::NotReady) while there is
/// no headset.
pub trait XRGraphics {
    /// What the runtime needs of a Vulkan instance.
    fn instance_descriptor(&self) -> Result<InstanceDescriptor>;

    /// Calls `vkCreateInstance` with whatever the runtime adds, and returns the `VkInstance`.
    ///
    /// # Safety
    /// `get_instance_proc_addr` is the Vulkan loader's `vkGetInstanceProcAddr`, which stays loaded
    /// while XR uses the instance. `create_info` points to a valid `VkInstanceCreateInfo`.
    unsafe fn create_vulkan_instance(
        &self,
        _get_instance_proc_addr: NativeHandle,
        _create_info: *const c_void,
    ) -> Result<NativeHandle> {
        Err(Error::unimplemented("Vulkan"))
    }

    /// The GPU that drives the headset, and what the runtime needs of a device on it.
    ///
    /// # Safety
    /// On Vulkan, `vulkan_instance` is a live `VkInstance`. Direct3D 12 takes `None`.
    unsafe fn device_descriptor(
        &self,
        vulkan_instance: Option<NativeHandle>,
    ) -> Result<DeviceDescriptor>;

    /// Calls `vkCreateDevice` with whatever the runtime adds, and returns the `VkDevice`.
    ///
    /// # Safety
    /// `get_instance_proc_addr` is as for [`create_vulkan_instance`](Self::create_vulkan_instance).
    /// `physical_device` is the one that [`device_descriptor`](Self::device_descriptor) last named,
    /// and its instance is live. `create_info` points to a valid `VkDeviceCreateInfo`.
    unsafe fn create_vulkan_device(
        &self,
        _get_instance_proc_addr: NativeHandle,
        _physical_device: NativeHandle,
        _create_info: *const c_void,
    ) -> Result<NativeHandle> {
        Err(Error::unimplemented("Vulkan"))
    }

    /// *Submitting half.* Gives XR the device, commits the actions, and makes a session and its
    /// swapchains. XR keeps the device and the request, and makes every later session from them; a
    /// passing fault in the first is retried in the same way, and is no error here.
    ///
    /// # Safety
    /// The handles are valid, and stay so until XR drops `host`. No other thread uses the queue
    /// during [`QueueHost::with_queue`].
    #[doc(alias = "xrCreateSession")]
    unsafe fn initialize_session(
        &self,
        binding: GraphicsBindingDescriptor,
        host: Arc<dyn QueueHost>,
        swapchains: &SwapchainRequest,
    ) -> Result<()>;

    /// *Submitting half.* Replaces the views' swapchains with ones made to a new request. The old
    /// ones retire, and a frame that was waited for before the change is not drawn.
    #[doc(alias = "xrCreateSwapchain")]
    fn create_swapchains(&self, request: &SwapchainRequest) -> Result<()>;

    /// A group's images, for engines that adopt them all before the first frame.
    #[doc(alias = "xrEnumerateSwapchainImages")]
    fn swapchain_images(&self, group: usize, role: ImageRole) -> Option<ImageChain>;

    /// Whether every chain of this system has a [binding](ImageChain::binding). A renderer that is
    /// joined to a system which says no has to trust it with chains that have none.
    fn chains_have_bindings(&self) -> bool {
        false
    }

    /// *Submitting half.* Does XR's work between frames: it settles dropped frames, and begins,
    /// ends, destroys and remakes sessions. Call it on every turn of the render loop, with or
    /// without a frame. It returns at once when there is nothing to do.
    #[doc(alias("xrBeginSession", "xrEndSession"))]
    fn maintain(&self) -> GraphicsNeed;

    /// *Submitting half.* Destroys the session now and drops the [`QueueHost`], so that the engine
    /// can destroy its device. It fails while the engine holds an [`ImageChain`].
    #[doc(alias = "xrDestroySession")]
    fn release_graphics(&self) -> Result<()>;
}
