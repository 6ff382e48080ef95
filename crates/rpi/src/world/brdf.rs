//! The table of how much of its surroundings a surface reflects.

use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

pub(super) const SIDE: u32 = 32;
const SAMPLES: u32 = 64;

/// Pairs of a scale and a bias for the reflectance. Columns go by the cosine of the viewing angle,
/// and rows by roughness.
pub(super) fn table() -> Vec<u8> {
    let center = |index: u32| (index as f32 + 0.5) / SIDE as f32;
    let texels =
        (0..SIDE * SIDE).map(|index| integrate(center(index % SIDE), center(index / SIDE)));
    texels.flat_map(|pair| pair.to_array().map(|value| (value * 255.0).round() as u8)).collect()
}

/// Integrates GGX over a white sky, sampling half vectors by their share.
fn integrate(n_dot_v: f32, roughness: f32) -> Vec2 {
    let view = Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
    let alpha_squared = roughness.powi(4);
    let masking = |cosine: f32| (cosine * cosine * (1.0 - alpha_squared) + alpha_squared).sqrt();
    let samples = (0..SAMPLES).map(|index| {
        let share = (index as f32 + 0.5) / SAMPLES as f32;
        let n_dot_h = ((1.0 - share) / (1.0 + (alpha_squared - 1.0) * share)).sqrt();
        let around = Vec2::from_angle(TAU * index.reverse_bits() as f32 / u32::MAX as f32);
        let half = (around * (1.0 - n_dot_h * n_dot_h).sqrt()).extend(n_dot_h);
        let v_dot_h = view.dot(half).max(0.0);
        let n_dot_l = (2.0 * v_dot_h * n_dot_h - n_dot_v).max(0.0);
        let visibility = 0.5 / (n_dot_l * masking(n_dot_v) + n_dot_v * masking(n_dot_l));
        let fresnel = (1.0 - v_dot_h).powi(5);
        Vec2::new(1.0 - fresnel, fresnel) * (4.0 * visibility * n_dot_l * v_dot_h / n_dot_h)
    });
    samples.sum::<Vec2>() / SAMPLES as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_reflects_by_fresnel_alone_and_a_rough_surface_loses_light() {
        assert!(integrate(0.5, 0.02).abs_diff_eq(Vec2::new(31.0 / 32.0, 1.0 / 32.0), 0.005));
        // Seen head on at full roughness, the integral has the closed form 1 - ln 2.
        assert!((integrate(1.0, 1.0).element_sum() - (1.0 - 2f32.ln())).abs() < 0.01);
    }
}
