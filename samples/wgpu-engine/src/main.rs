//! The entry point, which alone knows the XR backends.

xr_launch::main!("wgpu-engine", wgpu_engine::run);
