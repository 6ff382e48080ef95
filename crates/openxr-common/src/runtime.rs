use crate::raw::describe;
use openxr::{Entry, EntryError, PlatformInfo, sys::pfn};
use std::{any::Any, path::PathBuf, sync::Arc};
use xr_interface::{Error, Result, ResultCode};

#[cfg(windows)]
const LOADER: [&str; 2] =
    ["openxr_loader.dll", "put it beside the program; it comes with Khronos's OpenXR SDK"];
#[cfg(target_os = "android")]
const LOADER: [&str; 2] = ["libopenxr_loader.so", "pack Khronos's Android loader into the APK"];
#[cfg(not(any(windows, target_os = "android")))]
const LOADER: [&str; 2] =
    ["libopenxr_loader.so.1", "install it (on Debian and Ubuntu: apt install libopenxr-loader1)"];

// The loader is C++, and openxr-sys names its standard library on every system but MinGW.
#[cfg(all(feature = "static-loader", windows, target_env = "gnu"))]
#[link(name = "stdc++", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// Where OpenXR's functions come from. Nothing is loaded until a system is initialised.
#[derive(Clone)]
pub struct Runtime {
    source: Source,
    /// Kept from one instance to the next, so that the loader is opened and initialised once.
    entry: Option<Entry>,
    guards: Vec<Arc<dyn Any + Send + Sync>>,
    /// The `JavaVM`, and a global reference to the activity.
    #[cfg(target_os = "android")]
    android: Option<[xr_interface::NativeHandle; 2]>,
}

#[derive(Clone, Debug)]
enum Source {
    Library(PathBuf),
    Function(pfn::GetInstanceProcAddr),
}

impl Runtime {
    /// The user's active runtime, through the Khronos loader: the one built in by the
    /// `static-loader` feature, or else the system's.
    pub fn installed() -> Self {
        #[cfg(feature = "static-loader")]
        return Self::new(Source::Function(openxr::sys::get_instance_proc_addr));
        #[cfg(not(feature = "static-loader"))]
        Self::new(Source::Library(LOADER[0].into()))
    }

    /// The user's active runtime, through the Khronos loader at `path`.
    ///
    /// # Safety
    /// The file, if it exists, is an OpenXR loader.
    pub unsafe fn with_loader(path: impl Into<PathBuf>) -> Self {
        Self::new(Source::Library(path.into()))
    }

    /// A runtime in this process, such as a simulator, with no loader.
    ///
    /// # Safety
    /// The function behaves as `xrGetInstanceProcAddr` for as long as this value, or anything made
    /// from it, lives. [`keep_alive`](Self::keep_alive) can see to that.
    pub unsafe fn in_process(get_instance_proc_addr: pfn::GetInstanceProcAddr) -> Self {
        Self::new(Source::Function(get_instance_proc_addr))
    }

    /// The headset's runtime, through the loader in the APK.
    ///
    /// # Safety
    /// `vm` is the process's `JavaVM`, and `activity` is a global reference to the activity that
    /// outlives the XR system.
    #[cfg(target_os = "android")]
    pub unsafe fn android(vm: *mut std::ffi::c_void, activity: *mut std::ffi::c_void) -> Self {
        Self {
            android: Some([vm, activity].map(|it| xr_interface::NativeHandle::from_ptr(it))),
            ..Self::installed()
        }
    }

    /// Holds `guard` until the last instance has been destroyed.
    #[must_use]
    pub fn keep_alive(mut self, guard: impl Any + Send + Sync) -> Self {
        self.guards.push(Arc::new(guard));
        self
    }

    fn new(source: Source) -> Self {
        Self {
            source,
            entry: None,
            guards: Vec::new(),
            #[cfg(target_os = "android")]
            android: None,
        }
    }

    /// What the loader and the instance must be told of the platform.
    pub(crate) fn platform(&self) -> Box<dyn PlatformInfo> {
        #[cfg(target_os = "android")]
        if let Some([vm, activity]) = self.android {
            // SAFETY: the caller of `android` vouches for both.
            return Box::new(unsafe {
                openxr::AndroidPlatformInfo::new(vm.as_ptr(), activity.as_ptr())
            });
        }
        Box::new(())
    }

    /// The extension that [`platform`](Self::platform) needs enabled.
    pub(crate) fn platform_extension(&self) -> Option<&'static std::ffi::CStr> {
        #[cfg(target_os = "android")]
        return self.android.map(|_| c"XR_KHR_android_create_instance");
        #[cfg(not(target_os = "android"))]
        None
    }

    /// Opens the loader, the first time. The entry stays good while a clone of `self` lives.
    pub(crate) fn entry(&mut self) -> Result<Entry> {
        if let Some(entry) = &self.entry {
            return Ok(entry.clone());
        }
        let platform = self.platform();
        let entry = match &self.source {
            // SAFETY: whoever made `self` vouches for the function. `load_tables` shows first that
            // it gives none that is null.
            Source::Function(function) => unsafe {
                crate::raw::load_tables(*function, |_| Ok(()))?;
                Entry::from_get_instance_proc_addr(*function, &*platform)
                    .map_err(|result| describe(result, "starting the OpenXR loader"))
            },
            Source::Library(path) => {
                // SAFETY: it is an OpenXR loader.
                unsafe { Entry::load_from(path, &*platform) }.map_err(|error| match error {
                    EntryError::Xr(result) => describe(result, "xrInitializeLoaderKHR"),
                    EntryError::Load(error) => {
                        let cause = std::error::Error::source(&error).unwrap_or(&error);
                        let (path, cure) = (path.display(), LOADER[1]);
                        let message =
                            format!("cannot open the OpenXR loader {path}: {cure} ({cause})");
                        Error::new(ResultCode::NoLoader, message)
                    }
                })
            }
        }?;
        Ok(self.entry.insert(entry).clone())
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Runtime").field(&self.source).finish()
    }
}

// openxr-sys builds the loader under MinGW, but does not link the C++ library that it needs. Naming
// the archive spares the program a DLL.
#[cfg(all(feature = "static-loader", windows, target_env = "gnu"))]
#[link(name = "libstdc++.a", modifiers = "+verbatim")]
unsafe extern "C" {}
