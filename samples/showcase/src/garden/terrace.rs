//! The round, paved floor.

use std::f32::consts::TAU;

use anyhow::Result;
use bevy_ecs::prelude::*;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rpi::{Material, MeshBuilder, Vertex};
use xr_ecs::TeleportSurface;

use super::{CENTRE, SANDSTONE, SLATE, TERRACE_RADIUS, drum};
use crate::noise::Dice;
use crate::set::Set;
use crate::shape::{Modelling, around};

const TERRACOTTA: Vec3 = Vec3::new(0.52, 0.2, 0.11);
const PAVING: Vec3 = Vec3::new(0.5, 0.43, 0.37);

/// From the middle outwards: each ring's outer radius, the length of its stones, and the colours
/// that they take in turn.
const RINGS: [(f32, f32, [Vec3; 2]); 16] = [
    (0.6, 0.3, [SLATE, SANDSTONE]),
    (1.1, 0.5, [PAVING; 2]),
    (1.6, 0.6, [PAVING; 2]),
    (1.78, 0.2, [SLATE; 2]),
    (2.05, 0.27, [TERRACOTTA, SANDSTONE]),
    (2.23, 0.2, [SLATE; 2]),
    (2.75, 0.65, [PAVING; 2]),
    (3.27, 0.65, [PAVING; 2]),
    (3.8, 0.7, [PAVING; 2]),
    (3.98, 0.2, [SLATE, TERRACOTTA]),
    (4.55, 0.7, [PAVING; 2]),
    (5.12, 0.75, [PAVING; 2]),
    (5.7, 0.75, [PAVING; 2]),
    (5.88, 0.3, [SLATE; 2]),
    (6.45, 0.8, [PAVING; 2]),
    (TERRACE_RADIUS, 0.9, [SANDSTONE; 2]),
];

pub(super) fn build(set: &mut Set, world: &mut World, stone: Material) -> Result<()> {
    let mut dice = Dice::new(1);
    let mut floor = MeshBuilder::default();
    let mut inner = 0.02;
    for (outer, length, colors) in RINGS {
        let count = 2 * (outer * TAU / length / 2.0).round() as usize;
        let (step, start) = (TAU / count as f32, dice.between(0.0, 1.0));
        for index in 0..count {
            let angle = start + step * index as f32;
            let color = colors[index % 2] * dice.between(0.72, 1.15);
            floor.append(flagstone([angle, angle + step], [inner, outer], color, &mut dice));
        }
        inner = outer;
    }

    let edge = TERRACE_RADIUS;
    let steps = [[edge + 0.5, -0.7], [edge + 0.5, -0.2], [edge, -0.2], [edge, -0.015]];
    floor.append(MeshBuilder::lathe(64, &steps).painted(|_, _| PAVING));
    // Rings with unlike numbers of stones leave slivers between them, which this closes.
    floor.append(
        MeshBuilder::lathe(64, &[[edge, -0.03], [0.0, -0.03]]).painted(|_, _| PAVING * 0.2),
    );
    set.add(floor.moved(CENTRE), stone)?.casts_shadow = false;
    world.spawn_batch(drum(CENTRE, edge, 1.0).map(|solid| (solid, TeleportSurface)));
    Ok(())
}

/// A stone whose top is at height zero, with edges that slope down into dark joints.
fn flagstone(
    [first, last]: [f32; 2],
    [inner, outer]: [f32; 2],
    color: Vec3,
    dice: &mut Dice,
) -> MeshBuilder {
    const BEVEL: f32 = 0.012;
    let outline = |inset: f32, height: f32| {
        let (inner, outer) = (inner + inset, outer - inset);
        let margin = |radius: f32| (inset / radius).min((last - first) / 2.0);
        [
            around(first + margin(inner), inner, height),
            around(first + margin(outer), outer, height),
            around(first.midpoint(last), outer, height),
            around(last - margin(outer), outer, height),
            around(last - margin(inner), inner, height),
            around(first.midpoint(last), inner, height),
        ]
    };
    let points = outline(BEVEL, 0.0).into_iter().chain(outline(0.0, -0.006));
    let vertices =
        points.map(|point| Vertex::new(point.into(), Vec3::Y.into(), [0.0; 2])).collect();
    let bevels = (0..6).flat_map(|a| {
        let b = (a + 1) % 6;
        [a, a + 6, b + 6, a, b + 6, b]
    });
    let indices = [0, 1, 2, 0, 2, 5, 5, 2, 3, 5, 3, 4].into_iter().chain(bevels).collect();
    let shift = Vec2::new(dice.between(0.0, 1.0), dice.between(0.0, 1.0));
    MeshBuilder { vertices, indices }
        .mapped(|point| point.xz() + shift)
        .painted(|point, _| if point.y < 0.0 { color * 0.2 } else { color })
}
