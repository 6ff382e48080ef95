use crate::{
    Binding, BindingKind, Buffer, BufferUsage, Device, FRAMES_IN_FLIGHT, Filter, ImageUsage,
    Result, SamplerDescriptor, Shape, Texture, UNIFORM_ALIGNMENT, backend::State, format::Texels,
    lifetime::Owned,
};
use std::sync::Arc;

const MAX_UNIFORM_SIZE: u64 = 64 << 10;
const MAX_ANISOTROPY: u32 = 16;

/// How a shader reads textures.
#[derive(Clone)]
pub struct Sampler(pub(crate) Arc<(Owned, SamplerDescriptor)>);

debug_by_name!(Sampler, 0.1);

/// A texture or a sampler, as a shader declares it or as a group holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opaque {
    Texture { shape: Shape, kind: naga::ScalarKind, depth: bool, multisampled: bool },
    Sampler { comparison: bool },
}

impl Opaque {
    fn of(binding: &Binding) -> Result<Option<Self>> {
        Ok(match binding {
            Binding::Texture(texture) => Some(Self::Texture {
                shape: texture.shape(),
                kind: Texels::of(texture.format())?.kind(),
                depth: texture.format().is_depth(),
                multisampled: texture.samples() > 1,
            }),
            Binding::Sampler(sampler) => {
                Some(Self::Sampler { comparison: sampler.0.1.compare.is_some() })
            }
            Binding::Uniform(_)
            | Binding::DynamicUniform(..)
            | Binding::Storage(_)
            | Binding::StorageMut(_) => None,
        })
    }

    /// Whether a shader that declares `declared` can be given this. Depth also reads as floats.
    pub(crate) fn serves(mut self, declared: Self) -> bool {
        if let (Self::Texture { depth, .. }, Self::Texture { depth: needed, .. }) =
            (&mut self, declared)
        {
            *depth &= needed;
        }
        self == declared
    }
}

pub(crate) struct Inner {
    pub(crate) raw: Owned,
    pub(crate) name: String,
    pub(crate) kinds: Vec<BindingKind>,
    /// By binding, or empty if it holds only buffers.
    pub(crate) opaque: Vec<Option<Opaque>>,
    /// By binding: a sampler that filters, or a texture that this device cannot filter.
    pub(crate) clashes: Vec<bool>,
    /// The largest offset of each dynamic uniform.
    max_offsets: Vec<u64>,
    textures: Vec<Texture>,
    pub(crate) read_buffers: Vec<Buffer>,
    pub(crate) written_buffers: Vec<Buffer>,
    _samplers: Vec<Sampler>,
}

/// The resources of one `@group`, which it keeps alive. Make it once, and not in each frame.
#[derive(Clone)]
pub struct BindGroup(pub(crate) Arc<Inner>);

debug_by_name!(BindGroup, 0.name);

impl BindGroup {
    /// Checks that the group can be set now, with these offsets.
    #[inline]
    pub(crate) fn check_ready(&self, offsets: &[u32]) -> Result<()> {
        let Inner { name, max_offsets, textures, .. } = &*self.0;
        let (given, needed) = (offsets.len(), max_offsets.len());
        ensure!(given == needed, "`{name}` takes {needed} dynamic offsets, not {given}");
        for (&offset, &most) in offsets.iter().zip(max_offsets) {
            ensure!(
                offset.is_multiple_of(UNIFORM_ALIGNMENT) && u64::from(offset) <= most,
                "the offset {offset} for `{name}` must be a multiple of {UNIFORM_ALIGNMENT}, \
                 and at most {most}"
            );
        }
        for texture in textures {
            let state = texture.0.image.state();
            ensure!(
                state == State::Sampled,
                "`{name}` samples `{}`, whose state is {state:?}",
                texture.name()
            );
        }
        Ok(())
    }
}

impl Device {
    /// Makes a sampler.
    pub fn create_sampler(&self, descriptor: &SamplerDescriptor) -> Result<Sampler> {
        let anisotropy = descriptor.anisotropy.min(MAX_ANISOTROPY);
        let descriptor = SamplerDescriptor { anisotropy, ..*descriptor };
        let mut samplers = self.0.samplers.lock();
        if let Some(sampler) = samplers.iter().find(|sampler| sampler.0.1 == descriptor) {
            return Ok(sampler.clone());
        }
        let raw = self.make(|device| device.create_sampler(&descriptor))?;
        Ok(samplers.push_mut(Sampler(Arc::new((raw, descriptor)))).clone())
    }

    /// Makes a bind group, for any pipeline whose group has the same kinds in the same order.
    pub fn create_bind_group(&self, name: &str, bindings: &[Binding]) -> Result<BindGroup> {
        ensure!(!bindings.is_empty(), "the bind group `{name}` is empty");
        self.0.adapter.limits.check_bindings(name, bindings.iter().map(Binding::kind))?;
        let (mut max_offsets, mut textures, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
        let (mut read_buffers, mut written_buffers) = (Vec::new(), Vec::new());
        for binding in bindings {
            match *binding {
                Binding::Uniform(buffer) => {
                    self.check_uniform(buffer, buffer.size())?;
                    read_buffers.push(buffer.clone());
                }
                Binding::DynamicUniform(buffer, size) => {
                    self.check_uniform(buffer, size.into())?;
                    max_offsets.push(buffer.size() - u64::from(size));
                    read_buffers.push(buffer.clone());
                }
                Binding::Storage(buffer) => {
                    self.check_storage(buffer)?;
                    read_buffers.push(buffer.clone());
                }
                Binding::StorageMut(buffer) => {
                    self.check_storage(buffer)?;
                    ensure!(!buffer.is_per_frame(), "shaders cannot write per-frame {buffer:?}");
                    written_buffers.push(buffer.clone());
                }
                Binding::Texture(texture) => {
                    texture.check_made_for(self, ImageUsage::SAMPLED)?;
                    textures.push(texture.clone());
                }
                Binding::Sampler(sampler) => {
                    self.check_owns(&sampler.0.0, "sampler")?;
                    samplers.push(sampler.clone());
                }
            }
        }
        let (mut opaque, mut clashes) = (Vec::new(), Vec::new());
        if !(textures.is_empty() && samplers.is_empty()) {
            opaque = bindings.iter().map(Opaque::of).collect::<Result<_>>()?;
            clashes.extend(bindings.iter().map(|binding| match binding {
                Binding::Texture(texture) => !self.0.raw.filters(texture.format()),
                Binding::Sampler(Sampler(sampler)) => {
                    sampler.1.filter == Filter::Linear && sampler.1.compare.is_none()
                }
                _ => false,
            }));
        }
        let per_frame = read_buffers.iter().any(Buffer::is_per_frame);
        let copies = if per_frame { FRAMES_IN_FLIGHT } else { 1 };
        Ok(BindGroup(Arc::new(Inner {
            raw: self.make(|device| device.create_bind_group(name, bindings, copies))?,
            name: name.to_owned(),
            kinds: bindings.iter().map(Binding::kind).collect(),
            opaque,
            clashes,
            max_offsets,
            textures,
            read_buffers,
            written_buffers,
            _samplers: samplers,
        })))
    }

    fn check_uniform(&self, buffer: &Buffer, size: u64) -> Result<()> {
        let fits = (1..=MAX_UNIFORM_SIZE).contains(&size);
        ensure!(fits, "a uniform binding holds 1 byte to 64 KiB, not {size} bytes of {buffer:?}");
        let most = self.0.adapter.limits.uniform_size;
        ensure!(
            size <= most.into(),
            Unsupported,
            "this device binds {most} bytes of a uniform, not {size} of {buffer:?}"
        );
        buffer.check(self, BufferUsage::UNIFORM, 0, size)
    }

    fn check_storage(&self, buffer: &Buffer) -> Result<()> {
        let (size, most) = (buffer.size(), self.0.adapter.limits.storage_size);
        ensure!(
            size <= most.into(),
            Unsupported,
            "this device binds {most} bytes of storage, not the {size} of {buffer:?}"
        );
        buffer.check(self, BufferUsage::STORAGE, 0, 4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DeviceDescriptor, GraphicsApi};

    #[test]
    fn no_number_of_samplers_passes_the_devices_limit() -> Result<()> {
        let (device, _) = crate::open(&DeviceDescriptor::new("test", GraphicsApi::Vulkan), None)?;
        for anisotropy in 0..5000 {
            device.create_sampler(&SamplerDescriptor { anisotropy, ..Default::default() })?;
        }
        assert_eq!(device.0.samplers.lock().len(), 17);
        Ok(())
    }
}
