//! The curved row of arches behind the terrace, with a lamp in each.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use glam::{Mat4, Vec2, Vec3};
use rpi::{Material, MeshBuilder};

use super::{CENTRE, SANDSTONE, SLATE, brass};
use crate::noise::ramp;
use crate::set::{Set, glowing};
use crate::shape::{Modelling, around};

const BAYS: i32 = 7;
/// The angle from one column to the next.
const BAY: f32 = 0.4;
const RADIUS: f32 = 6.3;
const HALF_DEPTH: f32 = 0.24;
const COLUMN_HEIGHT: f32 = 3.0;
/// The radius of an arch's opening.
const OPENING: f32 = BAY * RADIUS / 2.0 - HALF_DEPTH;
const WALL_TOP: f32 = COLUMN_HEIGHT + OPENING + 0.42;

pub(super) fn build(set: &mut Set, stone: Material) -> Result<()> {
    let column = set.model(column(), stone)?;
    let arch = set.model(arch(), stone)?;
    let [frame, glass] = lamp();
    let lamp = [set.model(frame, brass())?, set.model(glass, glowing([5.0, 2.2, 0.55]))?];

    let turned = |bays: f32| {
        Mat4::from_translation(CENTRE) * Mat4::from_rotation_y((bays - BAYS as f32 / 2.0) * BAY)
    };
    let on_arc = |height| Mat4::from_translation(around(0.0, RADIUS, height));
    for index in 0..=BAYS {
        set.place(column, turned(index as f32) * on_arc(0.0));
    }
    for index in 0..BAYS {
        let bay = turned(index as f32 + 0.5);
        set.place(arch, bay);
        for part in lamp {
            set.place(part, bay * on_arc(COLUMN_HEIGHT + OPENING));
        }
    }
    Ok(())
}

fn column() -> MeshBuilder {
    let slab = |half_width: f32, half_height: f32, height: f32| {
        MeshBuilder::rounded_box(Vec3::new(half_width, half_height, half_width), 0.015)
            .moved(Vec3::Y * height)
    };
    let foot = [[0.27, 0.36], [0.29, 0.4], [0.27, 0.44], [0.23, 0.46], [0.24, 0.5], [0.19, 0.53]];
    let head = [[0.16, 2.62], [0.2, 2.64], [0.2, 2.68], [0.17, 2.7], [0.2, 2.78], [0.28, 2.86]];
    let shaft = MeshBuilder::surface(48, 3, |u, v| {
        let flutes = 0.009 * (u * TAU * 12.0).cos();
        around(u * TAU, 0.2 - 0.035 * v * v + flutes, 0.5 + 2.15 * v)
    });
    let parts = [
        slab(0.32, 0.18, 0.18),
        MeshBuilder::lathe(16, &foot),
        shaft.mapped(|point| Vec2::new(point.x + point.z, point.y)),
        MeshBuilder::lathe(16, &head),
        slab(0.31, 0.07, COLUMN_HEIGHT - 0.07),
        // A pier between the arches, which also closes the ends of the row.
        slab(0.26, (WALL_TOP - COLUMN_HEIGHT) / 2.0, WALL_TOP.midpoint(COLUMN_HEIGHT)),
        slab(0.38, 0.14, WALL_TOP + 0.12),
        MeshBuilder::sphere(0.17, 12).moved(Vec3::Y * (WALL_TOP + 0.41)),
    ];
    let shade = |point: Vec3, _| SANDSTONE * (0.6 + 0.45 * ramp(0.0, 0.5, point.y));
    parts.into_iter().collect::<MeshBuilder>().painted(shade)
}

/// One bay's wall. It is made straight, about the origin, and then bent along the arc.
fn arch() -> MeshBuilder {
    let curve = |u: f32, radius: f32, z: f32| {
        Vec3::new(-(u * PI).cos() * radius, COLUMN_HEIGHT + (u * PI).sin() * radius, z)
    };
    let beam = |half_height: f32, half_depth: f32, height: f32| {
        let corners = [[1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
        let sides = corners.array_windows().map(|&[from, to]| {
            MeshBuilder::surface(4, 1, |u, v| {
                let corner = Vec2::from(from).lerp(to.into(), v);
                let x = (u - 0.5) * BAY * RADIUS;
                Vec3::new(x, height + corner.y * half_height, corner.x * half_depth)
            })
        });
        sides.collect::<MeshBuilder>()
    };

    let depth = HALF_DEPTH - 0.04;
    let wall = MeshBuilder::surface(16, 1, |u, v| {
        let edge = curve(u, OPENING, depth);
        edge.lerp(edge.with_y(WALL_TOP), v)
    });
    let moulding = MeshBuilder::surface(16, 1, |u, v| curve(u, OPENING + 0.17 * v, HALF_DEPTH));
    let lip = MeshBuilder::surface(16, 1, |u, v| curve(u, OPENING + 0.17, HALF_DEPTH - 0.04 * v));
    let underside = MeshBuilder::surface(16, 1, |u, v| curve(u, OPENING, HALF_DEPTH * v));
    let front: MeshBuilder = [
        wall.painted(|_, _| SANDSTONE * Vec3::new(0.92, 0.72, 0.62)),
        [moulding, lip, underside].into_iter().collect::<MeshBuilder>().painted(|_, _| SANDSTONE),
    ]
    .into_iter()
    .collect();

    let parts = [
        front.clone().transformed(Mat4::from_rotation_y(PI)),
        front,
        beam(0.06, HALF_DEPTH - 0.02, WALL_TOP - 0.08).painted(|_, _| SLATE * 1.5),
        beam(0.08, HALF_DEPTH + 0.08, WALL_TOP + 0.08).painted(|_, _| SANDSTONE),
    ];
    let straight = parts.into_iter().collect::<MeshBuilder>();
    straight.mapped(|point| Vec2::new(point.x, point.y + point.z)).edited(|vertex| {
        let [x, y, z] = vertex.position;
        let turn = glam::Quat::from_rotation_y(-x / RADIUS);
        vertex.position = (turn * Vec3::new(0.0, y, z - RADIUS)).into();
        vertex.normal = (turn * Vec3::from(vertex.normal)).into();
    })
}

/// The frame and the glass of a lamp that hangs from the origin.
fn lamp() -> [MeshBuilder; 2] {
    let cap = [[0.0, -0.62], [0.16, -0.62], [0.04, -0.5], [0.012, -0.48], [0.012, 0.0]];
    let base = [[0.0, -0.98], [0.1, -0.9], [0.0, -0.9]];
    let frame: MeshBuilder =
        [MeshBuilder::lathe(6, &cap), MeshBuilder::lathe(6, &base)].into_iter().collect();
    [frame.faceted(), MeshBuilder::lathe(6, &[[0.08, -0.9], [0.125, -0.62]]).faceted()]
}
