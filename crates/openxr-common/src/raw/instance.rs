use super::{Check, enumerate_text, load_function, load_tables};
use openxr::{
    ExtensionSet, InstanceExtensions, raw,
    sys::{self, pfn},
};
use std::ffi::{CStr, CString};
use xr_interface::{Error, Result, ResultCode};

pub(crate) const LOCAL_FLOOR: &CStr = c"XR_EXT_local_floor";
/// The registry names it as it does an extension.
pub(crate) const VERSION_1_1: &str = "XR_VERSION_1_1";

/// A live `XrInstance`, and the way to its functions.
#[doc(alias = "XrInstance")]
pub struct RawInstance {
    pub(crate) handle: sys::Instance,
    get_proc_addr: pfn::GetInstanceProcAddr,
    pub(crate) enabled: Vec<CString>,
    serial: u64,
    pub(crate) core: raw::Instance,
    extensions: Box<InstanceExtensions>,
    /// The one function that OpenXR 1.1 added.
    pub(crate) locate_spaces: Option<pfn::LocateSpaces>,
}

impl RawInstance {
    /// Loads the tables. An extension whose functions are missing costs only its own.
    ///
    /// # Safety
    /// `handle` came from `get_proc_addr`'s runtime with `enabled`, and outlives the result.
    pub(crate) unsafe fn load(
        get_proc_addr: pfn::GetInstanceProcAddr,
        handle: sys::Instance,
        enabled: Vec<CString>,
        is_1_1: bool,
        serial: u64,
    ) -> Result<Self> {
        // SAFETY: the caller vouches for the runtime and the instance.
        let core =
            unsafe { load_tables(get_proc_addr, |entry| raw::Instance::load(entry, handle)) }?;
        let load = |names: &[&CString]| {
            let set: ExtensionSet = names.iter().map(|name| name.as_bytes_with_nul()).collect();
            // SAFETY: as above.
            unsafe {
                load_tables(get_proc_addr, |entry| InstanceExtensions::load(entry, handle, &set))
            }
        };
        let mut names: Vec<_> = enabled.iter().collect();
        let extensions = load(&names).or_else(|_| {
            names.retain(|name| {
                load(&[name])
                    .inspect_err(|error| log::warn!("doing without {name:?}: {error}"))
                    .is_ok()
            });
            load(&names)
        })?;
        // SAFETY: as above, and this is the function's type.
        let locate_spaces = || unsafe { load_function(get_proc_addr, handle, c"xrLocateSpaces") };
        let locate_spaces = is_1_1.then(locate_spaces).and_then(Result::ok);
        let extensions = Box::new(extensions);
        Ok(Self { handle, get_proc_addr, enabled, serial, core, extensions, locate_spaces })
    }

    /// Some runtimes accept a request for 1.1, and provide none of it.
    pub(crate) fn has_1_1(&self) -> bool {
        self.locate_spaces.is_some()
    }

    pub(crate) fn has_local_floor(&self) -> bool {
        self.has_1_1() || self.is_enabled(LOCAL_FLOOR)
    }

    /// The handle.
    pub fn handle(&self) -> sys::Instance {
        self.handle
    }

    /// A number that no other instance of the same factory has had. Handles may repeat.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// Whether the instance was made with an extension.
    pub fn is_enabled(&self, extension: &CStr) -> bool {
        self.enabled.iter().any(|enabled| enabled.as_c_str() == extension)
    }

    /// The functions of OpenXR 1.0.
    pub fn core(&self) -> &raw::Instance {
        &self.core
    }

    /// The table of each extension that is enabled, and whose functions the runtime has. A table may
    /// be copied, but not called once the instance is destroyed.
    pub fn extensions(&self) -> &InstanceExtensions {
        &self.extensions
    }

    /// A function that [`extensions`](Self::extensions) has no table for. It must not be called once the instance is destroyed.
    ///
    /// # Safety
    /// `F` is that function's pointer type, from [`sys::pfn`].
    pub unsafe fn function<F: Copy>(&self, name: &CStr) -> Result<F> {
        // SAFETY: the handle is live while `self` can be reached, and the caller vouches for `F`.
        unsafe { load_function(self.get_proc_addr, self.handle, name) }
    }

    pub(crate) fn path(&self, text: &str) -> Result<sys::Path> {
        let text = CString::new(text)
            .map_err(|_| Error::new(ResultCode::Fail, format!("{text:?} is not a path")))?;
        let mut path = sys::Path::NULL;
        // SAFETY: the handle is live, and the text is terminated.
        unsafe { (self.core.string_to_path)(self.handle, text.as_ptr(), &mut path) }
            .check("xrStringToPath")?;
        Ok(path)
    }

    pub(crate) fn path_text(&self, path: sys::Path) -> Result<String> {
        // SAFETY: the handle is live, and `enumerate_text` passes a buffer of that capacity.
        enumerate_text("xrPathToString", |capacity, count, text| unsafe {
            (self.core.path_to_string)(self.handle, path, capacity, count, text)
        })
    }
}

impl std::fmt::Debug for RawInstance {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("RawInstance")
            .field("handle", &self.handle)
            .field("serial", &self.serial)
            .finish_non_exhaustive()
    }
}
