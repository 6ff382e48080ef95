//! Render passes and framebuffers. A frame has a handful, so they are found by a linear search.

use super::{Object, Shared, commands::Command, convert, recorder::Recorder, resource::View};
use crate::{
    Attachment, Load, PassLayout, Rect, RenderPassDescriptor, Result, TextureKind, backend::State,
};
use ash::vk;
use std::sync::{Arc, Weak};

/// Colour, depth, foveation, and the two resolves. Those come last, so that passes with and without
/// them number the rest alike and share pipelines.
const MAX_ATTACHMENTS: usize = 5;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Operations {
    load: vk::AttachmentLoadOp,
    store: vk::AttachmentStoreOp,
    resolve: bool,
}

impl Operations {
    fn of<T>(attachment: &Option<Attachment<T>>) -> Self {
        let Some(Attachment { load, store, resolve, .. }) = attachment else {
            return Self::default();
        };
        Self {
            load: match load {
                Load::Keep => vk::AttachmentLoadOp::LOAD,
                Load::Clear(_) => vk::AttachmentLoadOp::CLEAR,
                Load::Discard => vk::AttachmentLoadOp::DONT_CARE,
            },
            store: if *store {
                vk::AttachmentStoreOp::STORE
            } else {
                vk::AttachmentStoreOp::DONT_CARE
            },
            resolve: resolve.is_some(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    layout: PassLayout,
    color: Operations,
    depth: Operations,
}

impl Key {
    /// Loads and stores do not affect compatibility. But Mesa's turnip compiles pipelines for no
    /// density map if this pass loads or stores a multisampled attachment.
    pub(super) fn compatible_with(layout: PassLayout) -> Self {
        let (load, store) = (vk::AttachmentLoadOp::DONT_CARE, vk::AttachmentStoreOp::DONT_CARE);
        let neither = Operations { load, store, resolve: false };
        Self { layout, color: neither, depth: neither }
    }
}

#[cold]
pub(super) fn create(shared: &Arc<Shared>, key: &Key) -> Result<Object<vk::RenderPass>> {
    let PassLayout { color, depth, samples, views, foveation } = key.layout;
    let mut attachments = Vec::new();
    let mut attach = |format, state, samples, operations: Operations| {
        let layout = convert::state(state).0;
        let index = attachments.len() as u32;
        attachments.push(
            vk::AttachmentDescription2::default()
                .format(convert::format(format))
                .samples(vk::SampleCountFlags::from_raw(samples))
                .load_op(operations.load)
                .store_op(operations.store)
                .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
                .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE)
                .initial_layout(layout)
                .final_layout(layout),
        );
        vk::AttachmentReference2::default().attachment(index).layout(layout)
    };
    let read = Operations { store: vk::AttachmentStoreOp::DONT_CARE, ..Operations::default() };
    let written = Operations { load: vk::AttachmentLoadOp::DONT_CARE, ..Operations::default() };
    let color_target = color.map(|format| attach(format, State::ColorTarget, samples, key.color));
    let depth_target = depth.map(|format| attach(format, State::DepthTarget, samples, key.depth));
    let foveation = foveation.map(|kind| match kind {
        TextureKind::DensityMap => {
            (kind, attach(crate::Format::Rg8Unorm, State::DensityMap, 1, read))
        }
        TextureKind::ShadingRate => {
            (kind, attach(crate::Format::R8Uint, State::ShadingRate, 1, read))
        }
        TextureKind::Plain | TextureKind::Transient => unreachable!("the front end refuses it"),
    });
    let color_resolve = color
        .filter(|_| key.color.resolve)
        .map(|format| attach(format, State::ColorTarget, 1, written));
    let depth_resolve = depth
        .filter(|_| key.depth.resolve)
        .map(|format| attach(format, State::DepthTarget, 1, written));

    let view_mask = if views > 1 { (1 << views) - 1 } else { 0 };
    let mut subpass = vk::SubpassDescription2::default().view_mask(view_mask);
    if let Some(target) = &color_resolve {
        subpass = subpass.resolve_attachments(std::slice::from_ref(target));
    }
    subpass = subpass.color_attachments(color_target.as_slice());
    if let Some(target) = &depth_target {
        subpass = subpass.depth_stencil_attachment(target);
    }
    let mut sample_zero = vk::SubpassDescriptionDepthStencilResolve::default()
        .depth_resolve_mode(vk::ResolveModeFlags::SAMPLE_ZERO)
        .stencil_resolve_mode(vk::ResolveModeFlags::SAMPLE_ZERO);
    if let Some(target) = &depth_resolve {
        sample_zero = sample_zero.depth_stencil_resolve_attachment(target);
        subpass = subpass.push_next(&mut sample_zero);
    }

    let mut info = vk::RenderPassCreateInfo2::default();
    let (mut rates, mut density);
    match &foveation {
        Some((TextureKind::DensityMap, map)) => {
            let map = vk::AttachmentReference { attachment: map.attachment, layout: map.layout };
            density = vk::RenderPassFragmentDensityMapCreateInfoEXT::default()
                .fragment_density_map_attachment(map);
            info = info.push_next(&mut density);
        }
        Some((_, map)) => {
            let side = shared.adapter.capabilities.shading_rate_texel.unwrap_or_default();
            rates = vk::FragmentShadingRateAttachmentInfoKHR::default()
                .fragment_shading_rate_attachment(map)
                .shading_rate_attachment_texel_size(vk::Extent2D { width: side, height: side });
            subpass = subpass.push_next(&mut rates);
        }
        None => {}
    }
    let (subpasses, dependencies, correlated) = ([subpass], dependencies(), [view_mask]);
    info = info.attachments(&attachments).subpasses(&subpasses).dependencies(&dependencies);
    if views > 1 {
        info = info.correlated_view_masks(&correlated);
    }
    // SAFETY: The device has each feature that the key asks for.
    let created = unsafe { shared.render_passes.create_render_pass2(&info, None) };
    Object::new(shared, created, "vkCreateRenderPass2KHR")
}

/// Orders a pass after the attachment writes before it, so that a frame needs no barrier command.
/// The second lets a runtime that waits on the depth stages see a depth resolve too.
fn dependencies() -> [vk::SubpassDependency2<'static>; 2] {
    let (_, stages, accesses) = convert::state(State::DepthTarget);
    let writes =
        vk::AccessFlags::COLOR_ATTACHMENT_WRITE | vk::AccessFlags::DEPTH_STENCIL_ATTACHMENT_WRITE;
    [(vk::SUBPASS_EXTERNAL, 0), (0, vk::SUBPASS_EXTERNAL)].map(|(from, to)| {
        vk::SubpassDependency2::default()
            .src_subpass(from)
            .dst_subpass(to)
            .src_stage_mask(stages)
            .dst_stage_mask(stages)
            .src_access_mask(writes)
            .dst_access_mask(accesses)
    })
}

struct Framebuffer {
    /// The address of each attachment's `life`, which `lives` keeps from being used again.
    ids: [usize; MAX_ATTACHMENTS],
    pass: vk::RenderPass,
    lives: Vec<Weak<()>>,
    object: Object<vk::Framebuffer>,
}

#[derive(Default)]
pub(super) struct Passes {
    framebuffers: Vec<Framebuffer>,
    passes: Vec<(Key, Object<vk::RenderPass>)>,
}

impl Passes {
    /// Destroys the framebuffers of destroyed views, which the GPU has therefore finished with.
    pub(super) fn prune(&mut self) {
        self.framebuffers.retain(|it| it.lives.iter().all(|life| life.strong_count() > 0));
    }

    pub(super) fn begin(
        &mut self,
        shared: &Arc<Shared>,
        recorder: &mut Recorder,
        descriptor: &RenderPassDescriptor,
        layout: &PassLayout,
        area: Rect,
    ) -> Result<()> {
        let RenderPassDescriptor { color, depth, .. } = descriptor;
        let key =
            Key { layout: *layout, color: Operations::of(color), depth: Operations::of(depth) };
        let pass = match self.passes.iter().find(|(other, _)| *other == key) {
            Some((_, pass)) => pass.handle,
            None => self.passes.push_mut((key, create(shared, &key)?)).1.handle,
        };
        let framebuffer = self.framebuffer(shared, pass, descriptor)?;

        let mut clears = [[0.0f32; 4]; 2];
        if let Some(Attachment { load: Load::Clear(value), .. }) = color {
            clears[0] = *value;
        }
        if let Some(Attachment { load: Load::Clear(value), .. }) = depth {
            clears[usize::from(color.is_some())][0] = *value;
        }
        // The driver may read a density map while it records, and would then miss a later change.
        if key.layout.foveation == Some(TextureKind::DensityMap) {
            recorder.forgo_reuse();
        }
        let command = Command::BeginPass(pass, framebuffer, area);
        recorder.push_with(command, bytemuck::bytes_of(&clears));
        Ok(())
    }

    fn framebuffer(
        &mut self,
        shared: &Arc<Shared>,
        pass: vk::RenderPass,
        descriptor: &RenderPassDescriptor,
    ) -> Result<vk::Framebuffer> {
        let [color, color_resolve, depth, depth_resolve] = descriptor.targets();
        let views = [color, depth, descriptor.foveation, color_resolve, depth_resolve]
            .map(|it| it.map(View::of));
        let ids = views.map(|view| view.map_or(0, |view| Arc::as_ptr(&view.life).addr()));
        if let Some(found) = self.framebuffers.iter().find(|it| it.ids == ids && it.pass == pass) {
            return Ok(found.object.handle);
        }
        self.create_framebuffer(shared, pass, descriptor, views, ids)
    }

    #[cold]
    fn create_framebuffer(
        &mut self,
        shared: &Arc<Shared>,
        pass: vk::RenderPass,
        descriptor: &RenderPassDescriptor,
        views: [Option<&View>; MAX_ATTACHMENTS],
        ids: [usize; MAX_ATTACHMENTS],
    ) -> Result<vk::Framebuffer> {
        self.prune();
        let handles: Vec<_> = views.iter().flatten().map(|view| view.handle()).collect();
        let [mut width, mut height] = descriptor.shared_extent();
        // Shading rates need only cover the area, but Vulkan wants them to cover the framebuffer.
        if let (Some(rates), Some(texel)) =
            (descriptor.foveation, shared.adapter.capabilities.shading_rate_texel)
        {
            (width, height) =
                (width.min(rates.extent()[0] * texel), height.min(rates.extent()[1] * texel));
        }
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass)
            .attachments(&handles)
            .width(width)
            .height(height)
            .layers(1);
        // SAFETY: The views are in the pass's order, and are at least this large.
        let created = unsafe { shared.raw.create_framebuffer(&info, None) };
        let object = Object::new(shared, created, "vkCreateFramebuffer")?.named(descriptor.name);
        let lives = views.iter().flatten().map(|view| Arc::downgrade(&view.life)).collect();
        Ok(self.framebuffers.push_mut(Framebuffer { ids, pass, lives, object }).object.handle)
    }
}
