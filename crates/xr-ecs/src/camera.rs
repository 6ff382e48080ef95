use crate::{WorldPose, XRFrame};
use bevy_ecs::prelude::*;
use xr_interface::{Fov, MAX_VIEWS, View};

/// The views to draw: the headset's, or in a flat frame one from the entity's [`WorldPose`].
#[derive(Component, Clone, Debug)]
#[require(WorldPose)]
pub struct XRCamera {
    /// The field of view in flat frames.
    pub flat_fov: Fov,
    views: [View; MAX_VIEWS],
    count: usize,
}

impl XRCamera {
    /// This frame's views, in the world.
    pub fn views(&self) -> &[View] {
        &self.views[..self.count]
    }
}

impl Default for XRCamera {
    /// 60 degrees high and 16:9 when flat.
    fn default() -> Self {
        let flat_fov = Fov::symmetric(60f32.to_radians(), 16.0 / 9.0);
        Self { flat_fov, views: [View::new(Default::default(), flat_fov); MAX_VIEWS], count: 1 }
    }
}

pub(crate) fn take_xr_views(frame: &XRFrame, mut cameras: Query<&mut XRCamera>) {
    let Some(state) = frame.state().filter(|state| !state.views.is_empty()) else { return };
    let count = state.views.len().min(MAX_VIEWS);
    for mut camera in &mut cameras {
        camera.views[..count].copy_from_slice(&state.views[..count]);
        camera.count = count;
    }
}

pub(crate) fn make_flat_views(frame: &XRFrame, mut cameras: Query<(&mut XRCamera, &WorldPose)>) {
    if frame.state().is_some() {
        return;
    }
    for (mut camera, &pose) in &mut cameras {
        camera.views[0] = View::new(pose.into(), camera.flat_fov);
        camera.count = 1;
    }
}
