use super::Gpu;
use rhi::{Attachment, DeviceDescriptor, Encoder, Load, RenderPassDescriptor, Validation};
use xr_interface::{
    AcquiredImage, Error, GraphicsApi, GraphicsNeed, Result, ResultCode, SwapchainRequest,
    XRSystemInterface,
};

/// A device of `rhi`'s, under validation. Dropping it fails the test if validation had anything to say.
pub(crate) struct Real {
    api: GraphicsApi,
    encoder: Option<Encoder>,
    validations: Vec<Validation>,
}

impl Real {
    pub(crate) fn new(api: GraphicsApi) -> Self {
        Self { api, encoder: None, validations: Vec::new() }
    }

    fn try_fill(encoder: &mut Encoder, image: &AcquiredImage, value: [f32; 4]) -> rhi::Result<()> {
        encoder.begin_frame()?;
        let texture = encoder.xr_texture(image)?;
        let pass = RenderPassDescriptor::new("fill");
        let pass = if texture.format().is_depth() {
            pass.depth(Attachment::new(&texture, Load::Clear(value[0])))
        } else {
            pass.color(Attachment::new(&texture, Load::Clear(value)))
        };
        drop(encoder.render_pass(&pass)?);
        encoder.submit()
    }
}

impl Gpu for Real {
    fn open(
        &mut self,
        xr: &dyn XRSystemInterface,
        _: GraphicsNeed,
        request: &SwapchainRequest,
    ) -> Result<()> {
        self.encoder = None;
        let descriptor = DeviceDescriptor::new("system tests", self.api).validation(true);
        let (device, encoder) = rhi::open(&descriptor, Some(xr)).map_err(as_xr_error)?;
        self.validations.push(device.validation());
        self.encoder = Some(encoder);
        device.initialize_session(xr, request).map_err(as_xr_error)
    }

    fn fill(&mut self, image: &AcquiredImage, value: [f32; 4]) {
        let encoder = self.encoder.as_mut().expect("XR gives images only on a device");
        Self::try_fill(encoder, image, value).expect("the image is filled");
    }

    fn release_images(&mut self, all: bool) {
        let release =
            if all { Encoder::release_xr_images } else { Encoder::release_retiring_images };
        self.encoder.as_mut().map_or(Ok(()), release).expect("the GPU finishes");
    }
}

impl Drop for Real {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.release_images(true);
            self.encoder = None;
            let messages: Vec<_> = self.validations.iter().flat_map(Validation::messages).collect();
            assert!(messages.is_empty(), "validation said: {messages:#?}");
        }
    }
}

fn as_xr_error(error: rhi::Error) -> Error {
    match error {
        rhi::Error::XR(error) => error,
        other => Error::new(ResultCode::Fail, other.to_string()),
    }
}
