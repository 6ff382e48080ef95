use super::{Blank, Check, Locator, RawInstance, enumerate};
use openxr::sys::{self, ViewConfigurationType as Views};
use std::ffi::c_void;
use xr_interface::{Error, Result, ResultCode};

/// The view configurations that we can serve, most views first.
const VIEW_CONFIGURATIONS: [(Views, usize); 3] =
    [(Views::PRIMARY_QUAD_VARJO, 4), (Views::PRIMARY_STEREO, 2), (Views::PRIMARY_MONO, 1)];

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

    /// The offered configuration with the most views up to `max_views`, and their number.
    pub(crate) fn view_configuration(self, max_views: usize) -> Result<(Views, usize)> {
        let Self { instance, id } = self;
        // SAFETY: the instance is live, and `enumerate` passes a buffer of that capacity.
        let offered = enumerate(
            "xrEnumerateViewConfigurations",
            Views::PRIMARY_MONO,
            |capacity, count, items| unsafe {
                (instance.core.enumerate_view_configurations)(
                    instance.handle,
                    id,
                    capacity,
                    count,
                    items,
                )
            },
        )?;
        let fitting = VIEW_CONFIGURATIONS
            .into_iter()
            .find(|(kind, count)| *count <= max_views && offered.contains(kind));
        fitting.ok_or_else(|| {
        let message = format!(
            "the headset offers only {offered:?}, and the engine draws at most {max_views} views"
        );
        Error::new(ResultCode::Unimplemented, message)
    })
    }

    /// The views of a configuration. Each of `chained` is filled in for the view in its place.
    pub(crate) fn views<T: Blank>(
        self,
        configuration: Views,
        chained: &mut [T],
    ) -> Result<Vec<sys::ViewConfigurationView>> {
        let (Self { instance, id }, blank) = (self, Blank::blank());
        let list = instance.core.enumerate_view_configuration_views;
        // SAFETY: the instance is live, `enumerate` passes a buffer of that capacity, and `chained` outlives the call.
        enumerate(
            "xrEnumerateViewConfigurationViews",
            blank,
            |capacity, count, items: *mut sys::ViewConfigurationView| unsafe {
                for (index, structure) in chained.iter_mut().enumerate().take(capacity as usize) {
                    (*items.add(index)).next = std::ptr::from_mut(structure).cast();
                }
                list(instance.handle, id, configuration, capacity, count, items)
            },
        )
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
