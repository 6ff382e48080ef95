//! A scene's assets on the GPU.

use super::{Variant, brdf};
use crate::{AlphaMode, Assets, Material, Mesh, Result, Texture, Vertex, error::ensure};
use bytemuck::{Pod, Zeroable};
use glam::Vec3A;
use rhi::{
    BindGroup, Binding, BindingKind, Buffer, BufferUsage, Encoder, Format, ImageUsage, Sampler,
    SamplerDescriptor, TextureDescriptor, Topology,
};
use std::{ops::Range, sync::Arc};

/// A material's factors, the environment BRDF's table, and its four textures with their samplers.
pub(crate) const MATERIAL_GROUP: &[BindingKind] = {
    use BindingKind::{Sampler, Texture, Uniform};
    &[Uniform, Texture, Texture, Sampler, Texture, Sampler, Texture, Sampler, Texture, Sampler]
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialBlock {
    base_color: [f32; 4],
    emissive: [f32; 3],
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    padding: u32,
}

/// Where a mesh lies in the shared buffers.
#[derive(Clone)]
pub(crate) struct Placement {
    pub indices: Range<u32>,
    pub vertices: Range<u32>,
    /// Where its skin's sets, and then its morph targets, start in [`Geometry::deformers`].
    pub first_deformer: u32,
}

/// All that culling and drawing need of a model.
pub(crate) struct Model {
    pub center: Vec3A,
    pub radius: f32,
    pub joint_count: usize,
    pub skin_sets: u32,
    /// By morph target: the farthest that it moves any vertex.
    pub target_reach: Box<[f32]>,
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
    /// Skin weights and morph deltas, each as two vectors.
    pub deformers: Option<Buffer>,
}

/// What every material binds.
struct Common {
    brdf: rhi::Texture,
    white: (rhi::Texture, Sampler),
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
    textures: Vec<(rhi::Texture, Sampler)>,
    samplers: Vec<(SamplerDescriptor, Sampler)>,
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
            let sampler = self.sampler(encoder, texture.sampler)?;
            self.textures.push((upload_texture(encoder, texture)?, sampler));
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
            let is_blended = matches!(surface.alpha, AlphaMode::Blend | AlphaMode::Fade);
            let is_solid = mesh.topology == Topology::Triangles;
            Model {
                center: center.into(),
                radius,
                joint_count: mesh.joint_count,
                skin_sets: mesh.skin.len() as u32,
                target_reach: mesh.target_reach[..].into(),
                is_blended,
                casts_shadow: is_solid && !is_blended && surface.alpha != AlphaMode::Hole,
                variant: Variant::new(mesh.topology, surface),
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
        let mut deformers = Vec::<[u32; 8]>::new();
        self.placements.clear();
        for mesh in meshes {
            let first_deformer = deformers.len() as u32;
            deformers
                .extend(mesh.skin.iter().flatten().map(|&set| bytemuck::cast::<_, [u32; 8]>(set)));
            deformers.extend(mesh.targets.iter().flatten().map(|delta| {
                let vectors = [delta.position, delta.normal].map(|[x, y, z]| [x, y, z, 0.0]);
                bytemuck::cast::<_, [u32; 8]>(vectors)
            }));
            self.placements.push(Placement {
                indices: append(&mut indices, &mesh.indices),
                vertices: append(&mut vertices, &mesh.vertices),
                first_deformer,
            });
        }
        let usage = BufferUsage::VERTEX | BufferUsage::STORAGE;
        self.geometry = Some(Geometry {
            vertices: encoder.create_buffer_with("vertices", usage, &vertices)?,
            indices: encoder.create_buffer_with("indices", BufferUsage::INDEX, &indices)?,
            deformers: (!deformers.is_empty())
                .then(|| encoder.create_buffer_with("deformers", BufferUsage::STORAGE, &deformers))
                .transpose()?,
        });
        self.geometry_revision += 1;
        Ok(())
    }

    /// A device allows few samplers, so textures share those that are alike.
    fn sampler(&mut self, encoder: &Encoder, descriptor: SamplerDescriptor) -> Result<Sampler> {
        if let Some((_, sampler)) = self.samplers.iter().find(|known| known.0 == descriptor) {
            return Ok(sampler.clone());
        }
        let sampler = encoder.device().create_sampler(&descriptor)?;
        Ok(self.samplers.push_mut((descriptor, sampler)).1.clone())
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
            normal_scale: material.normal_scale,
            padding: 0,
        };
        let buffer = encoder.create_buffer_with("material", BufferUsage::UNIFORM, &[block])?;
        let mut bindings = vec![Binding::Uniform(&buffer), Binding::Texture(&common.brdf)];
        for id in textures {
            let (texture, sampler) = id.map_or(&common.white, |id| &self.textures[id.0 as usize]);
            bindings.extend([Binding::Texture(texture), Binding::Sampler(sampler)]);
        }
        Ok(encoder.device().create_bind_group("material", &bindings)?)
    }
}

impl Common {
    fn new(encoder: &mut Encoder) -> Result<Self> {
        let usage = ImageUsage::SAMPLED | ImageUsage::COPY_DST;
        let table = TextureDescriptor::new("BRDF", Format::Rg8Unorm, [brdf::SIDE; 2], usage);
        let brdf = encoder.device().create_texture(&table)?;
        encoder.write_texture(&brdf, 0, 0, &brdf::table())?;
        let white = Texture::linear([1, 1], vec![255; 4])?;
        let sampler = encoder.device().create_sampler(&white.sampler)?;
        Ok(Self { brdf, white: (upload_texture(encoder, &white)?, sampler) })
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
