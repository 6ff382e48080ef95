use xr_interface::Pose;

/// A simulated user, whom an engine may move by mouse and keyboard.
pub trait SimulatedUser: Send + Sync {
    /// Takes this posture, and holds these buttons, from the next frame on.
    fn set_body(&self, body: &Body);

    /// Puts the headset on, or takes it off.
    fn set_worn(&self, worn: bool);

    /// Recentres on the head, as from the runtime's menu.
    fn recenter(&self);

    /// Kills the runtime, or starts it again.
    fn set_runtime_running(&self, running: bool);
}

/// A user's head and controllers in the room, whose origin is on the floor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// The point between the eyes.
    pub head: Pose,
    /// Left, then right.
    pub hands: [Controller; 2],
    /// The controllers are put down. A trigger is then a pinch, and a squeeze a fist.
    pub bare_hands: bool,
}

/// A controller, and what is held down on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "inputs are named as in the standard action map")]
pub struct Controller {
    pub grip: Pose,
    pub trigger: bool,
    pub squeeze: bool,
    pub primary: bool,
    pub secondary: bool,
    pub menu: bool,
    pub thumbstick: [f32; 2],
}
