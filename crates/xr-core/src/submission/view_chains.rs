use super::{Layout, LeasedSwapchain, OnQueue, Queue, SwapchainFactory, is_refusal};
use crate::{
    backend::{ProjectionView, SwapchainDescriptor},
    lifecycle::Shared,
};
use arrayvec::ArrayVec;
use xr_interface::{
    BegunFrame, Error, Foveation, ImageChain, ImageRole, MAX_VIEWS, Result, SwapchainRequest, Time,
    View, ViewGroup, ViewGrouping, ViewTarget,
};

/// How long a picture is shown again for want of a new one. The runtime turns it with the head, but
/// a world that stands still for longer is worse than none.
const LONGEST_REPEAT_NANOS: u64 = 500_000_000;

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
    /// The display time of the image that was last released.
    drawn_for: Option<Time>,
    /// The views in that image.
    drawn: ArrayVec<View, MAX_VIEWS>,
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
        let mut tries = vec![
            (request.grouping, request.render_scale),
            (ViewGrouping::PerView, request.render_scale),
        ];
        if request.render_scale != 1.0 {
            tries.extend([(request.grouping, 1.0), (ViewGrouping::PerView, 1.0)]);
        }
        tries.dedup();
        let mut result = Self::with_layout(factory, request, tries[0], shared);
        for &(grouping, scale) in &tries[1..] {
            let Some(error) = result.as_ref().err().filter(|error| is_refusal(error)).cloned()
            else {
                break;
            };
            result = Self::with_layout(factory, request, (grouping, scale), shared).inspect(|_| {
                log::warn!("the runtime refused the views' images, so they are {grouping:?} at scale {scale}: {error}");
            });
        }
        result
    }

    fn with_layout(
        factory: &mut SwapchainFactory,
        request: &SwapchainRequest,
        (grouping, render_scale): (ViewGrouping, f32),
        shared: &Shared,
    ) -> Result<Self> {
        let layout = Layout::new(&factory.info.views, grouping, render_scale);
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

    pub(super) fn retire(&self) {
        self.groups
            .iter()
            .flat_map(|group| group.depth.iter().chain([&group.color]))
            .for_each(LeasedSwapchain::retire);
    }

    pub(crate) fn forget_progress(&mut self) {
        for group in &mut self.groups {
            (group.color_progress, group.depth_progress) =
                (Progress::Untouched, Progress::Untouched);
        }
    }

    pub(crate) fn forget_pictures(&mut self) {
        self.groups.iter_mut().for_each(|group| group.drawn_for = None);
    }

    pub(crate) fn set_foveation(&mut self, level: Foveation, queue: &Queue, shared: &Shared) {
        if std::mem::replace(&mut self.foveation, level) != level {
            for group in &mut self.groups {
                let _ = shared.optional_call(group.color.set_foveation(level, queue));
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

    pub(crate) fn end_group(
        &mut self,
        frame: &BegunFrame,
        index: usize,
        queue: &Queue,
        shared: &Shared,
    ) -> Result<()> {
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
        (group.color_progress, group.drawn_for) = (Progress::Released, Some(frame.display_time));
        group.drawn.clear();
        group.drawn.extend(frame.group_views(index).iter().copied().take(MAX_VIEWS));
        self.note_rects(frame);
        Ok(())
    }

    pub(crate) fn any_released(&self) -> bool {
        self.groups.iter().any(|group| group.color_progress == Progress::Released)
    }

    /// Takes the frame's rectangles for the groups that it has drawn. It may set them at any time.
    pub(super) fn note_rects(&mut self, frame: &BegunFrame) {
        for (chains, group) in self.groups.iter_mut().zip(&frame.groups) {
            if chains.color_progress == Progress::Released {
                let rects = frame.view_rects().iter().skip(group.views.start);
                chains.drawn.iter_mut().zip(rects).for_each(|(view, &rect)| view.rect = rect);
            }
        }
    }

    pub(super) fn has_picture(&self) -> bool {
        !self.groups.is_empty() && self.groups.iter().all(|group| group.drawn_for.is_some())
    }

    /// Whether every group has a picture that may still be shown at `time`.
    pub(super) fn can_show(&self, time: Time) -> bool {
        let is_recent = |drawn: Time| drawn.0.abs_diff(time.0) <= LONGEST_REPEAT_NANOS;
        !self.groups.is_empty()
            && self.groups.iter().all(|group| group.drawn_for.is_some_and(is_recent))
    }

    /// Each view's last picture, with the pose that it was drawn for.
    pub(super) fn collect<'a>(&'a self, views: &mut ArrayVec<ProjectionView<'a>, MAX_VIEWS>) {
        for group in &self.groups {
            for (layer, view) in (0..).zip(&group.drawn) {
                views.push(ProjectionView {
                    pose: view.runtime_pose,
                    fov: view.fov,
                    color: group.color.sub_image(layer, view.rect),
                    depth: group
                        .released(ImageRole::Depth)
                        .map(|depth| depth.sub_image(layer, view.rect)),
                });
            }
        }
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
        drawn_for: None,
        drawn: ArrayVec::new(),
    })
}
