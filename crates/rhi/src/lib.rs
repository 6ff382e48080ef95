//! A thin GPU layer over Vulkan and Direct3D 12.
