use std::time::Duration;

use anyhow::Result;
use bevy_ecs::prelude::*;
use xr_ecs::{StandardControls, TrackedSpace, Tracking, Vibrate, WorldPose, XRFrame, XRSystems};
use xr_host::{App, Body, Setup, Tick};
use xr_interface::{
    Hand, Pose, ReferenceSpace, SpaceDescriptor, SpaceId, Vibration, XRSystemInterface,
};

const BACKGROUND: [f32; 3] = [0.02, 0.03, 0.05];
const IN_FRONT: Pose = Pose::at([0.0, 0.0, -2.0]);
const STANDING_HEAD: Pose = Pose::at([0.0, 1.6, 0.0]);
/// A little longer than a frame, so that pulses join up while the squeeze lasts.
const PULSE: Duration = Duration::from_millis(30);

/// The space that a cube marks.
#[derive(Clone, Copy, Component)]
enum Marks {
    Front,
    Local,
    LocalFloor,
    Stage,
    Hand(Hand),
}

impl Marks {
    const ALL: [Self; 6] = [
        Self::Front,
        Self::Local,
        Self::LocalFloor,
        Self::Stage,
        Self::Hand(Hand::Left),
        Self::Hand(Hand::Right),
    ];

    /// The cube's edge in metres, when the hands squeeze this much.
    fn size(self, squeeze: impl Fn(Hand) -> f32) -> f32 {
        match self {
            Self::Front | Self::Local | Self::Stage => 0.25,
            // It is often just where the stage is, and equal cubes would flicker.
            Self::LocalFloor => 0.2,
            Self::Hand(hand) => 0.1 * (1.0 - 0.5 * squeeze(hand)),
        }
    }

    /// `None` for a hand that the user's action map gives no grip pose.
    fn create_space(
        self,
        xr: &dyn XRSystemInterface,
        controls: &StandardControls,
    ) -> Result<Option<SpaceId>> {
        let descriptor = match self {
            Self::Front => {
                let head = xr.create_space(ReferenceSpace::View.into())?;
                let front = xr.create_space(SpaceDescriptor::Offset(head, IN_FRONT));
                xr.destroy_space(head);
                return Ok(Some(front?));
            }
            Self::Local => Some(ReferenceSpace::Local.into()),
            Self::LocalFloor => Some(ReferenceSpace::LocalFloor.into()),
            Self::Stage => Some(ReferenceSpace::Stage.into()),
            Self::Hand(hand) => controls.hand(hand).grip.map(SpaceDescriptor::from),
        };
        Ok(descriptor.map(|descriptor| xr.create_space(descriptor)).transpose()?)
    }

    /// The cube as the flat view shows it, where mouse and keyboard stand in for tracking.
    fn flat_cube(self, body: &Body) -> rpi::Cube {
        let pose = match self {
            Self::Front => body.head * IN_FRONT,
            Self::Local => STANDING_HEAD,
            Self::LocalFloor | Self::Stage => Pose::IDENTITY,
            Self::Hand(hand) => body.hands[hand as usize].grip,
        };
        rpi::Cube::new(pose, self.size(|hand| body.hands[hand as usize].squeeze.into()))
    }
}

type TrackedCube = (&'static Marks, &'static TrackedSpace, &'static Tracking, &'static WorldPose);

/// The sample's world: an entity for each space.
pub struct Cubes {
    world: World,
    schedule: Schedule,
    cubes: QueryState<TrackedCube>,
}

impl Cubes {
    /// Makes the spaces and their entities.
    pub fn new(setup: &mut Setup) -> Result<Self> {
        setup.outlives_xr = true;
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        xr_ecs::install(&mut world, &mut schedule, setup.xr().cloned());
        schedule.add_systems(vibrate_while_squeezed.in_set(XRSystems::Game));
        world.insert_resource(setup.controls.clone());
        if let Some(xr) = setup.xr() {
            for marks in Marks::ALL {
                if let Some(space) = marks.create_space(&**xr, &setup.controls)? {
                    world.spawn((marks, TrackedSpace::new(space)));
                }
            }
        }
        let cubes = world.query();
        Ok(Self { world, schedule, cubes })
    }
}

impl App for Cubes {
    const STANDARD_ACTIONS: Option<&[&str]> = Some(&["grip", "squeeze", "menu", "haptic"]);

    fn update(&mut self, tick: &Tick, scene: &mut rpi::Scene) {
        tick.feed(&mut self.world);
        self.schedule.run(&mut self.world);
        let frame = self.world.resource::<XRFrame>();
        let controls = self.world.resource::<StandardControls>();
        if tick.presses_menu(controls) {
            tick.quit();
        }

        scene.clear();
        scene.background = BACKGROUND;
        if tick.flat {
            return scene.cubes.extend(Marks::ALL.map(|marks| marks.flat_cube(tick.body)));
        }
        for (marks, space, tracking, &pose) in self.cubes.iter(&self.world) {
            if tracking.is_valid() {
                let size = marks.size(|hand| frame.action(controls.hand(hand).squeeze).value);
                let mut cube = rpi::Cube::new(pose.into(), size);
                cube.attached_to = Some(space.id());
                scene.cubes.push(cube);
            }
        }
    }
}

fn vibrate_while_squeezed(
    frame: Res<XRFrame>,
    controls: Res<StandardControls>,
    mut vibrations: MessageWriter<Vibrate>,
) {
    for hand in Hand::BOTH.map(|hand| controls.hand(hand)) {
        let squeeze = frame.action(hand.squeeze);
        if let (true, Some(haptic)) = (squeeze.pressed, hand.haptic) {
            vibrations.write(Vibrate::new(haptic, Vibration::new(0.5 * squeeze.value, PULSE)));
        }
    }
}
