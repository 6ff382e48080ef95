//! The desktop window, pumped from the simulation's thread.

use std::{sync::Arc, time::Duration};

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::window::{Window, WindowId};
use xr_driver::Launch;

pub(crate) struct Desktop<'a> {
    handler: Handler<'a>,
    event_loop: Option<EventLoop<()>>,
}

struct Handler<'a> {
    launch: &'a Launch,
    window: Option<Arc<Window>>,
}

impl<'a> Desktop<'a> {
    /// Opens a window, if the launch allows one and there is a display.
    pub(crate) fn open(launch: &'a Launch) -> Self {
        let event_loop = (!launch.options.no_window).then(EventLoop::new).and_then(or_no_window);
        let mut desktop = Self { handler: Handler { launch, window: None }, event_loop };
        desktop.pump();
        desktop
    }

    pub(crate) fn window(&self) -> Option<Arc<Window>> {
        self.handler.window.clone()
    }

    pub(crate) fn pump(&mut self) {
        if let Some(event_loop) = &mut self.event_loop {
            event_loop.pump_app_events(Some(Duration::ZERO), &mut self.handler);
        }
    }
}

pub(crate) fn or_no_window<T>(result: Result<T, impl std::fmt::Display>) -> Option<T> {
    result.inspect_err(|error| log::warn!("showing no window: {error}")).ok()
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let attributes = Window::default_attributes()
            .with_title(self.launch.name)
            .with_inner_size(LogicalSize::new(960, 540));
        self.window = or_no_window(event_loop.create_window(attributes)).map(Arc::new);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            self.launch.signals.quit();
        }
    }
}
