use super::Session;
use std::{ffi::c_void, sync::Arc};
use xr_interface::{
    DeviceDescriptor, Error, GraphicsApi, GraphicsBindingDescriptor, GraphicsNeed,
    InstanceDescriptor, NativeHandle, Pose, ReferenceSpace, Result, SessionState, SystemDescriptor,
    SystemInfo, Time,
};

/// One backend on one graphics API.
pub trait Factory: Send + Sync + 'static {
    /// What `-xr=` calls it.
    fn name(&self) -> &str;

    /// The graphics API that it serves.
    fn graphics_api(&self) -> GraphicsApi;

    /// Connects to the runtime. It may block, and is called again after every loss, once the
    /// previous instance has been dropped.
    fn create_instance(&self, descriptor: &SystemDescriptor) -> Result<Box<dyn Instance>>;
}

/// A connection to a runtime.
pub trait Instance: Send {
    /// The headset, or `NoHeadset`. It may block, and is called again after a session is lost.
    fn find_device(&mut self) -> Result<Arc<dyn Device>>;

    /// The next event, without blocking. Events of sessions that have been dropped are left out.
    fn poll_event(&mut self) -> Result<Option<RuntimeEvent>>;

    /// The runtime's clock, if it can be read.
    fn now(&self) -> Result<Option<Time>> {
        Ok(None)
    }
}

/// Something that the runtime reports. Losses that need no notice are errors instead.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RuntimeEvent {
    /// The session entered a state from `Idle` to `Stopping`.
    State(SessionState),
    /// The runtime wants XR to end.
    Exiting,
    /// The runtime goes away at this time.
    InstanceLossPending(Time),
    /// The headset was put on or taken off.
    Presence(bool),
    /// A reference space is about to move.
    SpaceChanging {
        /// Which.
        space: ReferenceSpace,
        /// From when on.
        time: Time,
        /// Its new origin as seen from the old one, where that is known.
        shift: Option<Pose>,
    },
    /// A controller came, went or changed.
    InteractionProfileChanged,
    /// A view's hidden area changed.
    HiddenAreaChanged(usize),
    /// The refresh rate changed to this many hertz.
    RefreshRateChanged(f32),
    /// The cameras have stopped for good.
    PassthroughFailed,
    /// The runtime's queue overflowed.
    EventsLost,
    /// A processor's heat or load has changed.
    Performance(xr_interface::PerformanceNotice),
    /// The views have another recommended size.
    ViewsChanged,
}

/// A headset, and the GPU that drives it. The methods that share a name with one of `XRGraphics`
/// share its meaning.
pub trait Device: Send + Sync {
    /// What it is and offers.
    fn info(&self) -> Arc<SystemInfo>;

    /// What the runtime needs of a Vulkan instance.
    fn instance_descriptor(&self) -> Result<InstanceDescriptor> {
        Ok(InstanceDescriptor::default())
    }

    /// Makes a `VkInstance`.
    ///
    /// # Safety
    /// As for `XRGraphics::create_vulkan_instance`.
    unsafe fn create_vulkan_instance(
        &self,
        _get_instance_proc_addr: NativeHandle,
        _create_info: *const c_void,
    ) -> Result<NativeHandle> {
        Err(Error::unimplemented("Vulkan"))
    }

    /// Names the GPU.
    ///
    /// # Safety
    /// As for `XRGraphics::device_descriptor`.
    unsafe fn device_descriptor(
        &self,
        vulkan_instance: Option<NativeHandle>,
    ) -> Result<DeviceDescriptor>;

    /// Makes a `VkDevice`.
    ///
    /// # Safety
    /// As for `XRGraphics::create_vulkan_device`.
    unsafe fn create_vulkan_device(
        &self,
        _get_instance_proc_addr: NativeHandle,
        _physical_device: NativeHandle,
        _create_info: *const c_void,
    ) -> Result<NativeHandle> {
        Err(Error::unimplemented("Vulkan"))
    }

    /// Whether a session can be made on `binding`, which may date from an earlier instance.
    ///
    /// # Safety
    /// The binding's handles are valid.
    unsafe fn graphics_need(&self, binding: &GraphicsBindingDescriptor) -> Result<GraphicsNeed>;

    /// Makes a session, after [`graphics_need`](Self::graphics_need) said `Keep`.
    ///
    /// # Safety
    /// The binding's handles stay valid until the session and all that it made are dropped. They
    /// are called only as [`Session`] and its children allow, and never beside another user of the
    /// queue where the runtime may touch it.
    unsafe fn create_session(
        &self,
        binding: &GraphicsBindingDescriptor,
    ) -> Result<Arc<dyn Session>>;
}
