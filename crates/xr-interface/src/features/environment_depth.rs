use crate::{AcquiredImage, View};

/// How far away the real world is, from [`environment_depth`](crate::XRFrames::environment_depth).
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "XrEnvironmentDepthImageMETA")]
pub struct EnvironmentDepth {
    /// A 16-bit depth image to sample until the frame ends, with a layer for each of `views`. Its
    /// first row is the bottom one. A texel of 0 has no measurement.
    pub image: AcquiredImage,
    /// The left and the right camera that it was measured with, which trail the eyes.
    pub views: [View; 2],
    /// The distances at depth 0 and at depth 1, in world units. The second may be infinite.
    pub distances: [f32; 2],
}

impl EnvironmentDepth {
    /// For implementations.
    pub fn new(image: AcquiredImage, views: [View; 2], distances: [f32; 2]) -> Self {
        Self { image, views, distances }
    }
}
