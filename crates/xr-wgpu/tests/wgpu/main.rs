//! Each version of wgpu on the simulator: over Direct3D 12 on Windows, and over Vulkan, with its
//! validation layer, elsewhere.
#![allow(clippy::duplicate_mod, reason = "one source tests every version")]

#[path = "."]
mod wgpu30 {
    use xr_wgpu::wgpu30 as version;
    mod common;
}

#[path = "."]
mod wgpu31 {
    use xr_wgpu::wgpu31 as version;
    mod common;
}
