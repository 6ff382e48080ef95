//! What the player sees and feels of themselves: controllers or hands, rays, the teleport arc and haptics.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::time::Duration;

use anyhow::{Result, anyhow};
use bevy_ecs::prelude::*;
use glam::{Mat4, Quat, Vec2, Vec3};
use rpi::{Assets, Material, MeshBuilder, ModelId, Scene};
use xr_ecs::{
    BareHands, Controller, Grabbable, Grabber, Interaction, Pointer, Rig, StandardControls,
    Teleporter, TrackedSpace, Tracking, Vibrate, WorldPose, XRFrame, XRSystems,
};
use xr_interface::{Hand, HandJoint, HandJoints, Pose, SpaceId, Vibration};

use crate::runtime_models::RuntimeModels;

const IDLE: [f32; 3] = [0.9, 0.9, 1.0];
const READY: [f32; 3] = [0.1, 1.8, 2.4];
const REFUSED: [f32; 3] = [2.4, 0.12, 0.06];
/// The length of a ray that points at nothing that can be grabbed.
const IDLE_RAY: f32 = 0.25;
const TAP: Duration = Duration::from_millis(25);

/// An [`xr_ecs::Rig`] that can be seen and felt: controllers, their rays, the teleport arc, and a
/// tap when a hand grabs. A [`Game`](crate::Game) has one.
#[derive(Debug)]
pub struct Player {
    rig: Rig,
    controller: ModelId,
    /// One unit wide and long, along +Y.
    beam: ModelId,
    dot: ModelId,
    /// A sphere and a cylinder along +Y, of radius and length 1.
    skin: [ModelId; 2],
    landing_ring: ModelId,
}

impl Player {
    /// Spawns the rig and adds its models. The world needs [`xr_ecs::install_interactions`], and
    /// the resource [`StandardControls`].
    pub fn spawn(assets: &mut Assets, world: &mut World, schedule: &mut Schedule) -> Result<Self> {
        let controls = world.get_resource::<StandardControls>();
        let controls =
            controls.ok_or_else(|| anyhow!("the world has no StandardControls"))?.clone();
        schedule.add_systems(tap_on_grab.in_set(XRSystems::Game));
        let mut light = Material::new([0.0; 3], 0.0, 1.0);
        light.emissive = [1.0; 3];
        let ring: Vec<_> = (0..=10)
            .map(|step| Vec2::from_angle(step as f32 / 10.0 * TAU))
            .map(|round| (Vec2::X * 0.3 + round * 0.015).to_array())
            .collect();
        let skin = skin();
        let mut add = |shape: MeshBuilder, material| assets.add(shape.into_mesh()?, material);
        Ok(Self {
            controller: add(controller(), Material::new([1.0; 3], 0.0, 0.35))?,
            beam: add(MeshBuilder::lathe(6, &[[0.5, 0.0], [0.5, 1.0]]), light)?,
            dot: add(MeshBuilder::sphere(0.008, 10), light)?,
            skin: [
                add(MeshBuilder::sphere(1.0, 10), skin)?,
                add(MeshBuilder::lathe(10, &[[1.0, 0.0], [1.0, 1.0]]), skin)?,
            ],
            landing_ring: add(MeshBuilder::lathe(40, &ring), light)?,
            rig: Rig::spawn(world, &controls)?,
        })
    }

    /// Its entities.
    pub fn rig(&self) -> Rig {
        self.rig
    }

    /// Where its floor is in the world.
    pub fn origin(&self, world: &World) -> Pose {
        world.get::<WorldPose>(self.rig.origin).copied().unwrap_or_default().into()
    }

    /// Adds what is tracked of it to a scene that has its assets.
    pub fn draw(&self, world: &World, scene: &mut Scene) {
        self.draw_with(None, world, scene);
    }

    /// Its own shapes stand in for what `models` lack.
    pub(crate) fn draw_with(
        &self,
        mut models: Option<&mut RuntimeModels>,
        world: &World,
        scene: &mut Scene,
    ) {
        let frame = world.get_resource::<XRFrame>().and_then(XRFrame::state);
        for hand in Hand::BOTH {
            let (grip, aim) = (self.rig.grips[hand as usize], self.rig.aims[hand as usize]);
            let is_bare = world.get_resource::<BareHands>().is_some_and(|it| it.is_bare(hand));
            if let Some(frame) = frame.filter(|_| is_bare)
                && let Some(joints) = frame.hand(hand)
                && !models.as_ref().is_some_and(|models| models.draw_hand(frame, hand, scene))
            {
                self.draw_hand(joints, scene);
            }
            // What a hand holds takes the controller's place.
            if world.get::<Grabber>(grip).is_some_and(|grabber| grabber.held().is_some()) {
                continue;
            }
            if let Some((pose, space)) = tracked(world, grip).filter(|_| !is_bare)
                && !models.as_mut().zip(frame).is_some_and(|(models, frame)| {
                    models.draw_device(frame, (hand, pose.into(), space), scene)
                })
            {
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

    fn draw_hand(&self, hand: &HandJoints, scene: &mut Scene) {
        use HandJoint::*;
        const ROOTS: [HandJoint; 5] =
            [ThumbMetacarpal, IndexMetacarpal, MiddleMetacarpal, RingMetacarpal, LittleMetacarpal];
        let mut add = |model, place: Mat4| {
            scene.objects.push(rpi::Object::new(model, place.to_cols_array_2d()));
        };
        for &[before, joint] in HandJoint::ALL.array_windows() {
            let (at, radius) = (Vec3::from(hand[joint].pose.position), hand[joint].radius);
            add(self.skin[0], Mat4::from_translation(at) * Mat4::from_scale(Vec3::splat(radius)));
            let parent = if ROOTS.contains(&joint) { Wrist } else { before };
            add(self.skin[1], beam(hand[parent].pose.position.into(), at, radius));
        }
    }

    fn draw_ray(&self, world: &World, aim: Entity, scene: &mut Scene) {
        let Some((pose, space)) = tracked(world, aim) else { return };
        let hit = world.get::<Pointer>(aim).and_then(Pointer::hit);
        let target = hit.filter(|hit| world.get::<Grabbable>(hit.entity).is_some());
        let (length, color) = target.map_or((IDLE_RAY, IDLE), |hit| (hit.distance, READY));
        let end = pose.position + pose.forward() * length;
        shine(scene, self.beam, beam(pose.position, end, 0.002), color).attached_to = Some(space);
        if let Some(hit) = target {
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

pub(crate) fn skin() -> Material {
    Material::new([0.55, 0.6, 0.7], 0.0, 0.6)
}

fn tracked(world: &World, entity: Entity) -> Option<(WorldPose, SpaceId)> {
    world.get::<Tracking>(entity).filter(|tracking| tracking.is_valid())?;
    Some((*world.get::<WorldPose>(entity)?, world.get::<TrackedSpace>(entity)?.id()))
}

fn shine(scene: &mut Scene, model: ModelId, transform: Mat4, color: [f32; 3]) -> &mut rpi::Object {
    let light = scene.objects.push_mut(rpi::Object::new(model, transform.to_cols_array_2d()));
    (light.color, light.casts_shadow) = (color, false);
    light
}

fn beam(from: Vec3, to: Vec3, width: f32) -> Mat4 {
    let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
    Mat4::from_scale_rotation_translation(Vec3::new(width, from.distance(to), width), turn, from)
}

/// In the grip's frame, whose -Z runs up the handle towards the thumb.
fn controller() -> MeshBuilder {
    let (shell, face) = ([204, 204, 204, 255], [5, 6, 9, 255]);
    let handle = [[0.0, -0.065], [0.01, -0.062], [0.016, -0.052], [0.019, -0.01], [0.018, 0.035]];
    let head = [[0.0, -0.018], [0.02, -0.015], [0.029, -0.007], [0.031, 0.0], [0.029, 0.003]];
    let stick = [[0.003, 0.003], [0.003, 0.011], [0.008, 0.012], [0.008, 0.015], [0.0, 0.016]];
    let on_handle = Mat4::from_translation(Vec3::new(0.0, 0.016, -0.04));
    let on_top = |x, y, z| {
        on_handle * Mat4::from_rotation_x(-0.2) * Mat4::from_translation(Vec3::new(x, y, z))
    };
    let (button, top) = (|| MeshBuilder::sphere(0.005, 10), on_top(0.0, 0.0, 0.0));
    let parts = [
        (MeshBuilder::lathe(16, &handle), Mat4::from_rotation_x(-FRAC_PI_2), shell),
        (MeshBuilder::lathe(24, &head), top, shell),
        (MeshBuilder::lathe(24, &[[0.029, 0.003], [0.0, 0.004]]), top, face),
        (MeshBuilder::lathe(12, &stick), on_top(0.0, 0.0, -0.01), [20, 24, 36, 255]),
        (button(), on_top(-0.011, 0.003, 0.012), [13, 140, 179, 255]),
        (button(), on_top(0.011, 0.003, 0.012), [230, 77, 13, 255]),
    ];
    let placed = parts.into_iter().map(|(mut shape, place, color)| {
        for vertex in &mut shape.vertices {
            vertex.position = place.transform_point3(vertex.position.into()).into();
            vertex.normal = place.transform_vector3(vertex.normal.into()).into();
            vertex.color = color;
        }
        shape
    });
    placed.collect()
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
