//! OpenXR logic shared by every graphics API.

#[allow(dead_code)]
mod bindings;
