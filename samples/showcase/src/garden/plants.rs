//! Cherry trees on the terrace, and cypresses, bushes and rocks on the shore.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use glam::{Mat4, Quat, Vec3};
use rpi::{Emitter, Material, MeshBuilder};

use super::landscape::{LAWN_LEVEL, LAWN_RADIUS};
use super::{CENTRE, SANDSTONE, WATER_LEVEL};
use crate::noise::{Dice, ramp};
use crate::set::Set;
use crate::shape::{Modelling, around};

pub(super) fn plant_cherry_trees(set: &mut Set, stone: Material) -> Result<()> {
    let mut tree =
        Tree { dice: Dice::new(11), wood: MeshBuilder::default(), blossom: MeshBuilder::default() };
    tree.grow(Vec3::ZERO, Vec3::new(0.15, 1.0, 0.0).normalize(), 0);
    let mut petals = Material::new([1.0; 3], 0.0, 1.0);
    // Light comes through petals, so their shaded side is never dark.
    petals.emissive = [0.12, 0.03, 0.05];
    let rim = [[0.8, 0.0], [0.8, 0.26], [0.85, 0.28], [0.85, 0.36], [0.68, 0.36], [0.68, 0.3]];
    let planter = [
        MeshBuilder::lathe(24, &rim).painted(|point, _| SANDSTONE * (0.55 + 1.3 * point.y)),
        MeshBuilder::lathe(24, &[[0.68, 0.3], [0.0, 0.38]])
            .painted(|_, _| Vec3::new(0.1, 0.2, 0.04)),
    ];
    let parts = [
        set.model(tree.blossom, petals)?,
        set.model(tree.wood, Material::new([0.09, 0.05, 0.035], 0.0, 0.9))?,
        set.model(planter.into_iter().collect(), stone)?,
    ];

    for (foot, turn) in [(Vec3::new(-4.9, 0.0, -3.9), -0.3), (Vec3::new(4.9, 0.0, -3.7), PI + 0.9)]
    {
        for part in parts {
            set.place(part, Mat4::from_rotation_translation(Quat::from_rotation_y(turn), foot));
        }
        let mut falling = Emitter::new((foot + Vec3::Y * 3.2).into(), 70);
        (falling.radius, falling.lifetime, falling.spread) = (1.6, 9.0, 0.12);
        (falling.velocity, falling.acceleration) = ([0.18, -0.3, 0.08], [0.0; 3]);
        (falling.size, falling.color) = ([0.05; 2], [[1.3, 0.55, 0.65, 1.0]; 2]);
        set.still.emitters.push(falling);
    }
    Ok(())
}

struct Tree {
    dice: Dice,
    wood: MeshBuilder,
    blossom: MeshBuilder,
}

impl Tree {
    const LENGTHS: [f32; 4] = [1.75, 1.0, 0.7, 0.5];
    const RADII: [f32; 5] = [0.19, 0.115, 0.06, 0.03, 0.012];
    const CROWN: Vec3 = Vec3::new(0.2, 2.9, 0.0);

    fn grow(&mut self, from: Vec3, direction: Vec3, level: usize) {
        let Some(&length) = Self::LENGTHS.get(level) else { return };
        let to = from + direction * length * self.dice.between(0.85, 1.15);
        let bend = from.midpoint(to) + self.dice.in_unit_ball() * length * 0.1;
        let [thick, thin] = [Self::RADII[level], Self::RADII[level + 1]];
        let (middle, sides) = (thick.midpoint(thin), 8 - level as u32);
        // The halves overlap, or the outside of the bend would gape.
        self.wood.append(MeshBuilder::limb(from, from.lerp(bend, 1.06), [thick, middle], sides));
        self.wood.append(MeshBuilder::limb(bend, bend.lerp(to, 1.06), [middle, thin], sides));
        if level >= 2 {
            (0..16).for_each(|_| self.bloom(to));
        }

        let (across, start) = (direction.any_orthonormal_vector(), self.dice.between(0.0, TAU));
        for fork in 0..3 {
            let side = Quat::from_axis_angle(direction, start + fork as f32 * TAU / 3.0) * across;
            let next = direction + side * self.dice.between(0.7, 1.1) + Vec3::Y * 0.1;
            self.grow(to, next.normalize(), level + 1);
        }
    }

    fn bloom(&mut self, twig: Vec3) {
        let place = twig + self.dice.in_unit_ball() * Vec3::new(0.5, 0.3, 0.5);
        let size = Vec3::new(1.0, 0.75, 1.0) * self.dice.between(0.08, 0.18);
        let (deep, pale) = (Vec3::new(0.8, 0.2, 0.33), Vec3::new(1.0, 0.66, 0.7));
        let color = deep.lerp(pale, ramp(2.0, 4.4, place.y + self.dice.between(-0.8, 0.8)));
        let puff = MeshBuilder::icosahedron().transformed(tumbled(&mut self.dice, size, place));
        // Leaning each normal away from the crown's middle lights the crown as one soft mass.
        let outwards = (place - Self::CROWN).normalize();
        self.blossom.append(puff.faceted_with(|_, _| color).edited(|vertex| {
            vertex.normal = (Vec3::from(vertex.normal) + outwards * 0.6).normalize().into();
        }));
    }
}

pub(super) fn plant_shore(set: &mut Set) -> Result<()> {
    let mut dice = Dice::new(5);
    let matte = Material::new([1.0; 3], 0.0, 0.95);
    let lump = MeshBuilder::icosahedron().faceted_with(|_, _| Vec3::splat(dice.between(0.8, 1.0)));
    let lump = set.model(lump, matte)?;
    let cypress = set.model(cypress(&mut dice), matte)?;

    for angle in [0.86, 1.02, 1.3, 1.75, 2.3, 2.8, -0.82, -1.05, -1.2, -1.7, -2.2, -2.75] {
        let foot = CENTRE + around(angle, dice.between(8.6, LAWN_RADIUS), LAWN_LEVEL);
        // Those towards the sun stay low, to keep their shadows off the middle of the terrace.
        let height = if angle > 1.1 { dice.between(2.6, 3.2) } else { dice.between(4.6, 6.4) };
        let turn = Quat::from_rotation_y(angle * 9.0);
        set.place(cypress, Mat4::from_scale_rotation_translation(Vec3::splat(height), turn, foot));
    }
    for _ in 0..34 {
        let clump = CENTRE + around(dice.between(0.0, TAU), dice.between(8.0, 9.2), LAWN_LEVEL);
        let leaves =
            Vec3::new(0.05, 0.16, 0.04).lerp(Vec3::new(0.2, 0.3, 0.04), dice.between(0.0, 1.0));
        for _ in 0..4 {
            let place = clump + dice.in_unit_ball().with_y(0.3) * 0.6;
            let size = Vec3::splat(dice.between(0.25, 0.5));
            set.place(lump, tumbled(&mut dice, size, place)).color = leaves.into();
        }
    }
    for _ in 0..40 {
        let place = CENTRE + around(dice.between(0.0, TAU), dice.between(11.0, 15.0), WATER_LEVEL);
        let size = Vec3::new(1.3, 0.8, 1.0) * dice.between(0.3, 0.9);
        set.place(lump, tumbled(&mut dice, size, place)).color = [0.26, 0.23, 0.23];
    }
    Ok(())
}

/// One unit high.
fn cypress(dice: &mut Dice) -> MeshBuilder {
    let crown = MeshBuilder::surface(8, 9, |u, v| {
        let bulge = (v.max(0.0).powf(0.6) * PI).sin() * (1.0 + 0.12 * (v * 37.0 + u * TAU).sin());
        around(u * TAU + v * 3.0, 0.105 * bulge, v)
    });
    crown.faceted_with(|centre, _| {
        Vec3::new(0.03, 0.1, 0.035) * (0.7 + centre.y) * dice.between(0.8, 1.2)
    })
}

fn tumbled(dice: &mut Dice, size: Vec3, place: Vec3) -> Mat4 {
    let turn = Quat::from_scaled_axis(dice.in_unit_ball() * PI);
    Mat4::from_translation(place) * Mat4::from_scale(size) * Mat4::from_quat(turn)
}
