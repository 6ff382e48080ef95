use std::{ffi::CString, fmt};

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GraphicsApi {
    /// Vulkan 1.1 or later.
    Vulkan,
    /// Direct3D 12.
    D3D12,
}

impl fmt::Display for GraphicsApi {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Vulkan => "Vulkan",
            Self::D3D12 => "Direct3D 12",
        })
    }
}

/// A graphics API's handle, interface pointer or function pointer. It owns nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a plain number")]
pub struct NativeHandle(pub u64);

impl NativeHandle {
    /// The handle that holds a pointer.
    pub fn from_ptr<T>(pointer: *const T) -> Self {
        Self(pointer.expose_provenance() as u64)
    }

    /// The pointer that the handle holds.
    pub fn as_ptr<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0 as usize)
    }
}

/// What the runtime needs of a Vulkan instance. Direct3D 12 leaves it empty.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(alias = "XrGraphicsRequirementsVulkanKHR")]
pub struct InstanceDescriptor {
    /// The lowest Vulkan version, as major and minor.
    pub min_version: [u16; 2],
    /// The highest version that the runtime was tested with. A higher one usually works.
    pub max_tested_version: [u16; 2],
    /// Instance and device must be made through XR. Otherwise the engine may make them itself,
    /// with the listed extensions.
    pub must_create_through_xr: bool,
    /// The instance extensions that the runtime asks for. Creating through XR adds them.
    pub extensions: Vec<CString>,
}

/// A GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Adapter {
    /// A `VkPhysicalDevice`.
    Vulkan(NativeHandle),
    /// A DXGI adapter's LUID, with `HighPart` in the upper 32 bits.
    Luid(u64),
}

/// The GPU that drives the headset, and what the runtime needs of a device on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceDescriptor {
    /// The GPU. No other will do.
    pub adapter: Adapter,
    /// The Vulkan device extensions that the runtime asks for. Creating through XR adds them.
    pub extensions: Vec<CString>,
    /// The lowest `D3D_FEATURE_LEVEL`, or 0 on Vulkan.
    pub min_feature_level: u32,
}

impl DeviceDescriptor {
    /// A descriptor that asks for nothing but the adapter.
    pub fn new(adapter: Adapter) -> Self {
        Self { adapter, extensions: Vec::new(), min_feature_level: 0 }
    }
}

/// The engine's device and queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphicsBindingDescriptor {
    /// Vulkan handles.
    Vulkan(VulkanBinding),
    /// Direct3D 12 interfaces.
    D3D12(D3D12Binding),
}

/// The engine's Vulkan device and queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "XrGraphicsBindingVulkanKHR")]
pub struct VulkanBinding {
    /// The `VkInstance`.
    pub instance: NativeHandle,
    /// The `VkPhysicalDevice`.
    pub physical_device: NativeHandle,
    /// The `VkDevice`.
    pub device: NativeHandle,
    /// The family of the graphics queue that draws the views.
    pub queue_family: u32,
    /// That queue's index in its family.
    pub queue_index: u32,
}

impl VulkanBinding {
    /// A binding to the first queue of a family.
    pub const fn new(
        instance: NativeHandle,
        physical_device: NativeHandle,
        device: NativeHandle,
        queue_family: u32,
    ) -> Self {
        Self { instance, physical_device, device, queue_family, queue_index: 0 }
    }
}

/// The engine's Direct3D 12 device and queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "XrGraphicsBindingD3D12KHR")]
pub struct D3D12Binding {
    /// The `ID3D12Device`.
    pub device: NativeHandle,
    /// The direct `ID3D12CommandQueue` that draws the views.
    pub queue: NativeHandle,
}

impl D3D12Binding {
    /// A binding to a device and its queue.
    pub const fn new(device: NativeHandle, queue: NativeHandle) -> Self {
        Self { device, queue }
    }
}

/// The engine's side of the shared queue. XR holds it for as long as it uses the device, so it is
/// also the place to keep the device alive.
pub trait QueueHost: Send + Sync {
    /// Runs `call`, in which the runtime may use the queue, exactly once. An engine that submits
    /// from several threads takes its queue lock around it. The default takes none, and so promises
    /// that nothing else submits while a method of the submitting half runs.
    ///
    /// XR never waits for a frame or an image in here. A thread that holds the lock may call any
    /// method but those of the submitting half.
    fn with_queue(&self, call: &mut dyn FnMut()) {
        call();
    }
}

/// For engines that keep their device alive, and their queue exclusive, by other means.
impl QueueHost for () {}

/// What XR needs of the engine's graphics in order to go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphicsNeed {
    /// Nothing.
    #[default]
    Keep,
    /// A device on the adapter that is named now. A Vulkan instance may stay.
    NewDevice,
    /// The whole set-up: a headset was found, and XR has no device that its runtime accepts.
    NewInstanceAndDevice,
}
