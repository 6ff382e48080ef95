//! What the mouse and each key do, in any window.

use std::collections::VecDeque;
use std::fmt;
use std::time::Instant;

use glam::Vec2;
use parking_lot::Mutex;
use xr_driver::{Body, Launch};
use xr_interface::SessionState;

use crate::posture::{Hold, Posture};

const PIXELS_PER_NOTCH: f32 = 40.0;

/// Something that the user did in a window.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Input<'a> {
    /// A key went down (`true`) or up. It is named by its place, as in the W3C's UI Events: `KeyW`,
    /// `Digit1`, `ArrowUp`. The mouse's buttons are `Left`, `Middle` and `Right`. Leave repeats out.
    Key(&'a str, bool),
    /// The cursor is at this pixel, or has left.
    Cursor(Option<[f32; 2]>),
    /// The wheel turned away from the user by this many notches.
    Wheel(f32),
    /// A touchpad scrolled the same way by this many pixels.
    Scroll(f32),
    /// The window lost the keyboard.
    Unfocused,
}

/// The mouse and keys of a [`Window`](crate::Window), for an engine that has a window of its own.
#[derive(Default)]
pub struct Controls(Mutex<State>);

#[derive(Default)]
struct State {
    posture: Posture,
    cursor: Option<Vec2>,
    shows_one_view: bool,
    hides_keys: bool,
    headset_is_off: bool,
    runtime_is_killed: bool,
    bare_hands: bool,
    requests: VecDeque<Request>,
}

/// A key press that is for the engine's thread to carry out.
#[derive(Clone, Copy, Debug)]
enum Request {
    SetWorn(bool),
    SetRuntimeRunning(bool),
    Recenter,
    ToggleXR,
}

impl Controls {
    /// The list of the keys that do something in this run.
    pub fn keys(launch: &Launch) -> String {
        let mut last_line = vec!["[Esc] quit", "[F1] keys"];
        last_line.extend((launch.xr.is_some() || launch.user.is_some()).then_some("[V] one eye"));
        last_line.extend(launch.xr.is_some().then_some("[X] XR off"));
        let last_line = last_line.join("  ");
        let mut lines = vec![
            "[WASD QE] walk  [right drag, arrows] look  [mouse, wheel] hand  [Tab] other hand",
            "[click] trigger  [Space] squeeze  [1 2] buttons  [IJKL] stick  [M] menu",
        ];
        if launch.user.is_some() {
            lines.push(
                "[B] bare hands  [R] recentre  [H] headset off  [Del] kill or start the runtime",
            );
        }
        lines.push(&last_line);
        lines.join("\n")
    }

    /// Takes in an event, on any thread. It calls no runtime.
    pub fn handle(&self, launch: &Launch, input: Input<'_>) {
        let state = &mut *self.0.lock();
        match input {
            Input::Key(key, down) => match hold_of(key) {
                Some(hold) => state.posture.hold(hold, down),
                None if down => state.press(launch, key),
                None => {}
            },
            Input::Cursor(position) => {
                let position = position.map(Vec2::from);
                if let (Some(from), Some(to)) = (state.cursor, position) {
                    state.posture.move_mouse(to - from);
                }
                state.cursor = position;
            }
            Input::Wheel(notches) => state.posture.turn_wheel(notches),
            Input::Scroll(pixels) => state.posture.turn_wheel(pixels / PIXELS_PER_NOTCH),
            Input::Unfocused => state.posture.release_all(),
        }
    }

    /// Passes mouse and keyboard on to the simulated user, and returns the body that they make.
    /// Call it once a turn, before waiting for the frame that samples them.
    pub fn follow(&self, launch: &Launch) -> Body {
        let (body, requests) = {
            let state = &mut *self.0.lock();
            let mut body = state.posture.advance(Instant::now());
            body.bare_hands = state.bare_hands;
            (body, std::mem::take(&mut state.requests))
        };
        if let Some(user) = &launch.user {
            user.set_body(&body);
        }
        for request in requests {
            match (request, &launch.user, &launch.xr) {
                (Request::SetWorn(worn), Some(user), _) => user.set_worn(worn),
                (Request::SetRuntimeRunning(up), Some(user), _) => user.set_runtime_running(up),
                (Request::Recenter, Some(user), _) => user.recenter(),
                (Request::ToggleXR, _, Some(xr)) => {
                    launch.switch_xr(xr.session_state() == SessionState::Off);
                }
                _ => {}
            }
        }
        body
    }

    /// Whether the user has asked for a mirror of the first view alone.
    pub fn shows_one_view(&self) -> bool {
        self.0.lock().shows_one_view
    }

    pub(crate) fn hides_keys(&self) -> bool {
        self.0.lock().hides_keys
    }
}

impl State {
    fn press(&mut self, launch: &Launch, key: &str) {
        match key {
            "Escape" => launch.signals.quit(),
            "Tab" => self.posture.swap_hands(),
            "KeyH" => {
                self.requests.push_back(Request::SetWorn(self.headset_is_off));
                self.headset_is_off ^= true;
            }
            "Delete" => {
                self.requests.push_back(Request::SetRuntimeRunning(self.runtime_is_killed));
                self.runtime_is_killed ^= true;
            }
            "KeyR" => self.requests.push_back(Request::Recenter),
            "KeyX" => self.requests.push_back(Request::ToggleXR),
            "KeyB" => self.bare_hands ^= true,
            "F1" => self.hides_keys ^= true,
            "KeyV" => self.shows_one_view ^= true,
            _ => {}
        }
    }
}

impl fmt::Debug for Controls {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Controls").finish_non_exhaustive()
    }
}

fn hold_of(key: &str) -> Option<Hold> {
    Some(match key {
        "Left" => Hold::Trigger,
        "Middle" => Hold::Squeeze,
        "Right" => Hold::MouseLook,
        "KeyW" => Hold::Forward,
        "KeyS" => Hold::Back,
        "KeyA" => Hold::Left,
        "KeyD" => Hold::Right,
        "KeyQ" => Hold::Down,
        "KeyE" => Hold::Up,
        "ArrowLeft" => Hold::TurnLeft,
        "ArrowRight" => Hold::TurnRight,
        "ArrowUp" => Hold::LookUp,
        "ArrowDown" => Hold::LookDown,
        "Space" => Hold::Squeeze,
        "Digit1" => Hold::Primary,
        "Digit2" => Hold::Secondary,
        "KeyM" => Hold::Menu,
        "KeyI" => Hold::StickForward,
        "KeyK" => Hold::StickBack,
        "KeyJ" => Hold::StickLeft,
        "KeyL" => Hold::StickRight,
        _ => return None,
    })
}
