//! The built-in scene: a terrace on an island in a mountain lake, an hour before sunset.
//!
//! The player starts at the origin, on the terrace's floor, and looks along -Z at its centre.

mod arcade;
mod koi;
mod landscape;
mod orrery;
mod plants;
mod table;
mod terrace;
mod textures;

use std::f32::consts::PI;

use anyhow::{Result, ensure};
use bevy_ecs::prelude::*;
use glam::{Mat4, Quat, Vec3};
use rpi::{Material, MeshBuilder};
use rpi_gltf::Model;
use xr_ecs::{Bounds, WorldPose};

use crate::noise::Dice;
use crate::set::{Set, glowing};
use crate::shape::around;

/// The middle of the terrace.
const CENTRE: Vec3 = Vec3::new(0.0, 0.0, -4.2);
const TERRACE_RADIUS: f32 = 7.0;
const WATER_LEVEL: f32 = -1.1;

const SANDSTONE: Vec3 = Vec3::new(0.74, 0.62, 0.48);
const SLATE: Vec3 = Vec3::new(0.07, 0.16, 0.19);

/// The whole garden.
pub(crate) fn build(set: &mut Set, world: &mut World) -> Result<()> {
    let stone = textures::stone(set)?;
    table::build(set, world, stone)?;
    orrery::build(set, world, stone)?;
    koi::release(set)?;
    plants::plant_cherry_trees(set, stone)?;
    surroundings(set, world, stone)
}

/// The garden with its terrace left empty.
pub(crate) fn build_surroundings(set: &mut Set, world: &mut World) -> Result<()> {
    let stone = textures::stone(set)?;
    surroundings(set, world, stone)
}

/// Objects are drawn in the order of their materials, so near things are made before far ones.
fn surroundings(set: &mut Set, world: &mut World, stone: Material) -> Result<()> {
    arcade::build(set, stone)?;
    terrace::build(set, world, stone)?;
    plants::plant_shore(set)?;
    landscape::build(set, world)?;

    let rpi::Scene { sun, sky, exposure, .. } = &mut set.still;
    sun.direction = around(1.95, 1.0, 0.46).into();
    sun.color = [7.2, 4.7, 2.5];
    sun.shadow_distance = 13.0;
    sky.zenith = [0.07, 0.17, 0.46];
    sky.horizon = [0.95, 0.56, 0.38];
    sky.ground = [0.26, 0.18, 0.13];
    sky.clouds = 0.4;
    sky.haze = 0.0005;
    *exposure = 0.85;
    Ok(())
}

/// Stands a model on the terrace, at a size and distance at which all of it is in view.
///
/// It plays the animation with this name or number, or else its walk if it has one.
pub(crate) fn exhibit(set: &mut Set, mut model: Model, animation: Option<&str>) -> Result<()> {
    const LONGEST_SIDE: f32 = 2.2;
    /// The flat view sees the floor from about here on.
    const NEAREST_CORNER: f32 = 2.0;
    /// Keeps a flat model from flickering with the floor.
    const LIFT: f32 = 0.004;
    /// Models face +Z. This turns one towards the sun, and shows its side as well.
    const TURN: f32 = -0.65;

    let walk = model.animations().position(|name| name.to_lowercase().contains("walk"));
    if let Some(wanted) = animation.map(str::to_owned).or(walk.map(|number| number.to_string())) {
        model.play(&wanted)?;
    }
    let [low, high] = model.bounds()?.map(Vec3::from);
    let scale = LONGEST_SIDE / (high - low).max_element();
    ensure!(scale.is_normal(), "it cannot be framed: it reaches from {low} to {high}");
    let turn = Quat::from_rotation_y(TURN);
    let reach = (turn.inverse() * Vec3::Z).abs().dot(high - low) * scale / 2.0;
    let foot = Vec3::new(0.0, LIFT, -NEAREST_CORNER - reach);
    let placement = Mat4::from_scale_rotation_translation(Vec3::splat(scale), turn, foot)
        * Mat4::from_translation(-low.midpoint(high).with_y(low.y));
    set.animate(move |scene| _ = model.draw(placement.to_cols_array_2d(), scene));
    Ok(())
}

/// Hangs paper lanterns over the lake. All are in view from the start, so culling saves none.
pub(crate) fn release_lanterns(set: &mut Set, count: u32) -> Result<()> {
    let profile = [[0.0, -0.5], [0.26, -0.5], [0.42, 0.3], [0.0, 0.5]];
    let lantern = set.model(MeshBuilder::lathe(5, &profile), glowing([1.0; 3]))?;
    let mut dice = Dice::new(7);
    set.still.objects.reserve(count as usize);
    for _ in 0..count {
        let distance = dice.between(2.6, 4.8).exp();
        let height = 1.6 + distance * dice.between(0.02, 0.6);
        let place = around(dice.between(-0.6, 0.6), distance, height);
        let size = Vec3::splat(dice.between(0.15, 0.25));
        let turn = Quat::from_rotation_y(dice.between(0.0, PI));
        let warmth = dice.between(0.0, 1.0);
        let object = set.place(lantern, Mat4::from_scale_rotation_translation(size, turn, place));
        object.color = Vec3::new(2.4, 0.45, 0.06).lerp(Vec3::new(4.0, 1.9, 0.4), warmth).into();
        object.casts_shadow = false;
    }
    Ok(())
}

/// The bounds of an upright cylinder whose top is centred on `top`: six boxes that make a
/// twelve-sided prism within it.
fn drum(top: Vec3, radius: f32, height: f32) -> [(Bounds, WorldPose); 6] {
    let (narrow, long) = (PI / 12.0).sin_cos();
    let half_size = Vec3::new(radius * long, height / 2.0, radius * narrow);
    std::array::from_fn(|index| {
        let rotation = Quat::from_rotation_y(index as f32 * PI / 6.0);
        (Bounds::Box(half_size), WorldPose { position: top - Vec3::Y * half_size.y, rotation })
    })
}

fn brass() -> Material {
    Material::new([0.95, 0.62, 0.22], 1.0, 0.3)
}
