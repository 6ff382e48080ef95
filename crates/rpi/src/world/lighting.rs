//! The block that `lighting.wgsl` reads, and the box that the shadow map covers.

use crate::{Cone, PointLight, Result, Scene, Sky, Sun};
use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use rhi::{Buffer, BufferDescriptor, BufferUsage, Device, Encoder, Memory};
use xr_interface::Pose;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Block {
    shadow_from_world: Mat4,
    to_sun: Vec3,
    shadow_texel: f32,
    sun: [f32; 3],
    light_count: u32,
    zenith: [f32; 3],
    clouds: f32,
    horizon: [f32; 3],
    haze: f32,
    ground: Vec4,
    ambient: [Vec4; 3],
    lights: [[Vec4; 3]; PointLight::MAX],
}

pub(crate) struct Lighting {
    buffer: Buffer,
    shadow_size: Option<[u32; 2]>,
}

impl Lighting {
    pub(super) fn new(device: &Device, shadow_size: Option<[u32; 2]>) -> Result<Self> {
        let size = size_of::<Block>() as u64;
        let descriptor =
            BufferDescriptor::new("lighting", size, BufferUsage::UNIFORM, Memory::PerFrame);
        Ok(Self { buffer: device.create_buffer(&descriptor)?, shadow_size })
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Writes the frame's lighting. Returns the matrix to the shadow map's clip space, if any.
    pub(super) fn update(
        &self,
        encoder: &mut Encoder,
        scene: &Scene,
        head: Pose,
    ) -> Result<Option<Mat4>> {
        let Scene { sun, sky, .. } = scene;
        let to_sun = Vec3::from(sun.direction).normalize_or(Vec3::Y);
        let shadows = self.shadow_size.map(|size| shadow_box(sun, to_sun, head, size));
        let (shadow_from_world, shadow_texel) = shadows.unwrap_or_default();
        let mut lights = [[Vec4::ZERO; 3]; PointLight::MAX];
        for (slot, light) in lights.iter_mut().zip(&scene.lights) {
            let falloff = light.range.max(1e-3).powi(-2);
            let cone = light.cone.map_or(Vec4::W, |Cone { direction, angles }| {
                let [inner, outer] = angles.map(f32::cos);
                (-Vec3::from(direction).normalize_or_zero()).extend(-outer)
                    / (inner - outer).max(1e-3)
            });
            let position = Vec3::from(light.position).extend(falloff);
            *slot = [position, Vec3::from(light.color).extend(0.0), cone];
        }
        let block = Block {
            shadow_from_world,
            to_sun,
            shadow_texel,
            sun: sun.color,
            light_count: scene.lights.len().min(PointLight::MAX) as u32,
            zenith: sky.zenith,
            clouds: sky.clouds,
            horizon: sky.horizon,
            haze: sky.haze,
            ground: Vec3::from(sky.ground).extend(0.0),
            ambient: ambient_terms(sky),
            lights,
        };
        encoder.write(&self.buffer, 0, &[block])?;
        Ok(shadows.map(|shadows| shadows.0))
    }
}

/// The powers of a normal's height y in `mix(ground, above, 0.55 + 0.45 y)`, where `above` is
/// `mix(zenith, horizon, 0.55 - 0.2 y)`.
fn ambient_terms(sky: &Sky) -> [Vec4; 3] {
    let [ground, zenith, horizon] = [sky.ground, sky.zenith, sky.horizon].map(Vec3::from);
    let (level, slope) = (zenith.lerp(horizon, 0.55) - ground, -0.2 * (horizon - zenith));
    [ground + 0.55 * level, 0.45 * level + 0.55 * slope, 0.45 * slope].map(|it| it.extend(0.0))
}

/// The matrix to a box along the sunlight, with depth 1 towards the sun, and the side of a texel.
fn shadow_box(sun: &Sun, to_sun: Vec3, head: Pose, size: [u32; 2]) -> (Mat4, f32) {
    let distance = sun.shadow_distance.max(1e-3);
    let radius = 0.75 * distance;
    let (across, up) = to_sun.any_orthonormal_pair();
    let light_from_world = Mat3::from_cols(across, up, to_sun).transpose();
    let center = Vec3::from(head.position) + Vec3::from(head.forward()) * (distance - radius);
    let center = light_from_world * center;

    // Moving by whole texels keeps the edges of shadows still while the head moves.
    let texel = 2.0 * radius / Vec2::from(size.map(|side| side as f32));
    let center = ((center.truncate() / texel).round() * texel).extend(center.z);
    let matrix = Mat4::from_translation(Vec3::Z * 0.5)
        * Mat4::from_scale(Vec3::new(radius, radius, 8.0 * radius).recip())
        * Mat4::from_translation(-center)
        * Mat4::from_mat3(light_from_world);
    (matrix, texel.max_element())
}
