use crate::{
    Check, Graphics, RawInstance, RawSystem, convert, enumerate,
    extensions::passthrough,
    owners::InstanceOwner,
    raw::{Blank, text},
    session::OpenXrSession,
};
use openxr::sys::{self as sys, ViewConfigurationType as Views};
use std::{ffi::c_void, ptr, sync::Arc};
use xr_core::backend::{Device, Session};
use xr_interface::{
    BlendMode, DeviceDescriptor, Error, GraphicsBindingDescriptor, GraphicsNeed,
    InstanceDescriptor, NativeHandle, Result, ResultCode, SystemInfo, ViewInfo,
};

/// What the specification promises, for a runtime that leaves its limit unset.
const PROMISED_LAYERS: usize = 16;

pub(crate) struct OpenXrDevice<G> {
    owner: Arc<InstanceOwner>,
    graphics: Arc<G>,
    id: sys::SystemId,
    view_configuration: Views,
    info: Arc<SystemInfo>,
}

impl<G: Graphics> OpenXrDevice<G> {
    pub(crate) fn find(
        owner: Arc<InstanceOwner>,
        graphics: Arc<G>,
        max_views: usize,
        layer_names: &[String],
    ) -> Result<Self> {
        let instance = &owner.raw;
        let request = sys::SystemGetInfo {
            form_factor: sys::FormFactor::HEAD_MOUNTED_DISPLAY,
            ..Blank::blank()
        };
        let mut id = sys::SystemId::NULL;
        // SAFETY: the instance is live, and both pointers are to locals.
        unsafe { (instance.core.get_system)(instance.handle, &request, &mut id) }
            .check("xrGetSystem")?;
        let system = RawSystem { instance, id };

        let properties = system.properties(ptr::null_mut())?;
        let (view_configuration, count) = system.view_configuration(max_views)?;
        let mut info = SystemInfo::default();
        info.runtime = runtime_name(instance)?;
        info.headset = text(&properties.system_name);
        info.layer_names = layer_names.to_vec();
        info.extension_names =
            instance.enabled.iter().map(|name| name.to_string_lossy().into_owned()).collect();
        info.views = views(system, view_configuration, count, properties.graphics_properties)?;
        info.blend_modes = blend_modes(system, view_configuration)?;
        info.max_layers = match properties.graphics_properties.max_layer_count {
            0 => PROMISED_LAYERS,
            count => count as usize,
        };
        info.capabilities.local_floor = instance.has_local_floor();
        passthrough::offer_by_blend_mode(&mut info);
        owner.hooks.lock().system_found(system, &mut info.capabilities)?;
        Ok(Self { owner, graphics, id, view_configuration, info: Arc::new(info) })
    }

    fn system(&self) -> RawSystem<'_> {
        RawSystem { instance: &self.owner.raw, id: self.id }
    }
}

impl<G: Graphics> Device for OpenXrDevice<G> {
    fn info(&self) -> Arc<SystemInfo> {
        self.info.clone()
    }

    fn instance_descriptor(&self) -> Result<InstanceDescriptor> {
        self.graphics.instance_descriptor(self.system())
    }

    unsafe fn create_vulkan_instance(
        &self,
        get_instance_proc_addr: NativeHandle,
        create_info: *const c_void,
    ) -> Result<NativeHandle> {
        // SAFETY: the caller gives the same promises.
        unsafe {
            self.graphics.create_vulkan_instance(self.system(), get_instance_proc_addr, create_info)
        }
    }

    unsafe fn device_descriptor(
        &self,
        vulkan_instance: Option<NativeHandle>,
    ) -> Result<DeviceDescriptor> {
        // SAFETY: the caller gives the same promises.
        unsafe { self.graphics.device_descriptor(self.system(), vulkan_instance) }
    }

    unsafe fn create_vulkan_device(
        &self,
        get_instance_proc_addr: NativeHandle,
        physical_device: NativeHandle,
        create_info: *const c_void,
    ) -> Result<NativeHandle> {
        // SAFETY: the caller gives the same promises.
        unsafe {
            self.graphics.create_vulkan_device(
                self.system(),
                get_instance_proc_addr,
                physical_device,
                create_info,
            )
        }
    }

    unsafe fn graphics_need(&self, binding: &GraphicsBindingDescriptor) -> Result<GraphicsNeed> {
        // SAFETY: the caller gives the same promises.
        unsafe { self.graphics.graphics_need(self.system(), binding) }
    }

    unsafe fn create_session(
        &self,
        binding: &GraphicsBindingDescriptor,
    ) -> Result<Arc<dyn Session>> {
        let (owner, graphics, info) = (self.owner.clone(), self.graphics.as_ref(), self.info());
        // SAFETY: the caller keeps the binding's handles valid.
        let session = unsafe {
            OpenXrSession::new(owner, graphics, self.id, self.view_configuration, info, binding)
        }?;
        Ok(Arc::new(session))
    }
}

fn runtime_name(instance: &RawInstance) -> Result<String> {
    let mut properties = sys::InstanceProperties::blank();
    // SAFETY: the instance is live, and the structure has its type set.
    unsafe { (instance.core.get_instance_properties)(instance.handle, &mut properties) }
        .check("xrGetInstanceProperties")?;
    Ok(format!("{} {}", text(&properties.runtime_name), properties.runtime_version))
}

fn views(
    system: RawSystem<'_>,
    configuration: Views,
    expected: usize,
    limits: sys::SystemGraphicsProperties,
) -> Result<Vec<ViewInfo>> {
    let views = system.views::<sys::FrameSynthesisConfigViewEXT>(configuration, &mut [])?;
    if views.len() != expected {
        let message = format!(
            "the runtime lists {} views for {configuration:?}, which has {expected}",
            views.len()
        );
        return Err(Error::new(ResultCode::Fail, message));
    }
    // A limit of zero is one that the runtime left unset.
    let lower = |a: u32, b: u32| if a == 0 || b == 0 { a.max(b) } else { a.min(b) };
    let describe = |view: &sys::ViewConfigurationView| {
        let mut info = ViewInfo::default();
        info.recommended_extent =
            [view.recommended_image_rect_width, view.recommended_image_rect_height];
        info.max_extent = [
            lower(view.max_image_rect_width, limits.max_swapchain_image_width),
            lower(view.max_image_rect_height, limits.max_swapchain_image_height),
        ];
        info.max_samples = view.max_swapchain_sample_count.max(1);
        info
    };
    Ok(views.iter().map(describe).collect())
}

fn blend_modes(
    RawSystem { instance, id }: RawSystem<'_>,
    configuration: Views,
) -> Result<Vec<BlendMode>> {
    let blank = sys::EnvironmentBlendMode::OPAQUE;
    // SAFETY: the instance is live, and `enumerate` passes a buffer of that capacity.
    let modes =
        enumerate("xrEnumerateEnvironmentBlendModes", blank, |capacity, count, items| unsafe {
            (instance.core.enumerate_environment_blend_modes)(
                instance.handle,
                id,
                configuration,
                capacity,
                count,
                items,
            )
        })?;
    Ok(modes.into_iter().filter_map(|mode| convert::from_xr(&convert::BLEND_MODES, mode)).collect())
}
