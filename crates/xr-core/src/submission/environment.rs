//! The real world's depth, which is measured for as long as the engine keeps asking for it.

use super::{LeasedSwapchain, SubmittingSession, SwapchainFactory};
use xr_interface::{BegunFrame, EnvironmentDepth, FrameId, Result, ResultCode, View};

/// Frames that go by unasked before the cameras stop, and before a refusal is repeated.
const PATIENCE: u64 = 64;

#[derive(Default)]
pub(crate) struct Environment {
    pub(super) chain: Option<LeasedSwapchain>,
    asked_in: FrameId,
    /// The answer in that frame, since a runtime gives one only once.
    answer: Option<EnvironmentDepth>,
    next_try: FrameId,
}

impl Environment {
    pub(crate) fn depth(
        &mut self,
        factory: &mut SwapchainFactory,
        frame: &BegunFrame,
    ) -> Result<Option<EnvironmentDepth>> {
        if std::mem::replace(&mut self.asked_in, frame.id) != frame.id {
            self.answer = None;
            self.answer = self.acquire(factory, frame)?;
        }
        Ok(self.answer.clone())
    }

    fn acquire(
        &mut self,
        factory: &mut SwapchainFactory,
        frame: &BegunFrame,
    ) -> Result<Option<EnvironmentDepth>> {
        if self.chain.is_none() && frame.id >= self.next_try {
            self.next_try = FrameId(frame.id.0 + PATIENCE);
            match factory.queue.run(|| factory.session.create_environment_depth()) {
                Err(error) if error.code() == ResultCode::Unimplemented => {}
                made => self.chain = Some(factory.lend(made?)),
            }
        }
        let Some(chain) = &mut self.chain else { return Ok(None) };
        let Some((image, measured)) = chain.acquire_measured(frame.display_time, &factory.queue)?
        else {
            return Ok(None);
        };
        let (origin, [near, far]) = (frame.runtime_origin, measured.distances);
        let is_sound = near > 0.0
            && far > near
            && measured.views.iter().all(|(pose, fov)| pose.is_sound() && fov.is_sound());
        let views = measured.views.map(|(pose, fov)| {
            let mut view = View::new(pose, fov);
            view.pose = origin.to_world(pose);
            view
        });
        Ok(is_sound
            .then(|| EnvironmentDepth::new(image, views, [near, far].map(|it| it * origin.scale))))
    }

    /// Gives up the swapchain, to be retired.
    pub(super) fn stop(&mut self) -> Option<LeasedSwapchain> {
        self.answer = None;
        self.chain.take()
    }
}

impl SubmittingSession {
    /// Says whether there was anything to retire.
    #[inline]
    pub(crate) fn retire_unused_environment(&mut self, frame: FrameId) -> bool {
        let environment = &mut self.environment;
        let is_unused = environment.chain.is_some() && frame.0 > environment.asked_in.0 + PATIENCE;
        is_unused && {
            let chain = environment.stop();
            self.retire(chain)
        }
    }
}
