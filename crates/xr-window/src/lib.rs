//! A desktop window for an XR program, whose mouse and keyboard move the simulated user.
//!
//! It knows no renderer: a [`Window`] gives its handles to any. Its events are served on a thread
//! of their own, so dragging, resizing or hiding it never holds a frame up.
//!
//! ```no_run
//! # fn example(launch: xr_driver::Launch) -> anyhow::Result<()> {
//! xr_window::open(&launch, |window| {
//!     while !launch.should_quit() {
//!         if let Some(window) = &window {
//!             window.follow_input(&launch);
//!         }
//!         // Wait for a frame, and draw it.
//!     }
//!     Ok(())
//! })
//! # }
//! ```
#![cfg_attr(
    target_os = "android",
    allow(dead_code, reason = "there is no window to press keys in")
)]

#[cfg(windows)]
mod any_thread;
mod controls;
#[cfg(not(target_os = "android"))]
mod event_loop;

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use parking_lot::Mutex;
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle,
};
use xr_driver::{Body, Launch};
use xr_interface::SessionState;

use self::controls::Controls;

/// The size of a new window, and a good one for a flat picture where there is no window.
pub const DEFAULT_EXTENT: [u32; 2] = [1280, 720];

/// Runs `engine`, with a window if the launch allows one and the display gives one.
///
/// With a window this must be the main thread, which serves it while `engine` runs on another.
/// Closing the window asks the launch to quit. There is never a window on Android.
pub fn open(
    launch: &Launch,
    engine: impl FnOnce(Option<Arc<Window>>) -> Result<()> + Send,
) -> Result<()> {
    match launch.options.no_window {
        #[cfg(not(target_os = "android"))]
        false => event_loop::serve(launch, engine),
        _ => engine(None),
    }
}

/// The user as they stand before any key is pressed.
pub fn resting_body() -> Body {
    Controls::default().body()
}

/// A key press that is for the engine's thread to carry out.
#[derive(Clone, Copy, Debug)]
enum Request {
    SetWorn(bool),
    Recenter,
    ToggleXR,
}

trait Handles: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> Handles for T {}

/// The window, as any thread of the engine sees it.
pub struct Window {
    handles: Box<dyn Handles>,
    keys: String,
    // Neither lock is held over a system call.
    state: Mutex<State>,
    controls: Mutex<Controls>,
}

#[derive(Default)]
struct State {
    extent: [u32; 2],
    hidden: bool,
    shows_one_view: bool,
    hides_keys: bool,
    headset_is_off: bool,
    /// The program's own choice, while the user has switched XR off.
    outlived_xr: Option<bool>,
    requests: VecDeque<Request>,
}

impl Window {
    fn new(handles: Box<dyn Handles>, extent: [u32; 2], keys: String) -> Self {
        let state = Mutex::new(State { extent, ..State::default() });
        Self { handles, keys, state, controls: Mutex::default() }
    }

    /// Its size in pixels, unless it is minimised or covered.
    pub fn extent(&self) -> Option<[u32; 2]> {
        let state = self.state.lock();
        (!state.hidden && !state.extent.contains(&0)).then_some(state.extent)
    }

    /// Whether the user has asked for a mirror of the first view alone.
    pub fn shows_one_view(&self) -> bool {
        self.state.lock().shows_one_view
    }

    /// The list of keys to show over the picture. It is empty once the user has hidden it.
    pub fn caption(&self) -> &str {
        if self.state.lock().hides_keys { "" } else { &self.keys }
    }

    /// Passes mouse and keyboard on to the simulated user, and returns the body that they make.
    /// Call it once a turn, before waiting for the frame that samples them.
    pub fn follow_input(&self, launch: &Launch) -> Body {
        let body = self.controls.lock().advance(Instant::now());
        if let Some(user) = &launch.user {
            user.pose(&body);
        }
        while let Some(request) = self.next_request() {
            match (request, &launch.user, &launch.xr) {
                (Request::SetWorn(worn), Some(user), _) => user.set_worn(worn),
                (Request::Recenter, Some(user), _) => user.recenter(),
                (Request::ToggleXR, _, Some(xr)) if xr.session_state() == SessionState::Off => {
                    if let Some(outlives) = self.state.lock().outlived_xr.take() {
                        launch.signals.set_outlives_xr(outlives);
                    }
                    xr.enter_xr();
                }
                (Request::ToggleXR, _, Some(xr)) => {
                    self.state.lock().outlived_xr.get_or_insert(launch.signals.outlives_xr());
                    launch.signals.set_outlives_xr(true);
                    xr.exit_xr();
                }
                _ => {}
            }
        }
        body
    }

    fn next_request(&self) -> Option<Request> {
        self.state.lock().requests.pop_front()
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        self.handles.window_handle()
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.handles.display_handle()
    }
}

impl fmt::Debug for Window {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Window").finish_non_exhaustive()
    }
}
