//! Materials and their pictures. Each is read when it is first used.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;

use glam::{Affine2, Vec3};
use gltf::json::{self, Index, material::AlphaMode};
use image::ImageReader;
use rpi::{Assets, Material, MaterialId, Texture, TextureId};

use crate::document::{Document, known};
use crate::error::{Context, Error, Result, bail, ensure};

/// A material, and how its textures lie on a mesh.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    pub(crate) material: MaterialId,
    /// Which `TEXCOORD_n` it reads. A vertex has one set, so all its textures share that.
    pub(crate) uv_set: u32,
    pub(crate) uv_transform: Affine2,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Encoding {
    Srgb,
    Linear,
}

#[derive(Default)]
pub(crate) struct Materials {
    surfaces: HashMap<Option<usize>, Surface>,
    textures: HashMap<(usize, Encoding), TextureId>,
}

impl Materials {
    pub(crate) fn surface(
        &mut self,
        document: &Document,
        index: Option<Index<json::Material>>,
        assets: &mut Assets,
    ) -> Result<Surface> {
        let key = index.map(|index| index.value());
        if let Some(&surface) = self.surfaces.get(&key) {
            return Ok(surface);
        }
        let surface = match index {
            Some(index) => self
                .read(document, document.get("material", index)?, assets)
                .with_context(|| format!("material {index}"))?,
            None => self.read(document, &json::Material::default(), assets)?,
        };
        self.surfaces.insert(key, surface);
        Ok(surface)
    }

    fn read(
        &mut self,
        document: &Document,
        source: &json::Material,
        assets: &mut Assets,
    ) -> Result<Surface> {
        let pbr = &source.pbr_metallic_roughness;
        let mut material = factors(source)?;
        let mut texture = |index: Option<_>, encoding| {
            index.map(|index| self.texture(document, index, encoding, assets)).transpose()
        };
        let [color, finish, emissive] =
            [&pbr.base_color_texture, &pbr.metallic_roughness_texture, &source.emissive_texture]
                .map(Option::as_ref);
        let normal = source.normal_texture.as_ref();
        material.base_color_texture = texture(color.map(|info| info.index), Encoding::Srgb)?;
        material.emissive_texture = texture(emissive.map(|info| info.index), Encoding::Srgb)?;
        material.normal_texture = texture(normal.map(|info| info.index), Encoding::Linear)?;
        material.metallic_roughness_texture =
            texture(finish.map(|info| info.index), Encoding::Linear)?;
        if source.extensions.as_ref().is_some_and(|extensions| extensions.unlit.is_some()) {
            material = unlit(material);
        }

        let plain = (normal.map_or(0, |info| info.tex_coord), Affine2::IDENTITY);
        let (uv_set, uv_transform) = color.or(emissive).or(finish).map_or(plain, placement);
        Ok(Surface {
            material: assets.add_material(material).map_err(Error::damaged)?,
            uv_set,
            uv_transform,
        })
    }

    fn texture(
        &mut self,
        document: &Document,
        index: Index<json::Texture>,
        encoding: Encoding,
        assets: &mut Assets,
    ) -> Result<TextureId> {
        let source = document.get("texture", index)?.source;
        ensure!(
            source.value() != u32::MAX as usize,
            Unsupported,
            "texture {index} has no PNG or JPEG source"
        );
        let key = (source.value(), encoding);
        if let Some(&texture) = self.textures.get(&key) {
            return Ok(texture);
        }
        let texture = decode(document, document.get("image", source)?, encoding);
        let texture = assets.add_texture(texture.with_context(|| format!("image {source}"))?);
        self.textures.insert(key, texture);
        Ok(texture)
    }
}

fn factors(source: &json::Material) -> Result<Material> {
    let pbr = &source.pbr_metallic_roughness;
    let strength = source.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
    let strength = strength.map_or(1.0, |strength| strength.emissive_strength.0);
    let mut material = Material::new([1.0; 3], pbr.metallic_factor.0, pbr.roughness_factor.0);
    material.base_color = pbr.base_color_factor.0;
    material.emissive = (Vec3::from(source.emissive_factor.0) * strength).into();
    material.double_sided = source.double_sided;
    material.alpha = match known("alphaMode", source.alpha_mode)? {
        AlphaMode::Opaque => rpi::AlphaMode::Opaque,
        AlphaMode::Mask => rpi::AlphaMode::Mask(source.alpha_cutoff.unwrap_or_default().0),
        AlphaMode::Blend => rpi::AlphaMode::Blend,
    };
    let mut numbers = material.base_color.iter().chain(&material.emissive);
    ensure!(numbers.all(|number| number.is_finite()), "one of its colours is not finite");
    Ok(material)
}

/// A black surface that gives off the base colour.
fn unlit(mut material: Material) -> Material {
    let [red, green, blue, alpha] = material.base_color;
    material.emissive = [red, green, blue];
    material.emissive_texture = material.base_color_texture;
    material.base_color = [0.0, 0.0, 0.0, alpha];
    (material.metallic, material.roughness) = (1.0, 1.0);
    material
}

fn placement(info: &json::texture::Info) -> (u32, Affine2) {
    match info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref()) {
        Some(moved) => {
            let (scale, offset) = (moved.scale.0.into(), moved.offset.0.into());
            let transform = Affine2::from_scale_angle_translation(scale, -moved.rotation.0, offset);
            (moved.tex_coord.unwrap_or(info.tex_coord), transform)
        }
        None => (info.tex_coord, Affine2::IDENTITY),
    }
}

fn decode(document: &Document, image: &json::Image, encoding: Encoding) -> Result<Texture> {
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => Cow::Borrowed(document.view(view)?.0),
        (None, Some(uri)) => Cow::Owned(document.fetch(uri)?),
        (None, None) => bail!("it has neither a uri nor a bufferView"),
    };
    let reader = || ImageReader::new(Cursor::new(&*bytes)).with_guessed_format().map_err(Error::io);
    let damaged = |error| Error::damaged(format_args!("it is not a sound PNG or JPEG: {error}"));
    let extent: [u32; 2] = reader()?.into_dimensions().map_err(damaged)?.into();
    let ([width, height], most) = (extent, Texture::MAX_SIDE);
    ensure!(
        width.max(height) <= most,
        TooLarge,
        "it is {width} x {height}, and a side may be up to {most}"
    );
    document.limits.decoded_bytes.spend_on::<[u8; 4]>(width as usize * height as usize)?;

    let rgba = reader()?.decode().map_err(damaged)?.into_rgba8().into_raw();
    let texture = match encoding {
        Encoding::Srgb => Texture::srgb(extent, rgba),
        Encoding::Linear => Texture::linear(extent, rgba),
    };
    texture.map_err(Error::damaged)
}
