//! The Vulkan backend.
//!
//! `SAFETY` comments here lean on two facts. The front end has checked every argument, and keeps
//! every object alive until the GPU has finished with it. And each object holds [`Shared`], so the
//! device outlives it.

mod adapter;
mod binding;
mod commands;
mod convert;
mod copies;
mod debug;
mod device;
mod encoder;
mod instance;
mod pass;
mod pipeline;
mod pipeline_cache;
mod queries;
mod queue;
mod recorder;
mod resource;
mod surface;
mod view_flush;

pub(crate) use device::open;

use crate::{Error, Result};
use ash::{prelude::VkResult, vk};
use device::Shared;
use std::sync::{Arc, atomic::Ordering};

trait Check<T> {
    /// Names the call in its error.
    fn check(self, call: &str) -> Result<T>;
}

impl<T> Check<T> for VkResult<T> {
    fn check(self, call: &str) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            vk::Result::ERROR_SURFACE_LOST_KHR => Error::SurfaceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory
            }
            _ => Error::Failed(format!("{call} failed with {code:?}")),
        })
    }
}

trait Destroy: vk::Handle + Copy {
    /// # Safety
    /// The handle is `shared`'s, and nothing uses it again.
    unsafe fn destroy(self, shared: &Shared);
}

macro_rules! destroyed_by {
    ($($type:ident: $table:ident.$call:ident,)*) => {$(
        impl Destroy for vk::$type {
            unsafe fn destroy(self, shared: &Shared) {
                // SAFETY: The caller's promise.
                unsafe { shared.$table.$call(self, None) }
            }
        }
    )*};
}

destroyed_by! {
    Buffer: raw.destroy_buffer,
    CommandPool: raw.destroy_command_pool,
    DescriptorPool: raw.destroy_descriptor_pool,
    DescriptorSetLayout: raw.destroy_descriptor_set_layout,
    Fence: raw.destroy_fence,
    Framebuffer: raw.destroy_framebuffer,
    Image: raw.destroy_image,
    ImageView: raw.destroy_image_view,
    Pipeline: raw.destroy_pipeline,
    PipelineLayout: raw.destroy_pipeline_layout,
    QueryPool: raw.destroy_query_pool,
    RenderPass: raw.destroy_render_pass,
    Sampler: raw.destroy_sampler,
    Semaphore: raw.destroy_semaphore,
    ShaderModule: raw.destroy_shader_module,
    SurfaceKHR: surfaces.destroy_surface,
    SwapchainKHR: swapchains.destroy_swapchain,
}

/// A handle that is destroyed when dropped.
struct Object<T: Destroy> {
    handle: T,
    shared: Arc<Shared>,
}

impl<T: Destroy> Object<T> {
    fn new(shared: &Arc<Shared>, created: VkResult<T>, call: &str) -> Result<Self> {
        shared.note_new_handle();
        Ok(Self { handle: created.check(call)?, shared: shared.clone() })
    }

    fn named(self, name: &str) -> Self {
        self.shared.set_name(self.handle, name);
        self
    }
}

impl Shared {
    /// It changes whenever a handle may have come to mean another object.
    fn objects_made(&self) -> u64 {
        self.objects_made.load(Ordering::Relaxed)
    }

    fn note_new_handle(&self) {
        self.objects_made.fetch_add(1, Ordering::Relaxed);
    }
}

impl<T: Destroy> Drop for Object<T> {
    fn drop(&mut self) {
        // SAFETY: This is the handle's one owner, and is dropped after the GPU's last use.
        unsafe { self.handle.destroy(&self.shared) }
    }
}
