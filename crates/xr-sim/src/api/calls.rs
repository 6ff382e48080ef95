//! The table of calls: each one's name, extension, C signature and body.

use std::ffi::c_char;
use std::sync::LazyLock;

#[cfg(unix)]
use libc::timespec;
use openxr_sys::platform::*;
use openxr_sys::*;

use super::args::FromRaw;
use super::entry::erase;
use super::extensions::*;
use super::{
    actions, bindings, dispatch, events, frame, input, instance, paths, session, space, storage,
    swapchain, system,
};
use crate::{XrResult, registry};

/// A row is `Name in Extension => body(FirstHandle, arguments) -> [Item];`, where the last part
/// stands for the three arguments of the two-call idiom. Those in braces are served by `entry`.
macro_rules! calls {
    (
        { $($early:ident;)* }
        $($name:ident $(in $extension:ident)? => $(#[$cfg:meta])?
            $module:ident::$body:ident($handle:ty $(, $arg:ident: $ty:ty)*) $(-> [$item:ty])?;)*
    ) => {
        /// An OpenXR call that the simulator answers, named without its `xr`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Call {
            $(#[doc = concat!("`xr", stringify!($early), "`")] $early,)*
            $(#[doc = concat!("`xr", stringify!($name), "`")] $name,)*
        }

        impl Call {
            /// Every call.
            pub const ALL: &[Self] = &[$(Self::$early,)* $(Self::$name,)*];

            /// Its name in OpenXR, such as `xrEndFrame`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$early => concat!("xr", stringify!($early)),)*
                    $(Self::$name => concat!("xr", stringify!($name)),)*
                }
            }

            pub(super) fn extension(self) -> Option<Extension> {
                match self {
                    $($(Self::$name => Some(Extension::$extension),)?)*
                    _ => None,
                }
            }

            pub(super) fn function(self) -> Option<pfn::VoidFunction> {
                match self {
                    $($(#[$cfg])? Self::$name => {
                        calls!(@function $name $module::$body($handle $(, $arg: $ty)*) $($item)?)
                    })*
                    _ => None,
                }
            }
        }
    };
    (@function $name:ident $module:ident::$body:ident($handle:ty $(, $arg:ident: $ty:ty)*)
        $($item:ty)?
    ) => {{
        unsafe extern "system" fn function(
            handle: $handle $(, $arg: $ty)* $(, capacity: u32, count: *mut u32, items: *mut $item)?
        ) -> XrResult {
            dispatch::on_handle(Call::$name, handle, &mut |cx| {
                $(
                    // SAFETY: the application follows OpenXR's valid usage during the call.
                    let $arg = unsafe { FromRaw::from_raw($arg) };
                )*
                $module::$body(cx, handle $(, $arg)* $(, {
                    let buffer: (u32, *mut u32, *mut $item) = (capacity, count, items);
                    // SAFETY: as above.
                    unsafe { FromRaw::from_raw(buffer) }
                })?)
            })
        }
        Some(erase!($name, function))
    }};
}

calls! {
    {
        GetInstanceProcAddr;
        InitializeLoaderKHR;
        EnumerateApiLayerProperties;
        EnumerateInstanceExtensionProperties;
        CreateInstance;
    }
    DestroyInstance => instance::destroy(Instance);
    GetInstanceProperties => instance::properties(Instance, out: *mut InstanceProperties);
    ResultToString => instance::result_to_string(Instance, value: Result, out: *mut c_char);
    StructureTypeToString =>
        instance::structure_type_to_string(Instance, value: StructureType, out: *mut c_char);
    PollEvent => events::poll(Instance, out: *mut EventDataBuffer);
    StringToPath => paths::string_to_path(Instance, path_string: *const c_char, out: *mut Path);
    PathToString => paths::path_to_string(Instance, path: Path) -> [c_char];
    GetSystem => system::get(Instance, info: *const SystemGetInfo, system: *mut SystemId);
    GetSystemProperties =>
        system::properties(Instance, system: SystemId, out: *mut SystemProperties);
    EnumerateEnvironmentBlendModes => system::blend_modes(
        Instance, system: SystemId, views: ViewConfigurationType) -> [EnvironmentBlendMode];
    EnumerateViewConfigurations =>
        system::view_configurations(Instance, system: SystemId) -> [ViewConfigurationType];
    GetViewConfigurationProperties => system::view_configuration_properties(
        Instance, system: SystemId, views: ViewConfigurationType,
        out: *mut ViewConfigurationProperties);
    EnumerateViewConfigurationViews => system::views(
        Instance, system: SystemId, views: ViewConfigurationType) -> [ViewConfigurationView];
    CreateSession => session::create(Instance, info: *const SessionCreateInfo, out: *mut Session);
    DestroySession => session::destroy(Session);
    BeginSession => session::begin(Session, info: *const SessionBeginInfo);
    EndSession => session::end(Session);
    RequestExitSession => session::request_exit(Session);
    EnumerateReferenceSpaces => space::enumerate(Session) -> [ReferenceSpaceType];
    CreateReferenceSpace =>
        space::create_reference(Session, info: *const ReferenceSpaceCreateInfo, out: *mut Space);
    CreateActionSpace =>
        space::create_for_action(Session, info: *const ActionSpaceCreateInfo, out: *mut Space);
    DestroySpace => space::destroy(Space);
    GetReferenceSpaceBoundsRect =>
        space::bounds(Session, kind: ReferenceSpaceType, out: *mut Extent2Df);
    LocateSpace => space::locate(Space, base_space: Space, time: Time, out: *mut SpaceLocation);
    LocateViews =>
        space::locate_views(Session, info: *const ViewLocateInfo, out: *mut ViewState) -> [View];
    EnumerateSwapchainFormats => swapchain::formats(Session) -> [i64];
    CreateSwapchain =>
        swapchain::create(Session, info: *const SwapchainCreateInfo, out: *mut Swapchain);
    DestroySwapchain => swapchain::destroy(Swapchain);
    EnumerateSwapchainImages => swapchain::images(Swapchain) -> [SwapchainImageBaseHeader];
    AcquireSwapchainImage =>
        swapchain::acquire(Swapchain, info: *const SwapchainImageAcquireInfo, out: *mut u32);
    WaitSwapchainImage => swapchain::wait(Swapchain, info: *const SwapchainImageWaitInfo);
    ReleaseSwapchainImage => swapchain::release(Swapchain, info: *const SwapchainImageReleaseInfo);
    WaitFrame => frame::wait(Session, info: *const FrameWaitInfo, out: *mut FrameState);
    BeginFrame => frame::begin(Session, info: *const FrameBeginInfo);
    EndFrame => frame::end(Session, info: *const FrameEndInfo);
    CreateActionSet =>
        actions::create_set(Instance, info: *const ActionSetCreateInfo, out: *mut ActionSet);
    DestroyActionSet => actions::destroy_set(ActionSet);
    CreateAction => actions::create(ActionSet, info: *const ActionCreateInfo, out: *mut Action);
    DestroyAction => actions::destroy(Action);
    AttachSessionActionSets => actions::attach(Session, info: *const SessionActionSetsAttachInfo);
    SuggestInteractionProfileBindings =>
        bindings::suggest(Instance, suggested_bindings: *const InteractionProfileSuggestedBinding);
    GetCurrentInteractionProfile => bindings::current_profile(
        Session, top_level_user_path: Path, out: *mut InteractionProfileState);
    EnumerateBoundSourcesForAction =>
        bindings::bound_sources(Session, info: *const BoundSourcesForActionEnumerateInfo) -> [Path];
    GetInputSourceLocalizedName =>
        bindings::localized_name(Session, info: *const InputSourceLocalizedNameGetInfo) -> [c_char];
    SyncActions => input::sync(Session, info: *const ActionsSyncInfo);
    GetActionStateBoolean =>
        input::boolean(Session, info: *const ActionStateGetInfo, out: *mut ActionStateBoolean);
    GetActionStateFloat =>
        input::float(Session, info: *const ActionStateGetInfo, out: *mut ActionStateFloat);
    GetActionStateVector2f =>
        input::vector(Session, info: *const ActionStateGetInfo, out: *mut ActionStateVector2f);
    GetActionStatePose =>
        input::pose(Session, info: *const ActionStateGetInfo, out: *mut ActionStatePose);
    ApplyHapticFeedback => input::apply_haptic(
        Session, info: *const HapticActionInfo, haptic_feedback: *const HapticBaseHeader);
    StopHapticFeedback => input::stop_haptic(Session, info: *const HapticActionInfo);
    GetVulkanGraphicsRequirementsKHR in VulkanEnable =>
        vulkan::requirements(Instance, system: SystemId, out: *mut GraphicsRequirementsVulkanKHR);
    GetVulkanInstanceExtensionsKHR in VulkanEnable =>
        vulkan::instance_extensions(Instance, system: SystemId) -> [c_char];
    GetVulkanDeviceExtensionsKHR in VulkanEnable =>
        vulkan::device_extensions(Instance, system: SystemId) -> [c_char];
    GetVulkanGraphicsDeviceKHR in VulkanEnable => vulkan::graphics_device(
        Instance, system: SystemId, vk_instance: VkInstance, out: *mut VkPhysicalDevice);
    GetVulkanGraphicsRequirements2KHR in VulkanEnable2 =>
        vulkan::requirements(Instance, system: SystemId, out: *mut GraphicsRequirementsVulkanKHR);
    CreateVulkanInstanceKHR in VulkanEnable2 => vulkan::create_instance(
        Instance, info: *const VulkanInstanceCreateInfoKHR, vulkan_instance: *mut VkInstance,
        out: *mut VkResult);
    GetVulkanGraphicsDevice2KHR in VulkanEnable2 => vulkan::graphics_device2(
        Instance, info: *const VulkanGraphicsDeviceGetInfoKHR, out: *mut VkPhysicalDevice);
    CreateVulkanDeviceKHR in VulkanEnable2 => vulkan::create_device(
        Instance, info: *const VulkanDeviceCreateInfoKHR, vulkan_device: *mut VkDevice,
        out: *mut VkResult);
    GetD3D12GraphicsRequirementsKHR in D3d12Enable => #[cfg(windows)] d3d12::requirements(
        Instance, system: SystemId, out: *mut GraphicsRequirementsD3D12KHR);
    ConvertTimespecTimeToTimeKHR in TimespecTime => #[cfg(unix)] host_time::from_timespec(
        Instance, timespec_time: *const timespec, out: *mut Time);
    ConvertTimeToTimespecTimeKHR in TimespecTime =>
        #[cfg(unix)] host_time::to_timespec(Instance, time: Time, out: *mut timespec);
    ConvertWin32PerformanceCounterToTimeKHR in CounterTime =>
        #[cfg(windows)] host_time::from_counter(
        Instance, performance_counter: *const LARGE_INTEGER, out: *mut Time);
    ConvertTimeToWin32PerformanceCounterKHR in CounterTime =>
        #[cfg(windows)] host_time::to_counter(Instance, time: Time, out: *mut LARGE_INTEGER);
    LocateSpacesKHR in LocateSpaces =>
        locate_spaces::locate(Session, info: *const SpacesLocateInfo, out: *mut SpaceLocations);
    GetVisibilityMaskKHR in VisibilityMask => visibility_mask::get(
        Session, views: ViewConfigurationType, view_index: u32, kind: VisibilityMaskTypeKHR,
        out: *mut VisibilityMaskKHR);
    CreateDebugUtilsMessengerEXT in DebugUtils => debug_utils::create(
        Instance, info: *const DebugUtilsMessengerCreateInfoEXT, out: *mut DebugUtilsMessengerEXT);
    DestroyDebugUtilsMessengerEXT in DebugUtils => storage::destroy(DebugUtilsMessengerEXT);
    SetDebugUtilsObjectNameEXT in DebugUtils =>
        debug_utils::name_object(Instance, info: *const DebugUtilsObjectNameInfoEXT);
    SubmitDebugUtilsMessageEXT in DebugUtils => debug_utils::submit(
        Instance, message_severity: DebugUtilsMessageSeverityFlagsEXT,
        message_types: DebugUtilsMessageTypeFlagsEXT, callback_data: *const DebugUtilsMessengerCallbackDataEXT);
    SessionBeginDebugUtilsLabelRegionEXT in DebugUtils =>
        debug_utils::begin_region(Session, info: *const DebugUtilsLabelEXT);
    SessionEndDebugUtilsLabelRegionEXT in DebugUtils => debug_utils::end_region(Session);
    SessionInsertDebugUtilsLabelEXT in DebugUtils =>
        debug_utils::insert_label(Session, info: *const DebugUtilsLabelEXT);
    CreateHandTrackerEXT in HandTracking => hand_tracking::create(
        Session, info: *const HandTrackerCreateInfoEXT, out: *mut HandTrackerEXT);
    DestroyHandTrackerEXT in HandTracking => storage::destroy(HandTrackerEXT);
    LocateHandJointsEXT in HandTracking => hand_tracking::locate(
        HandTrackerEXT, info: *const HandJointsLocateInfoEXT, out: *mut HandJointLocationsEXT);
    PerfSettingsSetPerformanceLevelEXT in PerformanceSettings =>
        performance::set_level(Session, domain: PerfSettingsDomainEXT, level: PerfSettingsLevelEXT);
    EnumerateDisplayRefreshRatesFB in RefreshRate => refresh_rate::enumerate(Session) -> [f32];
    GetDisplayRefreshRateFB in RefreshRate => refresh_rate::get(Session, out: *mut f32);
    RequestDisplayRefreshRateFB in RefreshRate =>
        refresh_rate::request(Session, display_refresh_rate: f32);
    CreateFoveationProfileFB in Foveation => foveation::create_profile(
        Session, info: *const FoveationProfileCreateInfoFB, out: *mut FoveationProfileFB);
    DestroyFoveationProfileFB in Foveation => storage::destroy(FoveationProfileFB);
    UpdateSwapchainFB in SwapchainUpdateState =>
        foveation::update_swapchain(Swapchain, state: *const SwapchainStateBaseHeaderFB);
    GetSwapchainStateFB in SwapchainUpdateState =>
        foveation::swapchain_state(Swapchain, out: *mut SwapchainStateBaseHeaderFB);
    CreatePassthroughFB in Passthrough =>
        passthrough::create(Session, info: *const PassthroughCreateInfoFB, out: *mut PassthroughFB);
    DestroyPassthroughFB in Passthrough => storage::destroy(PassthroughFB);
    PassthroughStartFB in Passthrough => passthrough::start(PassthroughFB);
    PassthroughPauseFB in Passthrough => passthrough::pause(PassthroughFB);
    CreatePassthroughLayerFB in Passthrough => passthrough::create_layer(
        Session, info: *const PassthroughLayerCreateInfoFB, out: *mut PassthroughLayerFB);
    DestroyPassthroughLayerFB in Passthrough => storage::destroy(PassthroughLayerFB);
    PassthroughLayerResumeFB in Passthrough => passthrough::resume_layer(PassthroughLayerFB);
    PassthroughLayerPauseFB in Passthrough => passthrough::pause_layer(PassthroughLayerFB);
    PassthroughLayerSetStyleFB in Passthrough =>
        passthrough::set_style(PassthroughLayerFB, style: *const PassthroughStyleFB);
    CreateGeometryInstanceFB in Passthrough => passthrough::create_geometry(
        Session, info: *const GeometryInstanceCreateInfoFB, out: *mut GeometryInstanceFB);
    DestroyGeometryInstanceFB in Passthrough => storage::destroy(GeometryInstanceFB);
    GeometryInstanceSetTransformFB in Passthrough => passthrough::move_geometry(
        GeometryInstanceFB, transformation: *const GeometryInstanceTransformFB);
    EnumerateColorSpacesFB in ColorSpace => color_space::enumerate(Session) -> [ColorSpaceFB];
    SetColorSpaceFB in ColorSpace => color_space::set(Session, space: ColorSpaceFB);
    PollFutureEXT in Future =>
        future::poll(Instance, info: *const FuturePollInfoEXT, out: *mut FuturePollResultEXT);
    CancelFutureEXT in Future => future::cancel(Instance, info: *const FutureCancelInfoEXT);
    EnumerateSpatialCapabilitiesEXT in SpatialEntity =>
        spatial_entity::capabilities(Instance, system: SystemId) -> [SpatialCapabilityEXT];
    EnumerateSpatialCapabilityComponentTypesEXT in SpatialEntity => spatial_entity::component_types(
        Instance, system: SystemId, capability: SpatialCapabilityEXT,
        out: *mut SpatialCapabilityComponentTypesEXT);
    EnumerateSpatialCapabilityFeaturesEXT in SpatialEntity => spatial_entity::features(
        Instance, system: SystemId, capability: SpatialCapabilityEXT)
        -> [SpatialCapabilityFeatureEXT];
    CreateSpatialContextAsyncEXT in SpatialEntity => spatial_entity::create_context(
        Session, info: *const SpatialContextCreateInfoEXT, out: *mut FutureEXT);
    CreateSpatialContextCompleteEXT in SpatialEntity => spatial_entity::complete_context(
        Session, future: FutureEXT, out: *mut CreateSpatialContextCompletionEXT);
    DestroySpatialContextEXT in SpatialEntity => spatial_entity::destroy_context(SpatialContextEXT);
    CreateSpatialEntityFromIdEXT in SpatialEntity => spatial_entity::create_entity(
        SpatialContextEXT, info: *const SpatialEntityFromIdCreateInfoEXT,
        out: *mut SpatialEntityEXT);
    DestroySpatialEntityEXT in SpatialEntity => storage::destroy(SpatialEntityEXT);
    CreateSpatialDiscoverySnapshotAsyncEXT in SpatialEntity => spatial_snapshot::discover(
        SpatialContextEXT, info: *const SpatialDiscoverySnapshotCreateInfoEXT, out: *mut FutureEXT);
    CreateSpatialDiscoverySnapshotCompleteEXT in SpatialEntity =>
        spatial_snapshot::complete_discovery(
            SpatialContextEXT, info: *const CreateSpatialDiscoverySnapshotCompletionInfoEXT,
            out: *mut CreateSpatialDiscoverySnapshotCompletionEXT);
    CreateSpatialUpdateSnapshotEXT in SpatialEntity => spatial_snapshot::update(
        SpatialContextEXT, info: *const SpatialUpdateSnapshotCreateInfoEXT,
        out: *mut SpatialSnapshotEXT);
    DestroySpatialSnapshotEXT in SpatialEntity => spatial_snapshot::destroy(SpatialSnapshotEXT);
    QuerySpatialComponentDataEXT in SpatialEntity => spatial_snapshot::query(
        SpatialSnapshotEXT, condition: *const SpatialComponentDataQueryConditionEXT,
        out: *mut SpatialComponentDataQueryResultEXT);
    GetSpatialBufferStringEXT in SpatialEntity => spatial_snapshot::other_buffer(
        SpatialSnapshotEXT, info: *const SpatialBufferGetInfoEXT) -> [c_char];
    GetSpatialBufferUint8EXT in SpatialEntity => spatial_snapshot::other_buffer(
        SpatialSnapshotEXT, info: *const SpatialBufferGetInfoEXT) -> [u8];
    GetSpatialBufferUint16EXT in SpatialEntity => spatial_snapshot::other_buffer(
        SpatialSnapshotEXT, info: *const SpatialBufferGetInfoEXT) -> [u16];
    GetSpatialBufferUint32EXT in SpatialEntity => spatial_snapshot::other_buffer(
        SpatialSnapshotEXT, info: *const SpatialBufferGetInfoEXT) -> [u32];
    GetSpatialBufferFloatEXT in SpatialEntity => spatial_snapshot::other_buffer(
        SpatialSnapshotEXT, info: *const SpatialBufferGetInfoEXT) -> [f32];
    GetSpatialBufferVector2fEXT in SpatialEntity => spatial_snapshot::corners(
        SpatialSnapshotEXT, info: *const SpatialBufferGetInfoEXT) -> [Vector2f];
    GetSpatialBufferVector3fEXT in SpatialEntity => spatial_snapshot::other_buffer(
        SpatialSnapshotEXT, info: *const SpatialBufferGetInfoEXT) -> [Vector3f];
    CreateSpatialAnchorEXT in SpatialAnchor => spatial_anchor::create(
        SpatialContextEXT, info: *const SpatialAnchorCreateInfoEXT, id: *mut SpatialEntityIdEXT,
        entity: *mut SpatialEntityEXT);
    EnumerateSpatialPersistenceScopesEXT in SpatialPersistence =>
        spatial_anchor::scopes(Instance, system: SystemId) -> [SpatialPersistenceScopeEXT];
    CreateSpatialPersistenceContextAsyncEXT in SpatialPersistence => spatial_anchor::create_store(
        Session, info: *const SpatialPersistenceContextCreateInfoEXT, out: *mut FutureEXT);
    CreateSpatialPersistenceContextCompleteEXT in SpatialPersistence =>
        spatial_anchor::complete_store(
            Session, future: FutureEXT, out: *mut CreateSpatialPersistenceContextCompletionEXT);
    DestroySpatialPersistenceContextEXT in SpatialPersistence =>
        storage::destroy(SpatialPersistenceContextEXT);
    PersistSpatialEntityAsyncEXT in SpatialOperations => spatial_anchor::persist(
        SpatialPersistenceContextEXT, info: *const SpatialEntityPersistInfoEXT, out: *mut FutureEXT);
    PersistSpatialEntityCompleteEXT in SpatialOperations => spatial_anchor::complete_persist(
        SpatialPersistenceContextEXT, future: FutureEXT, out: *mut PersistSpatialEntityCompletionEXT);
    UnpersistSpatialEntityAsyncEXT in SpatialOperations => spatial_anchor::unpersist(
        SpatialPersistenceContextEXT, info: *const SpatialEntityUnpersistInfoEXT,
        out: *mut FutureEXT);
    UnpersistSpatialEntityCompleteEXT in SpatialOperations => spatial_anchor::complete_unpersist(
        SpatialPersistenceContextEXT, future: FutureEXT,
        out: *mut UnpersistSpatialEntityCompletionEXT);
    CreateBodyTrackerFB in MetaBody => body_tracking::create_meta(
        Session, info: *const BodyTrackerCreateInfoFB, out: *mut BodyTrackerFB);
    DestroyBodyTrackerFB in MetaBody => storage::destroy(BodyTrackerFB);
    LocateBodyJointsFB in MetaBody => body_tracking::locate_meta(
        BodyTrackerFB, info: *const BodyJointsLocateInfoFB, out: *mut BodyJointLocationsFB);
    GetBodySkeletonFB in MetaBody => body_tracking::skeleton(BodyTrackerFB, out: *mut BodySkeletonFB);
    CreateBodyTrackerBD in PicoBody => body_tracking::create_pico(
        Session, info: *const BodyTrackerCreateInfoBD, out: *mut BodyTrackerBD);
    DestroyBodyTrackerBD in PicoBody => storage::destroy(BodyTrackerBD);
    LocateBodyJointsBD in PicoBody => body_tracking::locate_pico(
        BodyTrackerBD, info: *const BodyJointsLocateInfoBD, out: *mut BodyJointLocationsBD);
    EnumerateViveTrackerPathsHTCX in ViveTracker =>
        vive_tracker::enumerate(Instance) -> [ViveTrackerPathsHTCX];
    EnumeratePerformanceMetricsCounterPathsMETA in PerformanceMetrics =>
        performance_metrics::paths(Instance) -> [Path];
    SetPerformanceMetricsStateMETA in PerformanceMetrics =>
        performance_metrics::set_state(Session, state: *const PerformanceMetricsStateMETA);
    GetPerformanceMetricsStateMETA in PerformanceMetrics =>
        performance_metrics::get_state(Session, out: *mut PerformanceMetricsStateMETA);
    QueryPerformanceMetricsCounterMETA in PerformanceMetrics =>
        performance_metrics::query(Session, path: Path, out: *mut PerformanceMetricsCounterMETA);
    GetRecommendedLayerResolutionMETA in RecommendedResolution => resolution::recommend(
        Session, info: *const RecommendedLayerResolutionGetInfoMETA,
        out: *mut RecommendedLayerResolutionMETA);
    CreateRenderModelEXT in RenderModel => render_model::create(
        Session, info: *const RenderModelCreateInfoEXT, out: *mut RenderModelEXT);
    DestroyRenderModelEXT in RenderModel => storage::destroy(RenderModelEXT);
    GetRenderModelPropertiesEXT in RenderModel => render_model::properties(
        RenderModelEXT, info: *const RenderModelPropertiesGetInfoEXT,
        out: *mut RenderModelPropertiesEXT);
    CreateRenderModelSpaceEXT in RenderModel => render_model::create_space(
        Session, info: *const RenderModelSpaceCreateInfoEXT, out: *mut Space);
    CreateRenderModelAssetEXT in RenderModel => render_model::create_asset(
        Session, info: *const RenderModelAssetCreateInfoEXT, out: *mut RenderModelAssetEXT);
    DestroyRenderModelAssetEXT in RenderModel => storage::destroy(RenderModelAssetEXT);
    GetRenderModelAssetDataEXT in RenderModel => render_model::asset_data(
        RenderModelAssetEXT, info: *const RenderModelAssetDataGetInfoEXT,
        out: *mut RenderModelAssetDataEXT);
    GetRenderModelAssetPropertiesEXT in RenderModel => render_model::asset_properties(
        RenderModelAssetEXT, info: *const RenderModelAssetPropertiesGetInfoEXT,
        out: *mut RenderModelAssetPropertiesEXT);
    GetRenderModelStateEXT in RenderModel => render_model::node_states(
        RenderModelEXT, info: *const RenderModelStateGetInfoEXT, out: *mut RenderModelStateEXT);
    EnumerateInteractionRenderModelIdsEXT in InteractionRenderModel => render_model::ids(
        Session, info: *const InteractionRenderModelIdsEnumerateInfoEXT) -> [RenderModelIdEXT];
    EnumerateRenderModelSubactionPathsEXT in InteractionRenderModel => render_model::subaction_paths(
        RenderModelEXT, info: *const InteractionRenderModelSubactionPathInfoEXT) -> [Path];
    GetRenderModelPoseTopLevelUserPathEXT in InteractionRenderModel => render_model::user_path(
        RenderModelEXT, info: *const InteractionRenderModelTopLevelUserPathGetInfoEXT,
        out: *mut Path);
    EnumerateRenderModelPathsFB in MetaRenderModel =>
        render_model::meta_paths(Session) -> [RenderModelPathInfoFB];
    GetRenderModelPropertiesFB in MetaRenderModel =>
        render_model::meta_properties(Session, path: Path, out: *mut RenderModelPropertiesFB);
    LoadRenderModelFB in MetaRenderModel => render_model::meta_load(
        Session, info: *const RenderModelLoadInfoFB, out: *mut RenderModelBufferFB);
    GetHandMeshFB in HandMesh => hand_mesh::get(HandTrackerEXT, out: *mut HandTrackingMeshFB);
    CreateEnvironmentDepthProviderMETA in EnvironmentDepth => environment_depth::create(
        Session, info: *const EnvironmentDepthProviderCreateInfoMETA,
        out: *mut EnvironmentDepthProviderMETA);
    DestroyEnvironmentDepthProviderMETA in EnvironmentDepth =>
        environment_depth::destroy(EnvironmentDepthProviderMETA);
    StartEnvironmentDepthProviderMETA in EnvironmentDepth =>
        environment_depth::start(EnvironmentDepthProviderMETA);
    StopEnvironmentDepthProviderMETA in EnvironmentDepth =>
        environment_depth::stop(EnvironmentDepthProviderMETA);
    SetEnvironmentDepthHandRemovalMETA in EnvironmentDepth => environment_depth::remove_hands(
        EnvironmentDepthProviderMETA, info: *const EnvironmentDepthHandRemovalSetInfoMETA);
    CreateEnvironmentDepthSwapchainMETA in EnvironmentDepth => environment_depth::create_swapchain(
        EnvironmentDepthProviderMETA, info: *const EnvironmentDepthSwapchainCreateInfoMETA,
        out: *mut EnvironmentDepthSwapchainMETA);
    DestroyEnvironmentDepthSwapchainMETA in EnvironmentDepth =>
        storage::destroy(EnvironmentDepthSwapchainMETA);
    GetEnvironmentDepthSwapchainStateMETA in EnvironmentDepth => environment_depth::swapchain_state(
        EnvironmentDepthSwapchainMETA, out: *mut EnvironmentDepthSwapchainStateMETA);
    EnumerateEnvironmentDepthSwapchainImagesMETA in EnvironmentDepth =>
        environment_depth::images(EnvironmentDepthSwapchainMETA) -> [SwapchainImageBaseHeader];
    AcquireEnvironmentDepthImageMETA in EnvironmentDepth => environment_depth::acquire(
        EnvironmentDepthProviderMETA, info: *const EnvironmentDepthImageAcquireInfoMETA,
        out: *mut EnvironmentDepthImageMETA);
    LocateSpaces in Version1_1 =>
        locate_spaces::locate(Session, info: *const SpacesLocateInfo, out: *mut SpaceLocations);
    SetInputDeviceActiveEXT in ConformanceAutomation =>
        conformance_automation::set_active(Session, profile: Path, user: Path, is_active: Bool32);
    SetInputDeviceStateBoolEXT in ConformanceAutomation =>
        conformance_automation::set_bool(Session, user: Path, source: Path, value: Bool32);
    SetInputDeviceStateFloatEXT in ConformanceAutomation =>
        conformance_automation::set_float(Session, user: Path, source: Path, value: f32);
    SetInputDeviceStateVector2fEXT in ConformanceAutomation =>
        conformance_automation::set_vector(Session, user: Path, source: Path, value: Vector2f);
    SetInputDeviceLocationEXT in ConformanceAutomation => conformance_automation::set_location(
        Session, user: Path, source: Path, space: Space, pose: Posef);
}

impl Call {
    /// The results that the Khronos registry allows this call, successes first.
    pub fn allowed_results(self) -> impl Iterator<Item = XrResult> {
        static ALLOWED: LazyLock<Vec<Vec<XrResult>>> = LazyLock::new(|| {
            Call::ALL.iter().map(|call| registry::results(call.name()).collect()).collect()
        });
        ALLOWED[self as usize].iter().copied()
    }

    /// The errors among [`Call::allowed_results`].
    pub fn allowed_errors(self) -> impl Iterator<Item = XrResult> {
        self.allowed_results().filter(|result| result.into_raw() < 0)
    }

    /// Whether the specification lets a runtime use the application's Vulkan queue in this call.
    pub fn may_use_queue(self) -> bool {
        use Call::*;
        matches!(
            self,
            BeginFrame
                | EndFrame
                | AcquireSwapchainImage
                | ReleaseSwapchainImage
                | AcquireEnvironmentDepthImageMETA
        )
    }

    pub(super) fn destroys(self) -> bool {
        self.name().starts_with("xrDestroy")
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}
