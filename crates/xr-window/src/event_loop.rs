//! The window itself, on winit.

use std::sync::{Arc, mpsc};
use std::{panic, thread};

use anyhow::Result;
use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::WindowId;
use xr_driver::Launch;

use crate::controls::Hold;
use crate::{DEFAULT_EXTENT, Request, Window};

const PIXELS_PER_NOTCH: f32 = 40.0;

/// The keys that do something in this run.
fn keys(launch: &Launch) -> String {
    let mut last_line = vec!["[Esc] quit", "[F1] keys"];
    if launch.xr.is_some() {
        last_line.extend(["[V] one eye", "[X] XR off"]);
    }
    if launch.user.is_some() {
        last_line.extend(["[H] headset off", "[R] recentre"]);
    }
    let lines = [
        "[WASD QE] walk  [right drag, arrows] look  [mouse, wheel] hand  [Tab] other hand",
        "[click] trigger  [Space] squeeze  [1 2] buttons  [IJKL] stick  [M] menu",
        &last_line.join("  "),
    ];
    lines.join("\n")
}

/// Serves a window on this thread while `engine` runs on another.
pub(crate) fn serve(
    launch: &Launch,
    engine: impl FnOnce(Option<Arc<Window>>) -> Result<()> + Send,
) -> Result<()> {
    let event_loop = match connect() {
        Ok(event_loop) => event_loop,
        Err(error) => {
            log::warn!("running with no window: {error}");
            return engine(None);
        }
    };
    let ends_loop = EndLoopOnDrop(event_loop.create_proxy());
    let (opened, window) = mpsc::channel::<Arc<Window>>();
    thread::scope(|scope| {
        let frames = thread::Builder::new().name("frames".into()).spawn_scoped(scope, || {
            let (_ends_loop, window) = (ends_loop, window);
            engine(window.recv().ok())
        })?;
        let mut server = Server { launch, opened: Some(opened), window: None, cursor: None };
        if let Err(error) = event_loop.run_app(&mut server) {
            log::warn!("the window is gone: {error}");
            launch.signals.quit();
        }
        drop(server);
        frames.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn connect() -> Result<EventLoop<()>> {
    // winit panics where this library is missing, as it is on many machines with an X server.
    #[cfg(target_os = "linux")]
    anyhow::ensure!(
        std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty())
            || xkbcommon_dl::x11::xkbcommon_x11_option().is_some(),
        "install libxkbcommon-x11 (the package libxkbcommon-x11-0 on Debian and Ubuntu)"
    );
    Ok(EventLoop::new()?)
}

struct EndLoopOnDrop(EventLoopProxy<()>);

impl Drop for EndLoopOnDrop {
    fn drop(&mut self) {
        self.0.send_event(()).ok();
    }
}

struct Server<'a> {
    launch: &'a Launch,
    /// The engine starts when this delivers a window, or is dropped.
    opened: Option<mpsc::Sender<Arc<Window>>>,
    window: Option<Arc<Window>>,
    cursor: Option<Vec2>,
}

impl ApplicationHandler for Server<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(opened) = self.opened.take() else { return };
        let attributes = winit::window::Window::default_attributes()
            .with_title(format!("{} -xr={}", self.launch.name, self.launch.options.xr))
            .with_inner_size(PhysicalSize::<u32>::from(DEFAULT_EXTENT));
        match event_loop.create_window(attributes) {
            Ok(window) => {
                let (extent, keys) = (window.inner_size().into(), keys(self.launch));
                log::info!("keys:\n{keys}");
                #[cfg(windows)]
                let window = crate::any_thread::AnyThread(window);
                let window = Arc::new(Window::new(Box::new(window), extent, keys));
                opened.send(window.clone()).ok();
                self.window = Some(window);
            }
            Err(error) => log::warn!("running with no window: {error}"),
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = &self.window else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.launch.signals.quit(),
            WindowEvent::Resized(size) => window.state.lock().extent = size.into(),
            WindowEvent::Occluded(hidden) => window.state.lock().hidden = hidden,
            WindowEvent::Focused(false) => window.controls.lock().release_all(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                self.follow_key(window, &event);
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let hold = match button {
                    MouseButton::Left => Hold::Trigger,
                    MouseButton::Middle => Hold::Squeeze,
                    MouseButton::Right => Hold::MouseLook,
                    _ => return,
                };
                window.controls.lock().hold(hold, state.is_pressed());
            }
            WindowEvent::MouseWheel { delta, .. } => {
                window.controls.lock().turn_wheel(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
                });
            }
            WindowEvent::CursorMoved { position, .. } => {
                let position = Vec2::new(position.x as f32, position.y as f32);
                if let Some(previous) = self.cursor.replace(position) {
                    window.controls.lock().move_mouse(position - previous);
                }
            }
            WindowEvent::CursorLeft { .. } => self.cursor = None,
            _ => {}
        }
    }
}

impl Server<'_> {
    fn follow_key(&self, window: &Window, event: &KeyEvent) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        if let Some(hold) = hold_of(key) {
            return window.controls.lock().hold(hold, event.state.is_pressed());
        }
        if event.repeat || !event.state.is_pressed() {
            return;
        }
        let mut state = window.state.lock();
        match key {
            KeyCode::Escape => self.launch.signals.quit(),
            KeyCode::Tab => window.controls.lock().swap_hands(),
            KeyCode::KeyH => {
                let was_off = state.headset_is_off;
                state.headset_is_off = !was_off;
                state.requests.push_back(Request::SetWorn(was_off));
            }
            KeyCode::KeyR => state.requests.push_back(Request::Recenter),
            KeyCode::KeyX => state.requests.push_back(Request::ToggleXR),
            KeyCode::F1 => state.hides_keys = !state.hides_keys,
            KeyCode::KeyV => state.shows_one_view = !state.shows_one_view,
            _ => {}
        }
    }
}

fn hold_of(key: KeyCode) -> Option<Hold> {
    Some(match key {
        KeyCode::KeyW => Hold::Forward,
        KeyCode::KeyS => Hold::Back,
        KeyCode::KeyA => Hold::Left,
        KeyCode::KeyD => Hold::Right,
        KeyCode::KeyQ => Hold::Down,
        KeyCode::KeyE => Hold::Up,
        KeyCode::ArrowLeft => Hold::TurnLeft,
        KeyCode::ArrowRight => Hold::TurnRight,
        KeyCode::ArrowUp => Hold::LookUp,
        KeyCode::ArrowDown => Hold::LookDown,
        KeyCode::Space => Hold::Squeeze,
        KeyCode::Digit1 => Hold::Primary,
        KeyCode::Digit2 => Hold::Secondary,
        KeyCode::KeyM => Hold::Menu,
        KeyCode::KeyI => Hold::StickForward,
        KeyCode::KeyK => Hold::StickBack,
        KeyCode::KeyJ => Hold::StickLeft,
        KeyCode::KeyL => Hold::StickRight,
        _ => return None,
    })
}
