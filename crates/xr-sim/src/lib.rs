//! A simulated headset that is an OpenXR runtime.
