//! The OpenXR backend for Vulkan.
