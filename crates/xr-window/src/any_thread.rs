//! On Windows winit gives a window's handle only to the window's own thread, and the frames that
//! are shown in it come from another.

use winit::platform::windows::WindowExtWindows;
use winit::raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle,
};
use winit::window::Window;

pub(crate) struct AnyThread(pub(crate) Window);

impl HasWindowHandle for AnyThread {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: It goes only to DXGI or Vulkan, which take it on any thread while the window's
        // own keeps serving messages.
        unsafe { self.0.window_handle_any_thread() }
    }
}

impl HasDisplayHandle for AnyThread {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.0.display_handle()
    }
}
