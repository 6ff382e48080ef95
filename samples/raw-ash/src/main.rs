//! The entry point, which alone knows the XR backends.

xr_launch::main!("raw-ash", |launch, _: xr_launch::NoFlags| raw_ash::run(&launch));
