//! The renderer on a real device: Direct3D 12 on Windows, and Vulkan with validation elsewhere.

mod allocations;
mod flat;
mod foveation;
mod gpu;
mod hidden_area;
mod layers;
mod misuse;
mod occlusion;
mod pictures;
mod rig;
mod scenes;
mod shapes;
mod space_warp;
mod timing;
mod user_passes;
mod views;
