//! A small engine on wgpu that does XR through xr-interface.

fn main() {}
