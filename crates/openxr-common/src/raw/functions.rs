use super::{Check, enumerate_text};
use openxr_sys::{self as sys, pfn};
use std::ffi::{CStr, CString};
use xr_interface::{Error, Result, ResultCode};

/// A live `XrInstance`, and the way to its functions.
pub struct RawInstance {
    pub(crate) handle: sys::Instance,
    pub(crate) get_proc_addr: pfn::GetInstanceProcAddr,
    pub(crate) enabled: Vec<CString>,
    pub(crate) serial: u64,
    pub(crate) core: CoreFunctions,
}

impl RawInstance {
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

    /// One of the instance's functions. It must not be called once the instance is destroyed.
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

/// # Safety
/// `instance` is null or live, and `F` is the function's pointer type.
pub(crate) unsafe fn load_function<F: Copy>(
    get_proc_addr: pfn::GetInstanceProcAddr,
    instance: sys::Instance,
    name: &CStr,
) -> Result<F> {
    const { assert!(size_of::<F>() == size_of::<pfn::VoidFunction>()) };
    let mut function = None;
    // SAFETY: the caller vouches for the instance, and both pointers are valid.
    let result = unsafe { get_proc_addr(instance, name.as_ptr(), &mut function) };
    if result != sys::Result::SUCCESS {
        result.check(&format!("xrGetInstanceProcAddr for {name:?}"))?;
    }
    let function = function.ok_or_else(|| Error::unimplemented(&name.to_string_lossy()))?;
    // SAFETY: the caller says that this is its real type.
    Ok(unsafe { std::mem::transmute_copy(&function) })
}

/// Declares a table of functions, each with its type in `sys::pfn` and its name.
macro_rules! function_table {
    ($table:ident { $($field:ident: $type:ident = $name:literal),* $(,)? }) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $table {
            $(pub(crate) $field: openxr_sys::pfn::$type,)*
        }

        impl $table {
            /// # Safety
            /// The instance is live.
            pub(crate) unsafe fn load_raw(
                get_proc_addr: openxr_sys::pfn::GetInstanceProcAddr,
                instance: openxr_sys::Instance,
            ) -> xr_interface::Result<Self> {
                // SAFETY: the caller vouches for the instance, and each name is listed with its type.
                unsafe { Ok(Self { $($field: $crate::raw::load_function(get_proc_addr, instance, $name)?,)* }) }
            }
        }
    };
}

/// A [`function_table`] for an extension, which loads from a finished instance.
macro_rules! extension_functions {
    ($table:ident $fields:tt) => {
        $crate::raw::function_table!($table $fields);

        impl $table {
            fn load(instance: &$crate::RawInstance) -> xr_interface::Result<Self> {
                // SAFETY: the handle is live while a `RawInstance` can be reached.
                unsafe { Self::load_raw(instance.get_proc_addr, instance.handle) }
            }
        }
    };
}

pub(crate) use {extension_functions, function_table};

function_table!(CoreFunctions {
    destroy_instance: DestroyInstance = c"xrDestroyInstance",
    get_instance_properties: GetInstanceProperties = c"xrGetInstanceProperties",
    poll_event: PollEvent = c"xrPollEvent",
    get_system: GetSystem = c"xrGetSystem",
    get_system_properties: GetSystemProperties = c"xrGetSystemProperties",
    enumerate_environment_blend_modes: EnumerateEnvironmentBlendModes =
        c"xrEnumerateEnvironmentBlendModes",
    enumerate_view_configurations: EnumerateViewConfigurations = c"xrEnumerateViewConfigurations",
    enumerate_view_configuration_views: EnumerateViewConfigurationViews =
        c"xrEnumerateViewConfigurationViews",
    create_session: CreateSession = c"xrCreateSession",
    destroy_session: DestroySession = c"xrDestroySession",
    begin_session: BeginSession = c"xrBeginSession",
    end_session: EndSession = c"xrEndSession",
    request_exit_session: RequestExitSession = c"xrRequestExitSession",
    wait_frame: WaitFrame = c"xrWaitFrame",
    begin_frame: BeginFrame = c"xrBeginFrame",
    end_frame: EndFrame = c"xrEndFrame",
    locate_views: LocateViews = c"xrLocateViews",
    enumerate_reference_spaces: EnumerateReferenceSpaces = c"xrEnumerateReferenceSpaces",
    create_reference_space: CreateReferenceSpace = c"xrCreateReferenceSpace",
    get_reference_space_bounds_rect: GetReferenceSpaceBoundsRect = c"xrGetReferenceSpaceBoundsRect",
    create_action_space: CreateActionSpace = c"xrCreateActionSpace",
    locate_space: LocateSpace = c"xrLocateSpace",
    enumerate_swapchain_formats: EnumerateSwapchainFormats = c"xrEnumerateSwapchainFormats",
    create_swapchain: CreateSwapchain = c"xrCreateSwapchain",
    destroy_swapchain: DestroySwapchain = c"xrDestroySwapchain",
    enumerate_swapchain_images: EnumerateSwapchainImages = c"xrEnumerateSwapchainImages",
    acquire_swapchain_image: AcquireSwapchainImage = c"xrAcquireSwapchainImage",
    wait_swapchain_image: WaitSwapchainImage = c"xrWaitSwapchainImage",
    release_swapchain_image: ReleaseSwapchainImage = c"xrReleaseSwapchainImage",
    string_to_path: StringToPath = c"xrStringToPath",
    path_to_string: PathToString = c"xrPathToString",
    create_action_set: CreateActionSet = c"xrCreateActionSet",
    destroy_action_set: DestroyActionSet = c"xrDestroyActionSet",
    create_action: CreateAction = c"xrCreateAction",
    suggest_interaction_profile_bindings: SuggestInteractionProfileBindings =
        c"xrSuggestInteractionProfileBindings",
    attach_session_action_sets: AttachSessionActionSets = c"xrAttachSessionActionSets",
    get_current_interaction_profile: GetCurrentInteractionProfile =
        c"xrGetCurrentInteractionProfile",
    sync_actions: SyncActions = c"xrSyncActions",
    get_action_state_boolean: GetActionStateBoolean = c"xrGetActionStateBoolean",
    get_action_state_float: GetActionStateFloat = c"xrGetActionStateFloat",
    get_action_state_vector2f: GetActionStateVector2f = c"xrGetActionStateVector2f",
    get_action_state_pose: GetActionStatePose = c"xrGetActionStatePose",
    enumerate_bound_sources_for_action: EnumerateBoundSourcesForAction =
        c"xrEnumerateBoundSourcesForAction",
    get_input_source_localized_name: GetInputSourceLocalizedName = c"xrGetInputSourceLocalizedName",
    apply_haptic_feedback: ApplyHapticFeedback = c"xrApplyHapticFeedback",
    stop_haptic_feedback: StopHapticFeedback = c"xrStopHapticFeedback",
});
