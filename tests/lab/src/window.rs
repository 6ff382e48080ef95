//! What a window manager would do to a window, on a display that has none.

use anyhow::Result;

use crate::{Display, wait_until};

/// A top-level window on a [`Display`].
#[derive(Debug)]
pub struct Window<'a> {
    display: &'a Display,
    id: u32,
}

impl Display {
    /// Waits for a visible window whose title matches the regular expression `title`, and gives
    /// it the keyboard.
    pub fn window(&self, title: &str) -> Result<Window<'_>> {
        let id = wait_until(&format!("a window titled {title:?}"), || {
            // xdotool fails when nothing matches.
            let found = self.xdotool(&["search", "--onlyvisible", "--name", title]).ok();
            Ok(found.and_then(|ids| ids.lines().next()?.parse().ok()))
        })?;
        let window = Window { display: self, id };
        window.apply("windowfocus", &[])?;
        Ok(window)
    }
}

impl Window<'_> {
    /// Resizes the window.
    pub fn resize(&self, width: u32, height: u32) -> Result<()> {
        self.apply("windowsize", &[&width.to_string(), &height.to_string()])
    }

    /// Takes the window off the screen, as minimising it does.
    pub fn hide(&self) -> Result<()> {
        self.apply("windowunmap", &[])
    }

    /// Puts a hidden window back.
    pub fn show(&self) -> Result<()> {
        self.apply("windowmap", &[])
    }

    /// Asks the window to close, as its close button does. xdotool can only destroy it.
    #[cfg(unix)]
    pub fn close(&self) -> Result<()> {
        use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

        let (server, _) = x11rb::connect(Some(self.display.name()))?;
        let protocols = server.intern_atom(false, b"WM_PROTOCOLS")?.reply()?.atom;
        let delete = server.intern_atom(false, b"WM_DELETE_WINDOW")?.reply()?.atom;
        let event = ClientMessageEvent::new(32, self.id, protocols, [delete, 0, 0, 0, 0]);
        Ok(server.send_event(false, self.id, EventMask::NO_EVENT, event)?.check()?)
    }

    fn apply(&self, action: &str, arguments: &[&str]) -> Result<()> {
        let id = self.id.to_string();
        self.display.xdotool(&[&[action, "--sync", &id], arguments].concat()).map(drop)
    }
}
