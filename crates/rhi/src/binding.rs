use crate::{
    Binding, BindingKind, Buffer, BufferUsage, Device, FRAMES_IN_FLIGHT, ImageUsage, Result,
    SamplerDescriptor, Texture, UNIFORM_ALIGNMENT, backend::State, lifetime::Owned,
};
use std::sync::Arc;

const MAX_UNIFORM_SIZE: u64 = 64 << 10;

/// How a shader reads textures.
#[derive(Clone)]
pub struct Sampler(pub(crate) Arc<(Owned, SamplerDescriptor)>);

debug_by_name!(Sampler, 0.1);

pub(crate) struct Inner {
    pub(crate) raw: Owned,
    pub(crate) name: String,
    pub(crate) kinds: Vec<BindingKind>,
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
        let raw = self.make(|device| device.create_sampler(descriptor))?;
        Ok(Sampler(Arc::new((raw, *descriptor))))
    }

    /// Makes a bind group, for any pipeline whose group has the same kinds in the same order.
    pub fn create_bind_group(&self, name: &str, bindings: &[Binding]) -> Result<BindGroup> {
        ensure!(!bindings.is_empty(), "the bind group `{name}` is empty");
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
                    buffer.check(self, BufferUsage::STORAGE, 0, 4)?;
                    read_buffers.push(buffer.clone());
                }
                Binding::StorageMut(buffer) => {
                    buffer.check(self, BufferUsage::STORAGE, 0, 4)?;
                    ensure!(!buffer.is_per_frame(), "shaders cannot write per-frame {buffer:?}");
                    written_buffers.push(buffer.clone());
                }
                Binding::Texture(texture) => {
                    texture.check(self, ImageUsage::SAMPLED)?;
                    textures.push(texture.clone());
                }
                Binding::Sampler(sampler) => {
                    self.check_owns(&sampler.0.0, "sampler")?;
                    samplers.push(sampler.clone());
                }
            }
        }
        let per_frame = read_buffers.iter().any(Buffer::is_per_frame);
        let copies = if per_frame { FRAMES_IN_FLIGHT } else { 1 };
        Ok(BindGroup(Arc::new(Inner {
            raw: self.make(|device| device.create_bind_group(name, bindings, copies))?,
            name: name.to_owned(),
            kinds: bindings.iter().map(Binding::kind).collect(),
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
        buffer.check(self, BufferUsage::UNIFORM, 0, size)
    }
}
