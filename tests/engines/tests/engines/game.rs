//! A world on xr-ecs with a session of its own. It draws nothing.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use xr_ecs::{bevy_ecs::prelude::*, glam::Vec3, *};
use xr_interface::{
    Action, ActionMap, ActionState, ActionType, ActionValue, GraphicsApi, ReferenceSpace,
    SystemDescriptor,
};

use crate::systems::XR;

pub(crate) struct Game {
    pub(crate) xr: XR,
    pub(crate) world: World,
    pub(crate) rig: Rig,
    pub(crate) controls: StandardControls,
    schedule: Schedule,
}

impl Game {
    /// Runs until it has focus. The world's origin is the stage's, as in both runtimes' scripts.
    pub(crate) fn start(xr: XR, map: Option<&ActionMap>) -> Result<Self> {
        Self::start_in(ReferenceSpace::Stage, xr, map)
    }

    pub(crate) fn start_in(space: ReferenceSpace, xr: XR, map: Option<&ActionMap>) -> Result<Self> {
        let mut descriptor = SystemDescriptor::new("test", GraphicsApi::Vulkan);
        descriptor.tracking_space = space;
        xr.initialize_system(&descriptor)?;

        let (mut world, mut schedule) = (World::new(), Schedule::default());
        install(&mut world, &mut schedule, Some(xr.clone()));
        install_interactions(&mut world, &mut schedule);
        let controls = StandardControls::declare(&*xr, map)?;
        let rig = Rig::spawn(&mut world, &controls)?;
        raw_ash::Device::new(&*xr)?;

        let mut game = Self { xr, world, rig, controls, schedule };
        game.until("both controllers", |game| {
            game.rig.grips.iter().all(|&grip| game.get::<Tracking>(grip).is_valid())
        })?;
        Ok(game)
    }

    pub(crate) fn step(&mut self) -> Result<()> {
        poll_events(&mut self.world);
        self.xr.maintain();
        let waited = self.xr.wait_frame().ok().flatten();
        match &waited {
            Some(frame) => self.world.resource_mut::<XRFrame>().set(frame.snapshot()),
            None => self.world.resource_mut::<XRFrame>().set_flat(Duration::ZERO),
        }
        self.schedule.run(&mut self.world);
        match waited {
            Some(frame) => self.xr.end_frame(self.xr.begin_frame(frame)?)?,
            None => std::thread::sleep(Duration::from_millis(2)),
        }
        Ok(())
    }

    /// Runs frames, and stops at the first in which `holds`.
    pub(crate) fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> Result<()> {
        let start = Instant::now();
        loop {
            self.step()?;
            if holds(self) {
                return Ok(());
            }
            ensure!(start.elapsed() < xr_lab::PATIENCE, "waited in vain for {what}");
        }
    }

    pub(crate) fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world.get(entity).expect("the entity has the component")
    }

    pub(crate) fn is_at(&self, entity: Entity, position: [f32; 3]) -> bool {
        self.get::<WorldPose>(entity).position.abs_diff_eq(Vec3::from(position), 0.005)
    }

    pub(crate) fn action<T>(&self, action: impl Into<Option<Action<T>>>) -> ActionState<T>
    where
        T: ActionType + From<ActionValue> + Default,
    {
        self.world.resource::<XRFrame>().action(action)
    }
}
