//! `showcase` from end to end, on the simulator. On Windows it draws with Direct3D 12.

mod adreno;
mod files;
mod pictures;
mod playing;
mod program;
mod visit;

const RHI: &str = if cfg!(windows) { "-rhi=dx12" } else { "-rhi=vulkan" };
