//! The entry point.

xr_launch::main!("wgpu-engine", wgpu_engine::run);
