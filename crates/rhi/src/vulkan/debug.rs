//! Validation messages, names and labels.

use super::{Shared, instance::LOADER_LISTS};
use crate::Validation;
use ash::vk::{
    self, DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
};
use std::ffi::{CString, c_void};

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

pub(super) fn messenger_info(
    validation: &Validation,
) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(Type::GENERAL | Type::VALIDATION | Type::PERFORMANCE)
        .pfn_user_callback(Some(on_message))
        .user_data(std::ptr::from_ref(validation).cast_mut().cast())
}

unsafe extern "system" fn on_message(
    severity: Severity,
    kind: Type,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    validation: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: The layer passes valid data, and the pointer that `messenger_info` gave it.
    let (message, validation) =
        unsafe { ((*data).message_as_c_str(), &*validation.cast::<Validation>()) };
    let message = message.unwrap_or_default().to_string_lossy();
    if kind.contains(Type::VALIDATION) {
        let level = if severity == Severity::ERROR { log::Level::Error } else { log::Level::Warn };
        validation.report(level, &message);
    } else {
        // The loader's remarks on other drivers, and advice on speed.
        log::debug!("{message}");
    }
    vk::FALSE
}

impl Shared {
    pub(super) fn set_name(&self, handle: impl vk::Handle, name: &str) {
        let Some(utils) = &self.debug else { return };
        let name = c_string(name);
        let info =
            vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
        let _lists = LOADER_LISTS.lock();
        // SAFETY: The handle is live, and not yet known to another thread. A name is only an aid.
        let _ = unsafe { utils.set_debug_utils_object_name(&info) };
    }

    /// # Safety
    /// The buffer is recording, and `text` ends in a zero.
    pub(super) unsafe fn begin_label(&self, commands: vk::CommandBuffer, text: &[u8]) {
        let Some(utils) = &self.debug else { return };
        let label =
            vk::DebugUtilsLabelEXT { p_label_name: text.as_ptr().cast(), ..Default::default() };
        // SAFETY: The caller's promise.
        unsafe { utils.cmd_begin_debug_utils_label(commands, &label) };
    }

    pub(super) fn end_label(&self, commands: vk::CommandBuffer) {
        if let Some(utils) = &self.debug {
            // SAFETY: The buffer is recording, and has a label open.
            unsafe { utils.cmd_end_debug_utils_label(commands) };
        }
    }
}
