//! A thin GPU layer over Vulkan and Direct3D 12, made for XR frames.
//!
//! - **Two objects.** A [`Device`] makes resources, on any thread. Its one [`Encoder`] records and
//!   submits. Resources are handles that may be dropped at any time: each is destroyed once the
//!   GPU has finished with it.
//! - **No barriers to write.** The encoder knows each image's state, batches the transitions before
//!   a pass, and hands XR's images back in the state that they came in.
//! - **A steady frame is cheap.** It allocates nothing, hashes nothing and writes no descriptor.
//!   [`Memory::PerFrame`] buffers stay mapped, and can be rewritten between [`Encoder::finish`] and
//!   [`Encoder::submit`] to latch poses late.
//! - **An unchanged frame is not recorded again.** On Vulkan, a submission that equals one of its
//!   frame slot's last eight reuses its command buffer, so keep what changes in buffers. It may have
//!   512 commands, 8 KiB of constants, no copies and no density map. Making any GPU object starts
//!   the count again.
//! - **One set of shaders.** They are WGSL, with +Y up in clip space and depth from 0 to 1. A pass
//!   draws a view to each layer of its attachments: by multiview on Vulkan, and by instancing on
//!   Direct3D 12.
//! - **Direct3D 12** needs feature level 11.0, and has no shading rates or half floats. It has run
//!   only under Wine, whose shader compiler lacks `arrayLength` and reads of `read_write` buffers.
//! - **The floor is Quest 2:** Vulkan 1.1 with `VK_KHR_create_renderpass2`. What lies above it is
//!   in [`Capabilities`].
//! - **Calls and shaders are checked.** A wrong argument is an [`Error::Invalid`] that names the
//!   resource. A shader or an index that reads out of bounds gets some other value of the same
//!   resource, or zero; [`DeviceDescriptor::trust_shaders`] does without that. There are no indirect
//!   draws. The driver, and the XR provider that a device is joined to, are trusted.
//!
//! ```
//! use rhi::*;
//!
//! // Pass `Some(xr)` to make the device that a headset needs.
//! let (device, mut encoder) = open(&DeviceDescriptor::new("Example", GraphicsApi::Vulkan), None)?;
//! let usage = ImageUsage::COLOR_TARGET | ImageUsage::COPY_SRC;
//! let eyes = TextureDescriptor::new("eyes", Format::Rgba8Unorm, [1, 1], usage).layers(2);
//! let eyes = device.create_texture(&eyes)?;
//! let pass = RenderPassDescriptor::new("views").color(Attachment::new(&eyes, Load::Discard));
//!
//! let shader = device.create_shader("example", "
//!     @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
//!         return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
//!     }
//!     @fragment fn tint(@builtin(view_index) view: u32) -> @location(0) vec4f {
//!         return vec4f(f32(view), 0, 0, 1);
//!     }")?;
//! let pipeline = RenderPipelineDescriptor::new("tint", &shader, "cover", pass.layout());
//! let pipeline = device.create_render_pipeline(&pipeline.fragment("tint"))?;
//!
//! encoder.begin_frame()?;
//! let mut pass = encoder.render_pass(&pass)?;
//! pass.set_pipeline(&pipeline);
//! pass.draw(0..3, 0..1);
//! drop(pass);
//! let right_eye = encoder.read_texture(Region::new(&eyes).layer(1))?;
//! encoder.submit()?;
//! assert_eq!(encoder.wait_for(right_eye)?, [255, 0, 0, 255]);
//! # Ok::<(), Error>(())
//! ```
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]

#[macro_use]
mod error;

mod backend;
mod binding;
mod buffer;
mod descriptors;
mod device;
#[cfg(windows)]
mod dx12;
mod encoder;
mod format;
#[cfg(all(test, not(windows)))]
#[path = "dx12/hlsl/mod.rs"]
#[expect(dead_code, reason = "off Windows only its tests use it")]
mod hlsl;
mod lifetime;
mod limits;
mod pipeline;
mod pipeline_cache;
mod reuse;
mod shader;
mod stage;
mod surface;
mod texture;
mod validation;
mod vertex;
mod vulkan;

pub use binding::{BindGroup, Sampler};
pub use buffer::Buffer;
pub use descriptors::*;
pub use device::{Device, open};
pub use encoder::{
    ComputePass, Counters, Encoder, FrameTimings, Profiling, Readback, RenderPass, ScopeTiming,
};
pub use error::{Error, Result};
pub use pipeline::{ComputePipeline, RenderPipeline};
pub use shader::Shader;
pub use surface::{Surface, Window};
pub use texture::Texture;
pub use validation::Validation;
pub use xr_interface::{Format, GraphicsApi, ImageUsage, Rect};

/// How many frames the CPU may have begun before the oldest must be finished on the GPU.
pub const FRAMES_IN_FLIGHT: usize = 3;

/// What the offset of a [`Binding::DynamicUniform`] must be a multiple of.
pub const UNIFORM_ALIGNMENT: u32 = 256;
