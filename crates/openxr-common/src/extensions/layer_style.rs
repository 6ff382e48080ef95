//! A layer's colour scale and bias, and its sharpening.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_KHR_composition_layer_color_scale_bias>
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_FB_composition_layer_settings>

use crate::{Compose, Extension, FrameBuilder, FramePoint, RawSession, RawSystem, raw::Blank};
use openxr::sys;
use std::ffi::CStr;
use xr_core::backend::Layer;
use xr_interface::{Capabilities, LayerStyle, Result};

#[derive(Clone, Copy)]
pub(super) enum Styling {
    Color,
    Sharpening,
}

// SAFETY: only its composer chains, and it keeps no handle.
unsafe impl Extension for Styling {
    fn names(&self) -> &[&'static CStr] {
        match self {
            Self::Color => &[c"XR_KHR_composition_layer_color_scale_bias"],
            Self::Sharpening => &[c"XR_FB_composition_layer_settings"],
        }
    }

    fn system_found(&mut self, _: RawSystem<'_>, capabilities: &mut Capabilities) -> Result<()> {
        match self {
            Self::Color => capabilities.layer_color = true,
            Self::Sharpening => capabilities.layer_sharpening = true,
        }
        Ok(())
    }

    fn composer(&mut self, _: RawSession<'_>) -> Option<Box<dyn Compose>> {
        Some(Box::new(*self))
    }
}

impl Compose for Styling {
    fn compose(&mut self, frame: &mut FrameBuilder<'_>) {
        for layer in frame.asked_layers() {
            let (point, style) = match layer {
                Layer::Projection(views) => (FramePoint::Projection, views.style),
                Layer::Surface(surface) => (FramePoint::Layer(surface.id), surface.style),
                _ => continue,
            };
            let plain = LayerStyle::default();
            let colors = [style.color_scale, style.color_bias];
            match self {
                Self::Color if colors != [plain.color_scale, plain.color_bias] => {
                    let [color_scale, color_bias] =
                        colors.map(|[r, g, b, a]| sys::Color4f { r, g, b, a });
                    let structure = sys::CompositionLayerColorScaleBiasKHR {
                        color_scale,
                        color_bias,
                        ..Blank::blank()
                    };
                    // SAFETY: it extends any layer, and points to nothing.
                    unsafe { frame.chain(point, structure) };
                }
                Self::Sharpening if style.sharpen => {
                    let layer_flags = sys::CompositionLayerSettingsFlagsFB::NORMAL_SHARPENING;
                    let structure =
                        sys::CompositionLayerSettingsFB { layer_flags, ..Blank::blank() };
                    // SAFETY: as above.
                    unsafe { frame.chain(point, structure) };
                }
                _ => {}
            }
        }
    }
}
