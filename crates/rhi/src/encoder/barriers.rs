//! Image states and the order of buffer accesses. There is one encoder, so the order of recording
//! is the order on the GPU, and an image can simply carry its state.

use super::Encoder;
use crate::{
    ImageUsage, Result, Texture,
    backend::{Phase, State},
    texture::{Image, Lender, RestingState},
};
use std::sync::Arc;

impl Encoder {
    /// Lets the passes that follow sample an adopted image, until it is next written or submitted.
    /// The device's own textures are always ready.
    pub fn prepare_to_sample(&mut self, texture: &Texture) -> Result<()> {
        texture.check(&self.device, ImageUsage::SAMPLED)?;
        self.record()?;
        self.require(&texture.0.image, State::Sampled);
        self.flush_barriers();
        Ok(())
    }

    /// Adds to the next barrier whatever an image needs in order to be used in a state.
    pub(crate) fn require(&mut self, image: &Arc<Image>, state: State) {
        let is_same = |other: &Arc<Image>| Arc::ptr_eq(other, image);
        if matches!(image.lender, Lender::XR { .. }) && !self.borrowed.iter().any(is_same) {
            self.borrowed.push(image.clone());
        }
        if self.transition(image, state)
            && image.resting != RestingState::None
            && !self.displaced.iter().any(is_same)
        {
            self.displaced.push(image.clone());
        }
    }

    fn transition(&mut self, image: &Image, to: State) -> bool {
        let from = image.state();
        image.set_state(to);
        // Render passes order their own writes. Copies do not.
        let needed = from != to || matches!(to, State::CopyDestination | State::BlitDestination);
        if needed {
            self.raw.transition(image, from, to);
            self.barriers_pending = true;
        }
        needed
    }

    pub(super) fn enter_phase(&mut self, phase: Phase) {
        if (self.phase, phase) != (Phase::Draw, Phase::Draw) {
            self.raw.order_buffers(self.phase, phase);
            self.barriers_pending = true;
            self.phase = phase;
        }
    }

    /// Makes every sampled image ready for a pass, but for those that the pass has required.
    pub(super) fn ready_sampled_images(&mut self, attached: &[Option<&Texture>]) {
        let mut displaced = std::mem::take(&mut self.displaced);
        for image in self.device.0.new_images.lock().drain(..) {
            displaced.extend(image.upgrade());
        }
        displaced.retain(|image| {
            let stays = image.resting != RestingState::Sampled
                || attached.iter().flatten().any(|texture| Arc::ptr_eq(&texture.0.image, image));
            if !stays {
                self.transition(image, State::Sampled);
            }
            stays
        });
        self.displaced = displaced;
    }

    /// Ends a submission with lent images as their owners want them, and buffers readable.
    pub(super) fn hand_back(&mut self) {
        let mut displaced = std::mem::take(&mut self.displaced);
        displaced.retain(|image| {
            let RestingState::Lent(state) = image.resting else {
                return Arc::strong_count(image) > 1;
            };
            self.transition(image, state);
            false
        });
        self.displaced = displaced;
        self.enter_phase(Phase::Draw);
        self.flush_barriers();
    }

    pub(super) fn flush_barriers(&mut self) {
        if std::mem::take(&mut self.barriers_pending) {
            self.raw.flush_barriers();
            self.counters.barriers += 1;
        }
    }
}
