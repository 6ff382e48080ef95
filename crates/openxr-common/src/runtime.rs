use openxr_sys::pfn;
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

/// Where OpenXR's functions come from. Nothing is loaded until a system is initialised.
#[derive(Clone)]
pub struct Runtime {
    source: Source,
    guards: Vec<Arc<dyn Any + Send + Sync>>,
    #[cfg(target_os = "android")]
    pub(crate) android: Option<crate::extensions::android::Activity>,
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
        return Self::new(Source::Function(openxr_sys::get_instance_proc_addr));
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
            android: Some(crate::extensions::android::Activity::new(vm, activity)),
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
            guards: Vec::new(),
            #[cfg(target_os = "android")]
            android: None,
        }
    }

    /// Opens the library, the first time. The function stays good while a clone of `self` lives.
    pub(crate) fn entry_point(&mut self) -> Result<pfn::GetInstanceProcAddr> {
        let path = match &self.source {
            Source::Function(function) => return Ok(*function),
            Source::Library(path) => path,
        };
        let missing = |error| {
            let message = format!(
                "cannot open the OpenXR loader {}: {} ({error})",
                path.display(),
                LOADER[1]
            );
            Error::new(ResultCode::NoLoader, message)
        };
        // SAFETY: it is the Khronos loader, whose initialisers are sound.
        let library = unsafe { libloading::Library::new(path) }.map_err(missing)?;
        // SAFETY: that is the symbol's type, and `guards` keeps the library open.
        let function = *unsafe { library.get(b"xrGetInstanceProcAddr\0") }.map_err(missing)?;
        self.guards.push(Arc::new(library));
        self.source = Source::Function(function);
        Ok(function)
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Runtime").field(&self.source).finish()
    }
}
