//! wgpu-engine, raw-ash and xr-ecs on the whole subsystem.

mod drawing;
mod game;
mod hostile;
mod input;
mod locomotion;
mod running;
mod systems;
