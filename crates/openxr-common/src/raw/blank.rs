use openxr::sys;

/// A structure with its type set and all else zero.
pub(crate) trait Blank {
    fn blank() -> Self;
}

macro_rules! blank {
    ($($name:ident)*) => {$(
        impl Blank for sys::$name {
            #[inline]
            fn blank() -> Self {
                // SAFETY: it holds only numbers, raw pointers and optional function pointers.
                Self { ty: Self::TYPE, ..unsafe { std::mem::zeroed() } }
            }
        }
    )*};
}

blank! {
    ActionCreateInfo ActionSetCreateInfo ActionSpaceCreateInfo ActionStateBoolean ActionStateFloat
    ActionStateGetInfo ActionStatePose ActionStateVector2f ActionsSyncInfo ApiLayerProperties
    BoundSourcesForActionEnumerateInfo CompositionLayerCylinderKHR CompositionLayerDepthInfoKHR
    CompositionLayerEquirect2KHR CompositionLayerPassthroughFB CompositionLayerProjection
    CompositionLayerProjectionView CompositionLayerQuad DebugUtilsMessengerCreateInfoEXT
    ExtensionProperties FoveationLevelProfileCreateInfoFB FoveationProfileCreateInfoFB FrameBeginInfo
    FrameEndInfo FrameState FrameWaitInfo HandJointLocationsEXT HandJointsLocateInfoEXT
    HandTrackerCreateInfoEXT HapticActionInfo HapticVibration InputSourceLocalizedNameGetInfo
    InstanceCreateInfo InstanceProperties InteractionProfileState InteractionProfileSuggestedBinding
    PassthroughCreateInfoFB PassthroughLayerCreateInfoFB ReferenceSpaceCreateInfo
    SessionActionSetsAttachInfo SessionBeginInfo SessionCreateInfo SpaceLocation SpaceLocations
    SpaceVelocities SpaceVelocity SpacesLocateInfo SwapchainCreateInfo SwapchainCreateInfoFoveationFB
    VulkanSwapchainCreateInfoMETA
    SwapchainImageAcquireInfo SwapchainImageReleaseInfo SwapchainImageWaitInfo
    SwapchainStateFoveationFB SystemEyeGazeInteractionPropertiesEXT SystemGetInfo
    SystemHandTrackingPropertiesEXT SystemPassthroughPropertiesFB SystemProperties
    SystemUserPresencePropertiesEXT View ViewConfigurationView ViewLocateInfo ViewState
    VisibilityMaskKHR CompositionLayerEquirectKHR
    BodyJointLocationsBD BodyJointLocationsFB BodyJointsLocateInfoBD BodyJointsLocateInfoFB
    BodyTrackerCreateInfoBD BodyTrackerCreateInfoFB SystemBodyTrackingPropertiesBD
    SystemBodyTrackingPropertiesFB SystemPropertiesBodyTrackingFullBodyMETA
    CompositionLayerColorScaleBiasKHR CompositionLayerSettingsFB HandTrackingDataSourceInfoEXT
    HandTrackingDataSourceStateEXT PerformanceMetricsCounterMETA PerformanceMetricsStateMETA
    RecommendedLayerResolutionGetInfoMETA RecommendedLayerResolutionMETA
    CreateSpatialContextCompletionEXT CreateSpatialDiscoverySnapshotCompletionEXT
    CreateSpatialDiscoverySnapshotCompletionInfoEXT CreateSpatialPersistenceContextCompletionEXT
    FuturePollInfoEXT FuturePollResultEXT PersistSpatialEntityCompletionEXT SpatialAnchorCreateInfoEXT
    SpatialBufferGetInfoEXT SpatialCapabilityComponentTypesEXT SpatialComponentDataQueryConditionEXT
    SpatialComponentDataQueryResultEXT SpatialContextCreateInfoEXT SpatialContextPersistenceConfigEXT
    SpatialDiscoveryPersistenceUuidFilterEXT SpatialDiscoverySnapshotCreateInfoEXT
    SpatialEntityFromIdCreateInfoEXT SpatialEntityPersistInfoEXT SpatialEntityUnpersistInfoEXT
    SpatialPersistenceContextCreateInfoEXT SpatialUpdateSnapshotCreateInfoEXT
    UnpersistSpatialEntityCompletionEXT
    HandTrackingMeshFB InteractionRenderModelIdsEnumerateInfoEXT
    InteractionRenderModelTopLevelUserPathGetInfoEXT RenderModelAssetCreateInfoEXT
    RenderModelAssetDataEXT RenderModelAssetDataGetInfoEXT RenderModelAssetPropertiesEXT
    RenderModelAssetPropertiesGetInfoEXT RenderModelBufferFB RenderModelCapabilitiesRequestFB
    RenderModelCreateInfoEXT RenderModelLoadInfoFB RenderModelPathInfoFB RenderModelPropertiesEXT
    RenderModelPropertiesFB RenderModelPropertiesGetInfoEXT RenderModelSpaceCreateInfoEXT
    RenderModelStateEXT RenderModelStateGetInfoEXT SystemRenderModelPropertiesFB
    CompositionLayerCubeKHR CompositionLayerSpaceWarpInfoFB EnvironmentDepthImageAcquireInfoMETA
    EnvironmentDepthImageMETA EnvironmentDepthImageViewMETA EnvironmentDepthProviderCreateInfoMETA
    EnvironmentDepthSwapchainCreateInfoMETA EnvironmentDepthSwapchainStateMETA
    FrameSynthesisConfigViewEXT FrameSynthesisInfoEXT SystemEnvironmentDepthPropertiesMETA
    SystemSpaceWarpPropertiesFB
}
