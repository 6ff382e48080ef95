//! Runs a plan, frame after frame.

mod caption;
mod environment;
mod fallback;
mod flat;
mod foveation;
mod hidden_area;
mod images;
mod layer;
mod output;
mod overlay;
mod record;
mod resolution;
mod stage;
mod uniforms;
mod xr;

pub use layer::LayerSource;
pub use output::Picture;
pub(crate) use overlay::Overlay;
pub(crate) use uniforms::{Anchors, head};

use crate::{
    FrameStats, Pass, PassRegistry, PassSetup, PassStats, Pipeline, Result, Scene, Settings,
    Stereo,
    graph::{BEGIN, Plan, Resource},
    passes::{SHADOW, TextPainter},
    world::{Motion, World},
};
use hidden_area::HiddenArea;
use rhi::{BindingKind, Buffer, Device, Encoder, Format, ImageUsage, Profiling, Region, Texture};
use std::ops::Range;
use xr_interface::{DepthRange, Foveation, Rect, SwapchainRequest, View, ViewGrouping};

/// The formats that the runtime's depth images may have, best for reversed Z first.
const DEPTH_FORMATS: [Format; 4] = [
    Format::Depth32Float,
    Format::Depth32FloatStencil8,
    Format::Depth24UnormStencil8,
    Format::Depth16Unorm,
];

/// Draws scenes with one pipeline on one device, for a headset or flat.
///
/// It keeps none of the runtime's images between frames. The encoder does, so call its
/// [`release_retiring_images`](Encoder::release_retiring_images) on every turn of the loop.
pub struct Renderer {
    device: Device,
    settings: Settings,
    plan: Plan,
    /// These two are by pass, like `plan.passes` and `stats.passes`.
    passes: Vec<Box<dyn Pass>>,
    input_layouts: Vec<Vec<BindingKind>>,
    begin_pass: usize,
    /// The passes' outputs in this frame, by name.
    buffers: Vec<(String, Option<Buffer>)>,
    images: images::Images,
    /// Kept across frames that get no depth image, so that those need no new images of ours.
    submitted_depth_format: Option<Format>,
    uniforms: uniforms::Uniforms,
    anchors: Anchors,
    /// Only for pipelines that have scene passes.
    world: Option<World>,
    own_passes: OwnPasses,
    foveation: foveation::Foveator,
    resolution: resolution::DynamicResolution,
    overlay: Overlay,
    caption: Option<Box<TextPainter>>,
    flat_image: Option<Texture>,
    /// The frames drawn for a headset or flat. The encoder's count includes layers.
    frames: u64,
    /// Takes the place of `stats` while a layer is drawn.
    layer_stats: FrameStats,
    capture: output::Capture,
    stats: FrameStats,
}

/// What the renderer itself draws for a headset, under the name of `BeginXRViewPass`.
#[derive(Default)]
struct OwnPasses {
    hidden_area: HiddenArea,
    environment: environment::EnvironmentPass,
    motion: Motion,
}

/// Views that are drawn together, and the images that they end up in.
struct Group {
    views: Range<usize>,
    rect: Rect,
    color: Texture,
    depth: Option<Texture>,
    foveation: Option<Texture>,
    /// The motion vectors and their depth.
    motion: Option<[Texture; 2]>,
}

impl Group {
    /// One view that fills an image.
    fn single(color: Texture) -> Self {
        Self {
            views: 0..1,
            rect: Region::new(&color).rect,
            color,
            depth: None,
            foveation: None,
            motion: None,
        }
    }
}

/// One frame: for a headset, flat, or for a layer.
struct Frame<'a> {
    scene: &'a Scene,
    views: &'a [View],
    groups: &'a [Group],
    see_through: bool,
    environment: Option<&'a environment::Measured>,
    masked: bool,
    latching: bool,
    overlay: bool,
}

impl<'a> Frame<'a> {
    /// A frame with none of a headset's features.
    fn plain(scene: &'a Scene, views: &'a [View], groups: &'a [Group]) -> Self {
        Self {
            scene,
            views,
            groups,
            see_through: false,
            environment: None,
            masked: false,
            latching: false,
            overlay: false,
        }
    }

    /// Where each view's picture is.
    fn view_regions(&self) -> impl Iterator<Item = Region<'_>> + Clone {
        self.groups.iter().flat_map(|group| {
            let layers = 0..group.views.len() as u32;
            layers.map(|layer| Region::new(&group.color).layer(layer).rect(group.rect))
        })
    }
}

impl Renderer {
    /// A renderer for a pipeline of built-in passes.
    pub fn new(device: &Device, pipeline: &Pipeline, settings: Settings) -> Result<Self> {
        Self::with_passes(device, pipeline, settings, &PassRegistry::default())
    }

    /// A renderer for a pipeline that may name any pass type in `registry`.
    pub fn with_passes(
        device: &Device,
        pipeline: &Pipeline,
        settings: Settings,
        registry: &PassRegistry,
    ) -> Result<Self> {
        profiling::scope!("rpi set up");
        settings.check()?;
        let plan = Plan::new(pipeline, registry)?;
        let settings = fallback::fit(settings, device, &plan);

        let (mut passes, mut input_layouts) = (Vec::new(), Vec::new());
        let mut stats = FrameStats::default();
        for node in &plan.passes {
            let input_size = node.inputs.iter().find_map(|input| match input.1 {
                Resource::Image(image) => plan.images[image].size,
                Resource::Buffer(_) => None,
            });
            let setup = PassSetup { device, node, input_size };
            passes.push((node.kind.create)(&setup)?);
            input_layouts.push(setup.input_bindings().iter().map(|binding| binding.0).collect());
            stats.passes.push(PassStats { name: node.name.clone(), ..PassStats::default() });
        }
        let of_type = |name| plan.passes.iter().position(|pass| pass.kind.name == name);
        let shadow_size =
            of_type(SHADOW).and_then(|pass| plan.images[plan.passes[pass].depth?].size);
        let is_lit = plan.passes.iter().any(|pass| pass.kind.lit);
        let outputs = plan.passes.iter().filter_map(|pass| pass.output.clone());
        Ok(Self {
            device: device.clone(),
            settings,
            passes,
            input_layouts,
            begin_pass: of_type(BEGIN).unwrap_or_default(),
            buffers: outputs.map(|name| (name, None)).collect(),
            images: images::Images::new(device, &plan, settings.samples),
            submitted_depth_format: None,
            uniforms: uniforms::Uniforms::new(device)?,
            anchors: Anchors::default(),
            world: is_lit.then(|| World::new(device, shadow_size)).transpose()?,
            own_passes: OwnPasses::default(),
            foveation: foveation::Foveator::default(),
            resolution: resolution::DynamicResolution::default(),
            overlay: Overlay::default(),
            caption: None,
            flat_image: None,
            frames: 0,
            layer_stats: stats.clone(),
            capture: output::Capture::default(),
            stats,
            plan,
        })
    }

    /// The settings in use, after any fallback.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The images to ask of XR.
    pub fn swapchain_request(&self) -> SwapchainRequest {
        let settings = &self.settings;
        let mut request = SwapchainRequest::default();
        if settings.stereo == Stereo::PerView {
            request.grouping = ViewGrouping::PerView;
        }
        request.render_scale = settings.render_scale;
        request.color_usage.set(ImageUsage::COPY_SRC, settings.copy_views);
        let usable = |samples| {
            let supports =
                |&it: &Format| self.device.supports(it, ImageUsage::DEPTH_TARGET, samples);
            DEPTH_FORMATS.into_iter().filter(supports).collect()
        };
        if settings.submit_depth {
            request.depth_formats = usable(settings.samples);
        }
        if settings.space_warp && self.world.is_some() {
            request.motion_depth_formats = usable(1);
        }
        request.density_maps =
            settings.foveation != Foveation::Off && self.device.capabilities().density_map;
        // Such an image can be drawn once, under its density map, and cannot be copied.
        let mut drawing = self.plan.output_stages();
        request.subsampled = request.density_maps
            && !(settings.copy_views || settings.submit_depth)
            && drawing.next().is_some_and(|stage| stage.foveated)
            && drawing.next().is_none();
        request
    }

    /// Changes [`Settings::hidden_area`] from the next frame on.
    pub fn set_hidden_area(&mut self, enabled: bool) {
        self.settings.hidden_area = enabled;
    }

    /// Changes [`Settings::overlay`] from the next frame on.
    pub fn set_overlay(&mut self, enabled: bool) {
        self.settings.overlay = enabled;
    }

    /// Changes [`Settings::foveation`] from the next frame on. The runtime's density maps come only
    /// with swapchains that were requested while it was on.
    pub fn set_foveation(&mut self, level: Foveation) {
        self.settings.foveation = level;
    }

    /// What the last frame cost.
    pub fn stats(&self) -> &FrameStats {
        &self.stats
    }

    /// Waits for the GPU, so that [`stats`](Self::stats) are all of the last frame.
    pub fn finish(&mut self, encoder: &mut Encoder) -> Result<()> {
        encoder.wait_idle()?;
        self.take_timings(encoder);
        Ok(())
    }

    /// The last frame that was drawn with [`FrameOptions::capture`](crate::FrameOptions::capture),
    /// with its views side by side. It waits for the GPU.
    pub fn capture(&mut self, encoder: &mut Encoder) -> Result<Option<Picture>> {
        self.capture.read(encoder)
    }

    fn depth_range(&self) -> DepthRange {
        DepthRange::infinite_reversed(self.settings.near)
    }

    fn begin_gpu_frame(&mut self, encoder: &mut Encoder) -> Result<()> {
        profiling::scope!("rpi wait for the GPU");
        let profiling = match &self.settings {
            Settings { measure: true, .. } => Profiling::TimeAndFragments,
            Settings { overlay: false, dynamic_resolution: false, .. } => Profiling::Off,
            _ => Profiling::Time,
        };
        encoder.set_profiling(profiling);
        encoder.begin_frame()?;
        self.frames += 1;
        if profiling != Profiling::Off {
            self.take_timings(encoder);
        }
        Ok(())
    }

    fn take_timings(&mut self, encoder: &Encoder) {
        if let Some(timings) = encoder.timings() {
            self.stats.take_timings(timings);
        }
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("settings", &self.settings).finish_non_exhaustive()
    }
}
