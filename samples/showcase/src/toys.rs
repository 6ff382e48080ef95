//! The things that can be grabbed. `xr-ecs` holds and throws them; here they bounce, come when
//! they are called, and go home when they have been left lying.

use bevy_ecs::prelude::*;
use glam::Vec3;
use rpi::{ModelId, Scene};
use xr_ecs::{
    Ballistic, Bounds, Grabbable, Interaction, Pointer, TrackedSpace, Velocity, WorldPose, XRFrame,
    XRSystems,
};
use xr_interface::Pose;

/// Seconds that a toy lies away from home before it returns.
const PATIENCE: f32 = 4.0;
/// Seconds that a called toy takes to reach the hand.
const FLIGHT: f32 = 0.7;
/// The share of its speed that a bounce leaves, and the slowest fall that bounces.
const SPRING: f32 = 0.45;
const SLOWEST_BOUNCE: f32 = 0.8;
/// Where a toy that has missed everything comes to rest, out of sight under the lake.
const LAKE_BED: f32 = -3.0;

#[derive(Component)]
pub(crate) struct Toy {
    model: ModelId,
    radius: f32,
    home: WorldPose,
    /// How it moved in the previous frame.
    motion: Velocity,
    seconds_lying: f32,
}

impl Toy {
    /// Adds a toy that is `radius` from its centre to its underside, and stands at `foot`.
    pub(crate) fn spawn(world: &mut World, model: ModelId, radius: f32, foot: WorldPose) {
        let home = foot * WorldPose::at(Vec3::Y * radius);
        let toy = Self { model, radius, home, motion: Velocity::default(), seconds_lying: 0.0 };
        world.spawn((toy, home, Bounds::Sphere(radius), Ballistic::landing_at(home.position.y)));
    }
}

/// Draws the toys.
pub(crate) struct Toys {
    toys: QueryState<(Entity, &'static Toy, &'static WorldPose, &'static Grabbable)>,
    pointers: QueryState<&'static Pointer>,
}

pub(crate) fn install(world: &mut World, schedule: &mut Schedule) -> Toys {
    schedule.add_systems((bounce, come, go_home, find_floor).chain().in_set(XRSystems::Game));
    Toys { toys: world.query(), pointers: world.query() }
}

impl Toys {
    pub(crate) fn draw(&mut self, world: &World, scene: &mut Scene) {
        for (entity, toy, &pose, grabbable) in self.toys.iter(world) {
            let mut object = rpi::Object::new(toy.model, Pose::from(pose).matrix());
            let hand = grabbable.holder().and_then(|hand| world.get::<TrackedSpace>(hand));
            object.attached_to = hand.map(TrackedSpace::id);
            if self.pointers.iter(world).filter_map(Pointer::hit).any(|hit| hit.entity == entity) {
                object.color = [1.6; 3];
            }
            scene.objects.push(object);
        }
    }
}

fn bounce(mut toys: Query<(&mut Toy, &mut Velocity, &Grabbable)>) {
    for (mut toy, mut velocity, grabbable) in &mut toys {
        let has_landed = *velocity == Velocity::default() && grabbable.holder().is_none();
        if has_landed && toy.motion.linear.y < -SLOWEST_BOUNCE {
            velocity.linear = toy.motion.linear.reflect(Vec3::Y) * SPRING;
            velocity.angular = toy.motion.angular * SPRING;
        }
        toy.motion = *velocity;
    }
}

/// Lobs a selected toy to the hand that pointed at it.
fn come(
    mut interactions: MessageReader<Interaction>,
    hands: Query<&WorldPose, With<Pointer>>,
    mut toys: Query<(&WorldPose, &Ballistic, &mut Velocity)>,
) {
    for interaction in interactions.read() {
        if let Interaction::Selected { pointer, hit } = *interaction
            && let Ok(hand) = hands.get(pointer)
            && let Ok((pose, ballistic, mut velocity)) = toys.get_mut(hit.entity)
        {
            let way = hand.position - pose.position;
            velocity.linear = way / FLIGHT + Vec3::Y * ballistic.gravity * FLIGHT / 2.0;
            velocity.angular = Vec3::Y.cross(way).normalize_or_zero() * 6.0;
        }
    }
}

fn go_home(
    frame: Res<XRFrame>,
    mut toys: Query<(&mut Toy, &mut WorldPose, &Velocity, &Grabbable)>,
) {
    for (mut toy, mut pose, velocity, grabbable) in &mut toys {
        let is_lying = *velocity == Velocity::default() && grabbable.holder().is_none();
        toy.seconds_lying =
            if is_lying { toy.seconds_lying + frame.delta().as_secs_f32() } else { 0.0 };
        if toy.seconds_lying > PATIENCE {
            pose.set_if_neq(toy.home);
        }
    }
}

/// Has each toy land on the highest box that is below it.
fn find_floor(
    solids: Query<(&Bounds, &WorldPose), Without<Toy>>,
    mut toys: Query<(&Toy, &WorldPose, &mut Ballistic), Changed<WorldPose>>,
) {
    for (toy, pose, mut ballistic) in &mut toys {
        let tops = solids.iter().filter_map(|(bounds, solid)| {
            let Bounds::Box(half_size) = *bounds else { return None };
            let local = solid.inverse().transform_point(pose.position);
            let is_over = local.x.abs() <= half_size.x && local.z.abs() <= half_size.z;
            (is_over && local.y >= half_size.y - toy.radius)
                .then_some(solid.position.y + half_size.y)
        });
        ballistic.floor = tops.fold(LAKE_BED, f32::max) + toy.radius;
    }
}
