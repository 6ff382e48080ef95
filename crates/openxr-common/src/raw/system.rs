use super::{Blank, Check, Locator, RawInstance};
use openxr::sys;
use std::ffi::c_void;
use xr_interface::Result;

/// An instance and one of its systems.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RawSystem<'a> {
    /// The instance.
    pub instance: &'a RawInstance,
    /// The headset.
    pub id: sys::SystemId,
}

impl RawSystem<'_> {
    /// Fills one extension's part of the system's properties.
    pub(crate) fn extension_properties<T: Blank>(self) -> Result<T> {
        let mut extension = T::blank();
        self.properties((&raw mut extension).cast())?;
        Ok(extension)
    }

    pub(crate) fn properties(self, next: *mut c_void) -> Result<sys::SystemProperties> {
        let mut properties = sys::SystemProperties { next, ..Blank::blank() };
        // SAFETY: the instance is live, and `next` is null or a blank structure that outlives the call.
        unsafe {
            (self.instance.core.get_system_properties)(
                self.instance.handle,
                self.id,
                &mut properties,
            )
        }
        .check("xrGetSystemProperties")?;
        Ok(properties)
    }
}

/// A session, and the spaces that it locates and composes in. They last as long as it does.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(alias = "XrSession")]
pub struct RawSession<'a> {
    /// The instance and the headset.
    pub system: RawSystem<'a>,
    /// The session.
    pub handle: sys::Session,
    /// The views that it shows.
    pub view_configuration: sys::ViewConfigurationType,
    /// The space that a frame's [`runtime_origin`](xr_interface::FrameState::runtime_origin) takes
    /// to the world.
    pub base_space: sys::Space,
    /// The head.
    pub view_space: sys::Space,
}

impl RawSession<'_> {
    /// What locates a service's own spaces in the base space.
    pub fn locator(self) -> Locator {
        Locator::new(self.system.instance, self.base_space)
    }
}
