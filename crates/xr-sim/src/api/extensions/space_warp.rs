//! `XR_EXT_frame_synthesis` and `XR_FB_space_warp`. No frame is made from the vectors, but they can
//! be checked against the pictures.

use glam::{Vec2, Vec3};

use crate::api::layers::sub_image;
use crate::api::prelude::*;
use crate::api::space::checked_pose;
use crate::compositor::Capture;
use crate::{Depth, Format, MotionVectors, PictureError, Simulator};

pub(super) const SYNTHESIS: Descriptor = Descriptor::new("XR_EXT_frame_synthesis", 1);
pub(super) const META: Descriptor =
    Descriptor { describe_system, ..Descriptor::new("XR_FB_space_warp", 2) };

/// How far apart two linear colours may be, and still be of the same surface.
const TOLERANCE: f32 = 0.1;

typed! {
    CompositionLayerSpaceWarpInfoFB FrameSynthesisConfigViewEXT FrameSynthesisInfoEXT
    SystemSpaceWarpPropertiesFB
}

impl Simulator {
    /// Checks a view's motion vectors in the latest frame kept. Of the pixels that show a surface,
    /// it gives the share whose colour was not within a pixel, in the frame before, of the place that
    /// their vectors lead back to. What has just come into view counts too.
    pub fn motion_error(&self, view: usize) -> Result<f32, PictureError> {
        let kept =
            self.with(|state| state.seen.capture.clone().zip(state.seen.capture_before.clone()));
        let (now, before) = kept.ok_or(PictureError::NotKept)?;
        let view_of = |capture: &Capture| {
            capture.frame.views().get(view).copied().ok_or(PictureError::NoSuchView(view))
        };
        let (drawn, earlier) = (view_of(&now)?, view_of(&before)?);
        let motion = drawn.motion.ok_or(PictureError::NoMotion(view))?;
        let (vectors, distances) = (now.texels(motion.image)?, now.distances(motion.depth)?);
        let (picture, earlier) = (now.texels(drawn.image)?, before.texels(earlier.image)?);
        let size = Vec2::new(distances.width as f32, distances.height as f32);
        let (mut surfaces, mut wrong) = (0u32, 0u32);
        for (index, _) in (0..).zip(&distances.metres).filter(|(_, metres)| **metres < 1e4) {
            let place =
                Vec2::new((index % distances.width) as f32, (index / distances.width) as f32);
            let place = (place + 0.5) / size;
            let Some(raw) = vectors.sample(place.into()) else { continue };
            let vector = raw.truncate() * Vec3::from(motion.scale) + Vec3::from(motion.offset);
            let source = place - vector.truncate() / 2.0;
            if source.min_element() >= 0.0 && source.max_element() < 1.0 {
                let color = picture.sample(place.into()).unwrap_or_default();
                let pixel = Vec2::from(earlier.size.map(|side| 1.0 / side as f32));
                let around = (0..9).map(|it| Vec2::new((it % 3 - 1) as f32, (it / 3 - 1) as f32));
                let mut colors =
                    around.filter_map(|step| earlier.sample((source + step * pixel).into()));
                surfaces += 1;
                wrong += u32::from(!colors.any(|it| it.abs_diff_eq(color, TOLERANCE)));
            }
        }
        Ok(if surfaces == 0 { 1.0 } else { wrong as f32 / surfaces as f32 })
    }
}

fn recommended_size(state: &State) -> [u32; 2] {
    state.headset.views[0].size.map(|side| side.div_ceil(4))
}

fn describe_system(state: &State, out: &mut Out<xr::SystemProperties>) -> Checked {
    if let Some(it) = out.chained::<xr::SystemSpaceWarpPropertiesFB>()? {
        [
            it.recommended_motion_vector_image_rect_width,
            it.recommended_motion_vector_image_rect_height,
        ] = recommended_size(state);
    }
    Ok(())
}

pub(in crate::api) fn describe_view(
    state: &State,
    out: &mut Out<xr::ViewConfigurationView>,
) -> Checked {
    let asked = out.chained::<xr::FrameSynthesisConfigViewEXT>()?;
    if let Some(it) = asked.filter(|_| state.has(Extension::FrameSynthesis)) {
        [
            it.recommended_motion_vector_image_rect_width,
            it.recommended_motion_vector_image_rect_height,
        ] = recommended_size(state);
    }
    Ok(())
}

pub(in crate::api) fn read(
    state: &State,
    view: &In<xr::CompositionLayerProjectionView>,
) -> Checked<Option<MotionVectors>> {
    macro_rules! read {
        ($it:ident, $scale:expr, $offset:expr) => {{
            let (min_depth, max_depth, near_z, far_z) =
                ($it.min_depth, $it.max_depth, $it.near_z, $it.far_z);
            require!(near_z != far_z, ERROR_VALIDATION_FAILURE, "nearZ and farZ are both {far_z}");
            let image = sub_image(state, &$it.depth_sub_image, true)?;
            MotionVectors {
                image: sub_image(state, &$it.motion_vector_sub_image, false)?,
                depth: Depth { image, min_depth, max_depth, near_z, far_z },
                origin_moved: match $it.app_space_delta_pose {
                    // The conformance suite leaves it zero.
                    pose if pose == xr::Posef::default() => crate::Pose::IDENTITY,
                    pose => checked_pose(pose)?,
                },
                scale: $scale,
                offset: $offset,
            }
        }};
    }
    let three = |it: xr::Vector4f| [it.x, it.y, it.z];
    let synthesis = view
        .chained::<xr::FrameSynthesisInfoEXT>()?
        .filter(|_| state.has(Extension::FrameSynthesis));
    let meta = view
        .chained::<xr::CompositionLayerSpaceWarpInfoFB>()?
        .filter(|_| state.has(Extension::SpaceWarp));
    let motion = match (synthesis, meta) {
        (None, None) => return Ok(None),
        (Some(it), None) => {
            read!(it, three(it.motion_vector_scale), three(it.motion_vector_offset))
        }
        (None, Some(it)) => read!(it, [1.0; 3], [0.0; 3]),
        _ => return Err(violation!(ERROR_VALIDATION_FAILURE, "it has two sets of motion vectors")),
    };
    let format = state
        .session()?
        .swapchains
        .get(xr::Swapchain::from_raw(motion.image.swapchain))?
        .info
        .format;
    let is_signed = format == Format::Rgba16Float || motion.offset != [0.0; 3];
    require!(is_signed, ERROR_VALIDATION_FAILURE, "{format:?} cannot hold negative motion");
    Ok(Some(motion))
}
