use super::{Layout, LeasedSwapchain, OnQueue, Queue, SwapchainFactory};
use crate::{backend::SwapchainDescriptor, lifecycle::Shared};
use xr_interface::{
    Error, Foveation, ImageChain, ImageRole, Result, ResultCode, SwapchainRequest, ViewGroup,
    ViewGrouping, ViewTarget,
};

/// How far an image has come in the frame that is begun.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Untouched,
    Lent,
    Released,
}

pub(super) struct GroupChains {
    pub(super) color: LeasedSwapchain,
    depth: Option<LeasedSwapchain>,
    color_progress: Progress,
    depth_progress: Progress,
}

impl GroupChains {
    /// The swapchain with this role, if this frame has drawn into it.
    pub(super) fn released(&self, role: ImageRole) -> Option<&LeasedSwapchain> {
        match role {
            ImageRole::Color if self.color_progress == Progress::Released => Some(&self.color),
            ImageRole::Depth if self.depth_progress == Progress::Released => self.depth.as_ref(),
            _ => None,
        }
    }
}

/// Leases on the views' images, where any thread can read them. They go before the images retire.
#[derive(Default)]
pub(crate) struct ViewImages(Vec<(usize, ImageRole, ImageChain)>);

impl ViewImages {
    pub(crate) fn get(&self, group: usize, role: ImageRole) -> Option<&ImageChain> {
        self.0.iter().find(|entry| (entry.0, entry.1) == (group, role)).map(|entry| &entry.2)
    }
}

/// The swapchains of every group of views.
#[derive(Default)]
pub(crate) struct ViewChains {
    pub(crate) layout: Layout,
    pub(super) groups: Vec<GroupChains>,
    foveation: Foveation,
}

impl ViewChains {
    pub(crate) fn new(
        factory: &mut SwapchainFactory,
        request: &SwapchainRequest,
        shared: &Shared,
    ) -> Result<Self> {
        match Self::with_grouping(factory, request, request.grouping, shared) {
            Err(error)
                if error.code() == ResultCode::Unimplemented
                    && request.grouping != ViewGrouping::PerView =>
            {
                log::warn!(
                    "the runtime refused an array swapchain, so each view gets its own: {error}"
                );
                Self::with_grouping(factory, request, ViewGrouping::PerView, shared)
            }
            result => result,
        }
    }

    fn with_grouping(
        factory: &mut SwapchainFactory,
        request: &SwapchainRequest,
        grouping: ViewGrouping,
        shared: &Shared,
    ) -> Result<Self> {
        let layout = Layout::new(&factory.info.views, grouping, request.render_scale);
        let mut groups = OnQueue::new(Vec::new(), &factory.queue);
        for group in &layout.groups {
            groups.push(make_group(factory, request, group, shared)?);
        }
        Ok(Self { layout, groups: groups.into_inner(), foveation: Foveation::Off })
    }

    pub(crate) fn into_chains(self) -> impl Iterator<Item = LeasedSwapchain> {
        self.groups.into_iter().flat_map(|group| group.depth.into_iter().chain([group.color]))
    }

    pub(crate) fn images(&self) -> ViewImages {
        let by_role = self.groups.iter().enumerate().flat_map(|(index, group)| {
            let roles = [
                (ImageRole::Color, Some(group.color.images())),
                (ImageRole::Depth, group.depth.as_ref().map(LeasedSwapchain::images)),
                (ImageRole::DensityMap, group.color.density_maps()),
            ];
            roles.into_iter().filter_map(move |(role, chain)| Some((index, role, chain?.clone())))
        });
        ViewImages(by_role.collect())
    }

    pub(crate) fn start_frame(&mut self, foveation: Foveation, queue: &Queue, shared: &Shared) {
        let changed = std::mem::replace(&mut self.foveation, foveation) != foveation;
        for group in &mut self.groups {
            (group.color_progress, group.depth_progress) =
                (Progress::Untouched, Progress::Untouched);
            if changed {
                let _ = shared.optional_call(group.color.set_foveation(foveation, queue));
            }
        }
    }

    pub(crate) fn begin_group(
        &mut self,
        index: usize,
        with_depth: bool,
        queue: &Queue,
        shared: &Shared,
    ) -> Result<Option<ViewTarget>> {
        let group = &mut self.groups[index];
        if group.color_progress != Progress::Untouched {
            return Err(Error::invalid_argument(format!(
                "begin_xr_view: group {index} was already begun in this frame"
            )));
        }
        let Some(color) = shared.frame_call(group.color.acquire(queue))? else { return Ok(None) };
        group.color_progress = Progress::Lent;
        let mut target = ViewTarget::new(color);
        target.density_map = group.color.density_map_for(&target.color);
        if let Some(depth) = group.depth.as_mut().filter(|_| with_depth) {
            target.depth = shared.optional_call(depth.acquire(queue)).ok().flatten();
            group.depth_progress =
                if target.depth.is_some() { Progress::Lent } else { Progress::Untouched };
        }
        Ok(Some(target))
    }

    pub(crate) fn end_group(&mut self, index: usize, queue: &Queue, shared: &Shared) -> Result<()> {
        let Some(group) =
            self.groups.get_mut(index).filter(|group| group.color_progress == Progress::Lent)
        else {
            return Err(Error::invalid_argument(format!(
                "end_xr_view: begin_xr_view gave no images for group {index} in this frame"
            )));
        };
        if let Some(depth) = group.depth.as_mut().filter(|_| group.depth_progress == Progress::Lent)
            && shared.optional_call(depth.release(queue)).is_ok()
        {
            group.depth_progress = Progress::Released;
        }
        shared.frame_call(group.color.release(queue))?;
        group.color_progress = Progress::Released;
        Ok(())
    }

    pub(crate) fn any_released(&self) -> bool {
        self.groups.iter().any(|group| group.color_progress == Progress::Released)
    }

    pub(super) fn all_released(&self) -> bool {
        !self.groups.is_empty()
            && self.groups.iter().all(|group| group.color_progress == Progress::Released)
    }
}

fn make_group(
    factory: &mut SwapchainFactory,
    request: &SwapchainRequest,
    group: &ViewGroup,
    shared: &Shared,
) -> Result<GroupChains> {
    let capabilities = factory.info.capabilities;
    let limits = factory.info.views[group.views.clone()].iter().map(|view| view.max_samples);
    let samples = limits.fold(request.samples, u32::min).max(1);
    let describe = |format, density_maps| SwapchainDescriptor {
        format,
        extent: group.extent,
        layers: group.views.len() as u32,
        samples,
        usage: request.color_usage,
        view_formats: request.view_formats.clone(),
        is_static: false,
        density_maps,
    };

    let foveated = (request.density_maps && capabilities.foveation)
        .then(|| {
            shared
                .optional_call(
                    factory.make(&request.color_formats, |format| describe(format, true)),
                )
                .ok()
        })
        .flatten();
    let color = foveated.map_or_else(
        || factory.make(&request.color_formats, |format| describe(format, false)),
        Ok,
    )?;

    let describe_depth = |format| SwapchainDescriptor {
        usage: request.depth_usage,
        view_formats: Vec::new(),
        ..describe(format, false)
    };
    let depth = (capabilities.depth_submission && !factory.rank(&request.depth_formats).is_empty())
        .then(|| shared.optional_call(factory.make(&request.depth_formats, describe_depth)).ok())
        .flatten();
    Ok(GroupChains {
        color,
        depth,
        color_progress: Progress::Untouched,
        depth_progress: Progress::Untouched,
    })
}
