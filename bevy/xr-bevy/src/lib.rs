//! XR for Bevy 0.20: OpenXR over Vulkan and Direct3D 12, and a simulated headset.
//!
//! Pass your plug-ins through [`XRPlugin`], and spawn an [`XRRig`]. The app then runs on the
//! simulator, on a headset with `-xr=openxr`, and flat with `-xr=none` or while there is none.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use xr_bevy::prelude::*;
//!
//! fn main() -> Result {
//!     let plugins = XRPlugin::default().add_to(DefaultPlugins)?;
//!     App::new().add_plugins(plugins).add_systems(Startup, setup).run();
//!     Ok(())
//! }
//!
//! fn setup(mut commands: Commands) {
//!     commands.spawn((XRRig, Transform::from_xyz(0.0, 0.0, 3.0)));
//!     commands.spawn((Camera3d::default(), AttachTo(RigPart::Head)));
//! }
//! ```
//!
//! Input, hands, haptics and interactions are those of [`xr_ecs`]. They are up to date before
//! Bevy's `First` schedule, and follow each entity's `Transform`.
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod assets;
mod config;
mod controls;
mod eyes;
#[cfg(feature = "gizmos")]
mod gizmos;
mod layers;
mod look;
mod outcome;
#[cfg(feature = "picking")]
mod picking;
#[cfg(not(target_os = "android"))]
mod playtest;
mod plugin;
mod projection;
mod render;
mod rig;
mod shadows;
mod transforms;
mod turn;
mod window;

pub use config::XRConfig;
pub use eyes::XREye;
#[cfg(feature = "gizmos")]
pub use gizmos::XRGizmos;
pub use layers::XRLayer;
pub use outcome::run;
#[cfg(not(target_os = "android"))]
pub use playtest::Playtest;
pub use plugin::XRPlugin;
pub use render::XROcclusion;
pub use rig::{AttachTo, RigPart, XRRig};
pub use turn::{XRLaunch, XRState};
pub use window::XRMirror;
pub use {xr_ecs, xr_interface, xr_launch, xr_wgpu};

/// What a game names. Two of xr-ecs's items are renamed, since Bevy has those names.
pub mod prelude {
    #[cfg(feature = "gizmos")]
    pub use crate::XRGizmos;
    pub use crate::{
        AttachTo, RigPart, XRLaunch, XRLayer, XRMirror, XROcclusion, XRPlugin, XRRig, XRState,
    };
    pub use xr_ecs::{
        Ballistic, BareHands, Bounds, Grabbable, Grabber, Interaction as XRInteraction,
        Pointer as XRPointer, RealRoom, RealSurface, SnapTurn, StandardControls, TeleportSurface,
        Teleporter, TrackedHand, TrackedSpace, Tracking, Velocity, Vibrate, WorldAnchor, XREvent,
        XRFrame, XRSystem,
    };
    pub use xr_interface::{Hand, HandJoint, Vibration};
    pub use xr_launch::{Launch, NoFlags};
}

#[cfg(target_os = "android")]
#[doc(hidden)]
pub use bevy::android::ANDROID_APP;

/// As [`xr_launch::android_main!`], and Bevy's asset server reads the APK's assets.
#[macro_export]
macro_rules! android_main {
    ($name:expr, $run:expr $(,)?) => {
        $crate::android_main!($name, $run, |_, _| ());
    };
    ($name:expr, $run:expr, $add_modules:expr $(,)?) => {
        #[cfg(target_os = "android")]
        #[unsafe(no_mangle)]
        fn android_main(app: $crate::xr_launch::AndroidApp) {
            $crate::ANDROID_APP.get_or_init(|| app.clone());
            let assets = option_env!("CARGO_XR_ASSETS");
            $crate::xr_launch::run_app(app, $name, assets, $run, $add_modules);
        }
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
