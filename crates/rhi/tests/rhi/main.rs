//! One set of tests for both backends: Direct3D 12 on Windows, and Vulkan elsewhere. Each ends by
//! asserting that validation found nothing, destruction included.

mod bindings;
mod bounds;
mod copies;
mod drawing;
mod foveation;
mod frames;
mod gpu;
mod limits;
mod mistakes;
mod reuse;
mod scene;
mod xr_images;
