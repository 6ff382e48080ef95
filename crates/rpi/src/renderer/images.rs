//! The images that passes hand to each other. Each is made when a frame first draws to it.

use super::stage::{Conditions, StagePlan};
use crate::{
    Result,
    graph::{Node, OUTPUT, Plan, Resource},
};
use rhi::{
    BindGroup, Binding, Buffer, Compare, Device, Format, ImageUsage, Sampler, SamplerDescriptor,
    Shape, Texture, TextureDescriptor, TextureKind,
};

/// How many frames a set of view images outlives its last use, in case it is only taking turns.
const GRACE_FRAMES: u64 = 4;

/// What decides the images of a group of views. Groups that are alike take turns with one set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ViewShape {
    pub extent: [u32; 2],
    pub layers: u32,
    pub color: Format,
    /// The format of the runtime's depth images, which the submitted image must have too.
    pub submitted_depth: Option<Format>,
    pub is_subsampled: bool,
}

struct ViewSet {
    shape: ViewShape,
    last_used: u64,
    /// By image: the single-sampled texture and the multisampled one.
    textures: Vec<[Option<Texture>; 2]>,
    /// Depth for passes that have none, to hold the hidden area.
    mask_depth: Option<Texture>,
    /// By pass: group 1.
    inputs: Vec<Option<BindGroup>>,
    /// By stage.
    stages: Vec<Option<StagePlan>>,
}

pub(super) struct Images {
    device: Device,
    samples: u32,
    /// By image: those with a size of their own.
    shared: Vec<Option<Texture>>,
    sets: Vec<ViewSet>,
    current: usize,
    samplers: Option<[Sampler; 2]>,
}

impl Images {
    pub(super) fn new(device: &Device, plan: &Plan, samples: u32) -> Self {
        let shared = vec![None; plan.images.len()];
        Self {
            device: device.clone(),
            samples,
            shared,
            sets: Vec::new(),
            current: 0,
            samplers: None,
        }
    }

    /// Picks the set that the other methods use, and lets go of those that frames no longer use.
    pub(super) fn select(&mut self, plan: &Plan, shape: ViewShape, frame: u64) {
        match &mut self.sets[..] {
            [only] if only.shape == shape => only.last_used = frame,
            _ => self.select_among_several(plan, shape, frame),
        }
    }

    #[inline(never)]
    fn select_among_several(&mut self, plan: &Plan, shape: ViewShape, frame: u64) {
        self.sets.retain(|set| set.shape == shape || set.last_used + GRACE_FRAMES >= frame);
        self.current = self.sets.iter().position(|set| set.shape == shape).unwrap_or_else(|| {
            self.sets.push(ViewSet {
                shape,
                last_used: frame,
                textures: vec![[None, None]; plan.images.len()],
                mask_depth: None,
                inputs: vec![None; plan.passes.len()],
                stages: plan.stages.iter().map(|_| None).collect(),
            });
            self.sets.len() - 1
        });
        self.sets[self.current].last_used = frame;
    }

    pub(super) fn stage(
        &mut self,
        plan: &Plan,
        index: usize,
        conditions: Conditions,
    ) -> Result<&StagePlan> {
        let kept = &self.sets[self.current].stages[index];
        if kept.as_ref().is_none_or(|kept| kept.conditions != conditions) {
            let stage = &plan.stages[index];
            let msaa = stage.multisampled && self.samples > 1;
            let planned = StagePlan::new(self, plan, stage, conditions, msaa)?;
            self.sets[self.current].stages[index] = Some(planned);
        }
        Ok(self.sets[self.current].stages[index].as_ref().expect("it has just been planned"))
    }

    pub(super) fn texture(&mut self, plan: &Plan, index: usize, msaa: bool) -> Result<Texture> {
        let (image, set) = (&plan.images[index], &mut self.sets[self.current]);
        let slot = match image.size {
            Some(_) => &mut self.shared[index],
            None => &mut set.textures[index][usize::from(msaa)],
        };
        if let Some(texture) = slot {
            return Ok(texture.clone());
        }

        let submitted = set.shape.submitted_depth.filter(|_| plan.submitted_depth == Some(index));
        let format = submitted.or(image.format).unwrap_or(set.shape.color);
        let is_sampled = !msaa && plan.is_sampled(index);
        let stages = plan.stages.iter().filter(|stage| !msaa || stage.multisampled);
        let mut uses = stages.flat_map(|stage| stage.color.iter().chain(&stage.depth));
        let is_stored = is_sampled
            || !(msaa || image.is_depth())
            || uses.any(|used| used.image == index && used.continued);
        let mut usage = attachment_usage(format);
        usage.set(ImageUsage::SAMPLED, is_sampled);

        let extent = image.size.unwrap_or(set.shape.extent);
        let mut descriptor = TextureDescriptor::new(&image.name, format, extent, usage)
            .samples(if msaa { self.samples } else { 1 })
            .kind(if is_stored { TextureKind::Plain } else { TextureKind::Transient });
        if image.size.is_none() {
            // A pass is only drawn subsampled if all of its attachments are.
            let mut stages = plan.output_stages();
            let is_beside_output =
                stages.any(|it| index == OUTPUT || it.depth.is_some_and(|it| it.image == index));
            descriptor = descriptor.layers(set.shape.layers).shape(Shape::Array);
            descriptor.subsampled = set.shape.is_subsampled && is_beside_output && !is_stored;
        }
        Ok(slot.insert(self.device.create_texture(&descriptor)?).clone())
    }

    pub(super) fn mask_depth(&mut self) -> Result<Texture> {
        let ViewSet { shape, mask_depth, .. } = &mut self.sets[self.current];
        if let Some(texture) = mask_depth {
            return Ok(texture.clone());
        }
        let (format, usage) = (Format::Depth16Unorm, ImageUsage::DEPTH_TARGET);
        let descriptor = TextureDescriptor::new("hidden area", format, shape.extent, usage)
            .layers(shape.layers)
            .kind(TextureKind::Transient);
        Ok(mask_depth.insert(self.device.create_texture(&descriptor)?).clone())
    }

    /// Group 1 of a pass, as `PassSetup::input_bindings` declares it.
    #[inline(never)]
    pub(super) fn inputs(
        &mut self,
        plan: &Plan,
        pass: usize,
        lighting: Option<&Buffer>,
    ) -> Result<BindGroup> {
        if let Some(group) = &self.sets[self.current].inputs[pass] {
            return Ok(group.clone());
        }
        let Node { name, inputs, kind, .. } = &plan.passes[pass];
        let mut textures = Vec::new();
        for (_, resource) in inputs {
            if let &Resource::Image(image) = resource {
                textures.push(self.texture(plan, image, false)?);
            }
        }
        let samplers = match &mut self.samplers {
            Some(samplers) => samplers,
            empty => {
                let linear = SamplerDescriptor::default();
                let depth = linear.compare(Compare::GreaterEqual);
                empty.insert([
                    self.device.create_sampler(&linear)?,
                    self.device.create_sampler(&depth)?,
                ])
            }
        };
        let bindings: Vec<_> = (textures.iter().map(Binding::Texture))
            .chain(samplers.iter().map(Binding::Sampler))
            .chain(lighting.filter(|_| kind.lit).map(Binding::Uniform))
            .collect();
        let group = self.device.create_bind_group(name, &bindings)?;
        Ok(self.sets[self.current].inputs[pass].insert(group).clone())
    }
}

pub(super) fn attachment_usage(format: Format) -> ImageUsage {
    if format.is_depth() { ImageUsage::DEPTH_TARGET } else { ImageUsage::COLOR_TARGET }
}
