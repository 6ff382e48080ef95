use super::{Check, debug};
use crate::{DeviceDescriptor, Error, Result, Validation};
use ash::{ext, khr, vk, vk::Handle};
use parking_lot::ReentrantMutex;
use std::ffi::{CStr, c_void};
use xr_interface::{NativeHandle, XRSystemInterface};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const WINDOW_EXTENSIONS: [&CStr; 6] = [
    khr::surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::android_surface::NAME,
];

/// To name an object, the loader walks every instance and device of the process without a lock, and
/// crashes if another thread is making or destroying one.
pub(super) static LOADER_LISTS: ReentrantMutex<()> = ReentrantMutex::new(());

pub(super) fn no_driver(cause: &str) -> Error {
    Error::Unavailable(format!(
        "{cause}. Install a Vulkan driver for your GPU; on Debian or Ubuntu, \
         `sudo apt install libvulkan1 mesa-vulkan-drivers` also gives one that needs no GPU"
    ))
}

pub(super) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

pub(super) struct Instance {
    pub(super) raw: ash::Instance,
    pub(super) extensions: Vec<&'static CStr>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Boxed, because the messenger points to it.
    _validation: Box<Validation>,
    pub(super) entry: ash::Entry,
}

impl Instance {
    pub(super) fn new(
        descriptor: &DeviceDescriptor,
        xr: Option<&dyn XRSystemInterface>,
        validation: &Validation,
    ) -> Result<Self> {
        // SAFETY: The system's Vulkan loader is trusted, and `Self` keeps it loaded.
        let entry = unsafe { ash::Entry::load() }
            .map_err(|error| no_driver(&format!("there is no Vulkan loader ({error})")))?;
        // SAFETY: It has no preconditions.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }
            .check("vkEnumerateInstanceExtensionProperties")?;
        let mut extensions = Vec::new();
        if descriptor.window {
            extensions.extend(WINDOW_EXTENSIONS);
        }
        if descriptor.debug_names || descriptor.validation {
            extensions.push(ext::debug_utils::NAME);
        }
        extensions.retain(|name| lists(&offered, name));

        // SAFETY: It has no preconditions, and fails where the layer is not installed.
        let layer =
            || unsafe { entry.enumerate_instance_extension_properties(Some(VALIDATION_LAYER)) };
        let validate = descriptor.validation
            && extensions.contains(&ext::debug_utils::NAME)
            && layer().is_ok_and(|offered| lists(&offered, ext::validation_features::NAME));
        if validate {
            extensions.push(ext::validation_features::NAME);
            validation.activate();
        }

        let mut version = vk::API_VERSION_1_1;
        if let Some(xr) = xr {
            let [major, minor] = xr.instance_descriptor()?.min_version.map(u32::from);
            version = version.max(vk::make_api_version(0, major, minor, 0));
        }
        let name = debug::c_string(descriptor.application_name);
        let application =
            vk::ApplicationInfo::default().application_name(&name).api_version(version);
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&names);

        let validation = Box::new(validation.clone());
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features =
            vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut messages = debug::messenger_info(&validation);
        if validate {
            info =
                info.enabled_layer_names(&layers).push_next(&mut features).push_next(&mut messages);
        }
        let raw = create(&entry, &info, xr)?;

        let messenger = validate.then(|| {
            let utils = ext::debug_utils::Instance::new(&entry, &raw);
            // SAFETY: The extension is enabled, and the box outlives the instance.
            unsafe { utils.create_debug_utils_messenger(&debug::messenger_info(&validation), None) }
        });
        let mut instance =
            Self { raw, extensions, messenger: None, _validation: validation, entry };
        instance.messenger = messenger.transpose().check("vkCreateDebugUtilsMessengerEXT")?;
        Ok(instance)
    }
}

pub(super) fn proc_address(entry: &ash::Entry) -> NativeHandle {
    NativeHandle::from_ptr(entry.static_fn().get_instance_proc_addr as *const c_void)
}

fn create(
    entry: &ash::Entry,
    info: &vk::InstanceCreateInfo,
    xr: Option<&dyn XRSystemInterface>,
) -> Result<ash::Instance> {
    if let Some(xr) = xr {
        // SAFETY: `info` is valid, the loader outlives the instance, and XR returns a live handle.
        return unsafe {
            let handle =
                xr.create_vulkan_instance(proc_address(entry), (&raw const *info).cast())?;
            Ok(ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(handle.0)))
        };
    }
    // SAFETY: `info` is valid.
    match unsafe { entry.create_instance(info, None) } {
        Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
            Err(no_driver("there is no Vulkan 1.1 driver"))
        }
        created => created.check("vkCreateInstance"),
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _lists = LOADER_LISTS.lock();
        // SAFETY: The device, which owns this, is already destroyed.
        unsafe {
            if let Some(messenger) = self.messenger {
                ext::debug_utils::Instance::new(&self.entry, &self.raw)
                    .destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
