use super::{XRSystem, not_ready};
use crate::{
    backend::{Device, Services},
    lifecycle::{LifecycleStep, Shared, Status},
    submission::{
        Graphics, OnQueue, Submitter, SubmittingSession, SwapchainFactory, ViewChains, ViewImages,
    },
    tracking::{ActionReader, SpaceLocator, TrackedSession},
};
use xr_interface::{Error, Event, GraphicsNeed, Result, ResultCode, provider::FrameTicket};

/// Enough to close a session and open the next in one call, and a bound should a step keep failing.
const MAX_STEPS: usize = 4;

impl XRSystem {
    pub(super) fn run_steps(&self, submitter: &mut Submitter) -> GraphicsNeed {
        if let Some(session) = &mut submitter.session {
            if !session.layers.is_empty() {
                self.retire_destroyed_layers(session);
            }
            session.destroy_returned();
        }
        for _ in 0..MAX_STEPS {
            let mut status = self.shared.lock();
            let Some(step) = status.next_step() else { return status.need };
            drop(status);
            if !self.run_step(step, submitter) {
                break;
            }
        }
        self.shared.lock().need
    }

    /// Says whether it is worth looking for another step.
    #[cold]
    fn run_step(&self, step: LifecycleStep, submitter: &mut Submitter) -> bool {
        match (step, &mut submitter.session) {
            (LifecycleStep::Close, _) => return self.close_session(submitter),
            (LifecycleStep::Search, _) => {
                self.tracker.lock().poll_runtime(&self.shared);
                return self.shared.lock().info.is_some();
            }
            (LifecycleStep::OpenSession, _) => return self.open_session(submitter).is_ok(),
            (_, None) => return false,
            (LifecycleStep::SettleFrames, Some(session)) => {
                return self.settle_frames(session, false);
            }
            (LifecycleStep::BeginSession, Some(session)) => {
                self.tracker.lock().session_beginning();
                session.thread_registered = false;
                session.views.forget_pictures();
                self.conclude(
                    session.factory.queue.run(|| session.factory.session.begin()),
                    Status::session_begun,
                );
            }
            (LifecycleStep::EndSession, Some(session)) => {
                self.settle_frames(session, true);
                if !self.shared.lock().is_closing() {
                    self.conclude(
                        session.factory.queue.run(|| session.factory.session.end()),
                        Status::session_ended,
                    );
                }
            }
            (LifecycleStep::RequestExit, Some(session)) => {
                // Marked first: the other half may see the runtime's answer before this call returns.
                self.shared.lock().exit_sent();
                self.conclude(session.factory.session.request_exit(), |_| {});
            }
        }
        true
    }

    fn conclude(&self, result: Result<()>, on_success: impl FnOnce(&mut Status)) {
        self.shared.update(|status| match result {
            Ok(()) => on_success(status),
            Err(error) => status.session_failed(&error),
        });
    }

    /// Ends, with nothing new to show, the frames whose tokens were dropped, or with `all` every open
    /// frame. Says whether that worked.
    fn settle_frames(&self, session: &mut SubmittingSession, all: bool) -> bool {
        self.give_up_begun_frame(session);
        let status = self.shared.lock();
        if !(status.frames.waited_was_dropped() || all && status.frames.waited().is_some()) {
            return true;
        }
        drop(status);
        let begun = self.begin_waited_frame(session).is_ok();
        self.give_up_begun_frame(session);
        begun
    }

    /// When this fails the frame stays open, because the runtime's next wait would block on it.
    pub(super) fn begin_waited_frame(&self, session: &mut SubmittingSession) -> Result<()> {
        self.shared
            .frame_call(session.factory.queue.run(|| session.factory.session.begin_frame()))?;
        self.shared.update(|status| status.frames.mark_begun());
        session.views.forget_progress();
        Ok(())
    }

    #[cold]
    pub(super) fn give_up_begun_frame(&self, session: &mut SubmittingSession) {
        let frame = self.shared.lock().frames.take_begun();
        let Some((time, state)) = frame.and_then(|it| Some((it.display_time?, it.seen_state)))
        else {
            return;
        };
        let _ = self.shared.frame_call(match state {
            Some(state) => {
                let stand_in =
                    FrameTicket::begin(FrameTicket::new(state, self.shared.clone()).into_waited());
                session.views.forget_progress();
                let result = session.submit_frame(&stand_in, true, &self.layers);
                FrameTicket::end(stand_in);
                result
            }
            None => session.submit_empty(time),
        });
    }

    /// Makes a session on the engine's graphics, or records why not. An error is one that only the
    /// engine can cure; all others are retried.
    pub(super) fn open_session(&self, submitter: &mut Submitter) -> Result<()> {
        let device = self.device("initialize_session")?;
        let Some(graphics) = &mut submitter.graphics else {
            self.shared.update(|status| status.graphics_needed(GraphicsNeed::NewInstanceAndDevice));
            return Ok(());
        };
        // SAFETY: `initialize_session`'s caller keeps the handles valid while `graphics` holds the host.
        match unsafe { device.graphics_need(&graphics.binding) } {
            Ok(GraphicsNeed::Keep) if std::mem::take(&mut graphics.was_refused) => {
                self.shared.update(|status| status.graphics_needed(GraphicsNeed::NewDevice));
                return Ok(());
            }
            Ok(GraphicsNeed::Keep) => {}
            Ok(need) => {
                self.shared.update(|status| status.graphics_needed(need));
                let message = "the runtime cannot use this GPU device; make it through XR, on the adapter that XR names";
                return Err(Error::new(ResultCode::GraphicsMismatch, message));
            }
            Err(error) => return self.opening_failed(error),
        }

        // Taking the tracker's lock lets any poll that is under way finish first.
        let tracker = self.tracker.lock();
        let rebuilding = Rebuilding::start(&self.shared);
        drop(tracker);
        let result = self.build_session(device.as_ref(), graphics, submitter.generation).map(
            |(session, tracked)| {
                *self.view_images.lock() = session.views.images();
                submitter.session = Some(session);
                self.tracker.lock().attach(tracked);
                self.shared.update(Status::session_opened);
            },
        );
        drop(rebuilding);
        graphics.was_refused = ResultCode::of(&result) == ResultCode::GraphicsMismatch;
        result.or_else(|error| self.opening_failed(error))
    }

    fn opening_failed(&self, error: Error) -> Result<()> {
        self.shared.update(|status| match error.code() {
            // No retry will make the engine and the runtime agree on a format.
            ResultCode::InvalidArgument => {
                status.unavailable(&error);
                status.needs_new_request = true;
                Err(error)
            }
            _ => {
                status.session_failed(&error);
                Ok(())
            }
        })
    }

    fn build_session(
        &self,
        device: &dyn Device,
        graphics: &Graphics,
        generation: u64,
    ) -> Result<(SubmittingSession, TrackedSession)> {
        let tracker = self.tracker.lock();
        let connection = tracker
            .connection
            .as_ref()
            .ok_or_else(|| not_ready("initialize_session", "a headset"))?;
        let (plan, tracking_space) =
            (tracker.actions.plan(), connection.descriptor().tracking_space);
        drop(tracker);

        let queue = graphics.queue.clone();
        // SAFETY: the handles are valid while the host is held, and the session's factory holds it.
        let session = queue.run(|| unsafe { device.create_session(&graphics.binding) })?;
        let (binding, info, formats) = (graphics.binding, device.info(), Vec::new());
        let factory = SwapchainFactory { session, binding, queue, info, formats, generation };
        let mut factory = OnQueue::new(factory, &graphics.queue);
        factory.formats = factory.session.formats()?;
        let actions = ActionReader::new(factory.session.as_ref(), plan)?;
        let locator = SpaceLocator::new(factory.session.as_ref(), tracking_space)?;
        let mut services = OnQueue::new(Services::default(), &graphics.queue);
        let _ = self.shared.optional_call(factory.session.services(&mut services));
        let views = ViewChains::new(&mut factory, &graphics.request, &self.shared)?;
        let tracked = TrackedSession {
            services: services.into_inner(),
            locator,
            actions,
            layout: views.layout.clone(),
            info: factory.info.clone(),
            session: factory.session.clone(),
        };
        Ok((SubmittingSession::new(factory.into_inner(), views), tracked))
    }

    /// Takes closing as far as the engine allows, and says whether it is done.
    pub(super) fn close_session(&self, submitter: &mut Submitter) -> bool {
        if let Some(session) = &mut submitter.session {
            *self.view_images.lock() = ViewImages::default();
            if session.retire_all() {
                self.layers.lock().forget_content();
                self.shared.push_event(Event::ImagesRetiring);
            }
            if !session.destroy_returned() || self.shared.lock().frames.is_waiting() {
                return false;
            }
        }
        self.destroy_session(submitter);
        let mut tracker = self.tracker.lock();
        let teardown = self.shared.update(Status::closed);
        if let Some(connection) = &mut tracker.connection {
            connection.disconnect(teardown);
            if !self.shared.lock().is_wanted() {
                connection.destroy_lost();
            }
        }
        true
    }

    pub(super) fn destroy_session(&self, submitter: &mut Submitter) {
        let tracked = self.tracker.lock().session.take();
        if let Some(session) = submitter.session.take() {
            submitter.generation = session.factory.generation;
            session.factory.queue.clone().destroy((tracked, session));
            self.tracker.lock().features.session_ended();
        }
    }
}

/// Keeps events with the runtime while a session is made, and no longer, even if a hook panics.
struct Rebuilding<'a>(&'a Shared);

impl<'a> Rebuilding<'a> {
    fn start(shared: &'a Shared) -> Self {
        shared.lock().rebuilding = true;
        Self(shared)
    }
}

impl Drop for Rebuilding<'_> {
    fn drop(&mut self) {
        self.0.lock().rebuilding = false;
    }
}
