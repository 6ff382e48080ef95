//! The runtime's images as wgpu textures.

use anyhow::{Context, Result};
use wgpu::hal::{self, api::Vulkan};
use xr_interface::{AcquiredImage, ImageDescriptor};

use super::{Gpu, formats, vulkan, wgpu};

/// An acquired image as a wgpu texture, for one frame.
///
/// Dropping it submits the transition to the state that the runtime expects, and destroys the
/// texture. A clone of the texture, a view or a bind group that is kept beyond that holds no lease,
/// and using it is a validation error of wgpu's.
#[derive(Debug)]
pub struct XRTexture {
    texture: wgpu::Texture,
    release_state: wgpu::TextureUses,
    is_restored: bool,
    image: AcquiredImage,
    gpu: Gpu,
}

impl Gpu {
    /// Makes a texture of an image from `begin_xr_view` or `begin_layer`. Its content is undefined,
    /// so clear or overwrite it. Fails if the image is another device's, or has been handed back.
    ///
    /// # Safety
    /// The result is dropped before the image is handed back, whether by `end_xr_view`, `end_layer`
    /// or the end of its frame. Until then the image is not adopted again.
    pub unsafe fn adopt(&self, image: &AcquiredImage) -> Result<XRTexture> {
        self.check(image)?;
        let descriptor = formats::describe(image.descriptor(), self.device().features())?;
        let release_state = formats::release_state(image.descriptor())?;
        // SAFETY: the image is of this device, and arrives in its release state. The result holds
        // its lease, and leaves that to the `Gpu` for as long as the GPU may use the image.
        let texture =
            unsafe { wrap(self.device(), image.descriptor(), &descriptor, release_state) }?;
        let (image, gpu) = (image.clone(), self.clone());
        Ok(XRTexture { texture, release_state, is_restored: false, image, gpu })
    }
}

/// # Safety
/// The image was made on `device` as both descriptors say, is in `state`, and outlives its use.
unsafe fn wrap(
    device: &wgpu::Device,
    image: &ImageDescriptor,
    descriptor: &wgpu::TextureDescriptor<'_>,
    state: wgpu::TextureUses,
) -> Result<wgpu::Texture> {
    unsafe fn from_hal<A: hal::Api>(
        device: &wgpu::Device,
        raw: A::Texture,
        descriptor: &wgpu::TextureDescriptor<'_>,
        state: wgpu::TextureUses,
    ) -> wgpu::Texture {
        // SAFETY: as for `wrap`.
        unsafe {
            by_version! {
                30 => device.create_texture_from_hal::<A>(raw, descriptor, state),
                31 => device.create_texture_from_hal::<A>(raw, descriptor, state, false),
            }
        }
    }

    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(windows)]
        if device.as_hal::<hal::api::Dx12>().is_some() {
            let raw = super::d3d12::texture(image, descriptor)?;
            return Ok(from_hal::<hal::api::Dx12>(device, raw, descriptor, state));
        }
        let backend = device.as_hal::<Vulkan>().context("not a Vulkan device")?;
        let raw = vulkan::texture(&backend, image, descriptor);
        Ok(from_hal::<Vulkan>(device, raw, descriptor, state))
    }
}

impl XRTexture {
    /// The texture, which has an array layer for each view of its group.
    pub fn texture(&self) -> &wgpu::Texture {
        &self.texture
    }

    /// A view of every layer, as a multiview pass needs.
    pub fn view(&self) -> wgpu::TextureView {
        self.texture.create_view(&Default::default())
    }

    /// A 2D view of one layer, for renderers that draw each view in a pass of its own.
    pub fn layer_view(&self, layer: u32) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    /// wgpu leaves a texture in the state of its last use: a mirrored image as a copy's source, and
    /// a depth image with no stencil in a layout whose stencil is read-only.
    ///
    /// It fails if the runtime has the image back, as when a later frame was begun meanwhile.
    pub(super) fn restore(&self, encoder: &mut wgpu::CommandEncoder) -> xr_interface::Result<()> {
        self.gpu.check(&self.image)?;
        let (texture, state) = (&self.texture, self.release_state);
        let transition = wgpu::TextureTransition { texture, selector: None, state };
        encoder.transition_resources(std::iter::empty(), std::iter::once(transition));
        Ok(())
    }

    /// Drops it with no submission of its own, since the last one held [`restore`](Self::restore).
    pub(super) fn drop_restored(mut self) {
        self.is_restored = true;
    }
}

impl Drop for XRTexture {
    fn drop(&mut self) {
        if !self.is_restored {
            let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
            if self.restore(&mut encoder).is_ok() {
                self.gpu.queue().submit([encoder.finish()]);
            }
        }
        self.texture.destroy();
        self.gpu.keep(self.image.chain());
    }
}

/// A texture of our own, which is made again when another kind is asked for.
#[derive(Default)]
pub(super) struct Scratch(Option<wgpu::TextureView>);

impl Scratch {
    /// Each one is always asked for with the same usage.
    pub(super) fn like(
        &mut self,
        gpu: &Gpu,
        wanted: &wgpu::TextureDescriptor,
    ) -> wgpu::TextureView {
        let kind = |texture: &wgpu::Texture| (texture.size(), texture.format());
        self.0.take_if(|view| kind(view.texture()) != (wanted.size, wanted.format));
        let create = || gpu.device().create_texture(wanted).create_view(&Default::default());
        self.0.get_or_insert_with(create).clone()
    }

    pub(super) fn current(&self) -> Option<&wgpu::TextureView> {
        self.0.as_ref()
    }
}
