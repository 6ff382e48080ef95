//! What the player sees and feels of themselves: controllers, rays, the teleport arc and haptics.

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use anyhow::Result;
use bevy_ecs::prelude::*;
use glam::{Mat4, Quat, Vec3};
use rpi::{Material, ModelId, Scene, Shape};
use xr_ecs::{
    Controller, Grabbable, Grabber, Interaction, Pointer, Rig, StandardControls, Teleporter,
    TrackedSpace, Tracking, Vibrate, WorldPose, XRFrame, XRSystems,
};
use xr_interface::{Hand, Pose, SpaceId, Vibration};

use crate::set::{Set, glowing, object};
use crate::shape::Modelling;

const IDLE: [f32; 3] = [0.9, 0.9, 1.0];
const READY: [f32; 3] = [0.1, 1.8, 2.4];
const REFUSED: [f32; 3] = [2.4, 0.12, 0.06];
/// The length of a ray that points at nothing to call.
const IDLE_RAY: f32 = 0.25;
const TAP: Duration = Duration::from_millis(25);

pub(crate) struct Player {
    rig: Rig,
    controller: ModelId,
    /// One unit wide and long, along +Y.
    beam: ModelId,
    dot: ModelId,
    landing_ring: ModelId,
}

impl Player {
    pub(crate) fn spawn(
        set: &mut Set,
        world: &mut World,
        schedule: &mut Schedule,
        controls: &StandardControls,
    ) -> Result<Self> {
        schedule.add_systems(tap_on_grab.in_set(XRSystems::Game));
        let light = glowing([1.0; 3]);
        Ok(Self {
            rig: Rig::spawn(world, controls)?,
            controller: set.model(controller(), Material::new([1.0; 3], 0.0, 0.35))?,
            beam: set.model(Shape::limb(Vec3::ZERO, Vec3::Y, [0.5; 2], 6), light)?,
            dot: set.model(Shape::sphere(0.008, 10), light)?,
            landing_ring: set.model(Shape::torus(0.3, 0.015, 40), light)?,
        })
    }

    pub(crate) fn origin(&self, world: &World) -> Pose {
        world.get::<WorldPose>(self.rig.origin).copied().unwrap_or_default().into()
    }

    pub(crate) fn presses_menu(&self, world: &World) -> bool {
        let (frame, controls) = (world.resource::<XRFrame>(), world.resource::<StandardControls>());
        Hand::BOTH.into_iter().any(|hand| frame.action(controls.hand(hand).menu).just_pressed)
    }

    pub(crate) fn draw(&self, world: &World, scene: &mut Scene) {
        for (grip, aim) in self.rig.grips.into_iter().zip(self.rig.aims) {
            // What a hand holds takes the controller's place.
            if world.get::<Grabber>(grip).is_some_and(|grabber| grabber.held().is_some()) {
                continue;
            }
            if let Some((pose, space)) = tracked(world, grip) {
                let mut controller = rpi::Object::new(self.controller, Pose::from(pose).matrix());
                controller.attached_to = Some(space);
                scene.objects.push(controller);
            }
            match world.get::<Teleporter>(aim).filter(|teleporter| !teleporter.arc().is_empty()) {
                Some(teleporter) => self.draw_arc(teleporter, scene),
                None => self.draw_ray(world, aim, scene),
            }
        }
    }

    fn draw_ray(&self, world: &World, aim: Entity, scene: &mut Scene) {
        let Some((pose, space)) = tracked(world, aim) else { return };
        let hit = world.get::<Pointer>(aim).and_then(Pointer::hit);
        let toy = hit.filter(|hit| world.get::<Grabbable>(hit.entity).is_some());
        let (length, color) = toy.map_or((IDLE_RAY, IDLE), |hit| (hit.distance, READY));
        let end = pose.position + pose.forward() * length;
        shine(scene, self.beam, beam(pose.position, end, 0.002), color).attached_to = Some(space);
        if let Some(hit) = toy {
            shine(scene, self.dot, Mat4::from_translation(hit.point), color);
        }
    }

    fn draw_arc(&self, teleporter: &Teleporter, scene: &mut Scene) {
        let color = if teleporter.target().is_some() { READY } else { REFUSED };
        for (index, &[from, to]) in teleporter.arc().array_windows().enumerate() {
            // It widens with distance, so that its far end can still be seen.
            shine(scene, self.beam, beam(from, to, 0.005 + 0.003 * index as f32), color);
        }
        if let Some(target) = teleporter.target() {
            let place = Mat4::from_translation(target + Vec3::Y * 0.02);
            shine(scene, self.landing_ring, place, color);
        }
    }
}

fn tracked(world: &World, entity: Entity) -> Option<(WorldPose, SpaceId)> {
    world.get::<Tracking>(entity).filter(|tracking| tracking.is_valid())?;
    Some((*world.get::<WorldPose>(entity)?, world.get::<TrackedSpace>(entity)?.id()))
}

fn shine(scene: &mut Scene, model: ModelId, transform: Mat4, color: [f32; 3]) -> &mut rpi::Object {
    let light = scene.objects.push_mut(object(model, transform));
    (light.color, light.casts_shadow) = (color, false);
    light
}

fn beam(from: Vec3, to: Vec3, width: f32) -> Mat4 {
    let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
    Mat4::from_scale_rotation_translation(Vec3::new(width, from.distance(to), width), turn, from)
}

/// In the grip's frame, whose -Z runs up the handle towards the thumb.
fn controller() -> Shape {
    let (shell, face) = (Vec3::splat(0.8), Vec3::new(0.02, 0.024, 0.035));
    let handle = [[0.0, -0.065], [0.01, -0.062], [0.016, -0.052], [0.019, -0.01], [0.018, 0.035]];
    let head = [[0.0, -0.018], [0.02, -0.015], [0.029, -0.007], [0.031, 0.0], [0.029, 0.003]];
    let stick = [[0.003, 0.003], [0.003, 0.011], [0.008, 0.012], [0.008, 0.015], [0.0, 0.016]];
    let button = |x: f32, z: f32| Shape::sphere(0.005, 10).moved(Vec3::new(x, 0.003, z));
    let top: Shape = [
        Shape::lathe(24, &head).painted(|_, _| shell),
        Shape::lathe(24, &[[0.029, 0.003], [0.0, 0.004]]).painted(|_, _| face),
        Shape::lathe(12, &stick).moved(Vec3::NEG_Z * 0.01).painted(|_, _| face * 4.0),
        button(-0.011, 0.012).painted(|_, _| Vec3::new(0.05, 0.55, 0.7)),
        button(0.011, 0.012).painted(|_, _| Vec3::new(0.9, 0.3, 0.05)),
    ]
    .into_iter()
    .collect();

    let along_grip = Mat4::from_rotation_x(-FRAC_PI_2);
    let on_handle = Mat4::from_translation(Vec3::new(0.0, 0.016, -0.04));
    let handle = Shape::lathe(16, &handle).transformed(along_grip).painted(|_, _| shell);
    [handle, top.transformed(on_handle * Mat4::from_rotation_x(-0.2))].into_iter().collect()
}

fn tap_on_grab(
    mut interactions: MessageReader<Interaction>,
    controllers: Query<&Controller>,
    controls: Res<StandardControls>,
    mut vibrations: MessageWriter<Vibrate>,
) {
    for interaction in interactions.read() {
        if let Interaction::Grabbed { hand, .. } = *interaction
            && let Ok(controller) = controllers.get(hand)
        {
            let haptic = controls.hand(controller.hand).haptic;
            vibrations.write(Vibrate::new(haptic, Vibration::new(0.6, TAP)));
        }
    }
}
