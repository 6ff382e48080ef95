//! Textures made from noise. Each repeats without a seam.

use anyhow::Result;
use glam::{Vec2, Vec3};
use rpi::{Material, Texture, TextureId};

use crate::noise::{clouds, ramp};
use crate::set::Set;
use crate::shape::bytes;

/// A square of samples of some function of the texture coordinates.
struct Field<T> {
    side: usize,
    values: Vec<T>,
}

impl<T: Copy> Field<T> {
    fn new(side: usize, value: impl Fn(Vec2) -> T) -> Self {
        let uv = |index| Vec2::new((index % side) as f32, (index / side) as f32) / side as f32;
        Self { side, values: (0..side * side).map(uv).map(value).collect() }
    }

    /// `color` gives sRGB.
    fn colors(&self, set: &mut Set, color: impl Fn(T) -> Vec3) -> Result<TextureId> {
        let rgba = self.values.iter().flat_map(|&value| bytes(color(value))).collect();
        Ok(set.assets().add_texture(Texture::srgb([self.side as u32; 2], rgba)?))
    }
}

impl Field<f32> {
    /// The normal map of these heights. `depth` is a height of 1 against the texture's side.
    fn normals(&self, set: &mut Set, depth: f32) -> Result<TextureId> {
        let side = self.side;
        let height = |x: usize, y: usize| self.values[y % side * side + x % side];
        let rgba = (0..side * side).flat_map(|index| {
            let (x, y) = (index % side, index / side);
            let rise = Vec2::new(height(x, y) - height(x + 1, y), height(x, y + 1) - height(x, y));
            bytes((rise * depth * side as f32).extend(1.0).normalize() * 0.5 + 0.5)
        });
        let texture = Texture::linear([side as u32; 2], rgba.collect())?;
        Ok(set.assets().add_texture(texture))
    }
}

/// Pale, pitted stone, for vertices to colour.
pub(super) fn stone(set: &mut Set) -> Result<Material> {
    let grain = Field::new(256, |uv| 0.6 * clouds(uv, 5, 3) + 0.4 * clouds(uv, 40, 2));
    let mut material = Material::new([1.0; 3], 0.0, 0.62);
    material.base_color_texture =
        Some(grain.colors(set, |grain| Vec3::splat(0.82 + 0.24 * grain))?);
    material.normal_texture = Some(grain.normals(set, 0.008)?);
    Ok(material)
}

pub(super) fn water(set: &mut Set) -> Result<Material> {
    let mut material = Material::new([0.015, 0.24, 0.46], 0.8, 0.38);
    material.normal_texture = Some(Field::new(128, |uv| clouds(uv, 6, 3)).normals(set, 0.028)?);
    Ok(material)
}

/// White with patches of red and a few of black.
pub(super) fn koi(set: &mut Set) -> Result<Material> {
    let skin = Field::new(96, |uv| {
        let red = ramp(0.47, 0.5, clouds(uv + Vec2::new(0.1, 0.3), 4, 2));
        let black = ramp(0.78, 0.8, clouds(uv, 7, 1));
        let patched = Vec3::new(0.98, 0.95, 0.9).lerp(Vec3::new(0.95, 0.26, 0.05), red);
        patched.lerp(Vec3::splat(0.14), black)
    });
    let mut material = Material::new([1.0; 3], 0.0, 0.3);
    material.base_color_texture = Some(skin.colors(set, |color| color)?);
    material.emissive = [0.18; 3];
    material.emissive_texture = material.base_color_texture;
    material.double_sided = true;
    Ok(material)
}
