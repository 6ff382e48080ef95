use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

/// A window that shows what the headset shows, or the flat view when there is no headset.
pub trait MirrorWindow: HasWindowHandle + HasDisplayHandle + Send + Sync {
    /// Its size in pixels, or `None` while it cannot be seen.
    fn extent(&self) -> Option<[u32; 2]>;

    /// Whether it shows the first view alone, and not all of them side by side.
    fn shows_one_view(&self) -> bool {
        false
    }
}

impl MirrorWindow for xr_window::Window {
    fn extent(&self) -> Option<[u32; 2]> {
        self.extent()
    }

    fn shows_one_view(&self) -> bool {
        self.shows_one_view()
    }
}

/// The largest centred rectangle of `window` that has the shape of `picture`: x, y, width, height.
pub(crate) fn letterbox(picture: [u32; 2], window: [u32; 2]) -> [f32; 4] {
    let [picture, window] = [picture, window].map(|extent| extent.map(|side| side as f32));
    let scale = (window[0] / picture[0]).min(window[1] / picture[1]);
    let [width, height] = [0, 1].map(|axis| (picture[axis] * scale).min(window[axis]));
    [(window[0] - width) / 2.0, (window[1] - height) / 2.0, width, height]
}

#[cfg(test)]
mod tests {
    use super::letterbox;

    #[test]
    fn a_picture_keeps_its_shape_in_any_window() {
        assert_eq!(letterbox([200, 100], [400, 400]), [0.0, 100.0, 400.0, 200.0]);
        assert_eq!(letterbox([200, 100], [300, 50]), [100.0, 0.0, 100.0, 50.0]);
        assert_eq!(letterbox([200, 100], [100, 50]), [0.0, 0.0, 100.0, 50.0]);
    }
}
