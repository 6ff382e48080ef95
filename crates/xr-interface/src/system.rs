use crate::{
    BlendMode, Event, GraphicsApi, ReferenceSpace, Result, SessionState, XRDisplay, XRFrames,
    XRGraphics, XRInput, XRLayers, XRSpaces,
};
use std::{
    any::{Any, TypeId},
    fmt,
    sync::Arc,
};

/// An XR subsystem, as an engine sees it.
///
/// Set-up has one order: [`initialize_system`](Self::initialize_system), the graphics device
/// ([`XRGraphics`]), actions ([`XRInput::declare_actions`]), then
/// [`initialize_session`](XRGraphics::initialize_session).
#[doc(alias("XrInstance", "XrSession"))]
pub trait XRSystemInterface:
    XRGraphics + XRFrames + XRInput + XRSpaces + XRLayers + XRDisplay + Send + Sync
{
    /// Picks the backend for the engine's graphics API, and looks for a runtime and a headset.
    ///
    /// When either is missing, the error says what to do, the engine runs flat, and XR keeps
    /// looking in the background; [`XRGraphics::maintain`] tells when it has found them.
    #[doc(alias("xrCreateInstance", "xrGetSystem"))]
    fn initialize_system(&self, descriptor: &SystemDescriptor) -> Result<Arc<SystemInfo>>;

    /// The runtime and headset, while there is one.
    fn system_info(&self) -> Option<Arc<SystemInfo>>;

    /// *Waiting half.* The next event, without blocking.
    #[doc(alias = "xrPollEvent")]
    fn poll_event(&self) -> Option<Event>;

    /// Where XR stands.
    fn session_state(&self) -> SessionState;

    /// Whether [`XRFrames::wait_frame`] is giving frames, and so pacing the engine.
    fn is_session_running(&self) -> bool;

    /// Whether someone is looking through the headset: by its presence sensor where the runtime
    /// reports one, and otherwise by whether frames are visible.
    #[doc(alias = "XR_EXT_user_presence")]
    fn is_worn(&self) -> bool;

    /// Starts XR again after it was left.
    fn enter_xr(&self);

    /// Leaves XR through the runtime's exit sequence. Keep the frame loop going until the state is
    /// [`SessionState::Off`].
    #[doc(alias = "xrRequestExitSession")]
    fn exit_xr(&self);

    /// For implementations: the `Arc<T>` of the feature whose API is the type `T` with this id. It
    /// takes no lock. Engines call [`feature`](#method.feature).
    fn find_feature(&self, _api: TypeId) -> Option<&dyn Any> {
        None
    }
}

impl dyn XRSystemInterface + '_ {
    /// The API of a feature that the system was built with, such as `dyn XROverlay`.
    ///
    /// It is there whatever the runtime offers, outlives every session, and suits any thread. A
    /// feature also speaks through [`Event::Feature`] and [`FrameState::data`](crate::FrameState::data).
    pub fn feature<T: ?Sized + 'static>(&self) -> Option<Arc<T>> {
        self.find_feature(TypeId::of::<T>())?.downcast_ref().cloned()
    }
}

// It calls nothing, so that it takes no lock.
impl fmt::Debug for dyn XRSystemInterface + '_ {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("XRSystemInterface").finish_non_exhaustive()
    }
}

/// What the engine tells XR about itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "XrApplicationInfo")]
pub struct SystemDescriptor {
    /// The name that the runtime shows.
    pub application_name: String,
    /// The engine's name, for the runtime's per-engine workarounds.
    pub engine_name: String,
    /// The graphics API in use. It picks the backend.
    pub graphics_api: GraphicsApi,
    /// The most views that the engine can draw. The default is 2; 4 allows inset views.
    pub max_views: usize,
    /// The space that [`WorldOrigin`](crate::WorldOrigin) places in the world: local, local floor
    /// (the default) or stage.
    pub tracking_space: ReferenceSpace,
    /// Prefer a binding under which the engine's device can outlive the runtime
    /// (`XR_KHR_vulkan_enable`). For engines that cannot rebuild their device.
    pub prefer_keeping_device: bool,
    /// Ask for the joints of a hand that holds a controller too, and for each hand's
    /// [source](crate::HandJoints::source). Without it, each runtime chooses which hands to give.
    pub joint_sources: bool,
}

impl SystemDescriptor {
    /// A descriptor with the defaults.
    pub fn new(application_name: impl Into<String>, graphics_api: GraphicsApi) -> Self {
        Self {
            application_name: application_name.into(),
            engine_name: String::new(),
            graphics_api,
            max_views: 2,
            tracking_space: ReferenceSpace::LocalFloor,
            prefer_keeping_device: false,
            joint_sources: false,
        }
    }
}

/// The runtime and headset that XR found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(alias("XrSystemProperties", "XrInstanceProperties"))]
pub struct SystemInfo {
    /// The runtime's name and version.
    pub runtime: String,
    /// The headset's name.
    pub headset: String,
    /// The API layers that are installed.
    pub layer_names: Vec<String>,
    /// The runtime extensions that are enabled.
    pub extension_names: Vec<String>,
    /// One, two or four views.
    pub views: Vec<ViewInfo>,
    /// The blend modes on offer, best first.
    pub blend_modes: Vec<BlendMode>,
    /// The most layers that a frame can show, the projection included.
    pub max_layers: usize,
    /// The optional features on offer.
    pub capabilities: Capabilities,
}

/// The image sizes that suit a view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "XrViewConfigurationView")]
pub struct ViewInfo {
    /// The width and height that the runtime recommends.
    pub recommended_extent: [u32; 2],
    /// The largest width and height.
    pub max_extent: [u32; 2],
    /// The most samples per pixel in a swapchain image.
    pub max_samples: u32,
}

/// The optional features of a system. Each says what happens without it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// Depth can be submitted. Without it [`ViewTarget::depth`](crate::ViewTarget::depth) is `None`.
    pub depth_submission: bool,
    /// Hidden area meshes. Without them every pixel counts as visible.
    pub hidden_area: bool,
    /// The runtime's density maps. Without them foveation is up to the engine.
    pub foveation: bool,
    /// A presence sensor. Without it, worn means visible.
    pub user_presence: bool,
    /// A native local floor. Without it, the floor is measured from the stage, or guessed.
    pub local_floor: bool,
    /// Hand joints. Without them [`FrameState::hand`](crate::FrameState::hand) is `None`.
    pub hand_tracking: bool,
    /// Eye gaze. Without it a gaze space is never valid, nor is it without the user's permission.
    pub eye_gaze: bool,
    /// Refresh rates can be listed and requested. Without it the list is empty.
    pub refresh_rate: bool,
    /// Performance levels. Without them a request has no effect.
    pub performance_levels: bool,
    /// The real world can show behind the picture. Without it the picture stays opaque.
    pub passthrough: bool,
    /// Cylinder layers. Without them a cylinder is shown as a quad of the same size.
    pub cylinder_layers: bool,
    /// Equirect layers. Without them an equirect is not shown.
    pub equirect_layers: bool,
    /// Exact clock conversion. Without it times are estimated from the last frame.
    pub time_conversion: bool,
    /// A [style](crate::LayerStyle)'s colour scale and bias. Without them it changes no colour.
    pub layer_color: bool,
    /// A style's sharpening. Without it layers are filtered as usual.
    pub layer_sharpening: bool,
    /// Cube layers. Without them a cube is not shown.
    pub cube_layers: bool,
    /// The real world's depth. Without it [`environment_depth`](crate::XRFrames::environment_depth) is `None`.
    pub environment_depth: bool,
    /// The size of motion vectors' images. Without one [`ViewTarget::motion`](crate::ViewTarget::motion) is `None`.
    pub motion_extent: Option<[u32; 2]>,
}
