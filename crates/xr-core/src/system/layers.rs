use super::XRSystem;
use crate::submission::check_style;
use crate::{
    backend::SwapchainDescriptor,
    submission::{LeasedSwapchain, SubmittingSession, SwapchainFactory, is_refusal},
};
use xr_interface::{
    AcquiredImage, BegunFrame, Error, Event, FrameId, LayerDescriptor, LayerId, LayerPlacement,
    LayerShape, LayerStyle, Result, XRLayers,
};

/// How long a layer whose images the runtime refused goes without.
const FRAMES_BETWEEN_TRIES: u64 = 32;

impl XRLayers for XRSystem {
    fn create_layer(&self, descriptor: &LayerDescriptor) -> Result<LayerId> {
        self.layers.lock().add(descriptor)
    }

    fn place_layer(&self, layer: LayerId, placement: &LayerPlacement) -> Result<()> {
        let waited = self.shared.lock().frames.simulated_by_caller();
        self.layers.lock().place(layer, placement, waited)
    }

    fn set_view_style(&self, style: LayerStyle) -> Result<()> {
        check_style(&style)?;
        self.tracker.lock().settings.view_style =
            Some(style).filter(|it| *it != Default::default());
        Ok(())
    }

    fn destroy_layer(&self, layer: LayerId) {
        self.layers.lock().remove(layer);
    }

    fn layer_needs_content(&self, layer: LayerId) -> bool {
        self.layers.lock().get(layer).is_ok_and(|entry| !entry.has_content)
    }

    fn begin_layer(&self, frame: &mut BegunFrame, layer: LayerId) -> Result<Option<AcquiredImage>> {
        let mut submitter = self.submitter.lock();
        let session = self.session_drawing(&mut submitter, frame)?;
        let mut table = self.layers.lock();
        let entry = table.get(layer)?;
        if entry.descriptor.is_static && entry.has_content {
            return Ok(None);
        }
        let index = match session.layers.iter().position(|(id, _)| *id == layer) {
            Some(index) => {
                drop(table);
                index
            }
            None if frame.id < entry.next_try => return Ok(None),
            None => {
                let descriptor = entry.descriptor.clone();
                entry.next_try = FrameId(frame.id.0 + FRAMES_BETWEEN_TRIES);
                drop(table);
                let chain =
                    self.shared.optional_call(make_chain(&mut session.factory, &descriptor))?;
                session.layers.push((layer, chain));
                session.layers.len() - 1
            }
        };
        self.shared.optional_call(session.layers[index].1.acquire(&session.factory.queue))
    }

    fn end_layer(&self, frame: &mut BegunFrame, layer: LayerId) -> Result<()> {
        let mut submitter = self.submitter.lock();
        let session = self.session_drawing(&mut submitter, frame)?;
        let begun =
            session.layers.iter_mut().find(|(id, chain)| *id == layer && chain.is_writable());
        let (_, chain) = begun.ok_or_else(|| {
            Error::invalid_argument(format!("end_layer: begin_layer gave no image for {layer:?}"))
        })?;
        self.shared.optional_call(chain.release(&session.factory.queue))?;
        self.layers.lock().get(layer)?.has_content = true;
        Ok(())
    }
}

impl XRSystem {
    #[inline(never)]
    pub(super) fn retire_destroyed_layers(&self, session: &mut SubmittingSession) {
        let table = self.layers.lock();
        let destroyed: Vec<_> =
            session.layers.extract_if(.., |(id, _)| !table.contains(*id)).collect();
        drop(table);
        if session.retire(destroyed.into_iter().map(|(_, chain)| chain)) {
            self.shared.push_event(Event::ImagesRetiring);
        }
    }
}

fn make_chain(factory: &mut SwapchainFactory, layer: &LayerDescriptor) -> Result<LeasedSwapchain> {
    let is_cube = layer.placement.shape == LayerShape::Cube;
    if is_cube && !factory.info.capabilities.cube_layers {
        return Err(Error::unimplemented("cube layers"));
    }
    let mut make = |is_static| {
        factory.make(&layer.formats, |format| SwapchainDescriptor {
            format,
            extent: layer.extent,
            layers: if is_cube { 6 } else { 1 },
            is_cube,
            samples: 1,
            usage: layer.usage,
            view_formats: Vec::new(),
            is_static,
            density_maps: false,
            subsampled: false,
        })
    };
    match make(layer.is_static) {
        // A runtime need not have static swapchains.
        Err(error) if layer.is_static && is_refusal(&error) => make(false),
        result => result,
    }
}
