//! What every file of these tests uses.

pub(crate) use std::{sync::Arc, time::Duration};
pub(crate) use system_tests::{Binding, Game, PATIENCE, Rig, Setup, logged_by};
pub(crate) use xr_interface::*;
pub(crate) use xr_sim::{
    Button, Call, Device, Fault, Hand as SimHand, Headset, Loss, Pose as RoomPose, Simulator,
    Tracking, XrResult,
};

pub(crate) fn quest2() -> Setup {
    Setup::new(Headset::quest2())
}

/// A Quest 2 under each binding that this platform has.
pub(crate) fn every_binding() -> impl Iterator<Item = Setup> {
    Binding::ALL.iter().map(|&binding| quest2().on(binding))
}

/// A rig with focus, and a game that works on it.
pub(crate) fn start_game(setup: Setup) -> (Rig, Game) {
    let mut rig = setup.with_every_image().build();
    let game = Game::new(&mut rig);
    rig.start();
    game.run_until_working(&mut rig);
    (rig, game)
}

/// A rig with focus, and the standard actions.
pub(crate) fn start_with_actions(setup: Setup) -> (Rig, Actions) {
    let mut rig = setup.build();
    let actions = rig.xr.declare_actions(&ActionMap::standard()).unwrap();
    rig.start();
    (rig, actions)
}

pub(crate) fn right_grip(rig: &Rig, actions: &Actions) -> SpaceId {
    let grip = actions.get_for::<Pose>("standard/grip", Hand::Right).unwrap();
    rig.xr.create_space(grip.into()).unwrap()
}

pub(crate) fn pose(room: RoomPose) -> Pose {
    Pose::new(room.position, room.orientation)
}

pub(crate) fn is_lost(event: &Event) -> bool {
    matches!(event, Event::Lost(_))
}

/// A gate at which a call of the runtime stops, until the test lets it go on.
pub(crate) struct Gate {
    arrived: std::sync::mpsc::Receiver<()>,
    _holding: std::sync::mpsc::Sender<()>,
}

impl Gate {
    /// Holds the next `call` until the gate is dropped.
    pub(crate) fn at(sim: &Simulator, call: Call) -> Self {
        let (arrive, arrived) = std::sync::mpsc::channel();
        let (holding, held) = std::sync::mpsc::channel();
        let held = std::sync::Mutex::new(held);
        sim.inject(Fault::run(call, move |_| {
            let _ = arrive.send(());
            let outcome = held.lock().unwrap().recv_timeout(PATIENCE);
            assert_ne!(
                outcome,
                Err(std::sync::mpsc::RecvTimeoutError::Timeout),
                "the engine is blocked"
            );
        }));
        Self { arrived, _holding: holding }
    }

    pub(crate) fn is_reached(&self) -> bool {
        self.arrived.try_recv().is_ok()
    }

    pub(crate) fn wait_until_reached(&self) {
        self.arrived.recv_timeout(PATIENCE).expect("the call is made");
    }
}

#[track_caller]
pub(crate) fn assert_near<const N: usize>(actual: [f32; N], expected: [f32; N]) {
    let is_near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(is_near, "{actual:?} is not {expected:?}");
}

#[track_caller]
pub(crate) fn assert_same_pose(actual: Pose, expected: Pose) {
    let is_same = actual.distance(expected) < 1e-3 && actual.angle(expected) < 1e-3;
    assert!(is_same, "{actual:?} is not {expected:?}");
}

#[track_caller]
pub(crate) fn assert_one_mentions(lines: &[String], text: &str) {
    let count = lines.iter().filter(|line| line.contains(text)).count();
    assert_eq!(count, 1, "{text:?} is not in exactly one of {lines:#?}");
}

pub(crate) fn push_passthrough(
    sim: &Simulator,
    flags: xr_sim::openxr_sys::PassthroughStateChangedFlagsFB,
) {
    let (ty, next) =
        (xr_sim::openxr_sys::EventDataPassthroughStateChangedFB::TYPE, std::ptr::null());
    // SAFETY: it is the structure of its type.
    unsafe {
        sim.push_event(xr_sim::openxr_sys::EventDataPassthroughStateChangedFB { ty, next, flags })
    };
}
