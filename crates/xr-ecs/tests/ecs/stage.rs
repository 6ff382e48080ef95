//! A world with a rig, and the frame that it will see next.

use std::{sync::Arc, time::Duration};
use xr_ecs::{bevy_ecs::prelude::*, glam::Vec3, *};
use xr_interface::{
    Action, ActionId, ActionMap, Actions, Fov, FrameState, Hand, Location, Pose, SpaceId, View,
};

pub(crate) const STEP: Duration = Duration::from_millis(10);

pub(crate) struct Stage {
    pub(crate) world: World,
    pub(crate) schedule: Schedule,
    pub(crate) rig: Rig,
    pub(crate) controls: StandardControls,
    pub(crate) hands: [HandControls; 2],
    pub(crate) next: FrameState,
}

impl Stage {
    pub(crate) fn new() -> Self {
        let mut next = FrameState::default();
        next.delta = STEP;
        next.views =
            [-0.03, 0.03].map(|x| View::new(Pose::at([1.0 + x, 1.6, 0.0]), Fov::default())).into();
        let mut actions = Actions::default();
        for action in &ActionMap::standard().sets[0].actions {
            for hand in Hand::BOTH {
                let id = ActionId::new(next.actions.len() as u32);
                let name = format!("standard/{}", action.name);
                actions.insert(&name, Some(hand.path()), action.kind, id);
                next.actions.push(Default::default());
            }
        }
        let controls = StandardControls::from_actions(&actions);

        let (mut world, mut schedule) = (World::new(), Schedule::default());
        install(&mut world, &mut schedule, None);
        install_interactions(&mut world, &mut schedule);
        let rig = Rig::spawn(&mut world, &controls).unwrap();
        for entity in rig.grips.into_iter().chain(rig.aims) {
            let id = SpaceId::new(next.spaces.len() as u32, 0);
            world.entity_mut(entity).insert(TrackedSpace::new(id));
            next.spaces.push(Some((id, Location::default())));
        }
        Self {
            world,
            schedule,
            rig,
            hands: Hand::BOTH.map(|hand| *controls.hand(hand)),
            controls,
            next,
        }
    }

    pub(crate) fn location(&mut self, entity: Entity) -> &mut Location {
        let index = self.get::<TrackedSpace>(entity).id().index();
        &mut self.next.spaces[index].as_mut().unwrap().1
    }

    pub(crate) fn place(&mut self, entity: Entity, position: [f32; 3]) {
        *self.location(entity) = Location::tracked_at(Pose::at(position));
    }

    pub(crate) fn input<T>(&mut self, action: Option<Action<T>>, value: [f32; 2]) {
        let state = &mut self.next.actions[action.unwrap().id().index()];
        let pressed = value != [0.0; 2];
        state.just_pressed = pressed && !state.pressed;
        (state.value, state.pressed, state.active) = (value.into(), pressed, true);
    }

    pub(crate) fn lose_focus(&mut self) {
        self.next.actions.fill(Default::default());
    }

    /// Runs one frame, and returns what the user did in it.
    pub(crate) fn step(&mut self) -> Vec<Interaction> {
        self.world.resource_mut::<XRFrame>().set(Arc::new(self.next.clone()));
        self.next.actions.iter_mut().for_each(|state| state.just_pressed = false);
        self.run()
    }

    pub(crate) fn step_flat(&mut self) -> Vec<Interaction> {
        self.world.resource_mut::<XRFrame>().set_flat(STEP);
        self.run()
    }

    fn run(&mut self) -> Vec<Interaction> {
        self.schedule.run(&mut self.world);
        self.world.resource_mut::<Messages<Interaction>>().drain().collect()
    }

    pub(crate) fn spawn(&mut self, position: [f32; 3], components: impl Bundle) -> Entity {
        self.world.spawn((WorldPose::at(position), components)).id()
    }

    pub(crate) fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world.get(entity).unwrap()
    }

    pub(crate) fn position(&self, entity: Entity) -> Vec3 {
        self.get::<WorldPose>(entity).position
    }
}

#[track_caller]
pub(crate) fn assert_near(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, 1e-3), "{actual} is not {expected}");
}
