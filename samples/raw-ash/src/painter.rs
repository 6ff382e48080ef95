//! Framebuffers on the runtime's images, and the commands that paint them.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, Handle};
use xr_interface::{AcquiredImage, ImageChain, View, XRSystemInterface};

use crate::device::Device;

const SQUARE_CENTRE: [f32; 3] = [0.0, 1.5, -2.0];
const SQUARE_HALF_SIZE: f32 = 0.2;

pub(crate) struct Painter {
    targets: Vec<Target>,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    device: Arc<Device>,
}

/// What is made from one image, with the lease that keeps the image alive.
struct Target {
    pass: vk::RenderPass,
    view: vk::ImageView,
    framebuffer: vk::Framebuffer,
    chain: ImageChain,
    index: usize,
    device: Arc<Device>,
}

impl Painter {
    pub(crate) fn new(xr: &dyn XRSystemInterface) -> Result<Self> {
        let device = Device::new(xr)?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family);
        // SAFETY: the device has this queue family.
        let pool = unsafe { device.raw.create_command_pool(&info, None) }?;
        let mut painter = Self { targets: Vec::new(), pool, commands: Default::default(), device };
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
        // SAFETY: the pool is this device's.
        painter.commands =
            unsafe { painter.device.raw.allocate_command_buffers(&info.command_buffer_count(1)) }?
                [0];
        Ok(painter)
    }

    /// `paint` has waited for the GPU, so the leases can go at once.
    pub(crate) fn release_retired(&mut self) {
        self.targets.retain(|target| !target.chain.is_retiring());
    }

    /// Paints a view, and waits for the GPU. An engine would keep a fence for each frame in flight.
    pub(crate) fn paint(&mut self, image: &AcquiredImage, view: &View) -> Result<()> {
        let key = (image.chain().generation(), image.index());
        let known = self.targets.iter().find(|each| (each.chain.generation(), each.index) == key);
        let target = match known {
            Some(target) => target,
            None => self.targets.push_mut(Target::new(&self.device, image)?),
        };

        let color = |float32| vk::ClearValue { color: vk::ClearColorValue { float32 } };
        let [width, height] = view.rect.extent;
        let background = [color([0.0, 0.05, 0.5, 1.0])];
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(target.pass)
            .framebuffer(target.framebuffer)
            .render_area(vk::Extent2D { width, height }.into())
            .clear_values(&background);
        let red = vk::ClearAttachment::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .clear_value(color([1.0, 0.0, 0.0, 1.0]));

        let (device, commands) = (&self.device.raw, self.commands);
        // SAFETY: the last submission has finished, the image is acquired, and the square is inside it.
        unsafe {
            device.reset_command_pool(self.pool, Default::default())?;
            device.begin_command_buffer(commands, &Default::default())?;
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            if let Some(rect) = square_in(view) {
                let rect = vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 };
                device.cmd_clear_attachments(commands, &[red], &[rect]);
            }
            device.cmd_end_render_pass(commands);
            device.end_command_buffer(commands)?;

            let queue = device.get_device_queue(self.device.queue_family, 0);
            let buffers = [commands];
            let submit = vk::SubmitInfo::default().command_buffers(&buffers);
            device.queue_submit(queue, &[submit], vk::Fence::null())?;
            Ok(device.queue_wait_idle(queue)?)
        }
    }
}

/// The pixels that the square covers, if any.
fn square_in(view: &View) -> Option<vk::Rect2D> {
    let [x, y, z] = view.pose.inverse().transform_point(SQUARE_CENTRE);
    let [left, right, down, up] = view.fov.tangents();
    let edges = |centre: f32, first: f32, last: f32, pixels: u32| {
        let [a, b] = [centre - SQUARE_HALF_SIZE, centre + SQUARE_HALF_SIZE]
            .map(|edge| ((edge / -z - first) / (last - first)).clamp(0.0, 1.0) * pixels as f32)
            .map(|pixel| pixel as u32);
        (a.min(b) as i32, a.abs_diff(b))
    };
    let (x, width) = edges(x, left, right, view.rect.extent[0]);
    let (y, height) = edges(y, up, down, view.rect.extent[1]);
    let rect = vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } };
    (z < 0.0 && width > 0 && height > 0).then_some(rect)
}

impl Target {
    fn new(device: &Arc<Device>, acquired: &AcquiredImage) -> Result<Self> {
        let image = acquired.descriptor();
        let format = vk::Format::from_raw(image.format.vulkan());
        let mut target = Self {
            pass: vk::RenderPass::null(),
            view: vk::ImageView::null(),
            framebuffer: vk::Framebuffer::null(),
            chain: acquired.chain().clone(),
            index: acquired.index(),
            device: device.clone(),
        };

        // The image arrives in this layout, and must go back in it.
        let layout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
        let attachments = [vk::AttachmentDescription::default()
            .format(format)
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .initial_layout(layout)
            .final_layout(layout)];
        let color = [vk::AttachmentReference { attachment: 0, layout }];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&color)];
        let pass =
            vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        let whole = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        let view = vk::ImageViewCreateInfo::default()
            .image(vk::Image::from_raw(image.handle.0))
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(whole.level_count(1).layer_count(1));

        // SAFETY: the image is a live colour target of this device, with this format and extent.
        unsafe {
            target.pass = device.raw.create_render_pass(&pass, None)?;
            target.view = device.raw.create_image_view(&view, None)?;
            let framebuffer = vk::FramebufferCreateInfo::default()
                .render_pass(target.pass)
                .attachments(std::slice::from_ref(&target.view))
                .width(image.extent[0])
                .height(image.extent[1])
                .layers(1);
            target.framebuffer = device.raw.create_framebuffer(&framebuffer, None)?;
        }
        Ok(target)
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        // SAFETY: no submission outlives `paint`, and null handles are allowed.
        unsafe {
            self.device.raw.destroy_framebuffer(self.framebuffer, None);
            self.device.raw.destroy_image_view(self.view, None);
            self.device.raw.destroy_render_pass(self.pass, None);
        }
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        // SAFETY: no submission outlives `paint`.
        unsafe { self.device.raw.destroy_command_pool(self.pool, None) };
    }
}
