//! The `cubes` program.

xr_launch::main!("cubes", cubes::run);
