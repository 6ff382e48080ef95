//! The table of toys in front of the player, and the sign that says what to do with them.

use std::f32::consts::{FRAC_PI_2, TAU};

use anyhow::Result;
use bevy_ecs::prelude::*;
use glam::{Mat4, Quat, Vec3};
use rpi::{AlphaMode, Label, Material, MeshBuilder};
use xr_ecs::{Bounds, WorldPose};

use super::{SANDSTONE, SLATE, brass};
use crate::set::Set;
use crate::shape::Modelling;
use crate::toys::Toy;

/// The middle of the table's top.
const TOP: Vec3 = Vec3::new(0.0, 0.92, -1.15);
const HALF_SIZE: Vec3 = Vec3::new(0.66, 0.025, 0.2);
const TOY_RADIUS: f32 = 0.065;
const TOY_SPACING: f32 = 0.24;

const HELP: &str = "\
Grip     grab, throw
Trigger  call a toy
L stick  teleport
R stick  turn";

pub(super) fn build(set: &mut Set, world: &mut World, stone: Material) -> Result<()> {
    let toys = toys();
    let first = -TOY_SPACING * (toys.len() - 1) as f32 / 2.0;
    for (index, (shape, material)) in toys.into_iter().enumerate() {
        let position = TOP + Vec3::X * (first + TOY_SPACING * index as f32);
        let foot = WorldPose { position, rotation: Quat::from_rotation_y(0.55) };
        Toy::spawn(world, set.model(shape, material)?, TOY_RADIUS, foot);
    }

    let middle = TOP - Vec3::Y * HALF_SIZE.y;
    let slab = MeshBuilder::rounded_box(HALF_SIZE, 0.012).moved(middle);
    set.add(slab, Material::new((SLATE * 0.9).into(), 0.0, 0.55))?;
    let trim =
        MeshBuilder::rounded_box(HALF_SIZE.with_y(0.008) + Vec3::new(0.008, 0.0, 0.008), 0.006);
    set.add(trim.moved(middle - Vec3::Y * 0.012), brass())?;
    let leg = [[0.15, 0.0], [0.15, 0.06], [0.07, 0.12], [0.1, 0.3], [0.055, 0.7], [0.12, 0.87]];
    let leg = MeshBuilder::lathe(20, &leg).painted(|point, _| SANDSTONE * (0.6 + 0.4 * point.y));
    let leg = set.model(leg, stone)?;
    for side in [-0.45, 0.45] {
        set.place(leg, Mat4::from_translation(TOP.with_y(0.0) + Vec3::X * side));
    }
    world.spawn((Bounds::Box(HALF_SIZE), WorldPose::at(middle)));
    sign(set)
}

fn toys() -> [(MeshBuilder, Material); 5] {
    let radius = TOY_RADIUS;
    let knot = |turn: f32| {
        let (sweep, coil) = (2.0 * turn * TAU, 3.0 * turn * TAU);
        let reach = 2.0 + coil.cos();
        Vec3::new(reach * sweep.cos(), reach * sweep.sin(), coil.sin()) * radius * 0.28
    };
    let knot = MeshBuilder::surface(80, 8, |u, v| {
        let along = (knot(u + 0.002) - knot(u - 0.002)).normalize();
        let side = along.cross(Vec3::Z).normalize();
        knot(u) + Quat::from_axis_angle(along, -v * TAU) * side * radius * 0.17
    });
    let ring = MeshBuilder::torus(0.7 * radius, 0.3 * radius, 32);
    let gem = [[0.0, -radius], [0.75 * radius, 0.0], [0.5 * radius, 0.7 * radius], [0.0, radius]];
    let mut glass = Material::new([0.05, 0.75, 0.9], 0.0, 0.1);
    (glass.alpha, glass.base_color[3], glass.emissive) = (AlphaMode::Blend, 0.7, [0.0, 0.25, 0.4]);
    [
        (
            ring.transformed(Mat4::from_rotation_x(FRAC_PI_2)),
            Material::new([0.05, 0.5, 0.2], 0.0, 0.2),
        ),
        (MeshBuilder::sphere(radius, 32), Material::new([0.95; 3], 1.0, 0.12)),
        (knot, brass()),
        (MeshBuilder::lathe(6, &gem).faceted(), glass),
        (
            MeshBuilder::rounded_box(Vec3::splat(radius), 0.014),
            Material::new([0.65, 0.03, 0.02], 0.0, 0.25),
        ),
    ]
}

fn sign(set: &mut Set) -> Result<()> {
    let position = Vec3::new(1.5, 0.9, -2.0);
    let rotation = Quat::from_rotation_y(-0.45) * Quat::from_rotation_x(-0.35);
    let board = Mat4::from_rotation_translation(rotation, position);
    let behind = |depth: f32| board * Mat4::from_translation(Vec3::NEG_Z * depth);
    let panel = MeshBuilder::rounded_box(Vec3::new(0.33, 0.15, 0.01), 0.008);
    set.add(panel.transformed(behind(0.012)), Material::new((SLATE * 0.15).into(), 0.0, 0.9))?;
    let post = [[0.14, 0.0], [0.13, 0.02], [0.03, 0.05], [0.016, 0.12], [0.016, position.y]];
    let stand = [
        MeshBuilder::rounded_box(Vec3::new(0.345, 0.165, 0.008), 0.007).transformed(behind(0.018)),
        MeshBuilder::lathe(16, &post).moved(behind(0.04).w_axis.truncate().with_y(0.0)),
    ];
    set.add(stand.into_iter().collect(), brass())?;

    let mut label = Label::new(HELP, WorldPose { position, rotation }.into(), 0.056);
    (label.color, label.background) = ([1.0, 0.85, 0.6], [0.0; 4]);
    set.still.labels.push(label);
    Ok(())
}
