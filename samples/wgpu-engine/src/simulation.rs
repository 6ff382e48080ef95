//! The simulation world: XR's waiting half, and a scene of boxes.

use std::time::{Duration, Instant};

use anyhow::Result;
use bevy_ecs::prelude::*;
use glam::{Mat4, Quat, Vec3};
use xr_interface::{Action, ActionMap, Event, Hand, SessionState, SpaceId};

use crate::render::{Instance, Instances};
use crate::{Turn, XR};

const FLAT_PERIOD: Duration = Duration::from_millis(16);

#[derive(Component)]
struct Block {
    position: Vec3,
    rotation: Quat,
    size: Vec3,
    color: Vec3,
    visible: bool,
}

impl Block {
    fn new(position: [f32; 3], size: [f32; 3], color: [f32; 3]) -> Self {
        let [position, size, color] = [position, size, color].map(Vec3::from);
        Self { position, rotation: Quat::IDENTITY, size, color, visible: true }
    }
}

#[derive(Component)]
struct Spins;

#[derive(Component)]
struct InHand {
    grip: SpaceId,
    trigger: Action<f32>,
}

pub(crate) struct Simulation {
    world: World,
    schedule: Schedule,
}

impl Simulation {
    /// Declares the actions, so it comes before the session.
    pub(crate) fn new(xr: Option<XR>) -> Result<Self> {
        let mut world = World::new();
        world.init_resource::<Turn>();
        world.spawn((Block::new([0.0, 1.5, -2.0], [0.4; 3], [0.9, 0.02, 0.02]), Spins));
        world.spawn(Block::new([0.0, 1.0, -3.0], [1.5, 2.0, 0.2], [0.02, 0.7, 0.02]));
        world.spawn(Block::new([0.0, -0.05, -1.0], [6.0, 0.1, 6.0], [0.02, 0.05, 0.5]));

        if let Some(xr) = xr {
            let actions = xr.0.declare_actions(&ActionMap::standard())?;
            for hand in Hand::BOTH {
                let grip = xr.0.create_space(actions.get_for("standard/grip", hand)?.into())?;
                let trigger = actions.get_for("standard/trigger", hand)?;
                world.spawn((Block::new([0.0; 3], [0.06; 3], [1.0; 3]), InHand { grip, trigger }));
            }
            world.insert_resource(xr);
        }

        let mut schedule = Schedule::default();
        schedule.add_systems((poll_events, wait_frame, (spin, follow_hands)).chain());
        Ok(Self { world, schedule })
    }

    pub(crate) fn update(&mut self) {
        self.schedule.run(&mut self.world);
    }

    /// Moves the token to the render world, with a copy of what it is to show.
    pub(crate) fn extract(&mut self, render_world: &mut World) {
        *render_world.resource_mut() = std::mem::take(&mut *self.world.resource_mut::<Turn>());

        let mut blocks = self.world.query::<&Block>();
        let instances = blocks.iter(&self.world).filter(|block| block.visible).map(|block| {
            let model =
                Mat4::from_scale_rotation_translation(block.size, block.rotation, block.position);
            Instance { model, color: block.color.extend(1.0) }
        });
        let extracted = &mut render_world.resource_mut::<Instances>().0;
        extracted.clear();
        extracted.extend(instances);
    }
}

fn poll_events(If(xr): If<Res<XR>>) {
    while let Some(event) = xr.0.poll_event() {
        // XR recovers by itself, and `maintain` tells the render world what it must do.
        if let Event::StateChanged(SessionState::Focused) = event {
            log::info!("the headset has focus");
        }
    }
}

fn wait_frame(xr: Option<Res<XR>>, mut turn: ResMut<Turn>, mut last_flat: Local<Option<Instant>>) {
    let running = xr.filter(|xr| xr.0.is_session_running());
    if let Some(xr) = running {
        // An error costs this frame and no more.
        *turn = xr.0.wait_frame().ok().flatten().map_or(Turn::Nothing, Turn::Headset);
    } else {
        let spent = last_flat.map_or(FLAT_PERIOD, |last| last.elapsed());
        std::thread::sleep(FLAT_PERIOD.saturating_sub(spent));
        *last_flat = Some(Instant::now());
        *turn = Turn::Flat;
    }
}

fn spin(turn: Res<Turn>, mut blocks: Query<&mut Block, With<Spins>>) {
    let delta = match &*turn {
        Turn::Nothing => return,
        Turn::Flat => FLAT_PERIOD,
        Turn::Headset(frame) => frame.delta,
    };
    for mut block in &mut blocks {
        block.rotation = (Quat::from_rotation_y(delta.as_secs_f32()) * block.rotation).normalize();
    }
}

fn follow_hands(turn: Res<Turn>, mut blocks: Query<(&mut Block, &InHand)>) {
    for (mut block, hand) in &mut blocks {
        let Turn::Headset(frame) = &*turn else {
            block.visible = false;
            continue;
        };
        let grip = frame.space(hand.grip);
        block.visible = grip.is_valid();
        block.position = grip.pose.position.into();
        block.rotation = Quat::from_array(grip.pose.orientation);
        block.color.z = 1.0 - frame.action(hand.trigger).value;
    }
}
