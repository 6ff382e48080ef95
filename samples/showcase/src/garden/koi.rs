//! Carp that swim through the air around the orrery. Each is a skinned mesh whose joints follow
//! its nose along one path.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use glam::{Mat4, Vec2, Vec3};
use rpi::{Mesh, MeshBuilder, SkinWeights};

use super::{orrery::HEART, textures};
use crate::set::{Set, object};
use crate::shape::{Modelling, around};

/// The mesh is one unit long, from its nose at the origin along +Z.
const JOINTS: u32 = 9;
const BODY: f32 = 0.8;
/// Metres a second.
const SPEED: f32 = 0.45;

struct Koi {
    length: f32,
    /// The radius of its circle, and its height above the orrery's heart.
    orbit: [f32; 2],
    start: f32,
    tint: [f32; 3],
}

const SHOAL: [Koi; 3] = [
    Koi { length: 1.35, orbit: [1.85, 0.75], start: 2.9, tint: [1.0; 3] },
    Koi { length: 1.05, orbit: [1.9, 0.65], start: 3.9, tint: [1.0, 0.72, 0.25] },
    Koi { length: 1.2, orbit: [2.1, 1.5], start: 5.5, tint: [1.0; 3] },
];

pub(super) fn release(set: &mut Set) -> Result<()> {
    let MeshBuilder { vertices, indices } = shape();
    let skin = vertices.iter().map(|vertex| weights(vertex.position[2])).collect();
    let material = textures::koi(set)?;
    let model = set.model_of(Mesh::new(vertices, indices)?.with_skin(skin)?, material)?;
    set.animate(move |scene| {
        for koi in &SHOAL {
            let fish = scene.objects.push_mut(object(model, Mat4::from_translation(HEART)));
            (fish.first_joint, fish.color) = (Some(scene.joints.len() as u32), koi.tint);
            let joints = (0..JOINTS).map(|joint| koi.joint(joint, scene.time).to_cols_array_2d());
            scene.joints.extend(joints);
        }
    });
    Ok(())
}

impl Koi {
    /// Where the point of its spine that is `along` from the nose has got to.
    fn spine(&self, along: f32, time: f32) -> Vec3 {
        let [radius, height] = self.orbit;
        let angle = self.start + (SPEED * time - along * self.length) / radius;
        let stroke = (along * 6.0 - time * 4.0 + self.start).sin() * (0.015 + 0.07 * along * along);
        around(angle, radius + stroke * self.length, height + 0.2 * (2.0 * angle + height).sin())
    }

    fn joint(&self, joint: u32, time: f32) -> Mat4 {
        let along = joint as f32 / (JOINTS - 1) as f32;
        let back = (self.spine(along + 0.05, time) - self.spine(along - 0.05, time)).normalize();
        let right = Vec3::Y.cross(back).normalize();
        let [x, y, z] = [right, back.cross(right), back].map(|axis| axis.extend(0.0) * self.length);
        Mat4::from_cols(x, y, z, self.spine(along, time).extend(1.0))
            * Mat4::from_translation(Vec3::NEG_Z * along)
    }
}

fn weights(along: f32) -> SkinWeights {
    let place = along.clamp(0.0, 0.999) * (JOINTS - 1) as f32;
    let (joint, share) = (place as u32, place.fract());
    SkinWeights { joints: [joint, joint + 1, 0, 0], weights: [1.0 - share, share, 0.0, 0.0] }
}

/// Half the body's height, at a point of its length.
fn girth(along: f32) -> f32 {
    let t = (along / BODY).clamp(0.0, 1.0);
    0.25 * t.sqrt() * (1.0 - t).powf(0.9) + 0.022 * t
}

fn shape() -> MeshBuilder {
    let body = MeshBuilder::surface(14, 20, |u, v| {
        // Rings crowd together at the nose, where the outline bends most.
        let along = (1.0 - v).powi(2) * BODY;
        Vec3::new((u * TAU).cos() * 0.75, -(u * TAU).sin(), 0.0) * girth(along) + Vec3::Z * along
    });
    let tail = MeshBuilder::surface(8, 4, |u, v| {
        let spread = 2.0 * u - 1.0;
        let along = BODY - 0.03 + v * (0.11 + 0.14 * spread.abs().powf(0.8));
        Vec3::new(0.0, spread * (0.02 + 0.13 * v), along)
    });
    let dorsal = MeshBuilder::surface(8, 1, |u, v| {
        let (along, height) = (0.25 + 0.33 * u, 0.03 + 0.05 * (u.abs().sqrt() * PI).sin());
        Vec3::new(0.0, girth(along) - 0.025 + v * height, along + 0.05 * v)
    });
    let paddle = |side: f32, along: f32, size: f32| {
        MeshBuilder::surface(4, 1, move |u, v| {
            let root = Vec3::new(side * 0.55, -0.55, 0.0) * girth(along) + Vec3::Z * along;
            let fan = Vec3::new(side * (1.0 - 0.7 * u * u), -0.7 + 0.3 * u, 0.35 + 0.75 * u);
            root + Vec3::Z * 0.04 * u + fan * v * size
        })
    };
    let pairs = [-1.0, 1.0].map(|side| [paddle(side, 0.19, 0.12), paddle(side, 0.48, 0.07)]);
    let fins: MeshBuilder = pairs.into_iter().flatten().chain([tail, dorsal]).collect();
    let eyes = [-1.0, 1.0].map(|side| {
        let eye = MeshBuilder::sphere(0.013, 8).moved(Vec3::new(side * 0.042, 0.02, 0.06));
        eye.painted(|_, _| Vec3::ZERO)
    });
    let fish: MeshBuilder = [body, fins].into_iter().chain(eyes).collect();
    fish.mapped(|point| Vec2::new(point.y + 0.6 * point.x, point.z))
}
