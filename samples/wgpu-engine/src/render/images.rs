//! The runtime's images as wgpu textures.

use ash::vk::{self, Handle};
use wgpu::hal::{self, api::Vulkan};
use wgpu::{TextureFormat, TextureUsages, TextureUses};
use xr_interface::{AcquiredImage, Format, ImageChain, ImageDescriptor, ImageState, ImageUsage};

use super::device::Gpu;

pub(super) const COLOR_FORMATS: [Format; 2] = [Format::Rgba8Srgb, Format::Bgra8Srgb];
pub(super) const DEPTH_FORMATS: [Format; 2] = [Format::Depth32Float, Format::Depth16Unorm];

const DEPTH_TARGET: TextureUses = TextureUses::DEPTH_WRITE.union(TextureUses::STENCIL_WRITE);

/// Each usage as XR, wgpu and wgpu's backend name it.
const USAGES: [(ImageUsage, TextureUsages, TextureUses); 5] = [
    (ImageUsage::COLOR_TARGET, TextureUsages::RENDER_ATTACHMENT, TextureUses::COLOR_TARGET),
    (ImageUsage::DEPTH_TARGET, TextureUsages::RENDER_ATTACHMENT, DEPTH_TARGET),
    (ImageUsage::COPY_SRC, TextureUsages::COPY_SRC, TextureUses::COPY_SRC),
    (ImageUsage::COPY_DST, TextureUsages::COPY_DST, TextureUses::COPY_DST),
    (ImageUsage::SAMPLED, TextureUsages::TEXTURE_BINDING, TextureUses::RESOURCE),
];

/// The chains seen so far, each with a view of every image.
#[derive(Default)]
pub(super) struct Adopted(Vec<(ImageChain, Vec<wgpu::TextureView>)>);

impl Adopted {
    pub(super) fn view(&mut self, gpu: &Gpu, image: &AcquiredImage) -> wgpu::TextureView {
        let chain = image.chain();
        let known = self.0.iter().position(|(known, _)| known.generation() == chain.generation());
        let index = known.unwrap_or_else(|| {
            let views = chain.images().iter().map(|image| adopt(gpu, chain, image)).collect();
            self.0.push((chain.clone(), views));
            self.0.len() - 1
        });
        self.0[index].1[image.index()].clone()
    }

    /// Gives back the chains that `unwanted` picks.
    pub(super) fn release(&mut self, gpu: &Gpu, unwanted: impl Fn(&ImageChain) -> bool) {
        let count = self.0.len();
        self.0.retain(|(chain, _)| !unwanted(chain));
        if self.0.len() < count {
            // wgpu holds on to a texture until it sees that the GPU has finished with it.
            gpu.wait_until_idle();
        }
    }
}

/// Puts an image in the state that the runtime wants it back in.
///
/// wgpu leaves a texture in the layout of its last use: a mirrored image as a copy's source, and a
/// depth image with no stencil in a layout whose stencil is read-only.
pub(super) fn prepare_release(
    encoder: &mut wgpu::CommandEncoder,
    image: &AcquiredImage,
    view: &wgpu::TextureView,
) {
    let state = release_state(image.descriptor());
    let transition = wgpu::TextureTransition { texture: view.texture(), selector: None, state };
    encoder.transition_resources(std::iter::empty(), std::iter::once(transition));
}

fn release_state(image: &ImageDescriptor) -> TextureUses {
    match image.release_state {
        ImageState::DepthTarget => DEPTH_TARGET,
        _ => TextureUses::COLOR_TARGET,
    }
}

/// How wgpu would describe an image like this one.
pub(super) fn describe(image: &ImageDescriptor) -> wgpu::TextureDescriptor<'static> {
    let [width, height] = image.extent;
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: image.layers },
        mip_level_count: 1,
        sample_count: image.samples,
        dimension: wgpu::TextureDimension::D2,
        format: match image.format {
            Format::Rgba8Srgb => TextureFormat::Rgba8UnormSrgb,
            Format::Bgra8Srgb => TextureFormat::Bgra8UnormSrgb,
            Format::Depth32Float => TextureFormat::Depth32Float,
            Format::Depth16Unorm => TextureFormat::Depth16Unorm,
            other => unreachable!("{other:?} was not asked for"),
        },
        usage: usages(image).map(|&(_, usage, _)| usage).collect(),
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn usages(
    image: &ImageDescriptor,
) -> impl Iterator<Item = &'static (ImageUsage, TextureUsages, TextureUses)> {
    USAGES.iter().filter(|(usage, ..)| image.usage.contains(*usage))
}

fn adopt(gpu: &Gpu, chain: &ImageChain, image: &ImageDescriptor) -> wgpu::TextureView {
    let descriptor = describe(image);
    let hal_descriptor = hal::TextureDescriptor {
        label: None,
        size: descriptor.size,
        mip_level_count: 1,
        sample_count: descriptor.sample_count,
        dimension: descriptor.dimension,
        format: descriptor.format,
        usage: usages(image).map(|&(.., uses)| uses).collect(),
        memory_flags: hal::MemoryFlags::empty(),
        texture_binding_view_dimension: None,
        view_formats: Vec::new(),
    };
    // With a callback wgpu leaves the image's destruction to its owner, and the lease inside it
    // makes XR wait for just as long as wgpu uses the image.
    let lease = chain.clone();
    let on_drop = Box::new(move || drop(lease));

    // SAFETY: the image was made on this device as `image` says, the lease keeps it alive, and it
    // is used only while acquired, when it starts in its release state.
    let texture = unsafe {
        let device = gpu.device.as_hal::<Vulkan>().expect("XR's device is a Vulkan one");
        let raw = device.texture_from_raw(
            vk::Image::from_raw(image.handle.0),
            &hal_descriptor,
            Some(on_drop),
            hal::vulkan::TextureMemory::External,
        );
        gpu.device.create_texture_from_hal::<Vulkan>(raw, &descriptor, release_state(image), false)
    };
    texture.create_view(&Default::default())
}

/// A texture of the engine's own, which is made again when another kind is asked for.
#[derive(Default)]
pub(super) struct Scratch(Option<(ImageDescriptor, wgpu::TextureView)>);

impl Scratch {
    pub(super) fn like(&mut self, gpu: &Gpu, image: ImageDescriptor) -> wgpu::TextureView {
        self.0.take_if(|(made_like, _)| *made_like != image);
        let create = || gpu.device.create_texture(&describe(&image));
        self.0.get_or_insert_with(|| (image, create().create_view(&Default::default()))).1.clone()
    }

    pub(super) fn current(&self) -> Option<&wgpu::TextureView> {
        self.0.as_ref().map(|(_, view)| view)
    }
}
