//! The XR system: backend selection, lifecycle, recovery, frame order and action maps.

#[allow(dead_code)]
mod action_map;

pub use action_map::read_action_map;
