use super::{Layout, LeasedSwapchain, OnQueue, Queue, SwapchainFactory, is_refusal};
use crate::{
    backend::{ProjectionView, SwapchainDescriptor},
    lifecycle::Shared,
};
use arrayvec::ArrayVec;
use xr_interface::{
    AcquiredImage, BegunFrame, Error, Format, Foveation, ImageChain, ImageRole, ImageUsage,
    MAX_VIEWS, Result, SwapchainRequest, Time, View, ViewGroup, ViewGrouping, ViewTarget,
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

/// A swapchain beside the picture's, which a frame may go without.
struct Extra {
    role: ImageRole,
    chain: LeasedSwapchain,
    progress: Progress,
}

pub(super) struct GroupChains {
    pub(super) color: LeasedSwapchain,
    color_progress: Progress,
    extras: Vec<Extra>,
    /// The display time of the image that was last released.
    drawn_for: Option<Time>,
    /// The views in that image.
    drawn: ArrayVec<View, MAX_VIEWS>,
}

impl GroupChains {
    /// The swapchain with this role, if this frame has drawn into it.
    pub(super) fn released(&self, role: ImageRole) -> Option<&LeasedSwapchain> {
        if role == ImageRole::Color {
            return (self.color_progress == Progress::Released).then_some(&self.color);
        }
        let extra =
            self.extras.iter().find(|it| it.role == role && it.progress == Progress::Released);
        extra.map(|extra| &extra.chain)
    }

    #[inline(never)]
    fn acquire(
        &mut self,
        role: ImageRole,
        queue: &Queue,
        shared: &Shared,
    ) -> Option<AcquiredImage> {
        let extra = self.extras.iter_mut().find(|extra| extra.role == role)?;
        shared.optional_call(extra.chain.acquire(queue)).ok()?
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
        self.groups
            .into_iter()
            .flat_map(|group| group.extras.into_iter().map(|it| it.chain).chain([group.color]))
    }

    pub(crate) fn images(&self) -> ViewImages {
        let by_role = self.groups.iter().enumerate().flat_map(|(index, group)| {
            let roles = [
                (ImageRole::Color, Some(group.color.images())),
                (ImageRole::DensityMap, group.color.density_maps()),
            ];
            let extras = group.extras.iter().map(|it| (it.role, Some(it.chain.images())));
            roles
                .into_iter()
                .chain(extras)
                .filter_map(move |(role, chain)| Some((index, role, chain?.clone())))
        });
        ViewImages(by_role.collect())
    }

    pub(super) fn retire(&self) {
        self.groups
            .iter()
            .flat_map(|group| group.extras.iter().map(|it| &it.chain).chain([&group.color]))
            .for_each(LeasedSwapchain::retire);
    }

    pub(crate) fn forget_progress(&mut self) {
        for group in &mut self.groups {
            group.color_progress = Progress::Untouched;
            group.extras.iter_mut().for_each(|extra| extra.progress = Progress::Untouched);
        }
    }

    pub(crate) fn forget_pictures(&mut self) {
        self.groups.iter_mut().for_each(|group| group.drawn_for = None);
    }

    pub(crate) fn set_foveation(&mut self, level: Foveation, queue: &Queue, shared: &Shared) {
        if std::mem::replace(&mut self.foveation, level) != level {
            std::hint::cold_path();
            for group in &mut self.groups {
                let _ = shared.optional_call(group.color.set_foveation(level, queue));
            }
        }
    }

    pub(crate) fn begin_group(
        &mut self,
        frame: &BegunFrame,
        index: usize,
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
        if frame.depth_range().is_some() {
            target.depth = group.acquire(ImageRole::Depth, queue, shared);
        }
        if frame.motion_range().is_some() {
            let roles = [ImageRole::MotionVectors, ImageRole::MotionDepth];
            let [vectors, depth] = roles.map(|role| group.acquire(role, queue, shared));
            target.motion = vectors.zip(depth).map(Into::into);
        }
        for extra in group.extras.iter_mut().filter(|extra| target.image(extra.role).is_some()) {
            extra.progress = Progress::Lent;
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
        for extra in group.extras.iter_mut().filter(|extra| extra.progress == Progress::Lent) {
            if shared.optional_call(extra.chain.release(queue)).is_ok() {
                extra.progress = Progress::Released;
            }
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
        subsampled: false,
        is_cube: false,
    };

    let mut foveate = |subsampled| {
        let describe = |format| SwapchainDescriptor { subsampled, ..describe(format, true) };
        let made = shared.optional_call(factory.make(&request.color_formats, describe)).ok();
        // A subsampled image is of no use without its map.
        made.filter(|chain| !subsampled || chain.density_maps().is_some())
    };
    let foveated = (request.density_maps && capabilities.foveation)
        .then(|| request.subsampled.then(|| foveate(true)).flatten().or_else(|| foveate(false)))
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
    let mut extras = Vec::new();
    let mut add = |role, formats: &[Format], describe: &dyn Fn(Format) -> SwapchainDescriptor| {
        let chain = (!factory.rank(formats).is_empty()).then(|| factory.make(formats, describe));
        let chain = chain.and_then(|chain| shared.optional_call(chain).ok());
        extras.extend(chain.map(|chain| Extra { role, chain, progress: Progress::Untouched }));
    };
    if capabilities.depth_submission {
        add(ImageRole::Depth, &request.depth_formats, &describe_depth);
    }
    if let Some(extent) =
        capabilities.motion_extent.filter(|_| !request.motion_depth_formats.is_empty())
    {
        // The runtime reads both as textures.
        let describe = |format| SwapchainDescriptor {
            extent,
            samples: 1,
            usage: ImageUsage::SAMPLED,
            ..describe_depth(format)
        };
        add(ImageRole::MotionVectors, &[Format::Rgba16Float], &describe);
        add(ImageRole::MotionDepth, &request.motion_depth_formats, &describe);
    }
    let color_progress = Progress::Untouched;
    Ok(GroupChains { color, color_progress, extras, drawn_for: None, drawn: ArrayVec::new() })
}
