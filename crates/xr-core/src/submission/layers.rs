use crate::backend::Composition;
use std::f32::consts::{FRAC_PI_2, TAU};
use xr_interface::{
    Error, LayerDescriptor, LayerId, LayerPlacement, LayerShape, Result, ResultCode,
};

/// Every runtime shows 16 layers. The views and passthrough take one each.
const MAX_ENGINE_LAYERS: usize = Composition::MAX_LAYERS - 2;

pub(crate) struct LayerEntry {
    pub(crate) id: LayerId,
    pub(crate) descriptor: LayerDescriptor,
    pub(crate) has_content: bool,
    /// Of two layers of equal order, the one made later is in front.
    serial: u64,
}

/// The engine's layers, from back to front. It outlives sessions.
#[derive(Default)]
pub(crate) struct LayerTable {
    entries: Vec<LayerEntry>,
    layers_made: u64,
}

impl LayerTable {
    pub(crate) fn add(&mut self, descriptor: &LayerDescriptor) -> Result<LayerId> {
        check_placement(&descriptor.placement)?;
        if descriptor.extent.contains(&0)
            || descriptor.formats.is_empty()
            || descriptor.formats.iter().any(|format| format.is_depth())
            || descriptor.usage.is_empty()
        {
            return Err(Error::invalid_argument(
                "create_layer needs a size above zero, colour formats and a usage",
            ));
        }
        if self.entries.len() == MAX_ENGINE_LAYERS {
            return Err(Error::invalid_argument(format!(
                "create_layer: there are already {MAX_ENGINE_LAYERS} layers, which is the limit; destroy one first"
            )));
        }
        self.layers_made += 1;
        let id = LayerId::new(self.layers_made);
        self.entries.push(LayerEntry {
            id,
            descriptor: descriptor.clone(),
            has_content: false,
            serial: self.layers_made,
        });
        self.sort();
        Ok(id)
    }

    pub(crate) fn place(&mut self, id: LayerId, placement: &LayerPlacement) -> Result<()> {
        check_placement(placement)?;
        self.get(id)?.descriptor.placement = *placement;
        self.sort();
        Ok(())
    }

    pub(crate) fn remove(&mut self, id: LayerId) {
        self.entries.retain(|entry| entry.id != id);
    }

    pub(crate) fn contains(&self, id: LayerId) -> bool {
        self.entries.iter().any(|entry| entry.id == id)
    }

    pub(crate) fn get(&mut self, id: LayerId) -> Result<&mut LayerEntry> {
        let entry = self.entries.iter_mut().find(|entry| entry.id == id);
        entry.ok_or_else(|| Error::new(ResultCode::Stale, format!("{id:?} has been destroyed")))
    }

    pub(crate) fn forget_content(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.has_content = false);
    }

    pub(super) fn shown(&self) -> impl Iterator<Item = &LayerEntry> {
        self.entries.iter().filter(|entry| entry.has_content && entry.descriptor.placement.visible)
    }

    fn sort(&mut self) {
        self.entries.sort_unstable_by_key(|entry| (entry.descriptor.placement.order, entry.serial));
    }
}

/// A layer that the runtime refuses would take the whole frame with it, so it is refused here.
fn check_placement(placement: &LayerPlacement) -> Result<()> {
    let is_length = |length: f32| length > 0.0 && length.is_finite();
    let sound_shape = match placement.shape {
        LayerShape::Quad { size } => size.into_iter().all(is_length),
        LayerShape::Cylinder { radius, angle, height } => {
            [radius, angle, height].into_iter().all(is_length) && angle < TAU
        }
        LayerShape::Equirect { radius, horizontal_angle, vertical_angles: [lower, upper] } => {
            radius > 0.0
                && horizontal_angle > 0.0
                && horizontal_angle <= TAU
                && -FRAC_PI_2 <= lower
                && lower < upper
                && upper <= FRAC_PI_2
        }
        _ => false,
    };
    if sound_shape && placement.pose.is_sound() {
        return Ok(());
    }
    Err(Error::invalid_argument(format!(
        "a layer needs a finite pose with a unit quaternion, lengths above zero and angles in range: {placement:?}"
    )))
}
