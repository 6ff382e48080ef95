//! A device's limits on bindings and shaders. To pass one is undefined behaviour in either API.

use crate::{BindingKind, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The bytes of one binding.
    pub(crate) uniform_size: u32,
    pub(crate) storage_size: u32,
    /// The bindings of one pipeline, over all of its groups.
    pub(crate) uniforms: u32,
    pub(crate) dynamic_uniforms: u32,
    pub(crate) storage_buffers: u32,
    pub(crate) textures: u32,
    pub(crate) samplers: u32,
    pub(crate) resources: u32,
    /// The `@location`s of a vertex's attributes, and of the values between stages.
    pub(crate) attributes: u32,
    pub(crate) varyings: u32,
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) workgroup_invocations: u32,
    pub(crate) workgroup_memory: u32,
}

impl Limits {
    pub(crate) fn check_bindings(
        &self,
        name: &str,
        kinds: impl Iterator<Item = BindingKind> + Clone,
    ) -> Result<()> {
        use BindingKind::*;
        let classes: [(&[BindingKind], _, _); 6] = [
            (&[Uniform, DynamicUniform], self.uniforms, "uniform buffers"),
            (&[DynamicUniform], self.dynamic_uniforms, "dynamic uniforms"),
            (&[Storage, StorageMut], self.storage_buffers, "storage buffers"),
            (&[Texture], self.textures, "textures"),
            (&[Sampler], self.samplers, "samplers"),
            (&[Uniform, DynamicUniform, Storage, StorageMut, Texture], self.resources, "resources"),
        ];
        for (class, most, what) in classes {
            let count = kinds.clone().filter(|kind| class.contains(kind)).count();
            ensure!(
                count <= most as usize,
                Unsupported,
                "`{name}` binds {count} {what}, and this device allows {most}"
            );
        }
        Ok(())
    }
}
