//! The policy, which outlives every session and knows no OpenXR.

use crate::{MainVisibilityChanged, OverlayState, XROverlay};
use parking_lot::Mutex;
use std::sync::Arc;
use xr_core::{Context, Feature};
use xr_interface::{FrameState, Pose, Result};

/// What the feature needs of a session.
pub(crate) trait OverlayService: Send {
    fn main_is_visible(&self) -> bool;
}

/// What the engine's threads and the hooks share.
#[derive(Default)]
struct Requests {
    is_available: bool,
    inset: Option<Pose>,
}

#[derive(Default)]
struct Api(Mutex<Requests>);

impl XROverlay for Api {
    fn is_available(&self) -> bool {
        self.0.lock().is_available
    }

    fn place_inset(&self, pose: Option<Pose>) {
        // A pose that the runtime refuses would cost the whole frame.
        self.0.lock().inset = pose.filter(|pose| pose.is_sound());
    }
}

#[derive(Default)]
pub(crate) struct Overlay {
    api: Arc<Api>,
    main_is_visible: bool,
}

impl Overlay {
    pub(crate) fn api(&self) -> Arc<dyn XROverlay> {
        self.api.clone()
    }
}

impl Feature for Overlay {
    fn poll(&mut self, context: &mut Context<'_>) -> Result<()> {
        let reported = context.service::<dyn OverlayService>().map(|it| it.main_is_visible());
        self.api.0.lock().is_available = reported.is_some();
        let is_visible = reported.unwrap_or(false);
        if std::mem::replace(&mut self.main_is_visible, is_visible) != is_visible {
            context.send(MainVisibilityChanged(is_visible));
        }
        Ok(())
    }

    fn sample(&mut self, _: &mut Context<'_>, frame: &mut FrameState) -> Result<()> {
        let Requests { is_available, inset } = *self.api.0.lock();
        if is_available {
            frame.set_data(OverlayState { main_is_visible: self.main_is_visible, inset });
        }
        Ok(())
    }
}
