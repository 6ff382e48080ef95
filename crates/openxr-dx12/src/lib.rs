//! The OpenXR backend for Direct3D 12.
