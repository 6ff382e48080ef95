/// The directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// The way towards it, of any length.
    pub direction: [f32; 3],
    /// Its light. A white surface that faces it shows this divided by pi.
    pub color: [f32; 3],
    /// How far from the viewer shadows reach. The less, the sharper they are.
    pub shadow_distance: f32,
}

impl Default for Sun {
    /// An afternoon sun, behind the right shoulder of someone who looks along -Z.
    fn default() -> Self {
        Self { direction: [0.62, 0.62, 0.48], color: [3.6, 3.15, 2.6], shadow_distance: 12.0 }
    }
}

/// A light that shines all round, or within a cone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// Where it is.
    pub position: [f32; 3],
    /// Its light at a distance of one unit.
    pub color: [f32; 3],
    /// The distance at which it has faded to nothing, which may be infinite.
    pub range: f32,
    /// Makes it a spot light.
    pub cone: Option<Cone>,
}

/// Where a spot light shines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cone {
    /// Its axis, of any length.
    pub direction: [f32; 3],
    /// The angles from the axis, in radians, at which the light starts to fade and is gone.
    pub angles: [f32; 2],
}

impl Cone {
    /// A cone from its parts.
    pub fn new(direction: [f32; 3], angles: [f32; 2]) -> Self {
        Self { direction, angles }
    }
}

impl PointLight {
    /// The most that a frame has.
    pub const MAX: usize = 8;

    /// A light from its parts.
    pub fn new(position: [f32; 3], color: [f32; 3], range: f32) -> Self {
        Self { position, color, range, cone: None }
    }
}

/// The surroundings: what the sky pass shows, surfaces reflect and distance fades into.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// The light from straight above.
    pub zenith: [f32; 3],
    /// The light from the horizon.
    pub horizon: [f32; 3],
    /// The light from below.
    pub ground: [f32; 3],
    /// How much of the sky is cloud, from 0 to 1.
    pub clouds: f32,
    /// The share of a surface's light that haze replaces for each unit of distance.
    pub haze: f32,
}

impl Default for Sky {
    /// A fair day.
    fn default() -> Self {
        Self {
            zenith: [0.09, 0.24, 0.66],
            horizon: [0.62, 0.70, 0.80],
            ground: [0.20, 0.18, 0.15],
            clouds: 0.45,
            haze: 0.006,
        }
    }
}
