//! OpenXR logic shared by every graphics API.
