//! Materials and their pictures. Each is read when it is first used.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;

use glam::{Affine2, Vec3};
use gltf::json::{
    self, Index,
    material::AlphaMode,
    texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode},
};
use image::ImageReader;
use rpi::{Assets, Filter, Material, MaterialId, Texture, TextureId, Wrap};
use serde::Deserialize;

use crate::document::{Document, known};
use crate::error::{Context, Error, Result, bail, ensure};

const PLAIN_COORDINATES: (u32, Affine2) = (0, Affine2::IDENTITY);

/// A material, and how its textures lie on a mesh.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    pub(crate) material: MaterialId,
    /// Which `TEXCOORD_n` it reads. A vertex has one set, so all its textures share that.
    pub(crate) uv_set: u32,
    pub(crate) uv_transform: Affine2,
}

/// An image, and how it is read.
type TextureKey = (usize, Encoding, [u8; 3]);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Encoding {
    Srgb,
    Linear,
}

#[derive(Default)]
pub(crate) struct Materials {
    surfaces: HashMap<(Option<usize>, bool), Surface>,
    textures: HashMap<TextureKey, TextureId>,
}

impl Materials {
    /// Points and lines with no normals cannot be lit, and get an unlit copy of their material.
    pub(crate) fn surface(
        &mut self,
        document: &Document,
        index: Option<Index<json::Material>>,
        can_be_lit: bool,
        assets: &mut Assets,
    ) -> Result<Surface> {
        let key = (index.map(|index| index.value()), can_be_lit);
        if let Some(&surface) = self.surfaces.get(&key) {
            return Ok(surface);
        }
        let (mut material, (uv_set, uv_transform)) = match index {
            Some(index) => {
                let source = document.get("material", index)?;
                let plain = &document.plain["materials"][index.value()];
                self.read(document, source, plain, assets)
                    .with_context(|| format!("material {index}"))?
            }
            None => (factors(&json::Material::default())?, PLAIN_COORDINATES),
        };
        material.unlit |= !can_be_lit;
        let material = assets.add_material(material).map_err(Error::damaged)?;
        Ok(*self.surfaces.entry(key).or_insert(Surface { material, uv_set, uv_transform }))
    }

    fn read(
        &mut self,
        document: &Document,
        source: &json::Material,
        plain: &serde_json::Value,
        assets: &mut Assets,
    ) -> Result<(Material, (u32, Affine2))> {
        let (pbr, mut material) = (&source.pbr_metallic_roughness, factors(source)?);
        // The schema's own type for it has no texture transform.
        let normal = Info::deserialize(&plain["normalTexture"]).ok();
        let slots = [
            (
                "baseColorTexture",
                &pbr.base_color_texture,
                &mut material.base_color_texture,
                Encoding::Srgb,
            ),
            (
                "emissiveTexture",
                &source.emissive_texture,
                &mut material.emissive_texture,
                Encoding::Srgb,
            ),
            (
                "metallicRoughnessTexture",
                &pbr.metallic_roughness_texture,
                &mut material.metallic_roughness_texture,
                Encoding::Linear,
            ),
            ("normalTexture", &normal, &mut material.normal_texture, Encoding::Linear),
        ];
        let mut coordinates = None;
        for (name, info, slot, encoding) in slots {
            let Some(info) = info else { continue };
            if *coordinates.get_or_insert(placement(info)) != placement(info) {
                document.omit(&format!("the separate texture coordinates of a {name}"));
            }
            *slot = self.texture(document, info.index, encoding, assets)?;
        }
        if source.occlusion_texture.is_some() {
            document.omit("its occlusionTexture");
        }
        Ok((material, coordinates.unwrap_or(PLAIN_COORDINATES)))
    }

    /// `None` if only an extension gives its image.
    fn texture(
        &mut self,
        document: &Document,
        index: Index<json::Texture>,
        encoding: Encoding,
        assets: &mut Assets,
    ) -> Result<Option<TextureId>> {
        let &json::Texture { source, sampler, .. } = document.get("texture", index)?;
        if source.value() == u32::MAX as usize {
            document.omit("its textures that have no PNG or JPEG source");
            return Ok(None);
        }
        let sampler = sampler.map(|sampler| document.get("sampler", sampler)).transpose()?;
        let (wrap, filter) = sampling(sampler.unwrap_or(&Sampler::default()))
            .with_context(|| format!("the sampler of texture {index}"))?;
        let shrinks =
            sampler.and_then(|it| it.min_filter).map(|it| known("minFilter", it)).transpose()?;
        let drawn = match filter {
            Filter::Nearest => MinFilter::NearestMipmapNearest,
            _ => MinFilter::LinearMipmapLinear,
        };
        if shrinks.is_some_and(|shrinks| shrinks != drawn) {
            document.omit("its minFilter, for which its magFilter and mip levels stand in");
        }
        let key = (source.value(), encoding, [wrap[0] as u8, wrap[1] as u8, filter as u8]);
        if let Some(&texture) = self.textures.get(&key) {
            return Ok(Some(texture));
        }
        let texture = decode(document, document.get("image", source)?, encoding);
        let texture = texture.with_context(|| format!("image {source}"))?;
        let texture = assets.add_texture(texture.with_wrap(wrap).with_filter(filter));
        self.textures.insert(key, texture);
        Ok(Some(texture))
    }
}

fn sampling(sampler: &Sampler) -> Result<([Wrap; 2], Filter)> {
    let wrap =
        [known("wrapS", sampler.wrap_s)?, known("wrapT", sampler.wrap_t)?].map(|mode| match mode {
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::Repeat => Wrap::Repeat,
        });
    let filter = match sampler.mag_filter.map(|filter| known("magFilter", filter)).transpose()? {
        Some(MagFilter::Nearest) => Filter::Nearest,
        Some(MagFilter::Linear) | None => Filter::Linear,
    };
    Ok((wrap, filter))
}

fn factors(source: &json::Material) -> Result<Material> {
    let pbr = &source.pbr_metallic_roughness;
    let strength = source.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
    let strength = strength.map_or(1.0, |strength| strength.emissive_strength.0);
    let mut material = Material::new([1.0; 3], pbr.metallic_factor.0, pbr.roughness_factor.0);
    material.base_color = pbr.base_color_factor.0;
    material.emissive = (Vec3::from(source.emissive_factor.0) * strength).into();
    material.normal_scale = source.normal_texture.as_ref().map_or(1.0, |texture| texture.scale);
    material.double_sided = source.double_sided;
    if source.extensions.as_ref().is_some_and(|extensions| extensions.unlit.is_some()) {
        (material.unlit, material.emissive) = (true, [0.0; 3]);
    }
    material.alpha = match known("alphaMode", source.alpha_mode)? {
        AlphaMode::Opaque => rpi::AlphaMode::Opaque,
        AlphaMode::Mask => rpi::AlphaMode::Mask(source.alpha_cutoff.unwrap_or_default().0),
        AlphaMode::Blend => rpi::AlphaMode::Fade,
    };
    let mut numbers = material.base_color.iter().chain(&material.emissive);
    ensure!(numbers.all(|number| number.is_finite()), "one of its colours is not finite");
    Ok(material)
}

fn placement(info: &Info) -> (u32, Affine2) {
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
