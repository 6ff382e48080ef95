//! The centrepiece: brass rings that turn about a small sun, over a basin, between two braziers.

use anyhow::Result;
use bevy_ecs::prelude::*;
use glam::{Mat4, Vec3};
use rpi::{Emitter, Material, MeshBuilder, PointLight};

use super::{CENTRE, SANDSTONE, brass, drum};
use crate::noise::ramp;
use crate::set::{Set, glowing, object};
use crate::shape::{Modelling, around};

/// The middle of the rings.
pub(super) const HEART: Vec3 = Vec3::new(CENTRE.x, 2.15, CENTRE.z);
const BASIN_RADIUS: f32 = 1.3;
const BASIN_HEIGHT: f32 = 0.4;

pub(super) fn build(set: &mut Set, world: &mut World, stone: Material) -> Result<()> {
    basin(set, stone)?;
    world.spawn_batch(drum(CENTRE + Vec3::Y * BASIN_HEIGHT, BASIN_RADIUS, BASIN_HEIGHT));
    rings(set)?;
    braziers(set, stone)
}

fn basin(set: &mut Set, stone: Material) -> Result<()> {
    let (edge, top) = (BASIN_RADIUS, BASIN_HEIGHT);
    let wall = [
        [edge + 0.06, 0.0],
        [edge + 0.06, 0.08],
        [edge - 0.06, 0.1],
        [edge - 0.06, top - 0.1],
        [edge, top - 0.08],
        [edge, top - 0.015],
        [edge - 0.015, top],
        [edge - 0.2, top],
        [edge - 0.2, top - 0.12],
    ];
    let stem = [
        [0.42, 0.28],
        [0.42, 0.44],
        [0.27, 0.5],
        [0.17, 0.64],
        [0.13, 0.82],
        [0.16, 0.98],
        [0.27, 1.08],
        [0.27, 1.14],
        [0.0, 1.14],
    ];
    let carved: MeshBuilder =
        [MeshBuilder::lathe(48, &wall), MeshBuilder::lathe(24, &stem)].into_iter().collect();
    let shade = |point: Vec3, _| SANDSTONE * (0.55 + 0.45 * ramp(0.0, 0.4, point.y));
    set.add(carved.painted(shade).moved(CENTRE), stone)?;

    let mut water = Material::new([0.01, 0.2, 0.24], 0.0, 0.12);
    water.emissive = [0.0, 0.07, 0.09];
    let surface = MeshBuilder::lathe(48, &[[edge - 0.2, top - 0.07], [0.0, top - 0.07]]);
    set.add(surface.moved(CENTRE), water)?;
    Ok(())
}

fn rings(set: &mut Set) -> Result<()> {
    let band = [[0.95, -0.05], [1.0, -0.05], [1.0, 0.05], [0.95, 0.05], [0.95, -0.05]];
    let beads = (0..4).map(|quarter| {
        let angle = quarter as f32 * std::f32::consts::FRAC_PI_2;
        MeshBuilder::sphere(0.075, 12).moved(around(angle, 0.975, 0.0))
    });
    let ring = set.model(beads.chain([MeshBuilder::lathe(56, &band)]).collect(), brass())?;
    set.add(MeshBuilder::sphere(0.2, 24).moved(HEART), glowing([9.0, 4.5, 1.2]))?;
    set.still.lights.push(PointLight::new(HEART.into(), [2.6, 1.4, 0.45], 2.6));

    let mut halo = Emitter::new(HEART.into(), 6);
    (halo.radius, halo.spread, halo.velocity, halo.acceleration) = (0.0, 0.0, [0.0; 3], [0.0; 3]);
    (halo.size, halo.color) = ([0.7, 1.1], [[0.4, 0.15, 0.02, 0.0]; 2]);
    let mut motes = Emitter::new(HEART.into(), 120);
    (motes.radius, motes.lifetime, motes.spread) = (0.25, 4.0, 0.3);
    (motes.velocity, motes.acceleration, motes.size) = ([0.0; 3], [0.0, 0.05, 0.0], [0.035, 0.015]);
    set.still.emitters.extend([halo, motes]);

    // Each ring is hinged in the one outside it, as in a gimbal.
    set.animate(move |scene| {
        let upright = Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2);
        let mut frame = Mat4::from_translation(HEART)
            * Mat4::from_rotation_y(0.45 + 0.12 * scene.time)
            * upright;
        for (radius, start, speed) in
            [(1.0, 1.1, 0.2), (0.84, 0.9, -0.31), (0.68, 2.0, 0.43), (0.52, 0.0, 0.0)]
        {
            scene.objects.push(object(ring, frame * Mat4::from_scale(Vec3::splat(radius))));
            frame *= Mat4::from_rotation_x(start + speed * scene.time)
                * Mat4::from_rotation_y(std::f32::consts::FRAC_PI_2);
        }
    });
    Ok(())
}

fn braziers(set: &mut Set, stone: Material) -> Result<()> {
    let post = [[0.26, 0.0], [0.26, 0.1], [0.17, 0.16], [0.12, 0.85], [0.19, 0.92], [0.0, 0.92]];
    let bowl = [[0.08, 0.92], [0.22, 0.97], [0.32, 1.07], [0.35, 1.17], [0.31, 1.17], [0.27, 1.1]];
    let post = MeshBuilder::lathe(8, &post)
        .faceted()
        .painted(|point, _| SANDSTONE * (0.6 + 0.4 * point.y));
    let embers = MeshBuilder::lathe(12, &[[0.28, 1.1], [0.0, 1.17]]);
    let parts = [
        set.model(post, stone)?,
        set.model(MeshBuilder::lathe(24, &bowl), brass())?,
        set.model(embers, glowing([3.0, 0.5, 0.05]))?,
    ];
    for side in [-1.0, 1.0] {
        let foot = CENTRE + Vec3::new(2.5 * side, 0.0, -1.0);
        for part in parts {
            set.place(part, Mat4::from_translation(foot));
        }
        let hearth = foot + Vec3::Y * 1.2;
        let mut flames = Emitter::new(hearth.into(), 60);
        (flames.radius, flames.lifetime, flames.spread) = (0.14, 0.9 + 0.03 * side, 0.1);
        (flames.velocity, flames.acceleration) = ([0.0, 0.35, 0.0], [0.1, 0.9, 0.0]);
        flames.size = [0.3, 0.06];
        flames.color = [[1.5, 0.5, 0.05, 0.35], [0.9, 0.06, 0.0, 0.3]];
        let mut sparks = Emitter::new(hearth.into(), 24);
        (sparks.lifetime, sparks.acceleration) = (2.0 + 0.1 * side, [0.1, 0.0, 0.0]);
        set.still.emitters.extend([flames, sparks]);
    }
    Ok(())
}
