//! The island, the lake and the mountains. Together with the sky they fill every view.

use std::f32::consts::TAU;

use anyhow::Result;
use bevy_ecs::prelude::*;
use glam::{Mat4, Vec3, Vec3Swizzles};
use rpi::{Material, MeshBuilder};
use xr_ecs::TeleportSurface;

use super::{CENTRE, TERRACE_RADIUS, WATER_LEVEL, drum, textures};
use crate::noise::{Dice, clouds, ramp};
use crate::set::{Set, object};
use crate::shape::{Modelling, around};

/// The height of the level grass around the terrace, and how far it reaches.
pub(super) const LAWN_LEVEL: f32 = -0.4;
pub(super) const LAWN_RADIUS: f32 = 9.5;
const LAKE_RADIUS: f32 = 600.0;
/// The side of the water's texture, in metres.
const WAVES: f32 = 7.0;

pub(super) fn build(set: &mut Set, world: &mut World) -> Result<()> {
    let earth = Material::new([1.0; 3], 0.0, 1.0);
    set.add(island().moved(CENTRE), earth)?.casts_shadow = false;
    let lawn = drum(CENTRE + Vec3::Y * LAWN_LEVEL, LAWN_RADIUS, 1.0);
    world.spawn_batch(lawn.map(|solid| (solid, TeleportSurface)));
    set.add(mountains(), earth)?.casts_shadow = false;

    let lake = MeshBuilder::lathe(24, &[[LAKE_RADIUS, 0.0], [60.0, 0.0], [15.0, 0.0], [0.0, 0.0]]);
    let water = textures::water(set)?;
    let lake = set.model(lake.mapped(|point| point.xz() / WAVES), water)?;
    set.animate(move |scene| {
        let drift = Vec3::new((scene.time * 0.25) % WAVES, WATER_LEVEL, 0.0);
        scene.objects.push_mut(object(lake, Mat4::from_translation(drift))).casts_shadow = false;
    });
    Ok(())
}

fn island() -> MeshBuilder {
    let mut dice = Dice::new(2);
    let ground = MeshBuilder::surface(56, 7, |u, v| {
        let radius = 14.0 + (TERRACE_RADIUS - 14.0) * v;
        let point = around(u * TAU, radius, LAWN_LEVEL);
        let shore = ramp(LAWN_RADIUS, 14.0, radius) * (0.5 + 2.0 * clouds(point.xz() / 30.0, 7, 2));
        point - Vec3::Y * shore
    });
    ground.faceted_with(|centre, _| {
        let (sand, grass) = (Vec3::new(0.55, 0.42, 0.26), Vec3::new(0.12, 0.24, 0.04));
        sand.lerp(grass, ramp(-0.9, -0.65, centre.y)) * dice.between(0.85, 1.1)
    })
}

fn mountains() -> MeshBuilder {
    let mut dice = Dice::new(3);
    let range = MeshBuilder::surface(200, 22, |u, v| {
        let point = around(u * TAU, 560.0 - 450.0 * v.powf(0.75), 0.0);
        let (place, distance) = (point.xz() / 1300.0, point.length());
        let ridges = 1.0 - (2.0 * clouds(place, 8, 1) - 1.0).abs();
        let rough = clouds(place + 0.37, 11, 4);
        let foothills = ramp(110.0, 190.0, distance) * (60.0 * rough - 20.0);
        let peaks = ramp(200.0, 430.0, distance) * ridges * ridges * ridges * rough * 215.0;
        point.with_y(foothills + 150.0 * (peaks / 130.0).tanh() - 4.0)
    });
    range.faceted_with(|centre, normal| {
        let height = centre.y + dice.between(-9.0, 9.0);
        let (forest, rock) = (Vec3::new(0.015, 0.085, 0.075), Vec3::new(0.06, 0.08, 0.2));
        let snow = ramp(55.0, 70.0, height) * ramp(0.15, 0.4, normal.y);
        forest.lerp(rock, ramp(10.0, 35.0, height)).lerp(Vec3::new(0.85, 0.85, 0.95), snow)
    })
}
