//! `cubes` from end to end. On Windows the simulator's tests draw with Direct3D 12.

mod adreno;
mod allocation;
mod android;
mod command_line;
mod input;
#[cfg(target_os = "linux")]
mod monado;
#[cfg(target_os = "linux")]
mod outputs;
mod pictures;
mod recovery;
mod support;
#[cfg(target_os = "linux")]
mod window;
#[cfg(windows)]
mod window_win32;
