//! The extensions, one to a file: its calls, structures, handle kinds and state, and the
//! [`Simulator`](crate::Simulator) methods that go with it. Beyond that file an extension has rows
//! in the two lists here, and its calls have rows in `calls.rs` and `registry/results.txt`.

pub(super) mod body_tracking;
pub(super) mod color_space;
pub(super) mod conformance_automation;
mod cube;
mod cylinder;
#[cfg(windows)]
pub(super) mod d3d12;
pub(super) mod debug_utils;
pub(super) mod depth;
pub(super) mod dpad;
pub(super) mod environment_depth;
mod equirect;
pub(super) mod eye_gaze;
pub(super) mod foveation;
pub(super) mod future;
pub(super) mod hand_mesh;
pub(super) mod hand_tracking;
pub(super) mod host_time;
pub(super) mod layer_style;
pub(super) mod locate_spaces;
pub(super) mod passthrough;
pub(super) mod performance;
pub(super) mod performance_metrics;
pub(super) mod refresh_rate;
pub(super) mod render_model;
pub(super) mod resolution;
pub(super) mod space_warp;
pub(super) mod spatial_anchor;
pub(super) mod spatial_entity;
mod spatial_plane;
pub(super) mod spatial_snapshot;
mod user_presence;
pub(super) mod visibility_mask;
pub(super) mod vive_tracker;
pub(super) mod vulkan;

use super::prelude::*;
use crate::compositor::{Capture, Sampled};
use crate::{Headset, Layer, Pose, Shape, registry};

/// Checks a composition layer for a frame's display time, and copies it out.
type ReadLayer = fn(&State, &In<xr::CompositionLayerBaseHeader>, i64) -> Checked<Layer>;

/// An extension, and what it adds to the core's calls. Only an enabled one's hooks run.
pub(crate) struct Descriptor {
    pub name: &'static str,
    pub version: u32,
    pub needs: Option<Extension>,
    pub exists_here: bool,
    /// Fills in what is chained to `XrSystemProperties`.
    pub(super) describe_system: fn(&State, &mut Out<xr::SystemProperties>) -> Checked,
    /// Runs when a session has begun, and when the headset goes on or comes off.
    pub report_worn: fn(&mut State),
    /// Runs when a test has changed the headset, with what it was before.
    pub headset_changed: fn(&mut State, &Headset),
    /// Runs in each `xrSyncActions` that has focus.
    pub(super) synced: fn(&mut State),
    /// The type of the composition layer that it adds.
    pub(super) layer: Option<(xr::StructureType, ReadLayer)>,
    /// How that layer looks from an eye in its space. Any other shape gives `None`.
    pub draw: fn(&Capture, Shape, Pose) -> Sampled<'_>,
}

impl Descriptor {
    const fn new(name: &'static str, version: u32) -> Self {
        Self {
            name,
            version,
            needs: None,
            exists_here: true,
            describe_system: |_, _| Ok(()),
            report_worn: |_| {},
            headset_changed: |_, _| {},
            synced: |_| {},
            layer: None,
            draw: |_, _, _| Ok(None),
        }
    }
}

macro_rules! extensions {
    ($($variant:ident = $descriptor:expr;)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum Extension {
            $($variant,)*
        }

        const EXTENSIONS: &[(Extension, Descriptor)] = &[$((Extension::$variant, $descriptor),)*];
    };
}

// Some have no file, because each only adds a type, a value of a core enum or rows of the registry's
// tables. D3D12 is named here because its file exists only on Windows.
extensions! {
    VulkanEnable = vulkan::ENABLE;
    VulkanEnable2 = vulkan::ENABLE2;
    D3d12Enable =
        Descriptor { exists_here: cfg!(windows), ..Descriptor::new("XR_KHR_D3D12_enable", 10) };
    Cylinder = cylinder::EXTENSION;
    Depth = depth::EXTENSION;
    Equirect = equirect::FIRST;
    Equirect2 = equirect::EXTENSION;
    TimespecTime = host_time::TIMESPEC;
    CounterTime = host_time::COUNTER;
    LocateSpaces = locate_spaces::EXTENSION;
    VisibilityMask = visibility_mask::EXTENSION;
    DebugUtils = debug_utils::EXTENSION;
    EyeGaze = eye_gaze::EXTENSION;
    HandTracking = hand_tracking::EXTENSION;
    LocalFloor = Descriptor::new("XR_EXT_local_floor", 1);
    PalmPose = Descriptor::new("XR_EXT_palm_pose", 3);
    PerformanceSettings = performance::EXTENSION;
    UserPresence = user_presence::EXTENSION;
    ColorSpace = color_space::EXTENSION;
    RefreshRate = refresh_rate::EXTENSION;
    Foveation = foveation::EXTENSION;
    FoveationConfiguration = foveation::CONFIGURATION;
    FoveationVulkan = foveation::VULKAN;
    VulkanImageFlags = foveation::IMAGE_FLAGS;
    Passthrough = passthrough::EXTENSION;
    SwapchainUpdateState = foveation::UPDATE_STATE;
    QuadViews = Descriptor::new("XR_VARJO_quad_views", 2);
    HandSources = hand_tracking::SOURCES;
    Future = future::EXTENSION;
    SpatialEntity = spatial_entity::EXTENSION;
    SpatialPlanes = spatial_plane::EXTENSION;
    SpatialAnchor = spatial_anchor::EXTENSION;
    SpatialPersistence = spatial_anchor::PERSISTENCE;
    SpatialOperations = spatial_anchor::OPERATIONS;
    MetaBody = body_tracking::META;
    FullBody = body_tracking::FULL;
    PicoBody = body_tracking::PICO;
    ViveTracker = vive_tracker::EXTENSION;
    LayerColor = layer_style::COLOR;
    LayerSettings = layer_style::SETTINGS;
    PerformanceMetrics = performance_metrics::EXTENSION;
    RecommendedResolution = resolution::RECOMMENDED;
    ViewsChange = resolution::VIEWS_CHANGE;
    Uuid = Descriptor::new("XR_EXT_uuid", 1);
    RenderModel = render_model::EXTENSION;
    InteractionRenderModel = render_model::INTERACTION;
    MetaRenderModel = render_model::META;
    HandMesh = hand_mesh::EXTENSION;
    Cube = cube::EXTENSION;
    EnvironmentDepth = environment_depth::EXTENSION;
    FrameSynthesis = space_warp::SYNTHESIS;
    SpaceWarp = space_warp::META;
    ConformanceAutomation = conformance_automation::EXTENSION;
    BindingModification = Descriptor::new("XR_KHR_binding_modification", 1);
    Dpad = dpad::EXTENSION;
    // The registry treats a version as it does an extension. An instance asks for it by number.
    Version1_1 = Descriptor::new(VERSION_1_1, 1);
}

pub(crate) const VERSION_1_1: &str = "XR_VERSION_1_1";

/// The extensions that OpenXR 1.1 made core.
pub(crate) const PROMOTED: [&str; 13] = [
    "XR_BD_controller_interaction",
    "XR_EXT_hp_mixed_reality_controller",
    "XR_EXT_local_floor",
    "XR_EXT_palm_pose",
    "XR_EXT_samsung_odyssey_controller",
    "XR_EXT_uuid",
    "XR_FB_touch_controller_pro",
    "XR_HTC_vive_cosmos_controller_interaction",
    "XR_HTC_vive_focus3_controller_interaction",
    "XR_KHR_locate_spaces",
    "XR_META_touch_controller_plus",
    "XR_ML_ml2_controller_interaction",
    "XR_VARJO_quad_views",
];

const _: () = assert!(EXTENSIONS.len() <= u64::BITS as usize, "an instance has a bit for each");

impl std::ops::Deref for Extension {
    type Target = Descriptor;

    fn deref(&self) -> &'static Descriptor {
        &EXTENSIONS[*self as usize].1
    }
}

impl Extension {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        EXTENSIONS.iter().map(|entry| entry.0)
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::all().find(|extension| extension.name == name)
    }

    /// These, and the extensions that add an interaction profile.
    pub(crate) fn known_names() -> Vec<&'static str> {
        let controllers = registry::profiles().flat_map(|profile| profile.provider.split(','));
        let controllers =
            controllers.filter(|&it| it != registry::CORE && Self::named(it).is_none());
        Self::all().map(|extension| extension.name).chain(controllers).collect()
    }

    /// How a shape that an extension added looks from an eye in its space.
    pub(crate) fn draw(capture: &Capture, shape: Shape, eye: Pose) -> Sampled<'_> {
        Self::all().find_map(|it| (it.draw)(capture, shape, eye).transpose()).transpose()
    }
}

impl State {
    pub(super) fn enabled(&self) -> impl Iterator<Item = Extension> + use<> {
        let bits = self.instance.as_ref().map_or(0, |instance| instance.enabled);
        Extension::all().filter(move |&extension| bits & 1 << extension as u32 != 0)
    }

    pub(crate) fn report_worn(&mut self) {
        self.enabled().for_each(|extension| (extension.report_worn)(self));
    }

    pub(crate) fn headset_changed(&mut self, before: &Headset) {
        self.enabled().for_each(|extension| (extension.headset_changed)(self, before));
    }
}
