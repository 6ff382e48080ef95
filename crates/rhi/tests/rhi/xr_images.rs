//! An image that was made up is never adopted. `rpi`'s tests have real ones.

use crate::gpu::*;
use xr_interface::{Format, ImageDescriptor, NativeHandle, provider::ImageChainOwner};

#[test]
#[expect(deprecated, reason = "it is the one constructor that safe code has")]
fn a_number_wrapped_as_an_image_is_refused() {
    with_gpu(|gpu| {
        let mut image = ImageDescriptor::new(Format::Rgba8Unorm, [SIZE; 2]);
        image.handle = NativeHandle(0xbad0);
        let chain = ImageChainOwner::new(1, vec![image]);
        assert_says(gpu.encoder.xr_texture(&chain.lend(0).unwrap()), "not made on this GPU device");
        Ok(())
    });
}
