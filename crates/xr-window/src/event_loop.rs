//! The window itself, on winit.

use std::sync::{Arc, mpsc};
use std::{panic, thread};

use anyhow::Result;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::keyboard::PhysicalKey;
use winit::window::WindowId;
use xr_driver::Launch;

use crate::{Controls, DEFAULT_EXTENT, Input, Window};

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
        let mut server = Server { launch, opened: Some(opened), window: None };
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
    // The simulator's library opens its window inside a program whose main thread is taken.
    let mut builder = EventLoop::builder();
    #[cfg(target_os = "linux")]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    #[cfg(windows)]
    winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
    Ok(builder.build()?)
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
}

impl ApplicationHandler for Server<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(opened) = self.opened.take() else { return };
        let attributes = winit::window::Window::default_attributes()
            .with_title(format!("{} -xr={}", self.launch.name, self.launch.options.xr))
            .with_inner_size(PhysicalSize::<u32>::from(DEFAULT_EXTENT));
        match event_loop.create_window(attributes) {
            Ok(window) => {
                let (extent, keys) = (window.inner_size().into(), Controls::keys(self.launch));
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
        let take = |input: Input<'_>| window.controls.handle(self.launch, input);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.launch.signals.quit(),
            WindowEvent::Resized(size) => window.state.lock().extent = size.into(),
            WindowEvent::Occluded(hidden) => window.state.lock().hidden = hidden,
            WindowEvent::Focused(false) => take(Input::Unfocused),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                if let PhysicalKey::Code(key) = event.physical_key {
                    take(Input::Key(&format!("{key:?}"), event.state.is_pressed()));
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                take(Input::Key(&format!("{button:?}"), state.is_pressed()));
            }
            WindowEvent::MouseWheel { delta, .. } => take(match delta {
                MouseScrollDelta::LineDelta(_, notches) => Input::Wheel(notches),
                MouseScrollDelta::PixelDelta(pixels) => Input::Scroll(pixels.y as f32),
            }),
            WindowEvent::CursorMoved { position, .. } => take(Input::Cursor(Some(position.into()))),
            WindowEvent::CursorLeft { .. } => take(Input::Cursor(None)),
            _ => {}
        }
    }
}
