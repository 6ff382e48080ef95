//! The desktop window, as the frame loop sees it. Its events are served on a thread of their own,
//! so dragging, resizing or hiding it never holds a frame up.
#![cfg_attr(
    target_os = "android",
    allow(dead_code, reason = "there is no window to press keys in")
)]

#[cfg(windows)]
mod any_thread;
mod controls;
#[cfg(not(target_os = "android"))]
mod window;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rpi::Mirror;
use sample_launch::Launch;

pub(crate) use self::controls::Controls;

/// The size of a new window, and of the flat picture where there is no window.
pub(crate) const WINDOW_EXTENT: [u32; 2] = [1280, 720];

/// Runs `engine`, with a window if the launch allows one and the display gives one.
pub(crate) fn open(
    launch: &Launch,
    engine: impl FnOnce(Option<&Desktop>) -> Result<()> + Send,
) -> Result<()> {
    match launch.options.no_window {
        #[cfg(not(target_os = "android"))]
        false => window::serve(launch, engine),
        _ => engine(None),
    }
}

/// A key press that is for the simulation to carry out.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Request {
    ToggleWorn,
    Recenter,
    ToggleXR,
}

/// What the window's thread shares with the frame loop. No lock here is held over a system call.
pub(crate) struct Desktop {
    window: Arc<dyn rhi::Window>,
    keys: String,
    state: Mutex<State>,
    pub(crate) controls: Mutex<Controls>,
}

struct State {
    extent: [u32; 2],
    hidden: bool,
    mirror: Mirror,
    shows_keys: bool,
    requests: VecDeque<Request>,
}

impl Desktop {
    fn new(window: Arc<dyn rhi::Window>, extent: [u32; 2], keys: String) -> Self {
        let (mirror, requests) = (Mirror::AllViews, VecDeque::new());
        let state = State { extent, hidden: false, mirror, shows_keys: true, requests };
        Self { window, keys, state: Mutex::new(state), controls: Mutex::default() }
    }

    pub(crate) fn window(&self) -> Arc<dyn rhi::Window> {
        self.window.clone()
    }

    /// The window's size, unless it is minimised or covered.
    pub(crate) fn extent(&self) -> Option<[u32; 2]> {
        let state = self.state.lock();
        (!state.hidden && !state.extent.contains(&0)).then_some(state.extent)
    }

    pub(crate) fn mirror(&self) -> Mirror {
        self.state.lock().mirror
    }

    /// The text to show over the picture.
    pub(crate) fn caption(&self) -> &str {
        if self.state.lock().shows_keys { &self.keys } else { "" }
    }

    pub(crate) fn next_request(&self) -> Option<Request> {
        self.state.lock().requests.pop_front()
    }
}
