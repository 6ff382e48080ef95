use std::ffi::{CStr, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use ash::ext;
use ash::vk::{self, Handle};
use xr_interface::{NativeHandle, XRSystemInterface};

use super::calls;
use crate::Validation;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The system's Vulkan loader. It is never unloaded, since `calls` keeps one of its functions.
#[derive(Clone, Copy)]
pub(crate) struct Loader {
    pub(crate) entry: &'static ash::Entry,
    /// The version that instances are made with.
    pub(crate) version: u32,
}

impl Loader {
    pub(crate) fn load() -> Result<Self> {
        static ENTRY: OnceLock<ash::Entry> = OnceLock::new();
        // SAFETY: the system's Vulkan loader is sound to load.
        let loaded = unsafe { ash::Entry::load() }.context("Vulkan is not installed")?;
        let entry = ENTRY.get_or_init(|| loaded);
        // SAFETY: it takes no handle.
        let version = unsafe { entry.try_enumerate_instance_version() }?;
        let version = version.context("XR needs Vulkan 1.1")?.min(vk::API_VERSION_1_3);
        Ok(Self { entry, version })
    }

    pub(super) fn handle(self) -> NativeHandle {
        NativeHandle::from_ptr(self.entry.static_fn().get_instance_proc_addr as *const ())
    }

    fn has_validation_layer(self) -> Result<bool> {
        // SAFETY: it takes no handle.
        let layers = unsafe { self.entry.enumerate_instance_layer_properties() }?;
        Ok(layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)))
    }
}

/// A `VkInstance`, destroyed on drop.
pub(crate) struct Instance {
    pub(super) loader: Loader,
    /// Its table gives out the calls that lock the queue.
    pub(crate) raw: ash::Instance,
    messenger: Option<(vk::DebugUtilsMessengerEXT, Validation)>,
}

impl Instance {
    /// Makes it through `xr`, if there is one.
    pub(crate) fn new(
        loader: Loader,
        xr: Option<&dyn XRSystemInterface>,
        extensions: &[&CStr],
        validation: Option<&Validation>,
    ) -> Result<Self> {
        let mut extensions = extensions.to_vec();
        let application = vk::ApplicationInfo::default().api_version(loader.version);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if validation.is_some() {
            ensure!(
                loader.has_validation_layer()?,
                "validation needs VK_LAYER_KHRONOS_validation: install the Vulkan SDK, or the \
                 package vulkan-validationlayers"
            );
            extensions.retain(|&name| name != ext::debug_utils::NAME);
            extensions.extend([ext::debug_utils::NAME, ext::validation_features::NAME]);
            info = info.enabled_layer_names(&layers).push_next(&mut checks);
        }
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let info = info.enabled_extension_names(&names);

        // SAFETY: `info` is valid, and the loader stays loaded.
        let raw = unsafe {
            match xr {
                Some(xr) => {
                    let made = xr.create_vulkan_instance(loader.handle(), (&raw const info).cast());
                    ash::Instance::load(loader.entry.static_fn(), vk::Instance::from_raw(made?.0))
                }
                None => loader.entry.create_instance(&info, None).context("vkCreateInstance")?,
            }
        };
        let mut instance = Self { loader, raw: calls::wrap(&raw), messenger: None };
        if let Some(validation) = validation {
            instance.report_to(validation)?;
        }
        Ok(instance)
    }

    pub(crate) fn handle(&self) -> NativeHandle {
        NativeHandle(self.raw.handle().as_raw())
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(self.loader.entry, &self.raw)
    }

    fn report_to(&mut self, validation: &Validation) -> Result<()> {
        type Severity = vk::DebugUtilsMessageSeverityFlagsEXT;
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(report))
            .user_data(std::ptr::from_ref(validation.counter()).cast_mut().cast());
        // SAFETY: the extension is enabled, and the clone keeps the counter alive.
        let messenger = unsafe { self.debug_utils().create_debug_utils_messenger(&info, None) }?;
        self.messenger = Some((messenger, validation.clone()));
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: wgpu's instance and every device hold this one, so nothing of it is left.
        unsafe {
            if let Some((messenger, _)) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

const FALSE_ALARMS: [&CStr; 3] = [
    // Layers from before mid-2025 misjudge which memory a copy touches (their issue 9537).
    c"VUID-vkCmdCopyBufferToImage-pRegions-00173",
    c"VUID-vkCmdCopyImageToBuffer-pRegions-00184",
    // A window can be resized at any moment, also while its swapchain is made.
    c"VUID-VkSwapchainCreateInfoKHR-pNext-07781",
];

unsafe extern "system" fn report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    counter: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes its message, and the counter that `report_to` gave it.
    let (id, text, counter) = unsafe {
        (
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
            &*counter.cast::<AtomicUsize>(),
        )
    };
    if !FALSE_ALARMS.contains(&id.unwrap_or_default()) {
        counter.fetch_add(1, Ordering::Relaxed);
        log::error!("{}", text.unwrap_or_default().to_string_lossy());
    }
    vk::FALSE
}
