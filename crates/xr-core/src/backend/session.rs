use super::{Composition, Input, Services, Space};
use std::{any::Any, fmt, time::Duration};
use xr_interface::{
    ActionMap, ColorSpace, Format, Fov, Foveation, HiddenAreaMesh, ImageDescriptor, ImageUsage,
    PerformanceDomain, PerformanceLevel, Pose, ReferenceSpace, Result, Time,
};

/// A session. [`wait_frame`](Self::wait_frame) may overlap the other methods, but never itself,
/// [`begin`](Self::begin) or [`end`](Self::end), and is never called while a frame is unbegun.
pub trait Session: Send + Sync {
    /// Starts running, in the state `Ready`.
    fn begin(&self) -> Result<()>;

    /// Stops running, in the state `Stopping`, with no frame in flight.
    fn end(&self) -> Result<()>;

    /// Asks a running session to go through `Stopping` to `Exiting`.
    fn request_exit(&self) -> Result<()>;

    /// Blocks until the next frame is due.
    fn wait_frame(&self) -> Result<FrameTiming>;

    /// Begins the frame that was last waited for, discarding any that was not ended.
    fn begin_frame(&self) -> Result<()>;

    /// Shows the frame that was last begun.
    fn end_frame(&self, composition: &Composition<'_>) -> Result<()>;

    /// The swapchain formats on offer, best first.
    fn formats(&self) -> Result<Vec<Format>>;

    /// Makes a swapchain. After any error but a loss, another format, layout or size is tried.
    fn create_swapchain(&self, descriptor: &SwapchainDescriptor) -> Result<Box<dyn Swapchain>>;

    /// Starts measuring the real world's depth, until the swapchain is dropped.
    fn create_environment_depth(&self) -> Result<Box<dyn Swapchain>> {
        Err(xr_interface::Error::unimplemented("environment depth"))
    }

    /// Commits a checked map with at least one set.
    fn create_input(&self, map: &ActionMap) -> Result<Box<dyn Input>>;

    /// The reference spaces on offer, which include `View` and `Local`.
    fn reference_spaces(&self) -> Result<Vec<ReferenceSpace>>;

    /// Makes the space that everything is located and composed in, after any input.
    fn create_space(&self, base: ReferenceSpace) -> Result<Box<dyn Space>>;

    /// Adds the services that it has for features. It is called once, after
    /// [`create_space`](Self::create_space).
    fn services(&self, _out: &mut Services) -> Result<()> {
        Ok(())
    }

    /// A view's hidden area, unchecked. It may be empty.
    fn hidden_area(&self, _view: usize) -> Result<HiddenAreaMesh> {
        Ok(HiddenAreaMesh::default())
    }

    /// The refresh rates on offer.
    fn refresh_rates(&self) -> Result<Vec<f32>> {
        Ok(Vec::new())
    }

    /// The current refresh rate.
    fn refresh_rate(&self) -> Result<Option<f32>> {
        Ok(None)
    }

    /// Applies a setting, or ignores one that it lacks.
    fn apply(&self, _setting: Setting) -> Result<()> {
        Ok(())
    }
}

/// When a frame will be seen, as the runtime said it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FrameTiming {
    /// When it will be seen.
    pub display_time: Time,
    /// The nanoseconds between frames.
    pub period_nanos: i64,
    /// Whether it is worth drawing.
    pub should_render: bool,
}

impl FrameTiming {
    /// A timing from its parts.
    pub fn new(display_time: Time, period_nanos: i64, should_render: bool) -> Self {
        Self { display_time, period_nanos, should_render }
    }
}

/// A setting of a running session.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// One of the offered refresh rates.
    RefreshRate(f32),
    /// A processor's level.
    Performance(PerformanceDomain, PerformanceLevel),
    /// Starts or pauses the cameras behind [`Layer::Passthrough`](super::Layer::Passthrough).
    Passthrough(bool),
    /// The primaries of the pictures.
    ColorSpace(ColorSpace),
    /// What the calling thread does.
    Thread(ThreadRole),
}

/// What a thread does for a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ThreadRole {
    /// It waits for frames.
    Waiting,
    /// It begins and ends them.
    Submitting,
}

/// The images to make.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SwapchainDescriptor {
    /// One of the offered formats.
    pub format: Format,
    /// Width and height.
    pub extent: [u32; 2],
    /// Array layers.
    pub layers: u32,
    /// Samples per pixel.
    pub samples: u32,
    /// How they are used.
    pub usage: ImageUsage,
    /// Other formats that they are viewed in.
    pub view_formats: Vec<Format>,
    /// One image, acquired once.
    pub is_static: bool,
    /// Make density maps too, if possible.
    pub density_maps: bool,
    /// Make the images subsampled, if possible.
    pub subsampled: bool,
    /// Its six layers are the faces of a cube.
    pub is_cube: bool,
}

/// A ring of images. Calls come in the order acquire, wait until it says `true`, release.
pub trait Swapchain: Any + Send {
    /// The images.
    fn images(&self) -> Vec<ImageDescriptor>;

    /// One density map for each image, or none.
    fn density_maps(&self) -> Vec<ImageDescriptor> {
        Vec::new()
    }

    /// Takes the next image, and gives its index.
    fn acquire(&mut self) -> Result<usize>;

    /// Waits until the acquired image can be written. `false` means that the time ran out.
    fn wait(&mut self, timeout: Duration) -> Result<bool>;

    /// Hands the image back.
    fn release(&mut self) -> Result<()>;

    /// In environment depth's swapchain: takes the latest measurement, until the frame ends.
    fn acquire_measured(&mut self, _time: Time) -> Result<Option<MeasuredDepth>> {
        Ok(None)
    }

    /// Sets the strength of the density maps.
    fn set_foveation(&mut self, _level: Foveation) -> Result<()> {
        Ok(())
    }
}

impl fmt::Debug for dyn Swapchain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Swapchain").finish_non_exhaustive()
    }
}

/// A measurement of the real world's depth, unchecked, in metres in the session's space.
#[derive(Clone, Copy, Debug)]
pub struct MeasuredDepth {
    pub(crate) index: usize,
    pub(crate) views: [(Pose, Fov); 2],
    pub(crate) distances: [f32; 2],
}

impl MeasuredDepth {
    /// The image with this index, its two cameras, and its distances at depth 0 and at depth 1.
    pub fn new(index: usize, views: [(Pose, Fov); 2], distances: [f32; 2]) -> Self {
        Self { index, views, distances }
    }
}
