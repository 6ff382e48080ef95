//! From a pipeline file to a plan: `file` parses, `resolve` checks names against the pass types,
//! `order` sorts, and `stages` merges passes and picks load and store operations. None needs a GPU.

mod explain;
mod file;
mod order;
mod resolve;
mod stages;
#[cfg(test)]
mod tests;

pub use file::Pipeline;

use crate::{PassRegistry, PassType, Result, Scope};
use std::ops::Range;
use xr_interface::Format;

pub(crate) const BEGIN: &str = "BeginXRViewPass";
pub(crate) const COPY: &str = "CopyToXRSwapchainPass";
pub(crate) const END: &str = "EndXRViewPass";

/// The index of the swapchain image in [`Plan::images`].
pub(crate) const OUTPUT: usize = 0;

/// A checked pipeline, in the order in which it runs.
pub(crate) struct Plan {
    pub images: Vec<Image>,
    pub passes: Vec<Node>,
    pub stages: Vec<Stage>,
    /// The image that `EndXRViewPass` hands to the runtime as depth.
    pub submitted_depth: Option<usize>,
}

impl Plan {
    /// The stages that draw to the swapchain image.
    pub(crate) fn output_stages(&self) -> impl Iterator<Item = &Stage> {
        self.stages.iter().filter(|stage| stage.color.is_some_and(|it| it.image == OUTPUT))
    }

    pub(crate) fn new(pipeline: &Pipeline, registry: &PassRegistry) -> Result<Self> {
        let mut plan = resolve::resolve(pipeline, registry)?;
        order::fold_copy(&mut plan);
        order::sort(pipeline, &mut plan)?;
        order::drop_unseen(&mut plan);
        plan.stages = stages::merge(pipeline, &plan)?;
        Ok(plan)
    }

    pub(crate) fn is_sampled(&self, image: usize) -> bool {
        self.passes.iter().any(|pass| pass.reads(&Resource::Image(image)))
    }
}

pub(crate) struct Image {
    pub name: String,
    /// `None` is the format of the swapchain.
    pub format: Option<Format>,
    /// `None` is the size of the views, with a layer for each.
    pub size: Option<[u32; 2]>,
    pub multisampled: bool,
}

impl Image {
    pub(crate) fn is_depth(&self) -> bool {
        self.format.is_some_and(Format::is_depth)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    Image(usize),
    Buffer(String),
}

/// A pass of the file, with its names looked up.
#[derive(Clone)]
pub(crate) struct Node {
    pub name: String,
    /// Where it starts in the file.
    pub offset: usize,
    pub kind: PassType,
    pub color: Option<usize>,
    pub depth: Option<usize>,
    pub output: Option<String>,
    /// The connected inputs, in the order in which the type declares them.
    pub inputs: Vec<(&'static str, Resource)>,
    pub after: Vec<String>,
    pub foveated: bool,
    /// Every option of the type, with flags as 0 or 1.
    pub options: Vec<(&'static str, f64)>,
}

impl Node {
    fn reads(&self, resource: &Resource) -> bool {
        self.inputs.iter().any(|(_, input)| input == resource)
    }

    fn writes(&self) -> impl Iterator<Item = Resource> {
        let images = self.color.into_iter().chain(self.depth).map(Resource::Image);
        images.chain(self.output.clone().map(Resource::Buffer))
    }
}

/// Neighbouring passes that run in one render pass, or one pass that draws nothing.
pub(crate) struct Stage {
    pub name: String,
    pub scope: Scope,
    pub passes: Range<usize>,
    pub color: Option<ImageUse>,
    pub depth: Option<ImageUse>,
    pub multisampled: bool,
    pub foveated: bool,
    /// One of its passes paints the background, so the clear colour never shows.
    pub filled: bool,
}

/// What a stage does with one of its attachments.
#[derive(Clone, Copy)]
pub(crate) struct ImageUse {
    pub image: usize,
    /// No earlier stage draws to it.
    pub clear: bool,
    /// A later stage draws to it with as many samples.
    pub continued: bool,
}
