//! Foveation: the runtime's density map where there is one, and otherwise our shading-rate image.

use super::Group;
use crate::{Result, Settings};
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};
use rhi::{Encoder, Format, ImageUsage, Texture, TextureDescriptor, TextureKind};
use xr_interface::{Fov, Foveation, FrameState, MAX_VIEWS, XRSystemInterface};

const FULL_RATE: u8 = 0;
const TWO_BY_TWO: u8 = 1 << 2 | 1;
const FOUR_BY_FOUR: u8 = 2 << 2 | 2;

/// How far, in radians, the centre or an edge of a view may move before its rates are redone.
const TOLERANCE: f32 = 0.02;

/// The angles from the centre, in degrees, beyond which a fragment is 2x2 and 4x4 pixels.
fn rings(level: Foveation) -> Option<[f32; 2]> {
    match level {
        Foveation::Low => Some([42.0, 180.0]),
        Foveation::Medium => Some([30.0, 52.0]),
        Foveation::High => Some([20.0, 40.0]),
        _ => None,
    }
}

/// Where one view is sharp.
#[derive(Clone, Copy)]
struct Focus {
    fov: Fov,
    /// A unit vector in view space.
    center: Vec3,
}

impl Focus {
    fn is_near(&self, other: &Self) -> bool {
        let edges = |fov: Fov| glam::vec4(fov.left, fov.right, fov.down, fov.up);
        edges(self.fov).abs_diff_eq(edges(other.fov), TOLERANCE)
            && self.center.abs_diff_eq(other.center, TOLERANCE)
    }

    /// Lowers each of `rates`, in rows of `columns`, to the rate that this view needs there.
    /// `texel` is the share of the drawn rectangle that one of them covers.
    fn sharpen(&self, rates: &mut [u8], columns: usize, texel: Vec2, rings: [f32; 2]) {
        let [left, right, down, up] = self.fov.tangents();
        let step = Vec2::new(right - left, down - up) * texel;
        let [inner, outer] = rings.map(|degrees| degrees.to_radians().cos());
        for (y, row) in rates.chunks_mut(columns).enumerate() {
            for (x, rate) in row.iter_mut().enumerate() {
                let tangents = Vec2::new(left, up) + step * (Vec2::new(x as f32, y as f32) + 0.5);
                let needed = match tangents.extend(-1.0).normalize().dot(self.center) {
                    cosine if cosine >= inner => FULL_RATE,
                    cosine if cosine >= outer => TWO_BY_TWO,
                    _ => FOUR_BY_FOUR,
                };
                *rate = needed.min(*rate);
            }
        }
    }
}

/// A group's shading-rate image, and what it was filled for.
struct RateImage {
    texture: Texture,
    drawn: [u32; 2],
    foci: ArrayVec<Focus, MAX_VIEWS>,
}

#[derive(Default)]
pub(super) struct Foveator {
    /// The level that XR was last told.
    level: Foveation,
    images: [Option<RateImage>; MAX_VIEWS],
    rates: Vec<u8>,
}

impl Foveator {
    pub(super) fn is_off(&self, settings: &Settings) -> bool {
        (self.level, settings.foveation) == (Foveation::Off, Foveation::Off)
    }

    /// Gives each group that has no density map a shading-rate image, where the device has them.
    #[inline(never)]
    pub(super) fn apply(
        &mut self,
        encoder: &mut Encoder,
        xr: &dyn XRSystemInterface,
        frame: &FrameState,
        settings: &Settings,
        groups: &mut [Group],
    ) -> Result<()> {
        if self.level != settings.foveation {
            xr.set_foveation(settings.foveation);
            (self.level, self.images) = (settings.foveation, Default::default());
        }
        let capabilities = *encoder.device().capabilities();
        let (Some(rings), Some(texel)) = (rings(self.level), capabilities.shading_rate_texel)
        else {
            return Ok(());
        };
        let gaze =
            settings.gaze.map(|gaze| frame.space(gaze)).filter(|gaze| gaze.orientation_valid);

        for (group, slot) in groups.iter_mut().zip(&mut self.images) {
            let foci = frame.views[group.views.clone()].iter().map(|view| {
                let looking = gaze.map(|gaze| view.pose.inverse().rotate(gaze.pose.forward()));
                Focus { fov: view.fov, center: looking.map_or(Vec3::NEG_Z, Vec3::from) }
            });
            let foci: ArrayVec<_, MAX_VIEWS> = foci.collect();
            let extent = group.color.extent().map(|side| side.div_ceil(texel));
            let layers = if capabilities.layered_shading_rate { foci.len() } else { 1 };
            slot.take_if(|image| {
                image.texture.extent() != extent || image.foci.len() != foci.len()
            });
            let image = match slot {
                Some(image) => image,
                None => {
                    let usage = ImageUsage::COPY_DST;
                    let descriptor =
                        TextureDescriptor::new("shading rates", Format::R8Uint, extent, usage)
                            .layers(layers as u32)
                            .kind(TextureKind::ShadingRate);
                    let texture = encoder.device().create_texture(&descriptor)?;
                    slot.insert(RateImage { texture, drawn: [0; 2], foci: foci.clone() })
                }
            };

            let has_moved = foci.iter().zip(&image.foci).any(|(new, old)| !new.is_near(old));
            if has_moved || image.drawn != group.rect.extent {
                profiling::scope!("rpi shading rates");
                let share = texel as f32 / Vec2::from(group.rect.extent.map(|side| side as f32));
                // Views that must share a layer get the finest rate that any of them needs.
                for (layer, sharing) in (0..).zip(foci.chunks(foci.len() / layers)) {
                    self.rates.clear();
                    self.rates.resize((extent[0] * extent[1]) as usize, FOUR_BY_FOUR);
                    for focus in sharing {
                        focus.sharpen(&mut self.rates, extent[0] as usize, share, rings);
                    }
                    encoder.write_texture(&image.texture, layer, 0, &self.rates)?;
                }
                (image.drawn, image.foci) = (group.rect.extent, foci);
            }
            group.foveation = Some(image.texture.clone());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 40;

    /// The middle of the texels at full rate, as a share of the view from its top left.
    fn sharp_spot(center: Vec3) -> Vec2 {
        let [left, right, down, up] = [-1.5f32, 0.5, -1.2, 0.8].map(f32::atan);
        let focus = Focus { fov: Fov { left, right, down, up }, center: center.normalize() };
        let mut rates = [FOUR_BY_FOUR; SIDE * SIDE];
        focus.sharpen(&mut rates, SIDE, Vec2::splat(1.0 / SIDE as f32), [10.0, 40.0]);
        assert!(rates.contains(&TWO_BY_TWO) && rates.contains(&FOUR_BY_FOUR));
        let sharp = (0..rates.len()).filter(|&index| rates[index] == FULL_RATE);
        let places =
            sharp.map(|index| Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5);
        places.clone().sum::<Vec2>() / (places.count() * SIDE) as f32
    }

    #[test]
    fn the_sharp_spot_is_on_the_optical_axis_or_the_gaze_and_not_mid_image() {
        assert!(sharp_spot(Vec3::NEG_Z).abs_diff_eq(Vec2::new(0.75, 0.4), 0.01));
        assert!(sharp_spot(Vec3::new(-0.5, -0.4, -1.0)).abs_diff_eq(Vec2::new(0.5, 0.6), 0.02));
    }
}
