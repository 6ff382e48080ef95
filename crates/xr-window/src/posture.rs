//! Mouse and keyboard as a user's head and hands.

use std::f32::consts::FRAC_PI_2;
use std::time::{Duration, Instant};

use glam::{EulerRot, Quat, Vec2, Vec3};
use xr_driver::{Body, Controller};
use xr_interface::Pose;

const EYES: Vec3 = Vec3::new(0.0, 1.6, 0.0);
/// Where the right hand rests, seen from the head. The simulator's hands start there too.
const RESTING_HAND: Vec3 = Vec3::new(0.2, -0.3, -0.45);
const METRES_PER_SECOND: f32 = 1.5;
const RADIANS_PER_SECOND: f32 = 1.5;
const RADIANS_PER_PIXEL: f32 = 0.003;
const LONGEST_STEP: Duration = Duration::from_millis(250);

/// Something that acts for as long as its key or button is down.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hold {
    Forward,
    Back,
    Left,
    Right,
    Down,
    Up,
    TurnLeft,
    TurnRight,
    LookUp,
    LookDown,
    /// The mouse turns the head, and not the hand.
    MouseLook,
    Trigger,
    Squeeze,
    Primary,
    Secondary,
    Menu,
    StickForward,
    StickBack,
    StickLeft,
    StickRight,
}

#[derive(Clone, Copy, Default)]
struct Holds(u32);

impl Holds {
    fn set(&mut self, hold: Hold, down: bool) {
        self.0 = self.0 & !(1 << hold as u32) | u32::from(down) << hold as u32;
    }

    fn has(self, hold: Hold) -> bool {
        self.0 >> hold as u32 & 1 == 1
    }

    fn axis(self, negative: Hold, positive: Hold) -> f32 {
        f32::from(self.has(positive)) - f32::from(self.has(negative))
    }
}

/// A turn to the left, then a tilt upwards, in radians.
#[derive(Clone, Copy, Default)]
struct Heading(Vec2);

impl Heading {
    fn turn(&mut self, by: Vec2) {
        self.0 += by;
        self.0.y = self.0.y.clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    fn rotation(self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.0.x, self.0.y, 0.0)
    }
}

/// A hand swings about the head, so that it stays in view and points where the mouse sends it.
#[derive(Clone, Copy)]
struct Arm {
    heading: Heading,
    reach: f32,
}

pub(crate) struct Posture {
    position: Vec3,
    heading: Heading,
    arms: [Arm; 2],
    active_hand: usize,
    held: Holds,
    /// What is held or has been since the last frame, so that a tap between two frames counts.
    touched: Holds,
    last_step: Option<Instant>,
}

impl Default for Posture {
    fn default() -> Self {
        Self {
            position: EYES,
            heading: Heading::default(),
            arms: [Arm { heading: Heading::default(), reach: 1.0 }; 2],
            active_hand: 1,
            held: Holds::default(),
            touched: Holds::default(),
            last_step: None,
        }
    }
}

impl Posture {
    pub(crate) fn hold(&mut self, hold: Hold, down: bool) {
        self.held.set(hold, down);
        self.touched.0 |= self.held.0;
    }

    /// For when the window loses the keyboard, and so will not hear of keys coming up.
    pub(crate) fn release_all(&mut self) {
        self.held = Holds::default();
    }

    pub(crate) fn swap_hands(&mut self) {
        self.active_hand = 1 - self.active_hand;
    }

    /// The mouse went this many pixels right and down.
    pub(crate) fn move_mouse(&mut self, pixels: Vec2) {
        let heading = if self.held.has(Hold::MouseLook) {
            &mut self.heading
        } else {
            &mut self.arms[self.active_hand].heading
        };
        heading.turn(-pixels * RADIANS_PER_PIXEL);
    }

    pub(crate) fn turn_wheel(&mut self, notches: f32) {
        let reach = &mut self.arms[self.active_hand].reach;
        *reach = (*reach + 0.1 * notches).clamp(0.3, 4.0);
    }

    /// Walks and turns up to `now`, and returns the body for the next frame.
    pub(crate) fn advance(&mut self, now: Instant) -> Body {
        let since = self.last_step.replace(now).unwrap_or(now);
        let seconds = (now - since).min(LONGEST_STEP).as_secs_f32();
        let keys = self.touched;
        let turn = Vec2::new(
            keys.axis(Hold::TurnRight, Hold::TurnLeft),
            keys.axis(Hold::LookDown, Hold::LookUp),
        );
        self.heading.turn(turn * RADIANS_PER_SECOND * seconds);
        let stride = Vec3::new(
            keys.axis(Hold::Left, Hold::Right),
            keys.axis(Hold::Down, Hold::Up),
            keys.axis(Hold::Forward, Hold::Back),
        );
        let level = Quat::from_rotation_y(self.heading.0.x);
        self.position += level * stride * METRES_PER_SECOND * seconds;

        let body = self.body();
        self.touched = self.held;
        body
    }

    pub(crate) fn body(&self) -> Body {
        let head = Pose::new(self.position, self.heading.rotation());
        let mut hands = [0, 1].map(|hand| {
            let Arm { heading, reach } = self.arms[hand];
            let rest = RESTING_HAND * Vec3::new([-1.0, 1.0][hand], 1.0, 1.0) * reach;
            let mut controller = Controller::default();
            controller.grip = head * Pose::new(heading.rotation() * rest, heading.rotation());
            controller
        });
        let keys = self.touched;
        let hand = &mut hands[self.active_hand];
        hand.trigger = keys.has(Hold::Trigger);
        hand.squeeze = keys.has(Hold::Squeeze);
        hand.primary = keys.has(Hold::Primary);
        hand.secondary = keys.has(Hold::Secondary);
        hand.thumbstick = [
            keys.axis(Hold::StickLeft, Hold::StickRight),
            keys.axis(Hold::StickBack, Hold::StickForward),
        ];
        // Touch controllers have a menu button on the left alone.
        hands[0].menu = keys.has(Hold::Menu);
        let mut body = Body::default();
        (body.head, body.hands) = (head, hands);
        body
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_frames_is_held_for_one() {
        let (mut posture, now) = (Posture::default(), Instant::now());
        posture.hold(Hold::Trigger, true);
        posture.hold(Hold::Trigger, false);
        assert_eq!(posture.advance(now).hands.map(|hand| hand.trigger), [false, true]);
        assert!(!posture.advance(now).hands[1].trigger);
    }

    #[test]
    fn walking_follows_the_heading_and_stays_level() {
        let (mut posture, start) = (Posture::default(), Instant::now());
        posture.advance(start);
        posture.hold(Hold::MouseLook, true);
        posture.move_mouse(Vec2::new(FRAC_PI_2 / RADIANS_PER_PIXEL, 100.0));
        posture.hold(Hold::Forward, true);
        let head = posture.advance(start + Duration::from_millis(200)).head;
        assert!(Vec3::from(head.position).abs_diff_eq(Vec3::new(0.3, 1.6, 0.0), 1e-5), "{head:?}");
        assert!(head.forward()[1] < 0.0, "dragging down looks down");
    }

    #[test]
    fn the_mouse_moves_the_active_hand_alone() {
        let mut posture = Posture::default();
        let before = posture.body();
        posture.swap_hands();
        posture.move_mouse(Vec2::new(50.0, 0.0));
        let after = posture.body();
        assert!(after.hands[0].grip.position[0] > before.hands[0].grip.position[0]);
        assert_eq!((after.head, after.hands[1]), (before.head, before.hands[1]));
    }
}
