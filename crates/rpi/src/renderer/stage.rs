//! What a stage draws into, which is worked out once for each shape of views and then kept.

use super::{Group, hidden_area::Mark, images::Images};
use crate::{
    Result, Scope,
    graph::{ImageUse, OUTPUT, Plan, Stage},
};
use rhi::{Attachment, Load, RenderPassDescriptor, Texture};

/// All that a [`StagePlan`] depends on, beside the shape of the views.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Conditions {
    pub is_masked: bool,
    /// The runtime has lent a depth image.
    pub submits_depth: bool,
}

/// The runtime's images take turns, so they are looked up in each frame.
enum Source {
    Own(Texture),
    Color,
    Depth,
}

impl Source {
    fn texture<'a>(&'a self, group: &'a Group) -> &'a Texture {
        match self {
            Self::Own(texture) => texture,
            Self::Color => &group.color,
            Self::Depth => group.depth.as_ref().expect("the plan is for a group that has one"),
        }
    }
}

/// An attachment of a render pass, before it is given a value to be cleared to.
struct Target {
    texture: Source,
    resolve: Option<Source>,
    clear: bool,
    store: bool,
}

impl Target {
    fn new(
        images: &mut Images,
        plan: &Plan,
        submits_depth: bool,
        ImageUse { image, clear, continued }: ImageUse,
        msaa: bool,
    ) -> Result<Self> {
        let is_depth = plan.images[image].is_depth();
        let external = match image {
            OUTPUT => Some(Source::Color),
            _ => (submits_depth && plan.submitted_depth == Some(image)).then_some(Source::Depth),
        };
        let mut own = |msaa| images.texture(plan, image, msaa).map(Source::Own);
        if msaa {
            let resolve = match external {
                _ if continued => None,
                None if !is_depth => Some(own(false)?),
                external => external,
            };
            return Ok(Self { texture: own(true)?, resolve, clear, store: continued });
        }
        let store = !is_depth || continued || external.is_some() || plan.is_sampled(image);
        Ok(Self { texture: external.map_or_else(|| own(false), Ok)?, resolve: None, clear, store })
    }

    fn attachment<'a, T>(&'a self, group: &'a Group, value: T) -> Attachment<'a, T> {
        let load = if self.clear { Load::Clear(value) } else { Load::Keep };
        let mut attachment = Attachment::new(self.texture.texture(group), load).store(self.store);
        attachment.resolve = self.resolve.as_ref().map(|resolve| resolve.texture(group));
        attachment
    }
}

pub(super) struct StagePlan {
    pub conditions: Conditions,
    color: Option<Target>,
    depth: Option<Target>,
    /// Its depth is what the runtime gets.
    ends_depth: bool,
}

impl StagePlan {
    #[cold]
    pub(super) fn new(
        images: &mut Images,
        plan: &Plan,
        stage: &Stage,
        conditions: Conditions,
        msaa: bool,
    ) -> Result<Self> {
        let Conditions { is_masked, submits_depth } = conditions;
        let mut target = |used| Target::new(images, plan, submits_depth, used, msaa);
        let color = stage.color.map(&mut target).transpose()?;
        let mut depth = stage.depth.map(&mut target).transpose()?;
        if is_masked && depth.is_none() {
            let texture = Source::Own(images.mask_depth()?);
            depth = Some(Target { texture, resolve: None, clear: true, store: false });
        }
        let is_submitted =
            |used: ImageUse| !used.continued && plan.submitted_depth == Some(used.image);
        let ends_depth = submits_depth && stage.depth.is_some_and(is_submitted);
        Ok(Self { conditions, color, depth, ends_depth })
    }

    pub(super) fn descriptor<'a>(
        &'a self,
        stage: &'a Stage,
        group: &'a Group,
        background: [f32; 4],
    ) -> RenderPassDescriptor<'a> {
        let is_view = stage.scope == Scope::View;
        let mut descriptor = RenderPassDescriptor::new(&stage.name);
        descriptor.color = self.color.as_ref().map(|color| color.attachment(group, background));
        descriptor.depth = self.depth.as_ref().map(|depth| depth.attachment(group, 0.0));
        descriptor.area = is_view.then_some(group.rect);
        descriptor.foveation = group.foveation.as_ref().filter(|_| is_view && stage.foveated);
        descriptor
    }

    /// What is drawn over the hidden area before the stage's passes, and after them.
    pub(super) fn marks(&self, is_on_black: bool) -> [Option<Mark>; 2] {
        if !self.conditions.is_masked {
            return [None; 2];
        }
        let is_cleared = |target: &Option<Target>| target.as_ref().is_some_and(|own| own.clear);
        let first = if is_cleared(&self.color) && !is_on_black {
            Some(Mark::NearAndBlack)
        } else {
            is_cleared(&self.depth).then_some(Mark::Near)
        };
        [first, self.ends_depth.then_some(Mark::Far)]
    }
}
