//! Chance that is the same on every run and every machine.

use glam::{IVec2, Vec2, Vec3};

fn scramble(mut bits: u32) -> u32 {
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

fn fraction(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// A sequence of random numbers.
pub(crate) struct Dice(u32);

impl Dice {
    pub(crate) fn new(seed: u32) -> Self {
        Self(scramble(seed))
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        low + (high - low) * fraction(scramble(self.0))
    }

    pub(crate) fn in_unit_ball(&mut self) -> Vec3 {
        loop {
            let point = Vec3::from(std::array::from_fn(|_| self.between(-1.0, 1.0)));
            if point.length_squared() <= 1.0 {
                return point;
            }
        }
    }
}

/// Smooth noise from 0 to 1, which repeats after one unit and has `cells` features along it.
/// Each further octave adds detail of half the size and half the strength.
pub(crate) fn clouds(point: Vec2, cells: i32, octaves: u32) -> f32 {
    let layers =
        (0..octaves).map(|octave| (layer(point, cells << octave) - 0.5) / (1 << octave) as f32);
    (0.5 + 0.7 * layers.sum::<f32>()).clamp(0.0, 1.0)
}

fn layer(point: Vec2, cells: i32) -> f32 {
    let point = point * cells as f32;
    let IVec2 { x, y } = point.floor().as_ivec2();
    let corner = |x: i32, y: i32| {
        let cell = x.rem_euclid(cells) + (y.rem_euclid(cells) + cells) * 4099;
        fraction(scramble(cell as u32))
    };
    let [across, down] = [point.x - x as f32, point.y - y as f32].map(|t| ramp(0.0, 1.0, t));
    let row = |y| corner(x, y) + (corner(x + 1, y) - corner(x, y)) * across;
    row(y) * (1.0 - down) + row(y + 1) * down
}

/// Rises smoothly from 0 to 1 as `value` goes from `start` to `end`.
pub(crate) fn ramp(start: f32, end: f32, value: f32) -> f32 {
    let t = ((value - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
