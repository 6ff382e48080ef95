use openxr::sys;
use xr_interface::{Error, Result, ResultCode};

/// Turns an OpenXR result into ours.
pub trait Check {
    /// An error that names `call` and the cure, or else the result, whose positive values have
    /// meanings of their own. `XR_SESSION_LOSS_PENDING` counts as a lost session.
    fn check(self, call: &str) -> Result<sys::Result>;

    /// Logs a failure that nothing can be done about, as when destroying.
    fn log_failure(self, call: &str)
    where
        Self: Sized,
    {
        if let Err(error) = self.check(call) {
            log::debug!("{error}");
        }
    }
}

impl Check for sys::Result {
    #[inline]
    fn check(self, call: &str) -> Result<Self> {
        if self.into_raw() >= 0 && self != Self::SESSION_LOSS_PENDING {
            Ok(self)
        } else {
            Err(describe(self, call))
        }
    }
}

#[cold]
pub(crate) fn describe(result: sys::Result, call: &str) -> Error {
    use sys::Result as Xr;
    let (code, cure) = match result {
        Xr::ERROR_SESSION_LOST | Xr::SESSION_LOSS_PENDING | Xr::ERROR_SYSTEM_INVALID => {
            (ResultCode::SessionLost, "")
        }
        Xr::ERROR_INSTANCE_LOST => (ResultCode::InstanceLost, ""),
        Xr::ERROR_RUNTIME_UNAVAILABLE => (
            ResultCode::NoRuntime,
            "no OpenXR runtime is available: start your headset's software (such as SteamVR, Meta Quest Link or \
             Monado) and make it the active runtime, or name a runtime's manifest in XR_RUNTIME_JSON",
        ),
        // Monado's answer while its service is not running, and SteamVR's while it has no headset.
        Xr::ERROR_RUNTIME_FAILURE if call == "xrCreateInstance" => (
            ResultCode::NoRuntime,
            "the active OpenXR runtime does not answer: start it (for Monado, run monado-service), and connect the headset",
        ),
        Xr::ERROR_FORM_FACTOR_UNAVAILABLE | Xr::ERROR_FORM_FACTOR_UNSUPPORTED => (
            ResultCode::NoHeadset,
            "the OpenXR runtime sees no headset: connect one and switch it on",
        ),
        Xr::ERROR_GRAPHICS_DEVICE_INVALID => (
            ResultCode::GraphicsMismatch,
            "the OpenXR runtime cannot use this GPU device: make it on the adapter that XR names",
        ),
        Xr::ERROR_LIMIT_REACHED if call == "xrCreateInstance" => (
            ResultCode::Fail,
            "the OpenXR loader allows one instance in a process: drop the other XR system first",
        ),
        Xr::ERROR_PERMISSION_INSUFFICIENT => (
            ResultCode::PermissionDenied,
            "the app lacks a permission: ask for it in the manifest, and allow it in the headset's settings",
        ),
        Xr::ERROR_FEATURE_UNSUPPORTED
        | Xr::ERROR_FUNCTION_UNSUPPORTED
        | Xr::ERROR_EXTENSION_NOT_PRESENT
        | Xr::ERROR_EXTENSION_DEPENDENCY_NOT_ENABLED
        | Xr::ERROR_PATH_UNSUPPORTED
        | Xr::ERROR_SWAPCHAIN_FORMAT_UNSUPPORTED => (ResultCode::Unimplemented, ""),
        _ => (ResultCode::Fail, ""),
    };
    match cure {
        "" => Error::new(code, format!("{call} returned XR_{result:?}: {result}")),
        _ => Error::new(code, format!("{cure} ({call} returned XR_{result:?})")),
    }
}

/// Whether an error must reach the system even from a feature that could do without the call.
pub(crate) fn is_loss(error: &Error) -> bool {
    matches!(error.code(), ResultCode::SessionLost | ResultCode::InstanceLost)
}
