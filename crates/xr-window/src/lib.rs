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
#![warn(missing_debug_implementations, clippy::exhaustive_enums, clippy::exhaustive_structs)]
#![cfg_attr(target_os = "android", allow(dead_code, reason = "there is no window"))]

#[cfg(windows)]
mod any_thread;
mod controls;
#[cfg(not(target_os = "android"))]
mod event_loop;
mod posture;

use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle,
};
use xr_driver::{Body, Launch};

pub use self::controls::{Controls, Input};

/// The size of a new window, and a good one for a flat picture where there is no window.
pub const DEFAULT_EXTENT: [u32; 2] = [1280, 720];

/// Runs `engine`, with a window if the launch allows one and the display gives one.
///
/// This thread serves the window while `engine` runs on another.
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
    posture::Posture::default().body()
}

trait Handles: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> Handles for T {}

/// The window, as any thread of the engine sees it.
pub struct Window {
    handles: Box<dyn Handles>,
    keys: String,
    state: Mutex<State>,
    controls: Controls,
}

struct State {
    extent: [u32; 2],
    hidden: bool,
}

impl Window {
    fn new(handles: Box<dyn Handles>, extent: [u32; 2], keys: String) -> Self {
        let state = Mutex::new(State { extent, hidden: false });
        Self { handles, keys, state, controls: Controls::default() }
    }

    /// Its size in pixels, unless it is minimised or covered.
    pub fn extent(&self) -> Option<[u32; 2]> {
        let state = self.state.lock();
        (!state.hidden && !state.extent.contains(&0)).then_some(state.extent)
    }

    /// Whether the user has asked for a mirror of the first view alone.
    pub fn shows_one_view(&self) -> bool {
        self.controls.shows_one_view()
    }

    /// The list of keys to show over the picture. It is empty once the user has hidden it.
    pub fn caption(&self) -> &str {
        if self.controls.hides_keys() { "" } else { &self.keys }
    }

    /// Does [`Controls::follow`].
    #[inline(never)]
    pub fn follow_input(&self, launch: &Launch) -> Body {
        self.controls.follow(launch)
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
