use super::Gpu;
use std::{ptr, sync::Arc};
use xr_interface::{
    AcquiredImage, Adapter, GraphicsBindingDescriptor, GraphicsNeed, ImageChain, NativeHandle,
    QueueHost, Result, SwapchainRequest, VulkanBinding, XRSystemInterface,
};

/// A Vulkan engine's calls into XR with no Vulkan behind them, for a simulator without a GPU.
pub(crate) struct MadeUp {
    host: Arc<dyn QueueHost>,
    instance: Option<NativeHandle>,
    handles_made: u64,
    leases: Vec<ImageChain>,
}

impl MadeUp {
    pub(crate) fn new(host: Arc<dyn QueueHost>) -> Self {
        Self { host, instance: None, handles_made: 0, leases: Vec::new() }
    }

    fn new_handle(&mut self) -> NativeHandle {
        self.handles_made += 1;
        NativeHandle(self.handles_made)
    }
}

impl Gpu for MadeUp {
    fn open(
        &mut self,
        xr: &dyn XRSystemInterface,
        need: GraphicsNeed,
        request: &SwapchainRequest,
    ) -> Result<()> {
        let (no_loader, no_info) = (NativeHandle::default(), ptr::null());
        let kept = self.instance.take().filter(|_| need == GraphicsNeed::NewDevice);
        let through_xr = xr.instance_descriptor()?.must_create_through_xr;
        // SAFETY: a simulator without a GPU follows none of these handles or pointers.
        unsafe {
            let instance = match kept {
                Some(instance) => instance,
                None if through_xr => xr.create_vulkan_instance(no_loader, no_info)?,
                None => self.new_handle(),
            };
            self.instance = Some(instance);
            let Adapter::Vulkan(physical_device) = xr.device_descriptor(Some(instance))?.adapter
            else {
                panic!("a Vulkan backend named an adapter of another API");
            };
            let device = if through_xr {
                xr.create_vulkan_device(no_loader, physical_device, no_info)?
            } else {
                self.new_handle()
            };
            let binding = VulkanBinding::new(instance, physical_device, device, 0);
            xr.initialize_session(
                GraphicsBindingDescriptor::Vulkan(binding),
                self.host.clone(),
                request,
            )
        }
    }

    fn fill(&mut self, image: &AcquiredImage, _: [f32; 4]) {
        let chain = image.chain();
        if !self.leases.iter().any(|lease| lease.generation() == chain.generation()) {
            self.leases.push(chain.clone());
        }
    }

    fn release_images(&mut self, all: bool) {
        self.leases.retain(|lease| !all && !lease.is_retiring());
    }
}
