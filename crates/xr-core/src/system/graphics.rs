use super::{XRSystem, not_ready};
use crate::{
    backend::Device,
    lifecycle::Teardown,
    submission::{Graphics, Queue, Submitter, ViewChains},
};
use std::{ffi::c_void, sync::Arc};
use xr_interface::{
    DeviceDescriptor, Error, Event, GraphicsBindingDescriptor, GraphicsNeed, ImageChain, ImageRole,
    InstanceDescriptor, NativeHandle, QueueHost, Result, ResultCode, SwapchainRequest, XRGraphics,
};

impl XRGraphics for XRSystem {
    fn instance_descriptor(&self) -> Result<InstanceDescriptor> {
        self.set_up("instance_descriptor", |device| device.instance_descriptor())
    }

    unsafe fn create_vulkan_instance(
        &self,
        get_instance_proc_addr: NativeHandle,
        create_info: *const c_void,
    ) -> Result<NativeHandle> {
        self.set_up("create_vulkan_instance", |device| {
            // SAFETY: the caller gives the same promises.
            unsafe { device.create_vulkan_instance(get_instance_proc_addr, create_info) }
        })
    }

    unsafe fn device_descriptor(
        &self,
        vulkan_instance: Option<NativeHandle>,
    ) -> Result<DeviceDescriptor> {
        // SAFETY: the caller gives the same promises.
        self.set_up("device_descriptor", |device| unsafe {
            device.device_descriptor(vulkan_instance)
        })
    }

    unsafe fn create_vulkan_device(
        &self,
        get_instance_proc_addr: NativeHandle,
        physical_device: NativeHandle,
        create_info: *const c_void,
    ) -> Result<NativeHandle> {
        self.set_up("create_vulkan_device", |device| {
            // SAFETY: the caller gives the same promises.
            unsafe {
                device.create_vulkan_device(get_instance_proc_addr, physical_device, create_info)
            }
        })
    }

    unsafe fn initialize_session(
        &self,
        binding: GraphicsBindingDescriptor,
        host: Arc<dyn QueueHost>,
        swapchains: &SwapchainRequest,
    ) -> Result<()> {
        check_request(swapchains)?;
        let mut submitter = self.submitter.lock();
        self.release(&mut submitter)?;
        submitter.graphics = Some(Graphics {
            binding,
            queue: Queue(host),
            request: swapchains.clone(),
            was_refused: false,
        });
        let result = self.open_session(&mut submitter);
        if result.is_err() {
            submitter.graphics = None;
        }
        result
    }

    fn create_swapchains(&self, request: &SwapchainRequest) -> Result<()> {
        check_request(request)?;
        let Submitter { session, graphics, .. } = &mut *self.submitter.lock();
        let graphics = graphics
            .as_mut()
            .ok_or_else(|| not_ready("create_swapchains", "a graphics binding"))?;
        if let Some(session) = session.as_mut().filter(|_| !self.shared.lock().is_closing()) {
            let views = self.shared.optional_call(ViewChains::new(
                &mut session.factory,
                request,
                &self.shared,
            ))?;
            if let Some(tracked) = &mut self.tracker.lock().session {
                tracked.layout = views.layout.clone();
            }
            *self.view_images.lock() = views.images();
            session.replace_views(views);
            self.shared.push_event(Event::ImagesRetiring);
        }
        graphics.request = request.clone();
        self.shared.lock().needs_new_request = false;
        Ok(())
    }

    fn swapchain_images(&self, group: usize, role: ImageRole) -> Option<ImageChain> {
        self.view_images.lock().get(group, role).cloned()
    }

    fn chains_have_bindings(&self) -> bool {
        true
    }

    fn maintain(&self) -> GraphicsNeed {
        self.run_steps(&mut self.submitter.lock())
    }

    fn release_graphics(&self) -> Result<()> {
        self.release(&mut self.submitter.lock())
    }
}

impl XRSystem {
    pub(super) fn device(&self, call: &str) -> Result<Arc<dyn Device>> {
        let device =
            self.tracker.lock().connection.as_ref().and_then(|connection| connection.device());
        device
            .filter(|_| !self.shared.lock().is_closing())
            .ok_or_else(|| not_ready(call, "a headset"))
    }

    /// A step of graphics set-up. When one fails, the engine is asked again only after a pause.
    fn set_up<T>(&self, call: &str, step: impl FnOnce(&dyn Device) -> Result<T>) -> Result<T> {
        let device = self.device(call)?;
        let _watched = self.setting_up.lock();
        step(device.as_ref()).inspect_err(|error| {
            if error.code() != ResultCode::InvalidArgument {
                self.shared.update(|status| {
                    // The caller has this error in hand.
                    status.is_first_report(error);
                    status.session_failed(error);
                });
            }
        })
    }

    fn release(&self, submitter: &mut Submitter) -> Result<()> {
        if submitter.session.is_some() {
            self.shared.update(|status| status.close(Teardown::Session));
            if !self.shared.await_wait_end(self.config.exit_timeout) {
                return Err(Error::new(
                    ResultCode::Fail,
                    "the runtime has not returned from waiting for a frame",
                ));
            }
        }
        if self.shared.lock().is_closing() && !self.close_session(submitter) {
            return Err(Error::invalid_argument(
                "XR cannot let go of the GPU device while the engine holds its images; drop every ImageChain first",
            ));
        }
        submitter.graphics = None;
        self.shared.lock().need = GraphicsNeed::Keep;
        Ok(())
    }
}

fn check_request(request: &SwapchainRequest) -> Result<()> {
    let problem = if !(request.render_scale > 0.0 && request.render_scale.is_finite()) {
        "a render scale above zero"
    } else if !request.samples.is_power_of_two() {
        "a sample count that is a power of two"
    } else if request.color_formats.is_empty()
        || request.color_formats.iter().any(|format| format.is_depth())
    {
        "at least one format in color_formats, and no depth format there"
    } else if !request.depth_formats.iter().all(|format| format.is_depth()) {
        "only depth formats in depth_formats"
    } else {
        return Ok(());
    };
    Err(Error::invalid_argument(format!("a SwapchainRequest needs {problem}")))
}
