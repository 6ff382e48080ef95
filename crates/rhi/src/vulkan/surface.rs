//! The window. The CPU polls a fence for each acquired image, where it is usual to have the queue
//! wait on a semaphore: a slow display then never holds up the headset's work behind it.

use super::{Check, Object, Shared, convert, queue, resource};
use crate::{
    Error, Format, Pacing, Result, Window,
    backend::{self, Acquired, Raw},
};
use ash::{khr, vk};
use raw_window_handle::{RawDisplayHandle as Display, RawWindowHandle as Handle};
use std::{ffi::CStr, sync::Arc};

struct Target {
    surface: Object<vk::SurfaceKHR>,
    _window: Arc<dyn Window>,
}

/// Its images keep it alive, so it goes after the GPU's last use of them.
struct Swapchain {
    object: Object<vk::SwapchainKHR>,
    /// For each image, a semaphore that says that it is drawn.
    drawn: Vec<Object<vk::Semaphore>>,
    _target: Arc<Target>,
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // No fence says when a present has finished with its semaphore.
        let _ = self.object.shared.wait_idle();
    }
}

pub(super) struct Surface {
    shared: Arc<Shared>,
    format: Format,
    released: Arc<Object<vk::Fence>>,
    /// The acquired image, and whether the display has let go of it.
    image: Option<(u32, bool)>,
    swapchain: Option<Arc<Swapchain>>,
    target: Arc<Target>,
}

impl Surface {
    pub(super) fn new(shared: &Arc<Shared>, window: Arc<dyn Window>) -> Result<Self> {
        ensure!(
            shared.adapter.extensions.contains(&khr::swapchain::NAME),
            Unsupported,
            "the device was not opened for a window, or its driver cannot show one"
        );
        let surface = create_surface(shared, &*window)?;
        let (gpu, family) = (shared.adapter.raw, shared.adapter.queue_family);
        // SAFETY: The surface and the GPU are this instance's.
        let supported = unsafe {
            shared.surfaces.get_physical_device_surface_support(gpu, family, surface.handle)
        };
        let supported = supported.check("vkGetPhysicalDeviceSurfaceSupportKHR")?;
        ensure!(supported, Unsupported, "{} cannot show this window", shared.adapter.name);
        // SAFETY: As above, and the GPU supports the surface.
        let offered =
            unsafe { shared.surfaces.get_physical_device_surface_formats(gpu, surface.handle) }
                .check("vkGetPhysicalDeviceSurfaceFormatsKHR")?;
        let format = [Format::Bgra8Srgb, Format::Rgba8Srgb]
            .into_iter()
            .find(|&format| {
                offered.contains(&vk::SurfaceFormatKHR::default().format(convert::format(format)))
            })
            .ok_or_else(|| Error::Unsupported("the window has no 8-bit sRGB format".into()))?;
        Ok(Self {
            shared: shared.clone(),
            format,
            released: Arc::new(queue::fence(shared)?),
            image: None,
            swapchain: None,
            target: Arc::new(Target { surface, _window: window }),
        })
    }

    /// The semaphore that presenting the acquired image waits for.
    pub(super) fn drawn(&self) -> Option<vk::Semaphore> {
        Some(self.swapchain.as_ref()?.drawn[self.image?.0 as usize].handle)
    }

    /// Waits until the display has let go of the acquired image, if there is one, and says if it has.
    fn await_release(&mut self, timeout: u64) -> Result<bool> {
        let Some((_, released @ false)) = &mut self.image else { return Ok(true) };
        let (device, fence) = (&self.shared.raw, [self.released.handle]);
        // SAFETY: The acquire signals the fence, which is reset only after that.
        unsafe {
            match device.wait_for_fences(&fence, true, timeout) {
                Err(vk::Result::TIMEOUT) => return Ok(false),
                waited => waited.check("vkWaitForFences")?,
            }
            device.reset_fences(&fence).check("vkResetFences")?;
        }
        *released = true;
        Ok(true)
    }

    fn present_mode(&self, pacing: Pacing) -> Result<vk::PresentModeKHR> {
        let (gpu, surface) = (self.shared.adapter.raw, self.target.surface.handle);
        // SAFETY: The GPU supports the surface.
        let offered =
            unsafe { self.shared.surfaces.get_physical_device_surface_present_modes(gpu, surface) }
                .check("vkGetPhysicalDeviceSurfacePresentModesKHR")?;
        let unpaced = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
        let mode =
            unpaced.into_iter().find(|mode| pacing == Pacing::Never && offered.contains(mode));
        Ok(mode.unwrap_or(vk::PresentModeKHR::FIFO))
    }
}

impl backend::Surface for Surface {
    fn format(&self) -> Format {
        self.format
    }

    fn configure(
        &mut self,
        wanted: [u32; 2],
        pacing: Pacing,
    ) -> Result<Option<backend::Swapchain>> {
        if !self.await_release(timeout(pacing))? {
            return Ok(None);
        }
        let (shared, surface) = (&self.shared, self.target.surface.handle);
        // SAFETY: The GPU supports the surface.
        let limits = unsafe {
            shared.surfaces.get_physical_device_surface_capabilities(shared.adapter.raw, surface)
        }
        .check("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?;
        let (least, most) = (limits.min_image_extent, limits.max_image_extent);
        let width = wanted[0].max(least.width).min(most.width);
        let height = wanted[1].max(least.height).min(most.height);
        if width == 0 || height == 0 {
            return Ok(None);
        }
        let info = backend::Swapchain::info(self.format, [width, height]);
        let most_images =
            if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let opaque = limits.supported_composite_alpha.contains(vk::CompositeAlphaFlagsKHR::OPAQUE);
        let old = self.swapchain.take();
        let create = vk::SwapchainCreateInfoKHR::default()
            .surface(surface)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(convert::format(self.format))
            .image_extent(vk::Extent2D { width, height })
            .image_array_layers(1)
            .image_usage(convert::image_usage(info.usage, info.kind))
            .pre_transform(vk::SurfaceTransformFlagsKHR::IDENTITY)
            .composite_alpha(if opaque {
                vk::CompositeAlphaFlagsKHR::OPAQUE
            } else {
                vk::CompositeAlphaFlagsKHR::INHERIT
            })
            .present_mode(self.present_mode(pacing)?)
            .clipped(true)
            .old_swapchain(old.as_ref().map_or_else(Default::default, |old| old.object.handle));
        self.image = None;
        // SAFETY: Each value is one that the surface offers.
        let object = match unsafe { shared.swapchains.create_swapchain(&create, None) } {
            // The window changed again in the meantime.
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(None),
            created => Object::new(shared, created, "vkCreateSwapchainKHR")?,
        };
        // SAFETY: The swapchain is live.
        let images = unsafe { shared.swapchains.get_swapchain_images(object.handle) }
            .check("vkGetSwapchainImagesKHR")?;
        let semaphore = |_| {
            // SAFETY: It has no preconditions.
            let created = unsafe { shared.raw.create_semaphore(&Default::default(), None) };
            Object::new(shared, created, "vkCreateSemaphore")
        };
        let drawn = images.iter().map(semaphore).collect::<Result<_>>()?;
        let swapchain = self.swapchain.insert(Arc::new(Swapchain {
            object,
            drawn,
            _target: self.target.clone(),
        }));
        let wrap = |handle| {
            Box::new(resource::Image { handle, _owner: Box::new(swapchain.clone()) }) as Raw
        };
        Ok(Some(backend::Swapchain { info, images: images.into_iter().map(wrap).collect() }))
    }

    fn acquire(&mut self, pacing: Pacing) -> Result<Acquired> {
        let Some(swapchain) = &self.swapchain else { return Ok(Acquired::Outdated) };
        if self.image.is_none() {
            let (chain, fence) = (swapchain.object.handle, self.released.handle);
            // SAFETY: No image is acquired, and the fence is unsignalled.
            let acquired = unsafe {
                self.shared.swapchains.acquire_next_image(
                    chain,
                    timeout(pacing),
                    Default::default(),
                    fence,
                )
            };
            match acquired {
                Err(vk::Result::NOT_READY | vk::Result::TIMEOUT) => return Ok(Acquired::NotReady),
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(Acquired::Outdated),
                other => self.image = Some((other.check("vkAcquireNextImageKHR")?.0, false)),
            }
        }
        self.await_release(timeout(pacing))?;
        Ok(match self.image {
            Some((index, true)) => Acquired::Image(index as usize),
            _ => Acquired::NotReady,
        })
    }

    fn present(&mut self, _: Pacing) -> Result<bool> {
        let (Some(swapchain), Some((index, _))) = (&self.swapchain, self.image.take()) else {
            return Ok(false);
        };
        let (drawn, chain, index) =
            ([swapchain.drawn[index as usize].handle], [swapchain.object.handle], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(&chain)
            .image_indices(&index);
        // SAFETY: A submission leaves the image presentable and signals; the queue is locked.
        match unsafe { self.shared.swapchains.queue_present(*self.shared.queue.lock(), &info) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(false),
            // A suboptimal image still shows, and `Surface::resize` tells of a new size. Some
            // systems never stop saying it, which would remake the images in every frame.
            presented => presented.map(|_| true).check("vkQueuePresentKHR"),
        }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // A fence cannot be destroyed while an acquire may still signal it.
        if self.await_release(timeout(Pacing::Display)).is_ok_and(|is_released| !is_released) {
            log::warn!(
                "the display keeps an image of the window, so its GPU device is never freed"
            );
            std::mem::forget((self.released.clone(), self.swapchain.clone()));
        }
    }
}

fn timeout(pacing: Pacing) -> u64 {
    backend::patience(pacing).as_nanos() as u64
}

fn create_surface(shared: &Arc<Shared>, window: &dyn Window) -> Result<Object<vk::SurfaceKHR>> {
    let (entry, instance) = (&shared.instance.entry, &shared.instance.raw);
    let display = window.display_handle().map_err(backend::no_handle)?.as_raw();
    let handle = window.window_handle().map_err(backend::no_handle)?.as_raw();
    let has = |extension: &CStr| shared.instance.extensions.contains(&extension);
    // SAFETY: The platform's extension is enabled, and `Target` keeps the window alive.
    let created = unsafe {
        match (display, handle) {
            (Display::Xlib(display), Handle::Xlib(handle)) if has(khr::xlib_surface::NAME) => {
                let display = display.display.ok_or(Error::SurfaceLost)?.as_ptr();
                let info =
                    vk::XlibSurfaceCreateInfoKHR::default().dpy(display).window(handle.window);
                khr::xlib_surface::Instance::new(entry, instance).create_xlib_surface(&info, None)
            }
            (Display::Xcb(display), Handle::Xcb(handle)) if has(khr::xcb_surface::NAME) => {
                let connection = display.connection.ok_or(Error::SurfaceLost)?.as_ptr();
                let info = vk::XcbSurfaceCreateInfoKHR::default()
                    .connection(connection)
                    .window(handle.window.get());
                khr::xcb_surface::Instance::new(entry, instance).create_xcb_surface(&info, None)
            }
            (Display::Wayland(display), Handle::Wayland(handle))
                if has(khr::wayland_surface::NAME) =>
            {
                let info = vk::WaylandSurfaceCreateInfoKHR::default()
                    .display(display.display.as_ptr())
                    .surface(handle.surface.as_ptr());
                khr::wayland_surface::Instance::new(entry, instance)
                    .create_wayland_surface(&info, None)
            }
            (_, Handle::Win32(handle)) if has(khr::win32_surface::NAME) => {
                let module = handle.hinstance.ok_or(Error::SurfaceLost)?.get();
                let info = vk::Win32SurfaceCreateInfoKHR::default()
                    .hinstance(module)
                    .hwnd(handle.hwnd.get());
                khr::win32_surface::Instance::new(entry, instance).create_win32_surface(&info, None)
            }
            (_, Handle::AndroidNdk(handle)) if has(khr::android_surface::NAME) => {
                let info = vk::AndroidSurfaceCreateInfoKHR::default()
                    .window(handle.a_native_window.as_ptr());
                khr::android_surface::Instance::new(entry, instance)
                    .create_android_surface(&info, None)
            }
            _ => {
                return Err(Error::Unsupported(format!(
                    "Vulkan cannot show a window on {display:?}"
                )));
            }
        }
    };
    Object::new(shared, created, "creating the window's surface")
}
