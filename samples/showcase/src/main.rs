//! The `showcase` program.

xr_launch::main!("showcase", showcase::run);
