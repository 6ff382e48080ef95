//! Just enough Vulkan to bind a session and fill its images.

use std::ptr::null;

use ash::vk::{self, Handle, ImageLayout as Layout};

use crate::frame::is_depth;
use crate::{Chain, Client, new, ok, xr};

/// Which Vulkan objects a client has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Graphics {
    /// A driver's, made through the runtime.
    Real,
    /// Whatever a simulator with no GPU hands out.
    MadeUp,
}

/// The handles of a graphics binding, on queue family 0.
#[derive(Default)]
pub struct Vulkan {
    instance: u64,
    /// The adapter that the runtime named.
    pub adapter: u64,
    device: u64,
    driver: Option<Driver>,
}

struct Driver {
    device: ash::Device,
    instance: ash::Instance,
    _entry: ash::Entry,
}

impl Client {
    /// Creates a Vulkan instance and device through `XR_KHR_vulkan_enable2`.
    pub fn create_device(&mut self, graphics: Graphics) {
        let (xr_instance, system_id) = (self.instance, self.system);
        ok!(
            self,
            GetVulkanGraphicsRequirements2KHR(
                xr_instance,
                system_id,
                &mut new!(GraphicsRequirementsVulkanKHR)
            )
        );
        // SAFETY: the system's Vulkan loader is safe to open.
        let entry = (graphics == Graphics::Real).then(|| unsafe { ash::Entry::load() }.unwrap());
        // SAFETY: the two crates spell the same C signature differently.
        let pfn_get_instance_proc_addr =
            entry.as_ref().map(|entry| unsafe {
                std::mem::transmute::<
                    vk::PFN_vkGetInstanceProcAddr,
                    xr::platform::VkGetInstanceProcAddr,
                >(entry.static_fn().get_instance_proc_addr)
            });
        let (mut instance, mut adapter, mut device, mut result) = (null(), null(), null(), 0);

        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let wanted = vk::InstanceCreateInfo::default().application_info(&application);
        let vulkan_create_info = (&raw const wanted).cast();
        let info = new!(VulkanInstanceCreateInfoKHR {
            system_id,
            pfn_get_instance_proc_addr,
            vulkan_create_info
        });
        ok!(self, CreateVulkanInstanceKHR(xr_instance, &info, &mut instance, &mut result));
        assert_eq!(result, 0);

        let info = new!(VulkanGraphicsDeviceGetInfoKHR { system_id, vulkan_instance: instance });
        ok!(self, GetVulkanGraphicsDevice2KHR(xr_instance, &info, &mut adapter));
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let wanted = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let info = new!(VulkanDeviceCreateInfoKHR {
            system_id,
            pfn_get_instance_proc_addr,
            vulkan_physical_device: adapter,
            vulkan_create_info: (&raw const wanted).cast(),
        });
        ok!(self, CreateVulkanDeviceKHR(xr_instance, &info, &mut device, &mut result));
        assert_eq!(result, 0);

        let [instance, adapter, device] = [instance, adapter, device].map(|handle| handle as u64);
        // SAFETY: the runtime has just made these through this loader.
        let driver = entry.map(|entry| unsafe {
            let instance = ash::Instance::load(entry.static_fn(), Handle::from_raw(instance));
            let device = ash::Device::load(instance.fp_v1_0(), Handle::from_raw(device));
            Driver { device, instance, _entry: entry }
        });
        self.vulkan = Vulkan { instance, adapter, device, driver };
    }
}

impl Vulkan {
    /// For `xrCreateSession`.
    pub fn binding(&self) -> xr::GraphicsBindingVulkanKHR {
        new!(GraphicsBindingVulkanKHR {
            instance: self.instance as _,
            physical_device: self.adapter as _,
            device: self.device as _,
        })
    }

    /// Waits until the GPU has nothing to do.
    pub fn wait_idle(&self) {
        if let Some(driver) = &self.driver {
            // SAFETY: tests use the device from one thread.
            unsafe { driver.device.device_wait_idle() }.unwrap();
        }
    }

    fn driver(&self) -> &Driver {
        self.driver.as_ref().expect("a real device")
    }

    /// The real device.
    pub fn device(&self) -> &ash::Device {
        &self.driver().device
    }

    /// Records commands, submits them and waits.
    pub fn run(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) {
        let pool = self.submit(record);
        self.wait_idle();
        // SAFETY: the queue is idle.
        unsafe { self.device().destroy_command_pool(pool, None) };
    }

    /// Records commands and submits them. The caller destroys their pool.
    pub fn submit(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> vk::CommandPool {
        let device = self.device();
        // SAFETY: everything used is made here.
        unsafe {
            let pool = device.create_command_pool(&Default::default(), None).unwrap();
            let one =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&one).unwrap();
            device.begin_command_buffer(commands[0], &Default::default()).unwrap();
            record(device, commands[0]);
            device.end_command_buffer(commands[0]).unwrap();
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            device
                .queue_submit(device.get_device_queue(0, 0), &[submit], vk::Fence::null())
                .unwrap();
            pool
        }
    }

    /// Takes a swapchain image to the layout for transfers, or back to the one that OpenXR wants.
    pub fn set_writable(&self, image: u64, chain: Chain, writable: bool) {
        let (aspect, resting) = aspect_and_layout(chain);
        let target = Layout::TRANSFER_DST_OPTIMAL;
        let (from, to) = if writable { (resting, target) } else { (target, resting) };
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1);
        let barrier = vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(Handle::from_raw(image))
            .subresource_range(range.layer_count(chain.info.array_size));
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: the command buffer is recording, and the image is the test's to use.
        self.run(|device, commands| unsafe {
            device.cmd_pipeline_barrier(
                commands,
                all,
                all,
                Default::default(),
                &[],
                &[],
                &[barrier],
            );
        });
    }

    pub(crate) fn upload(&self, image: u64, chain: Chain, bytes: &[u8]) {
        let Driver { device, instance, .. } = self.driver();
        let xr::SwapchainCreateInfo { width, height, array_size, .. } = chain.info;
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect_and_layout(chain).0);
        let region = vk::BufferImageCopy::default()
            .image_subresource(layers.layer_count(array_size))
            .image_extent(vk::Extent3D { width, height, depth: 1 });
        self.set_writable(image, chain, true);
        // SAFETY: the buffer is as long as `bytes`, and is destroyed once the queue is idle.
        unsafe {
            let info = vk::BufferCreateInfo::default().size(bytes.len() as u64);
            let buffer = device
                .create_buffer(&info.usage(vk::BufferUsageFlags::TRANSFER_SRC), None)
                .unwrap();
            let kinds =
                instance.get_physical_device_memory_properties(Handle::from_raw(self.adapter));
            let coherent = |kind: &vk::MemoryType| {
                kind.property_flags.contains(vk::MemoryPropertyFlags::HOST_COHERENT)
            };
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(device.get_buffer_memory_requirements(buffer).size)
                .memory_type_index(kinds.memory_types.iter().position(coherent).unwrap() as u32);
            let memory = device.allocate_memory(&info, None).unwrap();
            device.bind_buffer_memory(buffer, memory, 0).unwrap();
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
            mapped.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
            self.run(|_, commands| {
                let (image, layout) = (Handle::from_raw(image), Layout::TRANSFER_DST_OPTIMAL);
                device.cmd_copy_buffer_to_image(commands, buffer, image, layout, &[region]);
            });
            device.destroy_buffer(buffer, None);
            device.free_memory(memory, None);
        }
        self.set_writable(image, chain, false);
    }
}

fn aspect_and_layout(chain: Chain) -> (vk::ImageAspectFlags, Layout) {
    if is_depth(vk::Format::from_raw(chain.info.format as i32)) {
        (vk::ImageAspectFlags::DEPTH, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
    } else {
        (vk::ImageAspectFlags::COLOR, Layout::COLOR_ATTACHMENT_OPTIMAL)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // SAFETY: the client has destroyed its session, and nothing else uses these.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
