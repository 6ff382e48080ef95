use crate::backend::Composition;
use std::f32::consts::{FRAC_PI_2, TAU};
use xr_interface::{
    Error, FrameId, LayerDescriptor, LayerId, LayerPlacement, LayerShape, LayerStyle, Rect, Result,
    ResultCode,
};

/// Every runtime shows 16 layers. The views and passthrough take one each.
const MAX_ENGINE_LAYERS: usize = Composition::MAX_LAYERS - 2;

pub(crate) struct LayerEntry {
    pub(crate) id: LayerId,
    pub(crate) descriptor: LayerDescriptor,
    pub(crate) has_content: bool,
    /// No images are made for it before this frame.
    pub(crate) next_try: FrameId,
    /// Its placement in the frames before this one, which may still be being drawn.
    earlier: Option<(FrameId, LayerPlacement)>,
}

impl LayerEntry {
    fn placement(&self, frame: FrameId) -> &LayerPlacement {
        match &self.earlier {
            Some((until, placement)) if frame < *until => placement,
            _ => &self.descriptor.placement,
        }
    }
}

/// The engine's layers, oldest first. It outlives sessions.
#[derive(Default)]
pub(crate) struct LayerTable {
    entries: Vec<LayerEntry>,
    layers_made: u64,
}

impl LayerTable {
    pub(crate) fn add(&mut self, descriptor: &LayerDescriptor) -> Result<LayerId> {
        check_placement(&descriptor.placement, descriptor.extent)?;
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
            next_try: FrameId(0),
            earlier: None,
        });
        Ok(id)
    }

    /// `waited` is the frame that is being simulated, if one is.
    pub(crate) fn place(
        &mut self,
        id: LayerId,
        placement: &LayerPlacement,
        waited: Option<FrameId>,
    ) -> Result<()> {
        let entry = self.get(id)?;
        check_placement(placement, entry.descriptor.extent)?;
        if [placement, &entry.descriptor.placement]
            .iter()
            .filter(|it| it.shape == LayerShape::Cube)
            .count()
            == 1
        {
            return Err(Error::invalid_argument(
                "a layer is a cube for all of its life, or not at all",
            ));
        }
        let old = std::mem::replace(&mut entry.descriptor.placement, *placement);
        if entry.earlier.is_none_or(|(until, _)| Some(until) != waited) {
            entry.earlier = waited.map(|frame| (frame, old));
        }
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
        for entry in &mut self.entries {
            (entry.has_content, entry.next_try) = (false, FrameId(0));
        }
    }

    /// The layers of a frame, oldest first.
    pub(super) fn shown(&self, frame: FrameId) -> impl Iterator<Item = (LayerId, &LayerPlacement)> {
        let with_content = self.entries.iter().filter(|entry| entry.has_content);
        with_content
            .map(move |entry| (entry.id, entry.placement(frame)))
            .filter(|(_, it)| it.visible)
    }
}

/// A layer that the runtime refuses would take the whole frame with it, so it is refused here.
fn check_placement(placement: &LayerPlacement, extent: [u32; 2]) -> Result<()> {
    check_style(&placement.style)?;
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
        LayerShape::Cube => extent[0] == extent[1] && placement.rect.is_none(),
        _ => false,
    };
    let fits = |rect: Rect| {
        (0..2).all(|axis| {
            rect.extent[axis] > 0
                && rect.offset[axis].saturating_add(rect.extent[axis]) <= extent[axis]
        })
    };
    if placement.rect.is_none_or(fits) && sound_shape && placement.pose.is_sound() {
        return Ok(());
    }
    Err(Error::invalid_argument(format!(
        "a layer needs a finite pose with a unit quaternion, lengths above zero, angles in range, a rectangle within its picture, and for a cube square faces: {placement:?}"
    )))
}

pub(crate) fn check_style(style: &LayerStyle) -> Result<()> {
    if style.color_scale.iter().chain(&style.color_bias).all(|it| it.is_finite()) {
        return Ok(());
    }
    Err(Error::invalid_argument(format!("a style's colours must be finite: {style:?}")))
}
