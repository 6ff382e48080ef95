//! Composition layers whose content the host keeps, so that it can draw them again after a loss.

use std::sync::Arc;

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use rpi::{LayerSource, Scene, Sign, Texture};
use xr_interface::{
    BegunFrame, Eyes, LayerAnchor, LayerDescriptor, LayerId, LayerPlacement, LayerShape, View,
    XRSystemInterface,
};

/// The longer side of a layer that is not made from a picture, in pixels.
const SIDE: f32 = 1024.0;
/// A larger picture is scaled down to this, which every runtime's swapchains allow.
const LARGEST_SIDE: f32 = 4096.0;

/// What a [`Layer`] shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LayerContent {
    /// A picture, stretched to fill the layer.
    Picture(Arc<Texture>),
    /// Text, as large as fits.
    Sign(Sign),
    /// What a camera sees of a scene. A transparent layer leaves out the sky.
    Scene(Arc<Scene>, View),
}

impl LayerContent {
    /// The picture in a PNG or JPEG file's bytes.
    pub fn decode(file: &[u8]) -> Result<Self> {
        let picture = image::load_from_memory(file)?.into_rgba8();
        Ok(Texture::srgb(picture.dimensions().into(), picture.into_raw())?.into())
    }
}

impl From<Texture> for LayerContent {
    fn from(picture: Texture) -> Self {
        Self::Picture(Arc::new(picture))
    }
}

impl From<Sign> for LayerContent {
    fn from(sign: Sign) -> Self {
        Self::Sign(sign)
    }
}

/// A picture that the runtime composes beside the views, from [`Setup::add_layer`]. It is drawn
/// only when its content changes, or has been lost with a session.
///
/// The runtime alone shows layers, so the window and `--capture` do not have them. There a label
/// stands in for a sign on an opaque quad in the world.
///
/// [`Setup::add_layer`]: crate::Setup::add_layer
#[derive(Clone, Debug)]
pub struct Layer {
    in_xr: Option<(Arc<dyn XRSystemInterface>, LayerId)>,
    state: Arc<Mutex<State>>,
}

#[derive(Debug)]
struct State {
    content: LayerContent,
    placement: LayerPlacement,
    changed: bool,
}

impl Layer {
    pub(crate) fn new(
        xr: Option<Arc<dyn XRSystemInterface>>,
        placement: LayerPlacement,
        content: LayerContent,
    ) -> Result<Self> {
        ensure!(placement.shape != LayerShape::Cube, "a cube layer needs six pictures, not one");
        let descriptor = LayerDescriptor::new(extent(placement.shape, &content), placement);
        let id = xr.as_ref().map(|xr| xr.create_layer(&descriptor)).transpose()?;
        let state = Arc::new(Mutex::new(State { content, placement, changed: true }));
        Ok(Self { in_xr: xr.zip(id), state })
    }

    /// Shows something else from the next frame on. The layer keeps its size in pixels.
    pub fn set_content(&self, content: impl Into<LayerContent>) {
        let content = content.into();
        let mut state = self.state.lock();
        state.changed |= !matches!((&state.content, &content),
            (LayerContent::Sign(old), LayerContent::Sign(new)) if old == new);
        state.content = content;
    }

    /// Moves, reshapes, reorders or hides it.
    pub fn place(&self, placement: LayerPlacement) -> Result<()> {
        if let Some((xr, id)) = &self.in_xr {
            xr.place_layer(*id, &placement)?;
        }
        let mut state = self.state.lock();
        state.changed |= state.placement.transparent != placement.transparent;
        state.placement = placement;
        Ok(())
    }

    /// Draws the content if the runtime does not have it.
    #[inline(never)]
    pub(crate) fn refresh(
        &self,
        frame: &mut BegunFrame,
        renderer: &mut rpi::Renderer,
        encoder: &mut rhi::Encoder,
    ) -> rpi::Result<()> {
        let Some((xr, id)) = &self.in_xr else { return Ok(()) };
        let changed = self.state.lock().changed;
        if !changed && !xr.layer_needs_content(*id) {
            return Ok(());
        }
        // A layer that the runtime refuses must not cost the views their frame.
        let Ok(Some(image)) = xr.begin_layer(frame, *id) else { return Ok(()) };
        let (content, transparent) = {
            let mut state = self.state.lock();
            state.changed = false;
            (state.content.clone(), state.placement.transparent)
        };
        let source = match &content {
            LayerContent::Picture(picture) => LayerSource::Picture(picture),
            LayerContent::Sign(sign) => LayerSource::Sign(sign),
            LayerContent::Scene(scene, view) if transparent => {
                LayerSource::Foreground(scene, *view)
            }
            LayerContent::Scene(scene, view) => LayerSource::Scene(scene, *view),
        };
        let drawn = renderer.render_layer(encoder, &image, source);
        if drawn.is_err() || xr.end_layer(frame, *id).is_err() {
            self.state.lock().changed = true;
        }
        drawn
    }

    /// What shows in its place outside the headset. Inside, the layer covers it.
    #[inline(never)]
    pub(crate) fn stand_in(&self) -> Option<rpi::Label> {
        let State { content, placement, .. } = &*self.state.lock();
        let covers = placement.visible && !placement.transparent && placement.order >= 0;
        let covers = covers && placement.eyes == Eyes::default() && placement.rect.is_none();
        match (content, placement.shape, placement.anchor) {
            (LayerContent::Sign(sign), LayerShape::Quad { size }, LayerAnchor::World) if covers => {
                Some(sign.label(placement.pose, size))
            }
            _ => None,
        }
    }
}

/// A picture's own size, or else square pixels on the shape.
fn extent(shape: LayerShape, content: &LayerContent) -> [u32; 2] {
    let (size, longest) = match (content, shape) {
        (LayerContent::Picture(picture), _) => {
            let size = picture.extent().map(|side| side as f32);
            (size, size[0].max(size[1]).min(LARGEST_SIDE))
        }
        (_, LayerShape::Quad { size }) => (size, SIDE),
        (_, LayerShape::Cylinder { radius, angle, height }) => ([radius * angle, height], SIDE),
        _ => ([2.0, 1.0], 2.0 * SIDE),
    };
    size.map(|side| ((side / size[0].max(size[1]) * longest).round() as u32).max(1))
}
