//! What `run` hands to a game, whatever its version of wgpu.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use xr_driver::Launch;
use xr_interface::{Actions, Event, FrameState, LayerDescriptor, LayerId, Pose, XRSystemInterface};

/// A layer that `run` keeps drawn.
#[derive(Debug)]
pub(crate) struct Layer {
    pub(crate) id: LayerId,
    pub(crate) has_changed: bool,
}

/// What a game declares before its first frame.
#[derive(Debug)]
pub struct Setup<'a> {
    pub(crate) launch: &'a Launch,
    pub(crate) xr: Option<&'a Arc<dyn XRSystemInterface>>,
    pub(crate) layers: &'a mut Vec<Layer>,
}

impl<'a> Setup<'a> {
    /// The XR system, which may have no headset yet. `None` with `-xr=none`.
    pub fn xr(&self) -> Option<&'a Arc<dyn XRSystemInterface>> {
        self.xr
    }

    /// Declares the action map that this TOML text holds, or the one that `--actions` names.
    /// `None` with `-xr=none`.
    pub fn declare_actions(&self, text: &str) -> Result<Option<Actions>> {
        let map = self.launch.action_map(Some(text))?;
        Ok(self.xr.zip(map).map(|(xr, map)| xr.declare_actions(&map)).transpose()?)
    }

    /// Makes a layer. The game is asked to draw it in the first frame, after each loss, and after
    /// [`Tick::redraw`]. Without a headset it is neither drawn nor shown.
    pub fn add_layer(&mut self, descriptor: &LayerDescriptor) -> Result<LayerId> {
        let id = match self.xr {
            Some(xr) => xr.create_layer(descriptor)?,
            None => LayerId::new(self.layers.len() as u64),
        };
        self.layers.push(Layer { id, has_changed: false });
        Ok(id)
    }
}

/// One step of a game.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tick<'a> {
    /// The XR system. `None` with `-xr=none`.
    pub xr: Option<&'a dyn XRSystemInterface>,
    /// Poses and input. `None` while no headset is showing frames.
    pub frame: Option<&'a FrameState>,
    /// What XR has reported since the step before.
    pub events: &'a [Event],
    /// How far to step.
    pub delta: Duration,
    /// Where the flat view looks from. Mouse and keyboard move it, unless the game sets it.
    pub flat_camera: Pose,
    pub(crate) layers: &'a mut [Layer],
}

impl Tick<'_> {
    /// Has a layer drawn again. A static layer is drawn only once in a session.
    pub fn redraw(&mut self, layer: LayerId) {
        for known in self.layers.iter_mut().filter(|known| known.id == layer) {
            known.has_changed = true;
        }
    }
}
