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

/// A light that shines all round.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// Where it is.
    pub position: [f32; 3],
    /// Its light at a distance of one unit.
    pub color: [f32; 3],
    /// The distance at which it has faded to nothing.
    pub range: f32,
}

impl PointLight {
    /// The most that a frame has.
    pub const MAX: usize = 8;

    /// A light from its parts.
    pub fn new(position: [f32; 3], color: [f32; 3], range: f32) -> Self {
        Self { position, color, range }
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
