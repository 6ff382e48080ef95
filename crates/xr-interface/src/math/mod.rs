mod culling;
mod pose;
mod projection;

pub use culling::CullingVolume;
pub use pose::{Pose, WorldOrigin};
pub use projection::{ClipSpace, DepthRange, Fov};

/// A 4x4 matrix as four columns, for column vectors: what glam's `from_cols_array_2d` takes.
pub type Matrix = [[f32; 4]; 4];
