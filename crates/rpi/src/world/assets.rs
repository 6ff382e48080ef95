//! A scene's assets on the GPU.

use super::{Coverage, Variant, brdf};
use crate::{
    AlphaMode, Assets, Material, Mesh, Result, SkinWeights, Texture, Vertex, error::ensure,
};
use bytemuck::{Pod, Zeroable};
use glam::Vec3A;
use rhi::{
    BindGroup, Binding, BindingKind, Buffer, BufferUsage, Cull, Encoder, Format, ImageUsage,
    Sampler, SamplerDescriptor, TextureDescriptor, Wrap,
};
use std::{ops::Range, sync::Arc};

/// A material's factors, its sampler, the environment BRDF's table and its four textures.
pub(crate) const MATERIAL_GROUP: &[BindingKind] = {
    use BindingKind::{Sampler, Texture, Uniform};
    &[Uniform, Sampler, Texture, Texture, Texture, Texture, Texture]
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialBlock {
    base_color: [f32; 4],
    emissive: [f32; 3],
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    /// A bit for each texture that the material has.
    textures: u32,
    is_blended: u32,
}

/// Where a mesh lies in the shared buffers.
#[derive(Clone)]
pub(crate) struct Placement {
    pub indices: Range<u32>,
    pub vertices: Range<u32>,
    pub first_weight: u32,
}

/// All that culling and drawing need of a model.
pub(crate) struct Model {
    pub center: Vec3A,
    pub radius: f32,
    pub joint_count: usize,
    pub is_blended: bool,
    pub casts_shadow: bool,
    pub variant: Variant,
    pub material: u32,
    pub mesh: Placement,
}

/// Every mesh, so that a pass binds geometry once.
pub(crate) struct Geometry {
    pub vertices: Buffer,
    pub indices: Buffer,
    pub weights: Option<Buffer>,
}

/// What every material binds.
struct Common {
    sampler: Sampler,
    brdf: rhi::Texture,
    white: rhi::Texture,
}

#[derive(Default)]
pub(crate) struct GpuAssets {
    pub geometry: Option<Geometry>,
    /// Rises whenever `geometry` is replaced.
    pub geometry_revision: u64,
    pub materials: Vec<BindGroup>,
    /// Rises whenever `models` are replaced.
    pub models_revision: u64,
    pub models: Vec<Model>,
    source: Arc<Assets>,
    placements: Vec<Placement>,
    textures: Vec<rhi::Texture>,
    common: Option<Common>,
}

impl GpuAssets {
    pub(super) fn would_replace(&self, assets: &Arc<Assets>) -> bool {
        !self.models.is_empty() && !Arc::ptr_eq(&self.source, assets)
    }

    /// Tells the passes, which last saw `earlier`, that everything has changed.
    pub(super) fn revise_after(&mut self, earlier: &Self) {
        self.geometry_revision = earlier.geometry_revision + 1;
        self.models_revision = earlier.models_revision + 1;
    }

    /// Uploads what `assets` do not share with the last ones.
    pub(super) fn update(&mut self, encoder: &mut Encoder, assets: &Arc<Assets>) -> Result<()> {
        if Arc::ptr_eq(&self.source, assets) {
            return Ok(());
        }
        profiling::scope!("rpi upload assets");
        // Should this fail half way, the next frame starts from nothing.
        let old = std::mem::take(&mut self.source);
        let kept_textures = shared_prefix(&old.textures, &assets.textures);
        self.textures.truncate(kept_textures);
        for texture in &assets.textures[kept_textures..] {
            self.textures.push(upload_texture(encoder, texture)?);
        }

        self.materials.truncate(old.materials.len());
        for (index, material) in assets.materials.iter().enumerate() {
            let mut textures = material.textures().into_iter().flatten();
            let has_new_texture = textures.any(|texture| texture.0 as usize >= kept_textures);
            if has_new_texture || old.materials.get(index) != Some(material) {
                let group = self.upload_material(encoder, material)?;
                match self.materials.get_mut(index) {
                    Some(slot) => *slot = group,
                    None => self.materials.push(group),
                }
            }
        }
        self.materials.truncate(assets.materials.len());

        if shared_prefix(&old.meshes, &assets.meshes) < assets.meshes.len() {
            self.upload_meshes(encoder, &assets.meshes)?;
        }
        let models = assets.models.iter().map(|&(mesh, material)| {
            let placement = self.placements[mesh.0 as usize].clone();
            let (mesh, surface) =
                (&assets.meshes[mesh.0 as usize], &assets.materials[material.0 as usize]);
            let (center, radius) = mesh.bounds();
            Model {
                center: center.into(),
                radius,
                joint_count: mesh.joint_count,
                is_blended: surface.alpha == AlphaMode::Blend,
                casts_shadow: !matches!(surface.alpha, AlphaMode::Blend | AlphaMode::Hole),
                variant: Variant {
                    cull: if surface.double_sided { Cull::None } else { Cull::Back },
                    coverage: match surface.alpha {
                        AlphaMode::Opaque | AlphaMode::Blend => Coverage::Whole,
                        AlphaMode::Mask(_) => Coverage::Masked,
                        AlphaMode::Hole => Coverage::Hole,
                    },
                },
                material: material.0,
                mesh: placement,
            }
        });
        self.models = models.collect();
        self.models_revision += 1;
        self.source = assets.clone();
        Ok(())
    }

    fn upload_meshes(&mut self, encoder: &mut Encoder, meshes: &[Arc<Mesh>]) -> Result<()> {
        let (mut vertices, mut indices) = (Vec::<Vertex>::new(), Vec::<u32>::new());
        let mut weights = Vec::<SkinWeights>::new();
        self.placements.clear();
        for mesh in meshes {
            let first_weight = weights.len() as u32;
            weights.extend(&mesh.skin);
            self.placements.push(Placement {
                indices: append(&mut indices, &mesh.indices),
                vertices: append(&mut vertices, &mesh.vertices),
                first_weight,
            });
        }
        let usage = BufferUsage::VERTEX | BufferUsage::STORAGE;
        self.geometry = Some(Geometry {
            vertices: encoder.create_buffer_with("vertices", usage, &vertices)?,
            indices: encoder.create_buffer_with("indices", BufferUsage::INDEX, &indices)?,
            weights: (!weights.is_empty())
                .then(|| encoder.create_buffer_with("skin weights", BufferUsage::STORAGE, &weights))
                .transpose()?,
        });
        self.geometry_revision += 1;
        Ok(())
    }

    fn upload_material(&mut self, encoder: &mut Encoder, material: &Material) -> Result<BindGroup> {
        let common = match &mut self.common {
            Some(common) => common,
            empty => empty.insert(Common::new(encoder)?),
        };
        let textures = material.textures();
        let block = MaterialBlock {
            base_color: material.base_color,
            emissive: material.emissive,
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
            metallic: material.metallic,
            roughness: material.roughness,
            textures: (0..).zip(textures).map(|(bit, id)| u32::from(id.is_some()) << bit).sum(),
            is_blended: (material.alpha == AlphaMode::Blend).into(),
        };
        let buffer = encoder.create_buffer_with("material", BufferUsage::UNIFORM, &[block])?;
        let mut bindings = vec![
            Binding::Uniform(&buffer),
            Binding::Sampler(&common.sampler),
            Binding::Texture(&common.brdf),
        ];
        bindings.extend(textures.map(|id| {
            Binding::Texture(id.map_or(&common.white, |id| &self.textures[id.0 as usize]))
        }));
        Ok(encoder.device().create_bind_group("material", &bindings)?)
    }
}

impl Common {
    fn new(encoder: &mut Encoder) -> Result<Self> {
        let usage = ImageUsage::SAMPLED | ImageUsage::COPY_DST;
        let table = TextureDescriptor::new("BRDF", Format::Rg8Unorm, [brdf::SIDE; 2], usage);
        let brdf = encoder.device().create_texture(&table)?;
        encoder.write_texture(&brdf, 0, 0, &brdf::table())?;
        let sampler = SamplerDescriptor::default().wrap([Wrap::Repeat; 2]).anisotropy(4);
        Ok(Self {
            sampler: encoder.device().create_sampler(&sampler)?,
            brdf,
            white: upload_texture(encoder, &Texture::linear([1, 1], vec![255; 4])?)?,
        })
    }
}

pub(crate) fn upload_texture(encoder: &mut Encoder, texture: &Texture) -> Result<rhi::Texture> {
    let ([width, height], longest) = (texture.extent, encoder.device().capabilities().max_extent);
    ensure!(
        width.max(height) <= longest,
        "a texture is {width} x {height}, and this device allows {longest} a side"
    );
    let format = if texture.is_srgb { Format::Rgba8Srgb } else { Format::Rgba8Unorm };
    upload_with_mips(encoder, "material texture", format, texture.extent, &texture.rgba)
}

pub(crate) fn upload_with_mips(
    encoder: &mut Encoder,
    name: &str,
    format: Format,
    extent: [u32; 2],
    texels: &[u8],
) -> Result<rhi::Texture> {
    let usage = ImageUsage::SAMPLED | ImageUsage::COPY_SRC | ImageUsage::COPY_DST;
    let descriptor = TextureDescriptor::new(name, format, extent, usage).all_mips();
    let texture = encoder.device().create_texture(&descriptor)?;
    encoder.write_texture(&texture, 0, 0, texels)?;
    encoder.generate_mips(&texture)?;
    Ok(texture)
}

fn shared_prefix<T>(old: &[Arc<T>], new: &[Arc<T>]) -> usize {
    old.iter().zip(new).take_while(|(old, new)| Arc::ptr_eq(old, new)).count()
}

fn append<T: Copy>(list: &mut Vec<T>, items: &[T]) -> Range<u32> {
    let start = list.len() as u32;
    list.extend(items);
    start..list.len() as u32
}
