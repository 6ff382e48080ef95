use crate::{Error, Result};
use std::sync::Arc;

/// The headset's display and processors.
///
/// A setting may be made before there is a session, and is sent again whenever one begins: after a
/// sleep or a loss too. [`Capabilities`](crate::Capabilities) says which a system can grant.
pub trait XRDisplay {
    /// The part of a view that the lens never shows. `None` means draw everything. Fetch it again
    /// when [`FrameState::hidden_area_revision`](crate::FrameState::hidden_area_revision) changes.
    #[doc(alias = "xrGetVisibilityMaskKHR")]
    fn hidden_area(&self, _view: usize) -> Option<Arc<HiddenAreaMesh>> {
        None
    }

    /// The refresh rates on offer, in hertz. Empty without a session, and on some runtimes with one.
    #[doc(alias = "xrEnumerateDisplayRefreshRatesFB")]
    fn refresh_rates(&self) -> Vec<f32> {
        Vec::new()
    }

    /// The current refresh rate, in hertz, where the runtime tells it.
    #[doc(alias = "xrGetDisplayRefreshRateFB")]
    fn refresh_rate(&self) -> Option<f32> {
        None
    }

    /// Asks for the offered refresh rate that is nearest to `hertz`.
    #[doc(alias = "xrRequestDisplayRefreshRateFB")]
    fn request_refresh_rate(&self, _hertz: f32) -> Result<()> {
        Err(Error::unimplemented("refresh rates"))
    }

    /// Asks for a balance of speed against heat and battery.
    #[doc(alias = "xrPerfSettingsSetPerformanceLevelEXT")]
    fn set_performance_level(&self, _domain: PerformanceDomain, _level: PerformanceLevel) {}

    /// Shows the real world wherever the picture's alpha is below one, by blend mode or else by the
    /// runtime's passthrough layer. [`FrameState::see_through`](crate::FrameState::see_through)
    /// says whether it does.
    #[doc(alias = "XR_FB_passthrough")]
    fn set_passthrough(&self, _enabled: bool) {}

    /// Asks for a blend mode. `None`, or a mode that is not on offer, gives the runtime's favourite.
    fn set_blend_mode(&self, _mode: Option<BlendMode>) {}

    /// Says which primaries the pictures have, where the runtime asks. The default is Rec. 709, which
    /// matches sRGB on a monitor. `None`, before the session, leaves the runtime's own assumption.
    /// A program that has its own extension for this is left to that.
    #[doc(alias = "xrSetColorSpaceFB")]
    fn set_color_space(&self, _space: Option<ColorSpace>) {}

    /// Sets the strength of the runtime's density maps. It needs
    /// [`SwapchainRequest::density_maps`](crate::SwapchainRequest::density_maps).
    fn set_foveation(&self, _level: Foveation) {}
}

/// How the picture meets the real world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "XrEnvironmentBlendMode")]
pub enum BlendMode {
    /// The picture hides the world.
    #[default]
    Opaque,
    /// The picture adds light to the world, so black is clear.
    Additive,
    /// The picture's premultiplied alpha says how much of the world it hides.
    AlphaBlend,
}

/// The primaries of the engine's pictures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "XrColorSpaceFB")]
pub enum ColorSpace {
    /// Those of sRGB.
    #[default]
    Rec709,
    /// Display P3.
    P3,
    /// Rec. 2020.
    Rec2020,
}

/// How much detail is given up towards the edge of a view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "XrFoveationLevelFB")]
pub enum Foveation {
    /// None.
    #[default]
    Off,
    /// A little.
    Low,
    /// A fair amount.
    Medium,
    /// The most.
    High,
}

/// A processor whose speed can be chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "XrPerfSettingsDomainEXT")]
pub enum PerformanceDomain {
    /// The CPU.
    Cpu,
    /// The GPU.
    Gpu,
}

/// A balance of speed against heat and battery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "XrPerfSettingsLevelEXT")]
pub enum PerformanceLevel {
    /// For loading screens and pauses.
    PowerSavings,
    /// For light scenes.
    SustainedLow,
    /// The most that the device can keep up.
    SustainedHigh,
    /// More than the device can keep up, for a short while.
    Boost,
}

/// Triangles over the pixels of a view that nobody can see. They may wind either way.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "XrVisibilityMaskKHR")]
pub struct HiddenAreaMesh {
    /// Points on the view-space plane z = -1, to be put through the view's own projection.
    pub vertices: Vec<[f32; 2]>,
    /// Three indices for each triangle, all within `vertices`.
    pub indices: Vec<u32>,
}

impl HiddenAreaMesh {
    /// A mesh of these vertices and indices.
    pub fn new(vertices: Vec<[f32; 2]>, indices: Vec<u32>) -> Self {
        Self { vertices, indices }
    }
}
