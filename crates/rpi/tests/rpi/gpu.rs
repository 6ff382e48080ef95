//! A device that fails its test on any validation message.

use image::RgbaImage;
use rhi::{Device, DeviceDescriptor, Encoder, GraphicsApi, Validation};
use rpi::{FrameOptions, Pipeline, Renderer, Scene, Settings};
use xr_interface::{Fov, Pose, View, XRSystemInterface};

pub(crate) const API: GraphicsApi =
    if cfg!(windows) { GraphicsApi::D3D12 } else { GraphicsApi::Vulkan };

/// The width and height of a flat picture, which spans a quarter turn each way.
pub(crate) const SIDE: u32 = 96;

/// Where a standing user's head is.
pub(crate) const HEAD: Pose = Pose::at([0.0, 1.6, 0.0]);

pub(crate) struct Gpu {
    pub encoder: Encoder,
    pub device: Device,
    _verdict: Verdict,
}

/// Dropped last, so that it also hears of objects that outlive the device.
struct Verdict(Validation);

impl Drop for Verdict {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.0.messages(), [""; 0]);
        }
    }
}

pub(crate) fn descriptor() -> DeviceDescriptor<'static> {
    DeviceDescriptor::new("rpi test", API).validation(true)
}

impl Gpu {
    pub(crate) fn new() -> Self {
        Self::open(&descriptor(), None)
    }

    pub(crate) fn open(descriptor: &DeviceDescriptor, xr: Option<&dyn XRSystemInterface>) -> Self {
        let (device, encoder) = rhi::open(descriptor, xr).unwrap();
        let validation = device.validation();
        assert!(
            cfg!(windows) || validation.is_active() == descriptor.validation,
            "no validation layer"
        );
        Self { encoder, device, _verdict: Verdict(validation) }
    }

    pub(crate) fn renderer(&self, pipeline: &Pipeline) -> Renderer {
        Renderer::new(&self.device, pipeline, settings(|_| {})).unwrap()
    }

    /// What a flat camera at [`HEAD`] sees.
    pub(crate) fn draw(&mut self, renderer: &mut Renderer, scene: &Scene) -> RgbaImage {
        let view = View::new(HEAD, Fov::default());
        renderer.render_flat(&mut self.encoder, scene, view, [SIDE; 2], capturing()).unwrap();
        self.capture(renderer)
    }

    pub(crate) fn capture(&mut self, renderer: &mut Renderer) -> RgbaImage {
        let picture = renderer.capture(&mut self.encoder).unwrap().unwrap();
        renderer.finish(&mut self.encoder).unwrap();
        RgbaImage::from_raw(picture.width, picture.height, picture.rgba).unwrap()
    }
}

/// Settings that allow captures and measure the GPU, with some changes.
pub(crate) fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    (settings.copy_views, settings.measure) = (true, true);
    change(&mut settings);
    settings
}

pub(crate) fn capturing() -> FrameOptions<'static> {
    let mut options = FrameOptions::default();
    options.capture = true;
    options
}
